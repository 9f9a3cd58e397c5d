//! Edits a document in its own text, touching as few bytes as it can.
//!
//! `edit` works out the patches for a rendered manifest, and applies them. `comments` is for the
//! files that people maintain, where comments and layout count too.

mod comments;
mod edit;
mod patch;

pub use comments::{
    Comments, NewEntries, Remark, add_comments, add_entries, cut, extend_literal, literal_lines,
};
pub use edit::splice;
pub use patch::{Segment, parse_text, path_to, value_at};
