//! Edits a document in its own text, touching as few bytes as it can.
//!
//! `unshare`, `remove` and `set` each work out one sort of patch, and `rounds` applies them.

mod flow;
mod patch;
mod remove;
mod rounds;
mod set;
mod target;
mod unshare;

pub use rounds::splice;
