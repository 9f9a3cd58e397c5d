//! Edges that nobody declared.
//!
//! An app of one wave is applied with no wait for health at all. Once there is a second wave,
//! Argo CD waits for all that is left in the first, so whatever can't turn healthy alone has to
//! move with what it needs.

mod inference;
mod placement;
mod stages;
mod suppliers;

pub use inference::{Conflict, ConflictKind};
pub use stages::{Inferred, run};
