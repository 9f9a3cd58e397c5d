//! Values from and to JSON and text.

use std::collections::BTreeMap;

use gotmpl::Value;
use serde_json::Value as Json;

use super::dict::{Dict, Entries, entries};
use crate::limits;
use crate::sets::budget;
use crate::sets::fault::{Fault, Outcome};

/// Every number becomes a float, as in Go.
pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Float(number.as_f64().unwrap_or_default()),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(map) => {
            let entries = map.iter();
            let entries = entries.map(|(key, value)| (key.as_str().into(), from_json(value)));
            entries.collect::<Entries>().into()
        }
    }
}

pub fn list_of_dicts(json: &Json) -> Outcome<Vec<Dict>> {
    let wrong = || Fault::refused("it is not a list of mappings");
    let items = match json {
        Json::Null => &[][..],
        Json::Array(items) => items,
        _ => return Err(wrong()),
    };
    let dicts = items.iter().map(|item| match from_json(item) {
        Value::Map(map) => Ok(map),
        Value::Nil => Ok(Dict::default()),
        _ => Err(wrong()),
    });
    dicts.collect()
}

pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Nil | Value::Function(_) => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        // Go writes a whole number without `.0`.
        Value::Float(number) => number
            .to_string()
            .parse::<i64>()
            .map_or((*number).into(), Json::from),
        Value::String(text) => (**text).into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => entries(map)
            .map(|(key, value)| (&**key, to_json(value)))
            .collect(),
    }
}

/// Go's `%v`.
pub fn show(value: &Value) -> String {
    match value {
        Value::Float(number) => show_float(*number),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(show).collect();
            format!("[{}]", items.join(" "))
        }
        Value::Map(map) => {
            let entries: Vec<String> = entries(map)
                .map(|(key, value)| format!("{key}:{}", show(value)))
                .collect();
            format!("map[{}]", entries.join(" "))
        }
        other => other.to_string(),
    }
}

/// From a million up Go writes an exponent, which is how an account's number gets mangled.
fn show_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    if let Some((digits, exponent)) = scientific.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..6).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    number.to_string()
}

/// Each scalar as text, under the keys and positions that lead to it, joined by dots.
pub fn flatten(map: &Entries) -> BTreeMap<String, String> {
    let mut flat = BTreeMap::new();
    for (key, value) in entries(map) {
        flatten_into(&mut flat, key.to_string(), value);
    }
    flat
}

fn flatten_into(flat: &mut BTreeMap<String, String>, path: String, value: &Value) {
    match value {
        Value::Map(map) => {
            for (key, value) in entries(map) {
                flatten_into(flat, format!("{path}.{key}"), value);
            }
        }
        Value::List(items) => {
            for (index, value) in items.iter().enumerate() {
                flatten_into(flat, format!("{path}.{index}"), value);
            }
        }
        scalar => {
            flat.insert(path, show(scalar));
        }
    }
}

/// About how many bytes the values would take with nothing shared. It stops at the limits.
pub fn size(values: &[Value]) -> Outcome<usize> {
    let mut bytes = 0;
    for value in values {
        add_size(value, 0, &mut bytes)?;
    }
    Ok(bytes)
}

fn add_size(value: &Value, depth: usize, bytes: &mut usize) -> Outcome<()> {
    if depth > limits::DEPTH {
        return Err(budget::too_deep());
    }
    *bytes += budget::ITEM_BYTES;
    match value {
        Value::String(text) => *bytes += text.len(),
        Value::List(items) => {
            for item in items.iter() {
                add_size(item, depth + 1, bytes)?;
            }
        }
        Value::Map(map) => {
            for (key, item) in map.iter() {
                *bytes += key.len();
                add_size(item, depth + 1, bytes)?;
            }
        }
        _ => {}
    }
    budget::check_size(*bytes)
}
