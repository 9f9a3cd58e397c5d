//! Finds the objects in a document, and says what is wrong with a value that is not one.

use std::sync::Arc;

use super::object::{LIST_ITEMS, Object};
use crate::finding::{Code, Finding};
use crate::yaml::{Document, Value};

#[derive(Debug, thiserror::Error)]
enum NotAnObject<'a> {
    #[error("this document is a list, not a Kubernetes object")]
    BareList,
    #[error("this document is {type_name}, not a Kubernetes object")]
    Scalar { type_name: &'static str },
    #[error("this document has no `kind`")]
    NoKind,
    #[error("this {kind} has no `metadata.name` or `metadata.generateName`")]
    NoName { kind: &'a str },
    #[error("{kind}/{name} has no `apiVersion`")]
    NoApiVersion { kind: &'a str, name: &'a str },
    #[error("the annotations of {kind}/{name} are {type_name}")]
    BadAnnotations {
        kind: &'a str,
        name: &'a str,
        type_name: &'static str,
    },
}

impl NotAnObject<'_> {
    fn help(&self) -> &'static str {
        match self {
            Self::BareList => "put `---` between objects, or wrap them in a `kind: List`",
            Self::BadAnnotations { .. } => "write them as `key: value` lines",
            _ => "a Kubernetes object is a mapping with `apiVersion`, `kind` and `metadata.name`",
        }
    }
}

/// Whether Go can decode this document at all.
pub fn is_decodable(root: Value) -> bool {
    root.is_null() || non_empty_string(root, "kind").is_some()
}

/// What a document counts for against the limit on objects. It is known before any is made.
pub fn count_objects(document: &Document) -> usize {
    match document.root().get(LIST_ITEMS) {
        Some(list) => list.items().count().max(1),
        None => 1,
    }
}

/// The objects that Argo CD takes from a document: none from an empty one, and a List's items in
/// its place.
pub fn extract_objects(document: &Arc<Document>, findings: &mut Vec<Finding>) -> Vec<Object> {
    let root = document.root();
    if root.is_null() {
        return Vec::new();
    }
    let mut objects = Vec::new();
    if let Some(list) = list_items(root) {
        for (position, item) in list.items().enumerate() {
            objects.extend(to_object(document, Some(position), item, findings));
        }
    } else {
        objects.extend(to_object(document, None, root, findings));
    }
    objects
}

/// The `items` of a document that Argo CD takes for a List, whatever its kind is called.
fn list_items(root: Value<'_>) -> Option<Value<'_>> {
    let items = root.get(LIST_ITEMS)?;
    if !is_decodable(root) {
        return None;
    }
    // `items: null` makes an empty List, unless other fields show that this is an object.
    let is_null_list =
        items.is_null() && root.get("spec").is_none() && root.get("status").is_none();
    if items.is_list() || is_null_list {
        Some(items)
    } else {
        None
    }
}

fn to_object(
    document: &Arc<Document>,
    item: Option<usize>,
    value: Value,
    findings: &mut Vec<Finding>,
) -> Option<Object> {
    match checked_metadata(value) {
        Ok(metadata) => Some(Object::new(document, item, value, metadata)),
        Err(error) => {
            let finding = Finding::error(Code::NotAnObject, error.to_string())
                .at(value.span().start())
                .help(error.help());
            findings.push(finding);
            None
        }
    }
}

/// The metadata of a well-formed object.
fn checked_metadata(value: Value<'_>) -> Result<Value<'_>, NotAnObject<'_>> {
    if value.is_list() {
        return Err(NotAnObject::BareList);
    }
    if !value.is_map() {
        let type_name = value.type_name();
        return Err(NotAnObject::Scalar { type_name });
    }
    let kind = non_empty_string(value, "kind").ok_or(NotAnObject::NoKind)?;
    let metadata = value.get("metadata").ok_or(NotAnObject::NoName { kind })?;
    let name = metadata
        .text_at("name")
        .or_else(|| metadata.text_at("generateName"))
        .ok_or(NotAnObject::NoName { kind })?;
    if non_empty_string(value, "apiVersion").is_none() {
        return Err(NotAnObject::NoApiVersion { kind, name });
    }
    if let Some(annotations) = metadata.get("annotations")
        && !annotations.is_map()
        && !annotations.is_null()
    {
        return Err(NotAnObject::BadAnnotations {
            kind,
            name,
            type_name: annotations.type_name(),
        });
    }
    Ok(metadata)
}

fn non_empty_string<'a>(map: Value<'a>, key: &str) -> Option<&'a str> {
    map.get(key)?.as_str().filter(|text| !text.is_empty())
}
