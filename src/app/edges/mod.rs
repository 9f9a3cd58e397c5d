//! The edges that users declare. None is ever dropped: one that can't hold is an error.

mod build;
mod controller;
pub mod cycles;
mod dependency;
pub mod messages;
mod unchecked;

pub use build::{DeclaredEdges, declared};
pub use dependency::Dependency;
