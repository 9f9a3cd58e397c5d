//! Whether two versions of an object differ: field by field, or by a digest where keeping both
//! would take too much memory. The two ways overlook the same things.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value as Json;

use crate::argocd::SYNC_WAVE;
use crate::declare::generated;
use crate::yaml::{self, Document, Value};

/// A change in these moves an object, and doesn't update it.
const ORDER_ANNOTATIONS: [&str; 2] = [SYNC_WAVE, generated::REASON];

/// Paths such as `spec.ports[0].port`, in the order of their keys. The wave, the reason for it, and
/// a namespace that may as well be left out do not count.
pub fn changed_fields(old: Value, new: Value) -> Vec<String> {
    let mut fields = Vec::new();
    if yaml::is_same(old, new) {
        return fields;
    }
    for pair in yaml::pair_up(old, new) {
        if pair.name == "metadata" {
            compare_metadata(pair.old, pair.new, &mut fields);
        } else {
            compare(&pair.name, pair.old, pair.new, &mut fields);
        }
    }
    fields
}

fn compare_metadata(old: Option<Value>, new: Option<Value>, fields: &mut Vec<String>) {
    for pair in yaml::pair_up(old, new) {
        match pair.name.as_ref() {
            "namespace" => {}
            // An object with no annotations must equal one whose only annotation was its wave.
            "annotations" => {
                for annotation in yaml::pair_up(pair.old, pair.new) {
                    let key = annotation.name;
                    if !ORDER_ANNOTATIONS.contains(&key.as_ref()) {
                        let path = format!("metadata.annotations.{key}");
                        compare(&path, annotation.old, annotation.new, fields);
                    }
                }
            }
            key => compare(&format!("metadata.{key}"), pair.old, pair.new, fields),
        }
    }
}

/// A null is as good as no value. The depth of a document is bounded, and with it this recursion.
fn compare(path: &str, old: Option<Value>, new: Option<Value>, fields: &mut Vec<String>) {
    let is_set = |value: &Value| !value.is_null();
    let (old, new) = match (old.filter(is_set), new.filter(is_set)) {
        (None, None) => return,
        (Some(old), Some(new)) => (old, new),
        _ => return fields.push(path.to_owned()),
    };
    if yaml::is_same(old, new) {
        return;
    }

    // What was skimmed is read only where its text differs.
    let (old_part, new_part) = (yaml::reread_part(old), yaml::reread_part(new));
    let old = old_part.as_ref().map_or(old, Document::root);
    let new = new_part.as_ref().map_or(new, Document::root);
    if old.is_open_map() && new.is_open_map() {
        for pair in yaml::pair_up(old, new) {
            compare(&format!("{path}.{}", pair.name), pair.old, pair.new, fields);
        }
    } else if old.is_list() && new.is_list() && old.items().count() == new.items().count() {
        for (index, (old, new)) in old.items().zip(new.items()).enumerate() {
            compare(&format!("{path}[{index}]"), Some(old), Some(new), fields);
        }
    } else {
        fields.push(path.to_owned());
    }
}

/// A hash that is equal for two versions if `changed_fields` finds no difference. It is stable only
/// within one run.
pub fn digest(object: Value) -> u64 {
    let mut content = object.to_json();
    remove_nulls(&mut content);
    if let Some(Json::Object(metadata)) = content.get_mut("metadata") {
        metadata.remove("namespace");
        if let Some(Json::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !ORDER_ANNOTATIONS.contains(&key.as_str()));
            if annotations.is_empty() {
                metadata.remove("annotations");
            }
        }
    }
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

fn remove_nulls(value: &mut Json) {
    match value {
        Json::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(remove_nulls);
        }
        Json::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::{changed_fields, digest};
    use crate::finding::Text;
    use crate::yaml::{self, Detail};

    fn changed(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|body| {
            let text = Text::new("", body.to_owned());
            yaml::parse(&text, 0..body.len(), Detail::Skim(&["data"])).unwrap()
        });
        let (old, new) = (old.document.root(), new.document.root());
        let fields = changed_fields(old, new);
        assert_eq!(digest(old) == digest(new), fields.is_empty(), "{fields:?}");
        fields
    }

    #[test]
    fn waves_nulls_and_the_namespace_are_no_difference() {
        let old = "{metadata: {name: a}, data: {a: b}}";
        for new in [
            "{metadata: {name: a, namespace: shop}, data: {a: b, c: null}}",
            "{metadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '1'}}, data: {a: b}}",
            "{metadata: {name: a, annotations: null}, data: {a: 'b'}, spec: null}",
        ] {
            assert_eq!(changed(old, new), [""; 0], "{new}");
        }
        assert_eq!(
            changed(old, "{metadata: {name: a, labels: {}}, data: {a: b}}"),
            ["metadata.labels"]
        );
    }

    #[test]
    fn the_order_of_keys_plays_no_part() {
        let old = "{z: 1, same: {b: 1, a: 2}, m: [{w: 1, x: 1}]}";
        let new = "{m: [{w: 2, x: 2}], same: {a: 2, b: 1}, a: 1}";
        assert_eq!(changed(old, new), ["a", "m[0].w", "m[0].x", "z"]);
    }

    #[test]
    fn skimmed_mappings_are_compared_by_their_values() {
        let old = "data:\n  a: |1\n    b\n  c: 0x10\n  d: e\nmore: 1\n";
        let new = "data: {a: \" b\\n\", c: 16, d: f}\nmore: 1\n";
        assert_eq!(changed(old, new), ["data.d"]);
    }
}
