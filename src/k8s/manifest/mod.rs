//! The objects in a stream of manifests, and edits to them.

pub use crate::yaml::{Change, Edited, Input, InputKind, Manifests, Object};
