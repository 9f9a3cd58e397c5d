//! Respells JSON so that a YAML parser reads the same value.
//!
//! Argo CD reads a plugin's JSON with a YAML parser, which refuses a few things that JSON allows:
//! `\/`, surrogate pairs, and some characters unless they are escaped. Lines keep their numbers.

use std::ops::Range;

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
