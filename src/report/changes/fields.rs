//! Which fields differ between two versions of an object.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value as Json};

use crate::app::App;
use crate::argocd::SYNC_WAVE;
use crate::declare::generated;
use crate::graph::ItemId;
use crate::k8s::manifest::Object;

/// All of each resource but for its wave, the reason for that, and a namespace that may as well be
/// left out.
pub fn comparable_contents(app: &App) -> HashMap<ItemId, Json> {
    // In the order of the stream, so that the items of one List are read together.
    let mut ids: Vec<ItemId> = app.items().map(|(id, _)| id).collect();
    ids.sort_by_cached_key(|&id| app[id].object.root().span().line());
    let objects = ids.iter().map(|&id| &app[id].object);

    let mut contents = HashMap::new();
    for (&id, mut content) in ids.iter().zip(Object::contents(objects)) {
        if let Some(Json::Object(metadata)) = content.get_mut("metadata") {
            remove_ignored_fields(metadata);
        }
        contents.insert(id, content);
    }
    contents
}

fn remove_ignored_fields(metadata: &mut Map<String, Json>) {
    metadata.remove("namespace");
    // An object with no annotations must equal one whose only annotation was its wave.
    let mut annotations = match metadata.remove("annotations") {
        Some(Json::Object(annotations)) => annotations,
        _ => Map::new(),
    };
    annotations.remove(SYNC_WAVE);
    annotations.remove(generated::REASON);
    metadata.insert("annotations".to_owned(), Json::Object(annotations));
}

/// Paths such as `spec.ports[0].port`, in the order of their keys.
pub fn changed_fields(old: &Json, new: &Json) -> Vec<String> {
    let mut fields = Vec::new();
    compare("", old, new, &mut fields);
    fields
}

/// The depth of a document is bounded, and with it this recursion.
fn compare(path: &str, old: &Json, new: &Json, fields: &mut Vec<String>) {
    if old == new {
        return;
    }
    match (old, new) {
        (Json::Object(old_map), Json::Object(new_map)) => {
            // Sorted here, since the order of a `Map` depends on a feature of serde_json.
            let keys: BTreeSet<&String> = old_map.keys().chain(new_map.keys()).collect();
            let dot = if path.is_empty() { "" } else { "." };
            for key in keys {
                compare(&format!("{path}{dot}{key}"), &old[key], &new[key], fields);
            }
        }
        (Json::Array(old_items), Json::Array(new_items)) if old_items.len() == new_items.len() => {
            for (index, (old, new)) in old_items.iter().zip(new_items).enumerate() {
                compare(&format!("{path}[{index}]"), old, new, fields);
            }
        }
        _ => fields.push(path.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::changed_fields;

    #[test]
    fn the_order_of_keys_plays_no_part() {
        let old = json!({"z": 1, "same": {"b": 1, "a": 2}, "m": [{"y": 1, "x": 1}]});
        let new = json!({"m": [{"y": 2, "x": 2}], "same": {"a": 2, "b": 1}, "a": 1});
        assert_eq!(changed_fields(&old, &new), ["a", "m[0].x", "m[0].y", "z"]);
    }
}
