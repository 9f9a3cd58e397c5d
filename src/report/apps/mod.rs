//! Views of all the apps of a repository.

mod changes;
mod explain;
mod json;
mod picture;
mod plan;
mod words;

pub use changes::changes_report;
pub use explain::write as explain;
pub use json::write as json;
pub use picture::{LaidOut, graph};
pub(super) use plan::figure;
pub use plan::plan_report;
pub use words::found_roots;
