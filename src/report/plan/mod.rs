//! The sync in the order in which Argo CD will run it.
//!
//! A [`PlanReport`] has the words, which `text` and `markdown` lay out. `json` has its own types.

pub mod against;
pub mod json;
pub mod markdown;
pub mod text;

pub(super) mod figures;
mod project;
pub(super) mod report;
mod rows;
pub(super) mod section;
mod waves;

pub use report::PlanReport;
