//! The field of a rendered object that a finding points at, and the values that files give to it.

use std::sync::Arc;

use crate::finding::Span;
use crate::yaml::{Document, Entry, NodeId, Value};

pub struct Field<'a> {
    /// The keys from the object's root. A list on the way adds nothing.
    pub path: Vec<String>,
    pub is_in_list: bool,
    pub entry: Entry<'a>,
}

impl<'a> Field<'a> {
    /// The innermost entry of an object that holds a span.
    pub fn at(object: Value<'a>, span: &Span) -> Option<Self> {
        let mut path = Vec::new();
        let mut is_in_list = false;
        let mut innermost = None;
        let mut value = object;
        loop {
            if let Some(item) = value.items().find(|item| item.span().contains(span)) {
                is_in_list = true;
                value = item;
                continue;
            }
            let mut entries = value.entries().into_iter();
            let Some(entry) = entries.find(|entry| entry.span().contains(span)) else {
                break;
            };
            path.push(entry.name().into_owned());
            innermost = Some(entry);
            value = entry.value;
        }
        Some(Self {
            path,
            is_in_list,
            entry: innermost?,
        })
    }

    /// Whether it says which object this is. A patch repeats such a field, but doesn't set it.
    pub fn is_identity(&self) -> bool {
        match self.path.as_slice() {
            [key] => key == "apiVersion" || key == "kind",
            [parent, key] => parent == "metadata" && (key == "name" || key == "namespace"),
            _ => false,
        }
    }

    /// Scalars are compared as text, since Kustomize makes a string of each annotation.
    pub fn has_value(&self, other: Value) -> bool {
        match (self.entry.value.text(), other.text()) {
            (Some(text), Some(other)) => text == other,
            (None, None) => self.entry.value.to_json() == other.to_json(),
            _ => false,
        }
    }

    /// Whether a text names its key. What precedes a `/` may be escaped there in several ways.
    pub fn is_mentioned_in(&self, text: &str) -> bool {
        let key = self.entry.name();
        text.contains(key.rsplit('/').next().unwrap_or_default())
    }
}

/// Every entry at a path of keys, where a list on the way stands for each of its items.
pub fn entries_at<'a>(root: Value<'a>, path: &[String]) -> Vec<Entry<'a>> {
    let mut values = vec![root];
    let mut entries = Vec::new();
    for key in path {
        entries.clear();
        for value in values {
            entries.extend(value.entry(key));
            entries.extend(value.items().filter_map(|item| item.entry(key)));
        }
        values = entries.iter().map(|entry| entry.value).collect();
    }
    entries
}

/// A value that keeps its document.
#[derive(Clone)]
pub struct Node {
    document: Arc<Document>,
    id: NodeId,
    pub place: Place,
}

/// Where a document stands in the user's files.
#[derive(Clone)]
pub enum Place {
    /// Its spans point into the user's file already.
    Exact,
    /// All of it is in a string on this line.
    Line(Span),
    Unknown,
}

impl Node {
    pub fn root(document: Document, place: Place) -> Self {
        Self {
            id: document.root().id(),
            document: Arc::new(document),
            place,
        }
    }

    pub fn value(&self) -> Value<'_> {
        self.document.value(self.id)
    }

    /// Keeps another value of the same document.
    pub fn keep(&self, value: Value) -> Self {
        Self {
            id: value.id(),
            ..self.clone()
        }
    }

    /// Where a span of its document is in the user's files.
    pub fn locate(&self, span: Span) -> Option<Span> {
        match &self.place {
            Place::Exact => Some(span),
            Place::Line(line) => Some(line.clone()),
            Place::Unknown => None,
        }
    }
}

pub struct Write {
    /// The keys under which the value goes. There are none for a whole object.
    pub path: Vec<String>,
    pub value: Node,
    /// The operation of a JSON patch whose `value` this is.
    pub operation: Option<Node>,
}

/// What a write gives to one field.
pub struct Assignment<'a> {
    pub value: Value<'a>,
    /// Where the field is named, and where it gets its value. `None` if no file shows that.
    pub key_span: Option<Span>,
    pub span: Option<Span>,
}

impl Write {
    pub fn object(value: Node) -> Self {
        Self {
            path: Vec::new(),
            value,
            operation: None,
        }
    }

    pub fn annotations(value: Node) -> Self {
        Self {
            path: vec!["metadata".to_owned(), "annotations".to_owned()],
            value,
            operation: None,
        }
    }

    /// There may be several if the field is in a list.
    pub fn assignments(&self, field: &Field) -> Vec<Assignment<'_>> {
        let Some(rest) = field.path.strip_prefix(self.path.as_slice()) else {
            return Vec::new();
        };
        if rest.is_empty() {
            return vec![Assignment {
                value: self.value.value(),
                key_span: self.operation_span("path"),
                span: self.operation_span("value"),
            }];
        }
        let mut assignments = Vec::new();
        for entry in entries_at(self.value.value(), rest) {
            assignments.push(Assignment {
                value: entry.value,
                key_span: self.value.locate(entry.key.span()),
                span: self.value.locate(entry.span()),
            });
        }
        assignments
    }

    fn operation_span(&self, key: &str) -> Option<Span> {
        let operation = self.operation.as_ref()?;
        operation.locate(operation.value().entry(key)?.span())
    }
}
