//! The sync in the order in which Argo CD will run it.
//!
//! A [`PlanReport`] has the words, which `text` and `markdown` lay out. `json` has its own types.

pub mod against;
pub mod figures;
pub mod json;
pub mod markdown;
mod project;
pub mod report;
mod rows;
pub mod section;
pub mod text;
mod waves;

pub use report::PlanReport;
