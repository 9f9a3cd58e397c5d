//! Views of all the apps of a repository.

mod explain;
mod json;
mod picture;
mod plan;
mod words;

pub use explain::write as explain;
pub use json::write as json;
pub use picture::graph;
pub(super) use plan::figure;
pub use plan::{changes_report, plan_report};
