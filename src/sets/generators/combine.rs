//! How a matrix and a merge put sets of parameters together.

use std::collections::BTreeMap;
use std::sync::Arc;

use gotmpl::Value;
use serde_json::Value as Json;

use crate::sets::budget::ITEM_BYTES;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries};

/// One cell of a matrix. With Go templates the first wins; without, the two must agree.
pub fn pair(first: &Dict, second: &Dict, renderer: &mut Renderer) -> Outcome<Dict> {
    if renderer.is_go {
        return renderer.merge(second, first, false);
    }
    renderer.spend((first.len() + second.len()) * 2 * ITEM_BYTES)?;
    let mut both = Entries::new();
    for (key, value) in first.iter().chain(second.iter()) {
        let text = match value {
            Value::String(_) => value.clone(),
            other => {
                renderer.spend(values::size(std::slice::from_ref(other))?)?;
                values::show(other).into()
            }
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
    for layer in layers {
        for (key, overrides) in by_key(keys, layer)? {
            let Some(base) = merged.get_mut(&key) else {
                continue;
            };
            if renderer.is_go {
                // In place, as in Argo CD: all matrix cells that share a mapping get the change.
                *base = renderer.merge(base, &overrides, true)?;
            } else {
                Arc::make_mut(base).extend(Entries::clone(&overrides));
            }
        }
    }
    Ok(merged.into_values().collect())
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
