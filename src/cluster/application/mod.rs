//! An Application as it is in the cluster, cut down to what order depends on.

mod conditions;
mod json;
mod key;
mod model;
mod operation;
mod profile;
mod source;

pub use conditions::{Condition, Notice, Notices};
pub use json::{items, text};
pub use key::AppKey;
pub use model::{Application, DELETION_APPROVED, REFRESH, is_automated};
pub use operation::USERNAME;
pub use profile::Profile;
pub use source::revisions;
