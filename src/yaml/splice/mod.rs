//! Edits a document in its own text, touching as few bytes as it can.
//!
//! `unshare`, `remove` and `set` each work out one sort of patch, and `rounds` applies them.
//! `cut` and `lines` are for the files that people keep, where comments and layout count too.

mod cut;
mod flow;
mod lines;
mod patch;
mod path;
mod remove;
mod rounds;
mod set;
mod target;
mod unshare;

pub use cut::{Comments, cut};
pub use lines::{NewEntries, Remark, add_comments, add_entries, extend_literal, literal_lines};
pub use path::{Segment, parse_text, path_to, value_at};
pub use rounds::splice;
