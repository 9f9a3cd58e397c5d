//! Label selectors, with the checks that the controller makes.

use std::collections::HashMap;

use gotmpl::Value;
use serde_json::Value as Json;

use crate::gotemplate::budget::{self, Fault, Outcome};
use crate::gotemplate::values::{self, Dict};
use crate::gotemplate::{Renderer, names};
use crate::k8s::selector::{LabelSelector, Requirement, Selector};
use crate::yaml::read_leniently;

/// Applies the `selector` that stands beside a generator.
pub fn select(
    mut candidates: Vec<Dict>,
    written: &Json,
    renderer: &mut Renderer,
) -> Outcome<Vec<Dict>> {
    let selector = read(written)?;
    if selector.is_empty() {
        return Ok(candidates);
    }
    renderer.spend(candidates.len().saturating_mul(budget::json_size(written)))?;
    candidates.retain(|parameters| {
        let parameters = Value::Map(parameters.clone());
        let keys = selector
            .requirements
            .iter()
            .map(|requirement| &*requirement.key);
        let found: HashMap<&str, String> = keys
            .filter_map(|key| Some((key, find(&parameters, key, renderer)?)))
            .collect();
        selector.matches(|key| found.get(key).map(String::as_str))
    });
    Ok(candidates)
}

/// The scalar at keys and positions that are joined by dots. A key may hold dots too.
fn find(value: &Value, path: &str, renderer: &Renderer) -> Option<String> {
    let value = renderer.newest(value);
    let child = |name: &str| match &value {
        Value::List(items) => items.get(name.parse::<usize>().ok()?),
        other => other.field(name),
    };
    match child(path) {
        None | Some(Value::Map(_) | Value::List(_)) => path
            .match_indices('.')
            .find_map(|(dot, _)| find(child(&path[..dot])?, &path[dot + 1..], renderer)),
        Some(scalar) => Some(values::show(scalar)),
    }
}

/// Reads a selector for parameters, whose values may be any text, such as a cluster's URL.
fn read(written: &Json) -> Outcome<Selector> {
    let written: LabelSelector = read_leniently(written);
    if let Some(invalid) = written.match_expressions.iter().find(|it| !it.is_valid()) {
        let message =
            "an operator is `In` or `NotIn` with values, or `Exists` or `DoesNotExist` without";
        return Err(Fault::refused(message).at_text(&invalid.operator));
    }
    let selector = written.to_selector();
    for Requirement { key, .. } in &selector.requirements {
        if !names::is_label_key(key) {
            let message = format!("`{key}` is not valid as the key of a selector");
            return Err(Fault::refused(message).at_text(key));
        }
    }
    Ok(selector)
}

/// Reads a selector for real labels, whose values are checked too.
pub fn read_strictly(written: &Json) -> Outcome<Selector> {
    let selector = read(written)?;
    for requirement in &selector.requirements {
        for value in requirement.values.iter().flatten() {
            if !names::is_label_value(value) {
                let message = format!("`{value}` is not valid as the value of a label");
                return Err(Fault::refused(message).at_text(value));
            }
        }
    }
    Ok(selector)
}
