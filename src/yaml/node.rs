//! How a parsed document is stored: one flat array of nodes that point back into the source text.
//!
//! Offsets are `u32` to keep a node small, since a run may hold millions.

use std::ops::Range;

index_vec::define_index_type! {
    /// A node's position in its document. A collection comes first, and then all that is in it.
    pub struct NodeId = u32;
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub start: u32,
    pub end: u32,
    pub kind: NodeKind,
}

impl Node {
    /// Where the node is written in the source text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub enum NodeKind {
    Scalar {
        form: ScalarForm,
        /// Whether `from..to` lies in the document's decoded strings, or else in the source.
        decoded: bool,
        from: u32,
        to: u32,
    },
    /// Keys and values follow by turns in the array, up to `next`.
    Map {
        /// Whether it is written in braces.
        flow: bool,
        next: NodeId,
        /// The offset of the first key, or the one after `{`.
        content: u32,
    },
    /// Items follow in the array, up to `next`.
    Seq {
        next: NodeId,
    },
    Alias {
        target: NodeId,
    },
    /// A mapping that the caller does not look into. Only its place is kept.
    Opaque,
}

/// How a scalar's text becomes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarForm {
    /// Unquoted, and by its start it may be a number, a boolean or null.
    Plain,
    /// Tagged `!!float`, which counts for a whole number that is a key or very large.
    Float,
    /// A `<<` that, as a key, merges in other mappings.
    Merge,
    String,
    Binary,
}
