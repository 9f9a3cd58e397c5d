//! An Application as it is in the cluster, cut down to what order depends on.

mod conditions;
mod model;
mod operation;
mod source;

pub use conditions::{Condition, Notice, Notices};
pub use model::{Application, DELETION_APPROVED, REFRESH};
pub use operation::USERNAME;
pub use source::revisions;
