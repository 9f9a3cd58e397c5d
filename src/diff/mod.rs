//! What a change does: to the objects of one app, and to all the apps of a repository.

mod apps;
mod immutable;
mod objects;
mod old_side;

pub use apps::{AppAction, AppChange, NewSide};
pub use immutable::immutable_jobs;
pub use objects::{Action, Change, between};
pub use old_side::{OldSide, RevisionError};
