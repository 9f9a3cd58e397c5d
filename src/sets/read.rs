//! YAML as JSON, as Argo CD reads it.

use serde_json::Value as Json;

use super::fault::{Fault, Outcome};
use crate::yaml;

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
