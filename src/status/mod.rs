//! Why Applications have not settled, and how long their syncs took.
//!
//! A `Snapshot` holds Applications and the objects below them, from files or from a cluster.
//! `diagnose` and `measure` are pure functions of it, which also say what else they would have
//! liked to see. `live` reads that, and calls them again.

pub mod diagnose;
mod feed;
pub mod live;
mod lookup;
mod selection;
pub mod snapshot;
pub mod takes;

pub use lookup::Obstacle;
pub use selection::{AwaitedCommit, Selection, SelectionError};
