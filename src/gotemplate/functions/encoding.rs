//! JSON, YAML, base64 and hashes.
//!
//! The text of `toYaml` often ends up in an app as it is, so it follows Go's choice of quotes, its
//! order of keys and its folding of long lines. serde_yaml would leave `no` bare.

use std::cmp::Ordering;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gotmpl::Value;
use regex::Regex;
use serde_json::Value as Json;
use sha2::Digest;

use super::call::{Call, Function, fixed, pattern, wrong_type};
use crate::gotemplate::budget::{Fault, Outcome, VALUE_BYTES};
use crate::gotemplate::values::{self, Entries, from_json, to_json};
use crate::yaml;

pub const FUNCTIONS: &[Function] = &[
    fixed("toJson", 1, |call| {
        Ok(escape_html(&to_json(&call.values[0]).to_string()))
    }),
    fixed("toPrettyJson", 1, |call| {
        Ok(escape_html(&format!("{:#}", to_json(&call.values[0]))))
    }),
    fixed("toRawJson", 1, |call| {
        Ok(to_json(&call.values[0]).to_string().into())
    }),
    fixed("fromJson", 1, |call| {
        let json = serde_json::from_str(call.text(0)?).unwrap_or(Json::Null);
        Ok(from_json(&json))
    }),
    fixed("mustFromJson", 1, |call| {
        match serde_json::from_str(call.text(0)?) {
            Ok(json) => Ok(from_json(&json)),
            Err(error) => Err(Fault::refused(error.to_string())),
        }
    }),
    fixed("toYaml", 1, |call| {
        Ok(to_yaml(&to_json(&call.values[0])).into())
    }),
    fixed("fromYaml", 1, |call| match read_yaml(call)? {
        Value::Nil => Ok(Entries::new().into()),
        map @ Value::Map(_) => Ok(map),
        other => Err(wrong_type("a mapping", &other)),
    }),
    fixed("fromYamlArray", 1, |call| match read_yaml(call)? {
        Value::Nil => Ok(Vec::new().into()),
        list @ Value::List(_) => Ok(list),
        other => Err(wrong_type("a list", &other)),
    }),
    fixed("b64enc", 1, |call| {
        Ok(BASE64_STANDARD.encode(call.text(0)?).into())
    }),
    fixed("b64dec", 1, |call| {
        let bytes = BASE64_STANDARD.decode(call.text(0)?.replace(['\r', '\n'], ""));
        // Sprig gives the words of Go's error as the result.
        let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
        text.map(Value::from)
            .ok_or_else(|| Fault::unevaluated("its argument is not text in base64"))
    }),
    fixed("sha1sum", 1, |call| {
        Ok(hex(&sha1::Sha1::digest(call.text(0)?)))
    }),
    fixed("sha256sum", 1, |call| {
        Ok(hex(&sha2::Sha256::digest(call.text(0)?)))
    }),
    fixed("sha512sum", 1, |call| {
        Ok(hex(&sha2::Sha512::digest(call.text(0)?)))
    }),
    fixed("adler32sum", 1, |call| {
        Ok(adler2::adler32_slice(call.text(0)?.as_bytes())
            .to_string()
            .into())
    }),
];

fn read_yaml(call: &Call) -> Outcome<Value> {
    Ok(from_json(&values::first_document(call.text(0)?)?))
}

fn escape_html(json: &str) -> Value {
    let escaped = json.replace('<', r"\u003c").replace('>', r"\u003e");
    escaped.replace('&', r"\u0026").into()
}

fn hex(bytes: &[u8]) -> Value {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    digits.into()
}

const WIDTH: usize = 80;

pub fn to_yaml(value: &Json) -> String {
    let mut writer = Writer(String::new());
    writer.value(value, 0);
    let Writer(mut text) = writer;
    if text.ends_with('\n') {
        text.pop();
    }
    text
}

struct Writer(String);

impl Writer {
    /// The first line goes on where the text ends, and later ones are indented.
    fn value(&mut self, value: &Json, indent: usize) {
        match value {
            Json::Object(map) if !map.is_empty() => {
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by(|a, b| compare_keys(a.0, b.0));
                for (position, (key, item)) in entries.into_iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.entry(key, item, indent);
                }
            }
            Json::Array(items) if !items.is_empty() => {
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.0 += "- ";
                    self.value(item, indent + 2);
                }
            }
            Json::String(text) if fits_block(text) => self.block(text, indent.max(2)),
            Json::String(text) => self.folded(&scalar(text), indent.max(2)),
            Json::Number(number) if number.is_f64() => {
                self.0 += &values::show(&values::from_json(value));
            }
            other => self.0 += &other.to_string(),
        }
    }

    fn entry(&mut self, key: &str, value: &Json, indent: usize) {
        self.0 += &scalar(key);
        self.0 += ":";
        let mut inner = indent + 2;
        match value {
            Json::Object(map) if !map.is_empty() => self.new_line(inner),
            Json::Array(items) if !items.is_empty() => {
                inner = indent;
                self.new_line(inner);
            }
            _ => self.0 += " ",
        }
        self.value(value, inner);
    }

    fn new_line(&mut self, indent: usize) {
        if !self.0.ends_with('\n') {
            self.0.push('\n');
        }
        // A longer result is refused in any case.
        if self.0.len() <= VALUE_BYTES {
            self.0.extend(std::iter::repeat_n(' ', indent));
        }
    }

    fn block(&mut self, text: &str, indent: usize) {
        self.0 += "|";
        if text.starts_with([' ', '\n']) {
            self.0 += "2";
        }
        if !text.ends_with('\n') {
            self.0 += "-";
        } else if text == "\n" || text.ends_with("\n\n") {
            self.0 += "+";
        }
        self.0 += "\n";
        for line in text.split_inclusive('\n') {
            if line != "\n" {
                self.new_line(indent);
            }
            self.0 += line;
        }
    }

    /// Past the width, a lone space becomes a line break.
    fn folded(&mut self, scalar: &str, indent: usize) {
        let chars: Vec<char> = scalar.chars().collect();
        let quote = usize::from(scalar.starts_with(['"', '\'']));
        let mut column = self
            .0
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count();
        for (at, &c) in chars.iter().enumerate() {
            let is_inner = at > quote && at + 1 + quote < chars.len();
            let is_lone_space =
                c == ' ' && is_inner && chars[at - 1] != ' ' && chars[at + 1] != ' ';
            if is_lone_space && column > WIDTH {
                self.new_line(indent);
                column = indent;
            } else {
                self.0.push(c);
                column += 1;
            }
        }
    }
}

fn needs_escape(c: char) -> bool {
    c != '\n' && c.is_control() || yaml::needs_escape(c)
}

fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.contains(needs_escape)
        && !text.contains(" \n")
        && !text.ends_with(' ')
}

/// A string as a YAML scalar on one line.
fn scalar(text: &str) -> String {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ][0-9]+:[0-9]+:[0-9.]+(Z|[-+][0-9:]+)?)?";
        let base_60 = r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?";
        pattern(&format!("^({date}|{base_60})$"))
    });
    let is_other_type = yaml::resolve(text).is_some() || TIME.is_match(text);
    if is_other_type || text.contains('\n') || text.contains(needs_escape) {
        return yaml::quoted(text);
    }
    let starts_with_sign = text.starts_with(|c| "#,[]{}&*!|>'\"%@` ".contains(c))
        || ["---", "...", "- ", "? "]
            .iter()
            .any(|sign| text.starts_with(sign))
        || ["-", "?"].contains(&text);
    if starts_with_sign || text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #")
    {
        return format!("'{}'", text.replace('\'', "''"));
    }
    text.to_owned()
}

/// Numbers in keys count by value, and letters come after all else.
fn compare_keys(a: &str, b: &str) -> Ordering {
    fn parts(key: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
        let runs = key
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| {
            let digits = if run[0].is_ascii_digit() {
                run.len()
            } else {
                0
            };
            (run[0].is_ascii_alphabetic() || !run.is_ascii(), digits, run)
        })
    }
    parts(a).cmp(parts(b))
}
