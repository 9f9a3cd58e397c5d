//! The fields of Argo CD's types, and how Go decodes JSON into them where no API server has checked
//! the keys.

use std::sync::LazyLock;

use serde_json::{Map, Value as Json};

use crate::yaml::{is_same_key, read_whole};

/// The types by their names. The file says how they are written.
pub static SHAPES: LazyLock<Json> = LazyLock::new(|| {
    let documents = read_whole(String::new(), include_str!("shape.yaml").into());
    documents.expect("the built-in shapes are valid")[0]
        .root()
        .to_json()
});

/// The name of a field, without the mark that says whether it is required.
pub fn field_name(field: &str) -> &str {
    field.trim_end_matches(['!', '?'])
}

/// Decodes a value over the one that is there, as Go does with JSON that it wrote from a map.
///
/// Keys have no case, and count in the order of their bytes, so `helm` beats `Helm`. Mappings merge,
/// and so do the items of two lists that have the same position. A key that the shape lacks stays as
/// it is written.
pub fn decode_into(target: &mut Json, value: Json, shape: &Json) {
    match (value, shape) {
        (Json::Object(map), Json::Object(fields)) => {
            let mut entries = Vec::from_iter(map);
            entries.sort_by(|(one, _), (other, _)| one.cmp(other));
            if !target.is_object() {
                *target = Map::new().into();
            }
            for (key, value) in entries {
                let field = fields
                    .iter()
                    .find(|(it, _)| is_same_key(field_name(it), &key));
                match field {
                    Some((field, shape)) => {
                        decode_into(&mut target[field_name(field)], value, shape)
                    }
                    None => target[key] = value,
                }
            }
        }
        (Json::Array(items), Json::Array(shape)) => {
            let mut decoded = target.as_array().cloned().unwrap_or_default();
            decoded.resize(items.len(), Json::Null);
            for (old, item) in decoded.iter_mut().zip(items) {
                decode_into(old, item, &shape[0]);
            }
            *target = decoded.into();
        }
        (Json::Null, _) => {}
        (value, _) => *target = value,
    }
}
