//! Mends the standard library where it would give other manifests than go-jsonnet, which Argo CD
//! uses.

use std::collections::BTreeMap;

use rsjsonnet_lang::program::{Program, Value, ValueKind};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::format;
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
        ("manifestYaml", [value, indent]) => manifest_yaml(value, indent.as_bool()?)?,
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

const INDENT: &str = "  ";

/// Keys that are quoted in any case of their letters.
const RESERVED: [&str; 18] = [
    "-",
    "-.inf",
    "-inf",
    "-infinity",
    ".inf",
    ".nan",
    "false",
    "inf",
    "infinity",
    "n",
    "nan",
    "no",
    "null",
    "off",
    "on",
    "true",
    "y",
    "yes",
];

/// `std.manifestYamlDoc` with `quote_keys=false`. The library and go-jsonnet disagree on which keys
/// may be bare, and the library can't be told. `None` if the value holds a function.
fn manifest_yaml(value: &Value, indents_lists: bool) -> Option<String> {
    let mut writer = Writer {
        out: String::new(),
        indents_lists,
    };
    writer.value(value, 0)?;
    Some(writer.out)
}

struct Writer {
    out: String,
    /// Whether a list under a key starts further right than the key.
    indents_lists: bool,
}

impl Writer {
    fn value(&mut self, value: &Value, depth: usize) -> Option<()> {
        match value.kind() {
            ValueKind::Null => self.out += "null",
            ValueKind::Bool(value) => self.out += &value.to_string(),
            ValueKind::Number(number) => self.out += &number.to_string(),
            ValueKind::String(text) => self.string(&text, depth),
            ValueKind::Array(items) if items.is_empty() => self.out += "[]",
            ValueKind::Object(fields) if fields.is_empty() => self.out += "{}",
            ValueKind::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(depth);
                    }
                    self.item(item, depth)?;
                }
            }
            ValueKind::Object(fields) => {
                for (index, (key, value)) in fields.iter().enumerate() {
                    if index > 0 {
                        self.new_line(depth);
                    }
                    self.field(key.value(), value, depth)?;
                }
            }
            ValueKind::Function => return None,
        }
        Some(())
    }

    fn item(&mut self, item: &Value, depth: usize) -> Option<()> {
        self.out.push('-');
        if item.to_array().is_some_and(|items| !items.is_empty()) {
            self.new_line(depth + 1);
        } else {
            self.out.push(' ');
        }
        self.value(item, depth + usize::from(!item.is_string()))
    }

    fn field(&mut self, key: &str, value: &Value, depth: usize) -> Option<()> {
        if may_be_bare(key) {
            self.out += key;
        } else {
            self.quoted(key);
        }
        self.out.push(':');
        let inner = match value.kind() {
            ValueKind::Array(items) if !items.is_empty() => depth + usize::from(self.indents_lists),
            ValueKind::Object(fields) if !fields.is_empty() => depth + 1,
            _ => {
                self.out.push(' ');
                return self.value(value, depth);
            }
        };
        self.new_line(inner);
        self.value(value, inner)
    }

    fn string(&mut self, text: &str, depth: usize) {
        let Some(lines) = text.strip_suffix('\n') else {
            return self.quoted(text);
        };
        self.out.push('|');
        for line in lines.split('\n') {
            self.new_line(depth + 1);
            self.out += line;
        }
    }

    /// As JSON, which leaves the control characters from U+007F on unescaped.
    fn quoted(&mut self, text: &str) {
        for c in serde_json::Value::from(text).to_string().chars() {
            if c.is_control() {
                self.out += &format!("\\u{:04x}", u32::from(c));
            } else {
                self.out.push(c);
            }
        }
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.out += &INDENT.repeat(depth);
    }
}

fn may_be_bare(key: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-/.".contains(c);
    let is_date =
        key.matches('-').count() == 2 && key.chars().all(|c| c.is_ascii_digit() || c == '-');
    let is_reserved = key == "---" || RESERVED.iter().any(|word| word.eq_ignore_ascii_case(key));
    !key.is_empty() && key.chars().all(is_plain) && !is_reserved && !is_date && !is_number(key)
}

fn is_number(key: &str) -> bool {
    let binary = key.strip_prefix('-').unwrap_or(key).strip_prefix("0b");
    if binary.is_some_and(|digits| !digits.is_empty() && digits.chars().all(|c| "01_".contains(c)))
    {
        return true;
    }
    // Go looks for a hexadecimal number anywhere in the key.
    let is_hex_digit = |c: char| c.is_ascii_hexdigit() || c == '_';
    if key
        .match_indices("0x")
        .any(|(at, _)| key[at + 2..].starts_with(is_hex_digit))
    {
        return true;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let underscores_join_digits = key
        .match_indices('_')
        .all(|(at, _)| key[..at].ends_with(is_digit) && key[at + 1..].starts_with(is_digit));
    underscores_join_digits && key.replace('_', "").parse().is_ok_and(f64::is_finite)
}
