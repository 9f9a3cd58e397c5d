//! The renderers' own YAML files, such as Chart.yaml and values. Never manifests, which keep
//! their own bytes.

use serde_json::Value as Json;

use crate::finding::Fallible;
use crate::yaml::{Document, quoted, read_whole};

/// Of the file's errors, the first is reported.
pub fn parse(name: String, bytes: Vec<u8>) -> Fallible<Vec<Document>> {
    read_whole(name, bytes).map_err(|mut errors| errors.swap_remove(0).into())
}

/// Flow style with every string quoted, so that Go reads back the same value.
pub fn write(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Array(items) => {
            let items: Vec<String> = items.iter().map(write).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(map) => {
            let mut entries = Vec::new();
            for (key, value) in map {
                entries.push(format!("{}: {}", quoted(key), write(value)));
            }
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}
