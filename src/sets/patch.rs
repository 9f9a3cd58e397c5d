//! The two ways to change a set's template: a generator's own `template`, and `templatePatch`.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value as Json};

use super::fault::{Fault, Outcome};
use super::template::Renderer;
use super::{read, shape};
use crate::k8s::json;

/// Argo CD keeps it as bytes, and knows no fields in it.
const VALUES_OBJECT: &str = "valuesObject";

/// Gives what is empty in a generator's template the value that it has in the set's.
pub fn fill_in(own: &mut Json, base: &Json) {
    let (Json::Object(own), Json::Object(base)) = (&mut *own, base) else {
        if read::is_empty(own) {
            *own = base.clone();
        }
        return;
    };
    for (key, value) in base {
        if key != VALUES_OBJECT || !own.contains_key(key) {
            fill_in(own.entry(key).or_insert(Json::Null), value);
        }
    }
}

/// Applies a rendered `templatePatch`, which is a strategic merge patch.
pub fn apply(mut app: Json, text: &str, renderer: &mut Renderer) -> Outcome<Json> {
    let patch = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| {
            Fault::refused(format!("it starts with `{{`, but is not JSON: {error}"))
        })?
    } else {
        renderer.read_yaml(text)?
    };
    let patch = match patch {
        Json::Null => return Ok(app),
        Json::Object(patch) => patch,
        _ => return Err(Fault::refused("it is not a mapping")),
    };
    let project = app["spec"]["project"].clone();
    merge(&mut app, patch, false)?;
    let mut app = shape::application(app)?;
    // Argo CD lets no patch move an app to another project.
    app["spec"]["project"] = project;
    Ok(app)
}

fn merge(target: &mut Json, mut patch: Map<String, Json>, is_in_values: bool) -> Outcome<()> {
    if let Some(directive) = patch.remove("$patch") {
        *target = match json::text(&directive) {
            "replace" => patch.into(),
            "delete" => Map::new().into(),
            _ => return Err(Fault::refused("`$patch` must be `replace` or `delete`")),
        };
        return Ok(());
    }
    let Json::Object(target) = target else {
        return Ok(());
    };
    for (key, value) in patch {
        if is_directive(&key) {
            let message = format!("the directive `{key}` is not evaluated");
            return Err(Fault::unevaluated(message));
        }
        match (target.get_mut(&key), value) {
            (_, Json::Null) => {
                target.remove(&key);
            }
            (Some(Json::Object(_)), Json::Object(_)) | (Some(Json::Array(_)), Json::Array(_))
                if is_in_values =>
            {
                return Err(Fault::refused(format!(
                    "Argo CD can't merge `{key}` of `{VALUES_OBJECT}` with the template's; \
                     write it in one of the two"
                )));
            }
            (Some(old @ Json::Object(_)), Json::Object(new)) => {
                merge(old, new, key == VALUES_OBJECT)?;
            }
            (Some(Json::Array(old)), Json::Array(new)) if key == "finalizers" => {
                *old = unite(old, new);
            }
            (_, value) => match without_directives(value) {
                Some(value) => {
                    target.insert(key, value);
                }
                None => {
                    target.remove(&key);
                }
            },
        }
    }
    Ok(())
}

/// New items come first, but old ones keep their order.
fn unite(old: &[Json], new: Vec<Json>) -> Vec<Json> {
    let named: HashSet<&Json> = new.iter().collect();
    let places: HashMap<&Json, usize> = old.iter().zip(0..).collect();
    let mut others = old.iter().filter(|item| !named.contains(item)).peekable();
    let mut united = Vec::new();
    for item in &new {
        let place = places.get(item).copied().unwrap_or_default();
        while let Some(other) = others.next_if(|other| places[other] < place) {
            united.push(other.clone());
        }
        united.push(item.clone());
    }
    united.extend(others.cloned());
    united
}

fn is_directive(key: &str) -> bool {
    key == "$retainKeys"
        || key.starts_with("$setElementOrder/")
        || key.starts_with("$deleteFromPrimitiveList/")
}

/// A part that has nothing to be merged with loses its nulls, and each mapping with a `$patch`.
fn without_directives(value: Json) -> Option<Json> {
    match value {
        Json::Object(map) if map.contains_key("$patch") => None,
        Json::Object(map) => {
            let entries = map.into_iter().filter(|(_, value)| !value.is_null());
            let entries =
                entries.filter_map(|(key, value)| Some((key, without_directives(value)?)));
            Some(entries.collect())
        }
        Json::Array(items) => Some(items.into_iter().filter_map(without_directives).collect()),
        scalar => Some(scalar),
    }
}
