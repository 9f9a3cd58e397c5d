//! What `migrate` prints: a diff, and what it comes to.

pub mod apps;
pub mod diff;
pub mod summary;
