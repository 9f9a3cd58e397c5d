//! From objects to a catalog of resources, each with its declarations, needs and final name.

mod identity;
pub mod installers;
mod lint;
pub mod names;
mod overrides;
mod read;
mod template;

pub use read::{identities, objects};
