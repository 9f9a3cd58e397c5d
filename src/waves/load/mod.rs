//! From objects to a catalog of resources, each with its declarations, needs and final name.

mod lint;
pub mod names;
mod read;

pub use read::{assign_installers, identities, objects};
