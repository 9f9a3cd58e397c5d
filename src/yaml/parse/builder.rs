//! Makes the nodes of a document, resolves its aliases, and holds it against the limits.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use index_vec::IndexVec;

use super::properties::{Properties, Tag};
use crate::finding::Text;
use crate::limits;
use crate::yaml::error::{ParseError, ParseErrorKind};
use crate::yaml::scalar::may_resolve;
use crate::yaml::stream::json_values;
use crate::yaml::tree::{Detail, Document, Node, NodeId, NodeKind, ScalarForm};

/// What each value counts for against the limit on aliases, besides its text.
const BYTES_PER_VALUE: usize = 8;

/// A scalar or an alias, less its properties.
pub struct Leaf<'a> {
    pub start: usize,
    pub end: usize,
    pub content: Content<'a>,
    pub is_plain: bool,
}

pub enum Content<'a> {
    Source(Range<usize>),
    /// A range of [`Builder::decoded`].
    Decoded(Range<usize>),
    Alias(&'a str),
}

impl Leaf<'_> {
    pub fn empty(offset: usize) -> Self {
        Self {
            start: offset,
            end: offset,
            content: Content::Source(offset..offset),
            is_plain: true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    BlockMap { column: usize },
    FlowMap,
    List,
}

/// A collection whose end has not come yet.
pub struct Open<'a> {
    /// `None` inside an opaque mapping.
    id: Option<NodeId>,
    anchor: Option<&'a str>,
    bytes_before: usize,
    deepest_before: usize,
}

struct Anchor {
    id: NodeId,
    /// An anchor has no size while its node is open.
    size: Option<Size>,
}

/// How much a node stands for once aliases are expanded.
#[derive(Clone, Copy)]
struct Size {
    bytes: usize,
    depth: usize,
}

/// What the next node is to its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    /// The value of one of the keys to skim.
    Skimmed,
    Other,
}

pub struct Builder<'a> {
    text: &'a Arc<Text>,
    range: Range<usize>,
    opaque_keys: &'static [&'static str],
    nodes: IndexVec<NodeId, Node>,
    /// Scalars whose value is not their source text.
    pub decoded: String,
    next_role: Role,
    latest_end: usize,
    /// Inside an opaque mapping: how much of `decoded` is to be kept.
    skimming: Option<usize>,
    has_opaque_parts: bool,
    has_long_keys: bool,
    /// Set, with an error, when an anchor or alias turns up in what was to be opaque.
    pub must_keep_all: bool,

    anchors: BTreeMap<&'a str, Anchor>,
    open_anchors: usize,
    pub alias_bytes: usize,
    /// The size of all so far, with aliases expanded.
    bytes: usize,
    depth: usize,
    /// The greatest depth within the innermost open collection, with aliases expanded.
    deepest: usize,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a Arc<Text>, range: Range<usize>, detail: Detail) -> Self {
        Self {
            text,
            opaque_keys: detail.opaque_keys(),
            // Enough for most small documents, which are the ones that come in numbers.
            nodes: IndexVec::with_capacity((range.len() / 6).min(1024)),
            decoded: String::new(),
            next_role: Role::Other,
            latest_end: range.start,
            range,
            skimming: None,
            has_opaque_parts: false,
            has_long_keys: false,
            must_keep_all: false,
            anchors: BTreeMap::new(),
            open_anchors: 0,
            alias_bytes: 0,
            bytes: 0,
            depth: 0,
            deepest: 0,
        }
    }

    pub fn finish(self, detail: Detail) -> Document {
        Document {
            text: Arc::clone(self.text),
            range: self.range,
            nodes: self.nodes,
            decoded: self.decoded,
            detail,
            has_opaque_parts: self.has_opaque_parts,
            has_long_keys: self.has_long_keys,
        }
    }

    pub fn is_skimming(&self) -> bool {
        self.skimming.is_some()
    }

    pub fn latest_end(&self) -> usize {
        self.latest_end
    }

    pub fn expect_key(&mut self) {
        self.next_role = Role::Key;
    }

    /// JSON has no limit on the length of a key.
    pub fn allow_long_key(&mut self, start: usize) -> Result<(), ParseError> {
        let source = &self.text.body[self.range.clone()];
        if !self.has_long_keys && json_values(source).error.is_some() {
            return Err(ParseError::long_key(start));
        }
        self.has_long_keys = true;
        Ok(())
    }

    #[inline]
    pub fn leaf(&mut self, properties: Properties<'a>, leaf: Leaf<'a>) -> Result<(), ParseError> {
        let is_key = std::mem::replace(&mut self.next_role, Role::Other) == Role::Key;
        let start = properties.start_or(leaf.start);
        self.latest_end = leaf.end;
        let (range, decoded) = match leaf.content {
            Content::Source(range) => (range, false),
            Content::Decoded(range) => (range, true),
            Content::Alias(name) if properties.is_empty() => {
                return self.alias(name, start..leaf.end, is_key);
            }
            Content::Alias(_) => {
                return Err(ParseError::syntax(start, "an alias takes no anchor or tag"));
            }
        };
        if let Some(length) = self.skimming {
            self.decoded.truncate(length);
            return self.check_unlinked(properties.anchor, start);
        }

        let buffer = if decoded {
            &self.decoded
        } else {
            &self.text.body
        };
        let text = &buffer[range.clone()];
        if is_key && self.open_anchors == 0 && self.opaque_keys.contains(&text) {
            self.next_role = Role::Skimmed;
        }
        let kind = NodeKind::Scalar {
            form: scalar_form(text, properties.tag, leaf.is_plain),
            decoded,
            from: range.start as u32,
            to: range.end as u32,
        };
        let id = self.push(start..leaf.end, kind)?;
        let bytes = range.len() + BYTES_PER_VALUE;
        self.bytes += bytes;
        if let Some(name) = properties.anchor {
            let size = Some(Size { bytes, depth: 0 });
            self.anchors.insert(name, Anchor { id, size });
        }
        Ok(())
    }

    fn alias(&mut self, name: &str, place: Range<usize>, is_key: bool) -> Result<(), ParseError> {
        let offset = place.start;
        self.check_unlinked(Some(name), offset)?;
        let Some(&Anchor { id: target, size }) = self.anchors.get(name) else {
            let message = "an alias names no anchor of this document";
            return Err(ParseError::syntax(offset, message));
        };
        let Some(size) = size else {
            let message = "an alias stands inside the value that it names";
            return Err(ParseError::syntax(offset, message));
        };
        if is_key && size.depth > 0 {
            return Err(collection_as_key(offset));
        }
        self.bytes += size.bytes;
        self.alias_bytes += size.bytes;
        if self.alias_bytes > limits::ALIAS_BYTES {
            let kind = ParseErrorKind::AliasesTooLarge;
            return Err(ParseError { offset, kind });
        }
        self.reach(self.depth + size.depth, offset)?;
        self.push(place, NodeKind::Alias { target })?;
        Ok(())
    }

    /// Starts a collection. `content` is the offset of its first key, or the one after its `{`.
    pub fn open(
        &mut self,
        shape: Shape,
        properties: Properties<'a>,
        start: usize,
        content: usize,
    ) -> Result<Open<'a>, ParseError> {
        let mut start = properties.start_or(start);
        let role = std::mem::replace(&mut self.next_role, Role::Other);
        if role == Role::Key {
            return Err(collection_as_key(start));
        }
        let mut open = Open {
            id: None,
            anchor: properties.anchor,
            bytes_before: self.bytes,
            deepest_before: std::mem::take(&mut self.deepest),
        };
        self.bytes += BYTES_PER_VALUE;
        self.depth += 1;
        self.reach(self.depth, start)?;
        if self.is_skimming() {
            self.check_unlinked(open.anchor, start)?;
            return Ok(open);
        }

        // `close` sets `next`, and the end.
        let next = self.nodes.next_idx();
        let kind = if shape == Shape::List {
            NodeKind::Seq { next }
        } else if role == Role::Skimmed && open.anchor.is_none() {
            // The text of an opaque mapping stands for its value, so it includes the indentation of
            // its first line.
            if let Shape::BlockMap { column } = shape {
                start = start.min(content - column);
            }
            self.skimming = Some(self.decoded.len());
            self.has_opaque_parts = true;
            NodeKind::Opaque
        } else {
            let flow = shape == Shape::FlowMap;
            let content = content as u32;
            NodeKind::Map {
                flow,
                next,
                content,
            }
        };
        let id = self.push(start..start, kind)?;
        open.id = Some(id);
        if let Some(name) = open.anchor {
            self.open_anchors += 1;
            self.anchors.insert(name, Anchor { id, size: None });
        }
        Ok(open)
    }

    /// Ends a collection at its closing bracket, or else where its last value ends.
    pub fn close(&mut self, open: Open<'a>, end: Option<usize>) {
        self.latest_end = end.unwrap_or(self.latest_end);
        self.depth -= 1;
        let size = Size {
            bytes: self.bytes - open.bytes_before,
            depth: self.deepest - self.depth,
        };
        self.deepest = self.deepest.max(open.deepest_before);
        let Some(id) = open.id else { return };

        let after = self.nodes.next_idx();
        let node = &mut self.nodes[id];
        node.end = self.latest_end as u32;
        match &mut node.kind {
            NodeKind::Map { next, .. } | NodeKind::Seq { next } => *next = after,
            _ => self.skimming = None,
        }
        let Some(name) = open.anchor else { return };
        self.open_anchors -= 1;
        // A node inside this one may have taken over the anchor's name.
        if let Some(anchor) = self.anchors.get_mut(name)
            && anchor.id == id
        {
            anchor.size = Some(size);
        }
    }

    #[inline]
    fn push(&mut self, place: Range<usize>, kind: NodeKind) -> Result<NodeId, ParseError> {
        if self.nodes.len() >= limits::VALUES {
            return Err(ParseError {
                offset: place.start,
                kind: ParseErrorKind::TooManyValues,
            });
        }
        Ok(self.nodes.push(Node {
            start: place.start as u32,
            end: place.end as u32,
            kind,
        }))
    }

    /// Records a depth, and fails past the limit. This also bounds the recursion of the parser.
    fn reach(&mut self, depth: usize, offset: usize) -> Result<(), ParseError> {
        if depth > limits::DEPTH {
            let kind = ParseErrorKind::TooDeep;
            return Err(ParseError { offset, kind });
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// An opaque mapping must mean the same wherever its text stands, so it holds no anchor's name.
    #[inline]
    fn check_unlinked(&mut self, name: Option<&str>, offset: usize) -> Result<(), ParseError> {
        if name.is_none() || !self.is_skimming() {
            return Ok(());
        }
        self.must_keep_all = true;
        Err(ParseError::syntax(offset, "this mapping can't be skimmed"))
    }
}

#[inline]
fn scalar_form(text: &str, tag: Option<Tag>, is_plain: bool) -> ScalarForm {
    match tag {
        None if !is_plain => ScalarForm::String,
        None | Some(Tag::Merge) if text == "<<" => ScalarForm::Merge,
        None | Some(Tag::Resolved) if may_resolve(text) => ScalarForm::Plain,
        Some(Tag::Float) => ScalarForm::Float,
        Some(Tag::Binary) => ScalarForm::Binary,
        _ => ScalarForm::String,
    }
}

fn collection_as_key(offset: usize) -> ParseError {
    ParseError::syntax(offset, "a mapping or a list can't be a key")
}
