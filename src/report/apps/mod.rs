//! Views of all the apps of a repository.

mod changes;
mod explain;
mod json;
mod picture;
mod plan;
mod words;

pub use changes::report as changes_report;
pub use explain::write as explain;
pub use json::write as json;
pub use picture::graph;
pub(super) use plan::figure;
pub use plan::report as plan_report;
