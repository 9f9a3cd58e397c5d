//! The renderers' own YAML files, such as Chart.yaml and values. Never manifests, which keep their own bytes.

use serde_json::Value as Json;

use crate::yaml::{Value, quoted};

/// Every value at a path of keys joined by dots, where a list stands for its items. As in Go, keys have no case.
pub fn find<'a>(root: Value<'a>, path: &str) -> Vec<Value<'a>> {
    let fold = |key: &str| key.to_uppercase().to_lowercase();
    path.split('.').fold(vec![root], |maps, key| {
        let entries = maps
            .into_iter()
            .flat_map(Value::entries)
            .filter(|entry| fold(&entry.name()) == fold(key));
        let values = entries
            .map(|entry| entry.value)
            .filter(|value| !value.is_null());
        values
            .flat_map(|value| {
                if value.is_list() {
                    value.items().collect()
                } else {
                    vec![value]
                }
            })
            .collect()
    })
}

/// Flow style with every string quoted, so that Go reads back the same value.
pub fn write(value: &Json) -> String {
    let entry = |(key, value): (&String, &Json)| format!("{}: {}", quoted(key), write(value));
    match value {
        Json::String(text) => quoted(text),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(write).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(map) => format!(
            "{{{}}}",
            map.iter().map(entry).collect::<Vec<_>>().join(", ")
        ),
        other => other.to_string(),
    }
}
