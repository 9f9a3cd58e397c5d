//! The sync in the order in which Argo CD will run it.
//!
//! A [`PlanReport`] has the words, which `text` and `markdown` lay out. `json` has its own types.

pub mod json;
pub mod markdown;
pub mod report;
pub mod sections;
pub mod text;

pub use report::PlanReport;
