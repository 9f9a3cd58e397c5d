//! What a sync does to a cluster that holds an older render.

pub mod change;
mod compare;
mod fields;
mod immutable;
pub mod key;
mod prune;
mod reread;

pub use compare::between;
pub use immutable::immutable_jobs;
pub use reread::Rendered;
