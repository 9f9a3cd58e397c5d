//! The field of a rendered object that a finding points at.

use crate::finding::Span;
use crate::yaml::{Entry, Value};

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
