//! Parses one document, by the grammar of the YAML library that Argo CD uses (go-yaml 2).
//!
//! That grammar is not quite YAML 1.1, and no Rust library has it: each refuses text that Go reads.
//! `tests/cli/go_reader.rs` holds this parser against Go's.
//!
//! It is a recursive descent. `block` and `flow` read collections, `flow_scalar` and `properties`
//! what is in them, and all move one `Cursor` and hand their nodes to one `Builder`.

mod block;
mod builder;
mod cursor;
mod document;
mod flow;
mod flow_scalar;
mod properties;

pub use document::{Parsed, parse, parse_all, parse_whole};
