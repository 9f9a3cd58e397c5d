//! A value that a file gives to a part of an object.

use std::sync::Arc;

use super::field::{Field, entries_at};
use crate::finding::Span;
use crate::yaml::{Document, NodeId, Value};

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
