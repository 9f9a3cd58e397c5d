//! Respells JSON so that a YAML parser reads the same value.
//!
//! Argo CD reads a plugin's JSON with a YAML parser, which refuses a few things that JSON allows:
//! `\/`, surrogate pairs, some characters unless they are escaped, a line break before a colon, and
//! a very long key. Lines keep their numbers.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::parse::MAX_KEY_LENGTH;
use super::scalar::{needs_escape, push_escaped};
use super::split::{json_values, looks_like_json};

/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// The body with each of its JSON documents respelt, or `None` where none needs it.
pub fn respell_json_documents(body: &str, documents: &[Range<usize>]) -> Option<String> {
    let mut out = String::new();
    let mut copied_to = 0;
    for range in documents {
        let source = &body[range.clone()];
        // YAML in flow style starts like JSON too, and must stay as it is.
        if looks_like_json(source)
            && let Some(respelt) = respell(source)
            && json_values(source).error.is_none()
        {
            out.push_str(&body[copied_to..range.start]);
            out.push_str(&respelt);
            copied_to = range.end;
        }
    }
    if copied_to == 0 {
        return None;
    }
    out.push_str(&body[copied_to..]);
    Some(out)
}

/// Valid JSON respelt, or `None` where YAML already reads the same value.
fn respell(json: &str) -> Option<String> {
    let joined = join_colons(json);
    respell_strings(joined.as_deref().unwrap_or(json)).or(joined)
}

/// Moves each colon that starts a line up to its key. No string of JSON holds a line break.
fn join_colons(json: &str) -> Option<String> {
    let mut out = String::new();
    let mut copied_to = 0;
    for colon in memchr::memchr_iter(b':', json.as_bytes()) {
        let key_end = json[..colon].trim_ascii_end().len();
        let gap = &json[key_end..colon];
        if gap.contains(['\n', '\r']) {
            out.extend([&json[copied_to..key_end], ":", gap]);
            copied_to = colon + 1;
        }
    }
    (copied_to > 0).then(|| out + &json[copied_to..])
}

/// Valid JSON as YAML, with a `?` before each key that is too long to stand without.
pub fn mark_long_keys(json: &str) -> String {
    let mut out = String::new();
    let mut rest = json;
    while let Some(quote) = rest.find('"') {
        out.push_str(&rest[..quote]);
        rest = &rest[quote..];
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        strings.next();
        let (string, after) = rest.split_at(strings.byte_offset().max(1));
        let next = after.trim_ascii_start();
        if next.starts_with(':') && rest.len() - next.len() > MAX_KEY_LENGTH {
            out.push_str("? ");
        }
        out.push_str(string);
        rest = after;
    }
    out + rest
}

fn respell_strings(json: &str) -> Option<String> {
    let may_need_it = json.contains("\\/")
        || json.contains("\\ud")
        || json.contains("\\uD")
        || json.contains(needs_escape);
    if !may_need_it {
        return None;
    }
    let mut out = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(c) = rest.chars().next() {
        if let Some(first @ 0xd800..=0xdfff) = escaped_code_unit(rest) {
            rest = &rest[ESCAPE_LENGTH..];
            let second = escaped_code_unit(rest).unwrap_or(0);
            if let Some(Ok(pair)) = char::decode_utf16([first, second]).next() {
                out.push(pair);
                rest = &rest[ESCAPE_LENGTH..];
            } else {
                // Go reads half a pair as U+FFFD.
                out.push(char::REPLACEMENT_CHARACTER);
            }
        } else if let Some(after) = rest.strip_prefix("\\/") {
            out.push('/');
            rest = after;
        } else if let Some(after) = rest.strip_prefix("\\\\") {
            // Taken as one, so that its second backslash does not seem to start an escape.
            out.push_str("\\\\");
            rest = after;
        } else {
            push_escaped(&mut out, c);
            rest = &rest[c.len_utf8()..];
        }
    }
    if out == json { None } else { Some(out) }
}

/// The number of the `\uXXXX` with which a text starts.
fn escaped_code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok()
}
