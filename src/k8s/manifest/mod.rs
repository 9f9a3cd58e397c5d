//! The objects in a stream of manifests, and edits to them.
//!
//! `Manifests` reads each `Input` into `Object`s, takes `Change`s to them, and writes the inputs
//! out again. `yaml` does the work on the text; what is Kubernetes about it is here.

#[cfg(any(test, fuzzing))]
pub mod cross_check;
mod manifests;
mod object;
mod read;

#[cfg(any(test, fuzzing))]
pub use cross_check::cross_check;
pub use manifests::{Edited, Manifests};
pub use object::{Change, Object};
pub use read::{Input, InputKind};
