//! One app, from the text of its manifests to the same text with waves. `pipeline` runs the stages.

mod allow;
pub mod catalog;
mod claims;
pub mod edges;
mod fields;
pub mod gates;
mod hash;
mod hazards;
mod infer;
mod lasting;
mod load;
mod loaded;
pub mod matching;
mod model;
mod pipeline;
pub mod plan;
pub mod resolve;
mod resource;
pub mod revision;
mod rewrite;
#[cfg(test)]
mod rule_tests;

pub use allow::allowed_codes;
pub use loaded::Loaded;
pub use model::App;
pub use pipeline::{Outcome, order};
pub use resource::Resource;
