//! A parsed document: one flat array of nodes that point back into the source text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value as Json;

use super::scalar;
use crate::finding::{Span, Text};

/// How a scalar's text becomes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Unquoted: it may be a number, a boolean or null.
    Plain,
    String,
    Binary,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Data {
    /// `from..to` lies in the document's decoded strings, or else in the source.
    Scalar {
        form: Form,
        decoded: bool,
        from: u32,
        to: u32,
    },
    /// Children follow in the array, up to `next`. `content` is the offset of the first key, or the one after `{`.
    Map {
        flow: bool,
        next: u32,
        content: u32,
    },
    Seq {
        next: u32,
    },
    Alias {
        target: u32,
    },
    /// A mapping that no rule looks into, such as a CRD's schema. Only its place is kept.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub start: u32,
    pub end: u32,
    pub data: Data,
}

#[derive(Debug)]
pub struct Document {
    pub(super) text: Arc<Text>,
    pub(super) range: Range<usize>,
    /// In document order; never empty.
    pub(super) nodes: Vec<Node>,
    /// Scalars whose value is not their source text.
    pub(super) decoded: String,
    pub(super) has_opaque_parts: bool,
}

impl Document {
    pub fn root(&self) -> Value<'_> {
        self.value(0, None)
    }

    pub(super) fn source(&self) -> &str {
        &self.text.body[self.range.clone()]
    }

    pub(super) fn value(&self, index: u32, via: Option<u32>) -> Value<'_> {
        match self.nodes[index as usize].data {
            Data::Alias { target } => Value {
                document: self,
                index: target,
                via: via.or(Some(index)),
            },
            _ => Value {
                document: self,
                index,
                via,
            },
        }
    }

    /// The index after a node and all that is in it.
    pub(super) fn next(&self, index: u32) -> u32 {
        match self.nodes[index as usize].data {
            Data::Map { next, .. } | Data::Seq { next } => next,
            _ => index + 1,
        }
    }
}

/// A node of a document, with aliases followed.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) index: u32,
    /// The first alias on the way here from the root.
    pub(super) via: Option<u32>,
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
    /// The key as Kubernetes gets it: `on` is `true`.
    pub fn name(&self) -> Cow<'a, str> {
        match self.key.resolved() {
            Some(other) => other.to_string().into(),
            None => self.key.text().unwrap_or_default().into(),
        }
    }

    /// The key with its value, or the key alone where the two are not written side by side.
    pub fn span(&self) -> Span {
        let adjacent = self.key.document.next(self.key.index) == self.value.index;
        let end = if adjacent {
            self.value.node().end
        } else {
            self.key.node().end
        };
        Span::new(
            &self.key.document.text,
            self.key.node().start as usize..end as usize,
        )
    }
}

impl<'a> Value<'a> {
    pub(super) fn node(self) -> Node {
        self.document.nodes[self.index as usize]
    }

    pub fn span(self) -> Span {
        Span::new(
            &self.document.text,
            self.node().start as usize..self.node().end as usize,
        )
    }

    /// The text of any scalar, be it a string or not.
    pub fn text(self) -> Option<&'a str> {
        let Data::Scalar {
            decoded, from, to, ..
        } = self.node().data
        else {
            return None;
        };
        let holder = if decoded {
            &self.document.decoded
        } else {
            &self.document.text.body
        };
        Some(&holder[from as usize..to as usize])
    }

    /// A null, boolean or number.
    fn resolved(self) -> Option<Json> {
        let Data::Scalar {
            form: Form::Plain, ..
        } = self.node().data
        else {
            return None;
        };
        scalar::resolve(self.text()?)
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.text().filter(|_| self.resolved().is_none())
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
        matches!(self.node().data, Data::Map { .. } | Data::Opaque)
    }

    pub fn is_list(self) -> bool {
        matches!(self.node().data, Data::Seq { .. })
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

    fn children(self, wanted: bool) -> impl Iterator<Item = Value<'a>> {
        let end = if wanted {
            self.document.next(self.index)
        } else {
            0
        };
        let within = move |index: u32| Some(index).filter(|&index| index < end);
        std::iter::successors(within(self.index + 1), move |&index| {
            within(self.document.next(index))
        })
        .map(move |index| self.document.value(index, self.via))
    }

    /// The items of a list; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.children(self.is_list())
    }

    /// The entries of a mapping as they are written, with duplicates and `<<`.
    pub(super) fn written(self) -> impl Iterator<Item = Entry<'a>> {
        let mut children = self.children(self.is_map());
        std::iter::from_fn(move || {
            Some(Entry {
                key: children.next()?,
                value: children.next()?,
                map: self,
            })
        })
    }

    pub(super) fn is_merge_key(self) -> bool {
        matches!(
            self.node().data,
            Data::Scalar {
                form: Form::Plain,
                ..
            }
        ) && self.text() == Some("<<")
    }

    /// Visits entries in the order Go assigns them, so that the last visit of a key is the one that counts.
    fn visit(self, each: &mut impl FnMut(Entry<'a>)) {
        for entry in self.written() {
            if !entry.key.is_merge_key() {
                each(entry);
            } else if entry.value.is_list() {
                entry
                    .value
                    .items()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .for_each(|map| map.visit(each));
            } else {
                entry.value.visit(each);
            }
        }
    }

    /// The entries of a mapping that count; nothing for any other value.
    pub fn entries(self) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        self.visit(&mut |entry| entries.push(entry));
        if entries.len() > 1 {
            let mut seen = HashSet::new();
            entries.reverse();
            entries.retain(|entry| seen.insert(entry.name()));
            entries.reverse();
        }
        entries
    }

    pub fn entry(self, key: &str) -> Option<Entry<'a>> {
        let mut found = None;
        self.visit(&mut |entry| {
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
        self.at(path)
            .filter(|value| !value.is_null())?
            .text()
            .filter(|text| !text.is_empty())
    }

    /// Every value at a path, where a list on the way or at the end stands for each of its items.
    pub fn all(self, path: &str) -> Vec<Value<'a>> {
        let mut values = vec![self];
        for key in path.split('.').filter(|key| !key.is_empty()) {
            for found in std::mem::take(&mut values)
                .into_iter()
                .filter_map(|value| value.get(key))
            {
                if found.is_list() {
                    values.extend(found.items())
                } else {
                    values.push(found)
                }
            }
        }
        values
    }

    /// What Kubernetes gets. An opaque mapping stands as its source text; [`super::Object::contents`] has none.
    pub fn to_json(self) -> Json {
        match self.node().data {
            Data::Map { .. } => {
                let mut map = serde_json::Map::new();
                self.visit(&mut |entry| {
                    drop(map.insert(entry.name().into_owned(), entry.value.to_json()))
                });
                map.into()
            }
            Data::Seq { .. } => self.items().map(Value::to_json).collect(),
            Data::Opaque => self.span().quote().into(),
            _ => self.resolved().unwrap_or_else(|| self.text().into()),
        }
    }
}
