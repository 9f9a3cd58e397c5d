//! Which fields differ between two versions of an object.

use crate::argocd::SYNC_WAVE;
use crate::declare::generated;
use crate::yaml::{self, Document, Value};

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
                    if key != SYNC_WAVE && key != generated::REASON {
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

#[cfg(test)]
mod tests {
    use super::changed_fields;
    use crate::finding::Text;
    use crate::yaml::{self, Detail};

    fn changed(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|body| {
            let text = Text::new("", body.to_owned());
            yaml::parse(&text, 0..body.len(), Detail::Skim(&["data"])).unwrap()
        });
        changed_fields(old.document.root(), new.document.root())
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
