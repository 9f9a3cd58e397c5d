//! Views of an outcome. Nothing here decides anything about the order.
//!
//! Each public module is the output of a command. The private ones are what those share.

pub mod apps;
pub mod changes;
pub mod explain;
pub mod findings;
pub mod migrate;
pub mod picture;
pub mod plan;

mod escape;
mod gates;
mod json;
mod markdown;
mod names;
mod needless;
mod reach;
mod reasons;
mod terminal;
mod view;

pub use names::title;
pub use view::View;
