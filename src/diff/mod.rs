//! What a change does: to the objects of one app, and to all the apps of a repository.

mod apps;
mod objects;
mod old_side;

pub use apps::{AppAction, AppChange, NewSide};
pub use objects::{Action, Change, between, immutable_jobs};
pub use old_side::{OldSide, RevisionError};
