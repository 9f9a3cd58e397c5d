//! Reads manifests as Argo CD's Go libraries do, and edits them in their own bytes.
//!
//! Nothing here writes a document out from a tree: every YAML library changes some value on such a round trip
//! (`0644`, `"no"`, `1_000`), so output is the source text with a few bytes spliced in.

mod complaint;
#[cfg(any(test, fuzzing))]
mod cross_check;
mod decode;
mod json;
mod object;
mod parse;
mod scalar;
mod skim;
mod spent;
mod splice;
mod split;
mod stream;
mod tree;
mod verify;

#[cfg(any(test, fuzzing))]
pub use cross_check::cross_check;
pub use object::Object;
pub use scalar::quoted;
pub use splice::Change;
pub use stream::{Edited, Input, InputKind, Manifests, read_whole};
pub use tree::{Document, Entry, Value};
