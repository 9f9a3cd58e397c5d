//! One app, from the text of its manifests to the same text with waves. `pipeline` runs the stages.

mod allow;
pub mod catalog;
mod claims;
pub mod edges;
pub mod gates;
mod hash;
mod hazards;
mod infer;
mod lasting;
mod load;
mod loaded;
mod matching;
mod model;
mod pipeline;
pub mod plan;
pub mod resolve;
mod resource;
mod rewrite;
#[cfg(test)]
mod rule_tests;
mod unordered;

pub use allow::allowed_codes;
pub use loaded::Loaded;
pub use model::App;
pub use pipeline::{Outcome, order, read_back};
pub use resource::Resource;
pub use unordered::unordered;
