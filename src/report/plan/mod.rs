//! The sync in the order in which Argo CD will run it.
//!
//! A [`PlanReport`] has the words, which `text` and `markdown` lay out. `json` has its own types.

pub mod against;
pub mod json;
pub mod markdown;
pub mod text;

mod figures;
mod project;
mod report;
mod rows;
mod section;
mod waves;

pub use report::PlanReport;
