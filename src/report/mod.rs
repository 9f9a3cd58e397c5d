//! Views of an outcome. Nothing here decides anything about the order.
//!
//! Each public module is the output of a command. The private ones are what those share.

pub mod apps;
mod escape;
pub mod explain;
pub mod findings;
mod gates;
mod json;
mod markdown;
pub mod migrate;
mod names;
mod needless;
pub mod picture;
pub mod plan;
mod reach;
mod reasons;
#[cfg(feature = "cluster")]
pub mod status;
mod terminal;
mod view;

pub use view::View;
