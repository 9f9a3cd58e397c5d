//! The objects in a stream of manifests, and edits to them.
//!
//! `Manifests` reads each `Input` into `Object`s, takes `Change`s to them, and writes the inputs
//! out again. `yaml` does the work on the text; what is Kubernetes about it is here.

mod change;
#[cfg(any(test, fuzzing))]
pub mod cross_check;
mod extract;
mod input;
mod json_file;
mod manifests;
mod object;
mod read;
mod yaml_file;

pub use change::Change;
#[cfg(any(test, fuzzing))]
pub use cross_check::cross_check;
pub use input::{Input, InputKind};
pub use manifests::{Edited, Manifests};
pub use object::Object;
