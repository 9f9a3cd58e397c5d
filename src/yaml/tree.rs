//! A parsed document, and the reading of its values as Go reads them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use index_vec::IndexVec;
use serde_json::Value as Json;

use super::node::{Node, NodeId, NodeKind, ScalarForm};
use super::scalar;
use crate::finding::{Span, Text};

/// How much of a document is kept.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    /// A mapping under one of these keys, at any depth, may be opaque: checked, but not kept.
    Skim(&'static [&'static str]),
    Whole,
}

impl Detail {
    pub(super) fn opaque_keys(self) -> &'static [&'static str] {
        match self {
            Self::Skim(keys) => keys,
            Self::Whole => &[],
        }
    }
}

#[derive(Debug)]
pub struct Document {
    /// The whole stream, of which this document is `range`.
    pub(super) text: Arc<Text>,
    pub(super) range: Range<usize>,
    /// In document order; never empty.
    pub(super) nodes: IndexVec<NodeId, Node>,
    /// Scalars whose value is not their source text.
    pub(super) decoded: String,
    /// How it was parsed, so that its edited text can be parsed in the same way.
    pub(super) detail: Detail,
    pub(super) has_opaque_parts: bool,
}

impl Document {
    pub fn root(&self) -> Value<'_> {
        self.value(NodeId::new(0))
    }

    /// The value for which [`Value::id`] gave this id.
    pub fn value(&self, id: NodeId) -> Value<'_> {
        self.value_via(id, None)
    }

    pub fn has_opaque_parts(&self) -> bool {
        self.has_opaque_parts
    }

    pub(super) fn source(&self) -> &str {
        &self.text.body[self.range.clone()]
    }

    fn value_via(&self, id: NodeId, via: Option<NodeId>) -> Value<'_> {
        match self.nodes[id].kind {
            NodeKind::Alias { target } => Value {
                document: self,
                id: target,
                via: via.or(Some(id)),
            },
            _ => Value {
                document: self,
                id,
                via,
            },
        }
    }

    /// The id that follows a node and all that is in it.
    pub(super) fn after(&self, id: NodeId) -> NodeId {
        match self.nodes[id].kind {
            NodeKind::Map { next, .. } | NodeKind::Seq { next } => next,
            _ => id + 1,
        }
    }
}

/// A node of a document, with aliases followed.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) id: NodeId,
    /// The first alias on the way here from the root.
    pub(super) via: Option<NodeId>,
}

/// A key and its value.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub key: Value<'a>,
    pub value: Value<'a>,
    /// The mapping in which it is written, which for a merged key is not the one that was asked.
    pub(super) map: Value<'a>,
}

impl<'a> Entry<'a> {
    /// The key as Go reads it: `on` is `true`.
    pub fn name(&self) -> Cow<'a, str> {
        match self.key.resolved() {
            Some(other) => other.to_string().into(),
            None => self.key.text().unwrap_or_default().into(),
        }
    }

    /// The key with its value, or the key alone where the two are not written side by side.
    pub fn span(&self) -> Span {
        let document = self.key.document;
        let mut range = self.key.node().range();
        if document.after(self.key.id) == self.value.id {
            range.end = self.value.node().range().end;
        }
        Span::new(&document.text, range)
    }

    /// Whether the key is an unquoted `<<`, which merges in other mappings.
    fn is_merge(&self) -> bool {
        self.key.plain_text() == Some("<<")
    }
}

impl<'a> Value<'a> {
    /// A handle that does not borrow the document. [`Document::value`] turns it back.
    pub fn id(self) -> NodeId {
        self.id
    }

    pub(super) fn node(self) -> Node {
        self.document.nodes[self.id]
    }

    pub fn span(self) -> Span {
        Span::new(&self.document.text, self.node().range())
    }

    /// The text of any scalar, be it a string or not.
    pub fn text(self) -> Option<&'a str> {
        let NodeKind::Scalar {
            decoded, from, to, ..
        } = self.node().kind
        else {
            return None;
        };
        let buffer = if decoded {
            &self.document.decoded
        } else {
            &self.document.text.body
        };
        Some(&buffer[from as usize..to as usize])
    }

    /// The text of an unquoted scalar.
    fn plain_text(self) -> Option<&'a str> {
        match self.node().kind {
            NodeKind::Scalar {
                form: ScalarForm::Plain,
                ..
            } => self.text(),
            _ => None,
        }
    }

    /// A null, boolean or number.
    pub(super) fn resolved(self) -> Option<Json> {
        scalar::resolve(self.plain_text()?)
    }

    pub fn as_str(self) -> Option<&'a str> {
        if self.resolved().is_some() {
            return None;
        }
        self.text()
    }

    pub fn as_bool(self) -> Option<bool> {
        self.resolved()?.as_bool()
    }

    pub fn as_i64(self) -> Option<i64> {
        self.resolved()?.as_i64()
    }

    pub fn is_null(self) -> bool {
        self.resolved() == Some(Json::Null)
    }

    pub fn is_map(self) -> bool {
        matches!(self.node().kind, NodeKind::Map { .. } | NodeKind::Opaque)
    }

    pub(super) fn is_flow_map(self) -> bool {
        matches!(self.node().kind, NodeKind::Map { flow: true, .. })
    }

    pub fn is_list(self) -> bool {
        matches!(self.node().kind, NodeKind::Seq { .. })
    }

    /// What sort of value this is, for a message.
    pub fn type_name(self) -> &'static str {
        match self.resolved() {
            Some(Json::Null) => "empty",
            Some(Json::Bool(_)) => "a boolean",
            Some(_) => "a number",
            None if self.is_map() => "a mapping",
            None if self.is_list() => "a list",
            None => "text",
        }
    }

    /// The items of a list; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        match self.node().kind {
            NodeKind::Seq { next } => Children::up_to(self, next),
            _ => Children::none(self),
        }
    }

    /// The entries of a mapping as they are written, with duplicates and `<<`.
    pub(super) fn written_entries(self) -> impl Iterator<Item = Entry<'a>> {
        let mut children = match self.node().kind {
            NodeKind::Map { next, .. } => Children::up_to(self, next),
            _ => Children::none(self),
        };
        std::iter::from_fn(move || {
            Some(Entry {
                key: children.next()?,
                value: children.next()?,
                map: self,
            })
        })
    }

    /// Visits entries in the order Go assigns them, so the last visit of a key is what counts.
    fn visit_entries(self, visit: &mut impl FnMut(Entry<'a>)) {
        for entry in self.written_entries() {
            if !entry.is_merge() {
                visit(entry);
            } else if entry.value.is_list() {
                // Of several merged mappings the first wins, so it is visited last.
                let merged: Vec<Value> = entry.value.items().collect();
                for map in merged.into_iter().rev() {
                    map.visit_entries(visit);
                }
            } else {
                entry.value.visit_entries(visit);
            }
        }
    }

    /// The entries of a mapping that count; nothing for any other value.
    pub fn entries(self) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        self.visit_entries(&mut |entry| entries.push(entry));
        if entries.len() > 1 {
            // Keep the last entry of each name.
            let mut seen = HashSet::new();
            entries.reverse();
            entries.retain(|entry| seen.insert(entry.name()));
            entries.reverse();
        }
        entries
    }

    /// The first entry whose key is written before in the same mapping.
    pub fn repeated_entry(self) -> Option<Entry<'a>> {
        let mut seen = HashSet::new();
        self.written_entries()
            .find(|entry| !entry.is_merge() && !seen.insert(entry.name()))
    }

    pub fn entry(self, key: &str) -> Option<Entry<'a>> {
        let mut found = None;
        self.visit_entries(&mut |entry| {
            if entry.key.text() == Some(key) {
                found = Some(entry);
            }
        });
        found
    }

    pub fn get(self, key: &str) -> Option<Value<'a>> {
        self.entry(key).map(|entry| entry.value)
    }

    /// Follows keys joined by dots.
    pub fn at(self, path: &str) -> Option<Value<'a>> {
        path.split('.').try_fold(self, Value::get)
    }

    /// The scalar at a path, unless it is null or empty.
    pub fn text_at(self, path: &str) -> Option<&'a str> {
        let value = self.at(path)?;
        let text = value.text()?;
        if text.is_empty() || value.is_null() {
            return None;
        }
        Some(text)
    }

    /// Every value at a path, where a list on the way or at the end stands for each of its items.
    pub fn all(self, path: &str) -> Vec<Value<'a>> {
        let mut values = vec![self];
        for key in path.split('.').filter(|key| !key.is_empty()) {
            let mut deeper = Vec::new();
            for value in values {
                match value.get(key) {
                    Some(list) if list.is_list() => deeper.extend(list.items()),
                    Some(other) => deeper.push(other),
                    None => {}
                }
            }
            values = deeper;
        }
        values
    }

    /// What Go reads, with the keys of each mapping sorted. An opaque mapping stands as its source
    /// text; `whole_json` gives a document without any.
    pub fn to_json(self) -> Json {
        match self.node().kind {
            NodeKind::Map { .. } => {
                let mut map = serde_json::Map::new();
                self.visit_entries(&mut |entry| {
                    map.insert(entry.name().into_owned(), entry.value.to_json());
                });
                // Costs nothing, unless some dependency switches on serde_json's `preserve_order`.
                map.sort_keys();
                map.into()
            }
            NodeKind::Seq { .. } => self.items().map(Value::to_json).collect(),
            NodeKind::Opaque => self.span().quote().into(),
            _ => self.resolved().unwrap_or_else(|| self.text().into()),
        }
    }
}

/// The values directly inside a collection.
struct Children<'a> {
    parent: Value<'a>,
    next: NodeId,
    end: NodeId,
}

impl<'a> Children<'a> {
    fn up_to(parent: Value<'a>, end: NodeId) -> Self {
        Self {
            parent,
            next: parent.id + 1,
            end,
        }
    }

    fn none(parent: Value<'a>) -> Self {
        Self::up_to(parent, parent.id)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        if self.next >= self.end {
            return None;
        }
        let document = self.parent.document;
        let child = document.value_via(self.next, self.parent.via);
        self.next = document.after(self.next);
        Some(child)
    }
}
