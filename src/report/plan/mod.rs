//! The sync in the order in which Argo CD will run it.
//!
//! A [`PlanReport`] has the words, which `text` and `markdown` lay out. `json` has its own types.

pub mod against;
pub mod figures;
pub mod json;
pub mod markdown;
pub mod text;

mod project;
mod report;
mod rows;
mod section;
mod waves;

pub use report::{Note, PlanReport};
