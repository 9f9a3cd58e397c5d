//! YAML as JSON, as Argo CD reads it.

use serde_json::Value as Json;

use super::fault::{Fault, Outcome};
use crate::yaml::{self, Value};

/// With the mappings that were skimmed, such as any `data`.
pub fn whole(value: Value) -> Json {
    if let Some(part) = yaml::reread_part(value) {
        return part.root().to_json();
    }
    if value.is_list() {
        return value.items().map(whole).collect();
    }
    if !value.is_open_map() {
        return value.to_json();
    }
    let entries = value.entries().into_iter();
    entries
        .map(|entry| (entry.name(), whole(entry.value)))
        .collect()
}

/// The first document, or null.
pub fn first_document(bytes: impl Into<Vec<u8>>) -> Outcome<Json> {
    match yaml::read_whole(String::new(), bytes.into()) {
        Ok(documents) => Ok(documents
            .first()
            .map_or(Json::Null, |document| document.root().to_json())),
        Err(findings) => {
            let finding = &findings[0];
            Err(Fault::refused(match finding.labels.first() {
                Some(label) => format!("line {}: {}", label.span.line(), finding.message),
                None => finding.message.clone(),
            }))
        }
    }
}

/// Empty for anything but a string.
pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but a list.
pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of a mapping of strings.
pub fn pairs(value: &Json) -> impl Iterator<Item = (&str, &str)> {
    let entries = value.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), text(value)))
}

/// Whether Go would hold its type's zero value.
pub fn is_empty(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Bool(flag) => !flag,
        Json::Number(number) => number.as_f64() == Some(0.0),
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(map) => map.is_empty(),
    }
}
