//! What a sync does to a cluster that holds an older render.

pub(super) mod change;
mod compare;
mod fields;
pub(super) mod key;
mod prune;
mod reread;

pub use compare::between;
pub use reread::Rendered;
