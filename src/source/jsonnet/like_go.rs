//! Mends the standard library where it would give other manifests than go-jsonnet, which Argo CD
//! uses.

use std::collections::BTreeMap;

use rsjsonnet_lang::program::{Program, Value};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{format, manifest_yaml};
use crate::{limits, yaml};

/// Goes before each file, on its first line. The library has no other way to change `std`.
pub const PRELUDE: &str = "local __like_go = std + import '<like go>'; local std = __like_go; ";

/// What the prelude imports. The name of each native function starts with it too.
pub const NAME: &str = "<like go>";
pub const OVERRIDES: &str = include_str!("like_go.libsonnet");

/// The functions that are written in Rust, with their parameters.
const NATIVE_FUNCTIONS: [(&str, &[&str]); 4] = [
    ("floatPrecisions", &["str"]),
    ("manifestYaml", &["value", "indent_array_in_object"]),
    ("parseYaml", &["str"]),
    ("withoutDuplicateKeys", &["str"]),
];

pub fn register_native_functions(program: &mut Program) {
    for (name, parameters) in NATIVE_FUNCTIONS {
        let parameters: Vec<_> = parameters
            .iter()
            .map(|name| program.intern_str(name))
            .collect();
        program.register_native_func(program.intern_str(&format!("{NAME}{name}")), &parameters);
    }
}

/// `None` if the function refuses its arguments.
pub fn call<'p>(
    program: &mut Program<'p>,
    name: &str,
    arguments: &[Value<'p>],
) -> Option<Value<'p>> {
    let text = match (name.strip_prefix(NAME)?, arguments) {
        ("floatPrecisions", [text]) => {
            let mut fields = Vec::new();
            for (key, precision) in format::float_precisions(&text.to_string()?) {
                fields.push((program.intern_str(&key), Value::number(precision as f64)));
            }
            return Some(program.make_object(&fields));
        }
        ("manifestYaml", [value, indent]) => manifest_yaml::write(value, indent.as_bool()?)?,
        ("parseYaml", [text]) => parse_yaml(&text.to_string()?)?.to_string(),
        ("withoutDuplicateKeys", [text]) => {
            // The library says what is wrong with a value that is no JSON text.
            let json = text
                .to_string()
                .and_then(|json| without_duplicate_keys(&json, 0));
            return Some(json.map_or_else(|| text.clone(), |json| Value::string(&json)));
        }
        _ => return None,
    };
    Some(Value::string(&text))
}

/// The same JSON with only the last value of each key. Numbers keep their digits.
fn without_duplicate_keys(json: &str, depth: usize) -> Option<String> {
    if depth > limits::DEPTH {
        return None;
    }
    let mut parts = Vec::new();
    if json.trim_start().starts_with('{') {
        for (key, value) in serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()? {
            let value = without_duplicate_keys(value.get(), depth + 1)?;
            parts.push(format!("{}:{value}", Json::from(key)));
        }
        return Some(format!("{{{}}}", parts.join(",")));
    }
    if json.trim_start().starts_with('[') {
        for item in serde_json::from_str::<Vec<&RawValue>>(json).ok()? {
            parts.push(without_duplicate_keys(item.get(), depth + 1)?);
        }
        return Some(format!("[{}]", parts.join(",")));
    }
    Some(json.to_owned())
}

/// YAML 1.1, where `0644` is octal and `<<` merges. With any `---` it is a list, in which empty
/// documents count.
fn parse_yaml(text: &str) -> Option<Json> {
    // With a line break before it, a `---` on the first line is found like any other.
    let padded = format!("\n{text}");
    let pieces: Vec<&str> = padded.split("\n---").collect();
    if pieces.len() == 1 {
        return parse_document(text);
    }
    let mut documents = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index == 0 && text.starts_with("---") {
            continue;
        }
        let mut document = piece.to_string();
        // Each piece but the last lost its line break to the split.
        if index + 1 < pieces.len() {
            document.push('\n');
        }
        documents.push(parse_document(&document)?);
    }
    Some(Json::Array(documents))
}

fn parse_document(text: &str) -> Option<Json> {
    let documents = yaml::read_whole(String::new(), text.into()).ok()?;
    match documents.first() {
        Some(document) => Some(document.root().to_json()),
        None => Some(Json::Null),
    }
}
