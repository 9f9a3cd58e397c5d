//! Reads YAML as Argo CD's Go libraries do, and edits it in its own bytes.
//!
//! Nothing here writes a document out from a tree: every YAML library changes some value on such a
//! round trip (`0644`, `"no"`, `1_000`), so output is the source text with a few bytes spliced in.
//!
//! A `Stream` decodes bytes and splits them into documents. `parse` makes a `Document` of each,
//! which is read through `Value`. `checked_splice` applies an `Edit` to a document's text, and
//! `write_files` puts the texts together again.
//!
//! Nothing here knows Kubernetes. The caller says which mappings to skim and which keys to change.

#[cfg(any(test, fuzzing))]
mod cross_check;
mod data;
mod edit;
mod error;
mod parse;
mod read;
mod scalar;
pub mod splice;
mod stream;
mod tree;
mod verify;
mod write;

#[cfg(any(test, fuzzing))]
pub use cross_check::cross_check;
pub use data::{Data, find_ignoring_case, is_same_key, read_leniently};
pub use edit::{Edit, KeyChange, KeyPath};
pub use error::{EditError, ParseError, too_many_objects};
pub use parse::{Parsed, parse};
pub use read::{Budget, collect_documents, read_whole, reread_part, reread_whole};
pub use scalar::{needs_escape, quoted, resolve};
#[cfg(feature = "cluster")]
pub use stream::decode;
pub use stream::{Stream, json_values};
pub use tree::{Detail, Document, Entry, NodeId, Value};
pub use verify::{checked_splice, is_same, pair_up};
pub use write::{File, write_files};
