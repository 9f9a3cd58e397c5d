//! Retraces a build from its files, to tell where each part of the output was written.
//!
//! Kustomize can annotate an object with its file, but gives no line and no patch, and a second
//! build would fetch remote bases and run plugins again. So `read` lists the objects and steps of
//! the local kustomizations, and `locate` follows one object through them. What they can't see,
//! such as a remote base, gives no answer.

mod build;
mod field;
mod locate;
mod read;

pub use locate::Locator;
pub use read::{Root, start_trace};
