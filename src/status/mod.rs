//! Why Applications have not settled, and how long their syncs took.
//!
//! A `Snapshot` holds Applications and the objects below them, from files or from a cluster.
//! `diagnose` and `measure` are pure functions of it, which also say what else they would have
//! liked to see. `live` reads that, and calls them again.

pub mod diagnose;
pub mod live;
mod lookup;
pub mod snapshot;
pub mod takes;

pub use lookup::{Obstacle, Selection, SelectionError};
