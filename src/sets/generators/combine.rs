//! How a matrix and a merge put sets of parameters together.

use std::collections::BTreeMap;

use gotmpl::Value;
use serde_json::Value as Json;

use crate::sets::budget::ITEM_BYTES;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries, Winner};

/// One cell of a matrix. With Go templates the first wins; without, the two must agree.
pub fn pair(first: &Dict, second: &Dict, renderer: &mut Renderer) -> Outcome<Dict> {
    renderer.spend((first.len() + second.len()) * ITEM_BYTES)?;
    if renderer.is_go {
        return values::merge(second, first, Winner::Source, None);
    }
    let mut both = Entries::new();
    for (key, value) in first.iter().chain(second.iter()) {
        let text = match value {
            Value::String(_) => value.clone(),
            other => values::show(other).into(),
        };
        if both
            .insert(key.clone(), text.clone())
            .is_some_and(|old| old != text)
        {
            return Err(Fault::refused(format!(
                "the two generators of a matrix give different values for `{key}`"
            )));
        }
    }
    Ok(both.into())
}

/// The first layer says which apps there are. Each later one overrides those with its keys.
pub fn merge(keys: &[&str], layers: Vec<Vec<Dict>>, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
    let mut layers = layers.into_iter();
    let mut merged = by_key(keys, layers.next().unwrap_or_default())?;
    let is_go = renderer.is_go;
    for layer in layers {
        for (key, overrides) in by_key(keys, layer)? {
            let Some(base) = merged.get_mut(&key) else {
                continue;
            };
            renderer.spend((base.len() + overrides.len()) * ITEM_BYTES)?;
            *base = if is_go {
                // In place, as in Argo CD: cells of a matrix that share a mapping all get the change.
                renderer.with_changes(|changes| {
                    let base = newest(base, changes)?;
                    values::merge(&base, &overrides, Winner::Source, Some(changes))
                })?
            } else {
                let mut entries = Entries::clone(base);
                entries.extend(Entries::clone(&overrides));
                entries.into()
            };
        }
    }
    renderer.with_changes(|changes| merged.values().map(|dict| newest(dict, changes)).collect())
}

fn newest(dict: &Dict, changes: &mut values::Changes) -> Outcome<Dict> {
    changes.deep(&Value::Map(dict.clone()))?;
    Ok(changes.newest(dict))
}

/// A key is looked up as it is written, so `a.b` finds nothing in the nested parameters of a Go
/// template.
fn by_key(keys: &[&str], layer: Vec<Dict>) -> Outcome<BTreeMap<String, Dict>> {
    let mut keyed = BTreeMap::new();
    for parameters in layer {
        let key: Json = keys
            .iter()
            .map(|&key| (key, parameters.get(key).map_or(Json::Null, values::to_json)))
            .collect();
        if keyed.insert(key.to_string(), parameters).is_some() {
            return Err(Fault::refused(format!(
                "a generator of a merge gives the keys {key} twice"
            )));
        }
    }
    Ok(keyed)
}
