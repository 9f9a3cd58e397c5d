//! One app, from the text of its manifests to the same text with waves. `pipeline` runs the stages.

mod app;
pub mod catalog;
mod claims;
pub mod edges;
pub mod gates;
mod hash;
pub mod hazards;
mod infer;
mod load;
pub mod matching;
mod pipeline;
pub mod plan;
pub mod resolve;
mod resource;
pub mod revision;
mod rewrite;
#[cfg(test)]
mod rule_tests;

pub use app::App;
pub use pipeline::{Loaded, Outcome, allowed_codes, order};
pub use resource::{Resource, without_hash};
