//! Turns hand-written waves into dependencies, as edits to the user's files.
//!
//! `order` works out what to declare, and `edit` where and how to write it. `attempt` renders each
//! candidate from a copy, and only one that `verify` passes is handed on. Nothing but
//! [`write_files`] changes a file. `apps` does the like for the order between Applications.

pub mod apps;
mod attempt;
mod declaration;
mod edit;
mod editor;
mod order;
mod refusal;
mod removal;
mod render;
mod summary;
mod switches;
mod verify;

pub use attempt::{Migration, Options, migrate};
pub use edit::{EditedCopy, FileChange, write_files};
pub use render::in_copy;
pub use summary::{GivenUp, Note, Plugin, Summary};
