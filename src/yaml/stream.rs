//! From the bytes of a file to its text and the places of its documents. It splits where Argo CD's
//! Go decoder does.
//!
//! Argo CD reads a plugin's JSON with a YAML parser, which refuses a few things that JSON allows:
//! `\/`, surrogate pairs, some characters unless they are escaped, a line break before a colon, and
//! very long keys. Such JSON is respelt so that it reads as the same value, and lines keep their
//! numbers.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::error;
use super::scalar::{MAX_KEY_LENGTH, is_break, needs_escape, push_escaped};
use crate::finding::{Finding, Text};
use crate::limits;

/// YAML or JSON that is decoded and split, but not yet parsed.
pub struct Stream {
    text: Arc<Text>,
    first_invalid: Option<usize>,
    split: Split,
}

impl Stream {
    /// The name is what messages call it.
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let decoded = decode(bytes);
        let mut body = decoded.body;
        let mut parts = split(&body);
        if let Some(respelt) = respell_json_documents(&body, &parts.documents) {
            // The documents have moved.
            body = respelt;
            parts = split(&body);
        }
        Self {
            text: Text::new(name, body),
            first_invalid: decoded.first_invalid,
            split: parts,
        }
    }

    pub fn text(&self) -> &Arc<Text> {
        &self.text
    }

    /// The error for bytes that were not valid. They have become U+FFFD, so reading can go on.
    pub fn encoding_error(&self) -> Option<Finding> {
        let offset = self.first_invalid?;
        Some(error::invalid_encoding(&self.text, offset))
    }

    /// The documents up to where splitting failed, if it did.
    pub fn unchecked_ranges(&self) -> &[Range<usize>] {
        &self.split.documents
    }

    pub fn has_bad_separator(&self) -> bool {
        !self.split.bad_separators.is_empty()
    }

    /// Where the documents are in the text. There are none if the stream is refused as a whole.
    pub fn document_ranges(&self, findings: &mut Vec<Finding>) -> &[Range<usize>] {
        if self.split.is_too_long() {
            findings.push(error::too_many_objects());
            return &[];
        }
        if let Some(offset) = self.split.bad_json {
            findings.push(error::invalid_json_stream(&self.text, offset));
            return &[];
        }
        for &offset in &self.split.bad_separators {
            findings.push(error::invalid_separator(&self.text, offset));
        }
        &self.split.documents
    }
}

const BOM: &str = "\u{feff}";

pub struct Decoded {
    pub body: String,
    /// Where in the body the first bytes stood that were not valid. They have become U+FFFD.
    pub first_invalid: Option<usize>,
}

pub fn decode(bytes: Vec<u8>) -> Decoded {
    let mut decoded = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    strip_byte_order_marks(&mut decoded.body);
    decoded
}

fn utf8(bytes: Vec<u8>) -> Decoded {
    match String::from_utf8(bytes) {
        Ok(body) => Decoded {
            body,
            first_invalid: None,
        },
        Err(error) => Decoded {
            body: String::from_utf8_lossy(error.as_bytes()).into_owned(),
            first_invalid: Some(error.utf8_error().valid_up_to()),
        },
    }
}

fn utf16(bytes: &[u8], code_unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut body = String::new();
    let mut first_invalid = None;
    for decoded in char::decode_utf16(pairs.iter().copied().map(code_unit)) {
        if decoded.is_err() {
            first_invalid.get_or_insert(body.len());
        }
        body.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    if !odd_byte.is_empty() {
        first_invalid.get_or_insert(body.len());
    }
    Decoded {
        body,
        first_invalid,
    }
}

/// Removes the mark that starts a file, also where files were joined with `cat`.
fn strip_byte_order_marks(body: &mut String) {
    let marks: Vec<usize> = memchr::memmem::find_iter(body.as_bytes(), BOM)
        .filter(|&mark| starts_a_file(body, mark))
        .collect();
    if marks.is_empty() {
        return;
    }
    // Remove them in place, since the body may be most of the memory in use.
    let mut marks = marks.into_iter().peekable();
    let mut offset = 0;
    body.retain(|c| {
        let is_mark = marks.next_if_eq(&offset).is_some();
        offset += c.len_utf8();
        !is_mark
    });
}

/// Whether a mark is first in the body, or first in a line that is or follows a `---`.
fn starts_a_file(body: &str, mark: usize) -> bool {
    let Some(before) = body[..mark].strip_suffix('\n') else {
        // Argo CD takes one mark off a file, and its parser another.
        return mark == 0 || &body[..mark] == BOM;
    };
    let previous_line = before.rsplit('\n').next().unwrap_or_default();
    previous_line.starts_with("---") || body[mark + BOM.len()..].starts_with("---")
}

/// The most documents in a stream. It is more than the limit of objects, since some documents are
/// empty or hold only a comment.
const MAX_DOCUMENTS: usize = 2 * limits::OBJECTS;
const SEPARATOR: &str = "---";

#[derive(Default)]
pub struct Split {
    pub documents: Vec<Range<usize>>,
    /// Lines that start with `---` and go on with something other than a comment. Go refuses them.
    pub bad_separators: Vec<usize>,
    /// Where a stream of JSON objects stops being JSON. After two of them Go no longer tries YAML.
    pub bad_json: Option<usize>,
}

impl Split {
    /// Whether there are far too many documents, in which case not all are listed.
    pub fn is_too_long(&self) -> bool {
        self.documents.len().max(self.bad_separators.len()) > MAX_DOCUMENTS
    }

    fn push_unless_empty(&mut self, document: Range<usize>) {
        if !document.is_empty() {
            self.documents.push(document);
        }
    }
}

pub fn split(body: &str) -> Split {
    let mut split = Split::default();
    let mut document_start = 0;
    if looks_like_json(body) {
        let json = json_values(body);
        split.documents = json.values;
        if json.error.is_none() {
            return split;
        }
        document_start = split.documents.last().map_or(0, |value| value.end);
        if split.documents.len() > 1 {
            split.bad_json = Some(body.len() - body[document_start..].trim_start().len());
            return split;
        }
    }

    for line_start in separator_lines(body) {
        if split.is_too_long() {
            break;
        }
        let line_end = match body[line_start..].find('\n') {
            Some(length) => line_start + length + 1,
            None => body.len(),
        };
        let rest = body[line_start + SEPARATOR.len()..line_end].trim();
        // After a line break other than LF, Go reads on in the first line of a stream, but drops
        // the text in any other.
        if !rest.is_empty() && (!rest.starts_with('#') || rest.contains(is_break)) {
            split.bad_separators.push(line_start);
        }
        split.push_unless_empty(document_start..line_start);
        document_start = line_end;
    }
    split.push_unless_empty(document_start..body.len());
    split
}

/// How many documents of a text are not blank.
pub fn count_documents(body: &str) -> usize {
    if !looks_like_json(body) && separator_lines(body).next().is_none() {
        return usize::from(!body.trim_start().is_empty());
    }
    let documents = split(body).documents.into_iter();
    documents
        .filter(|range| !body[range.clone()].trim().is_empty())
        .count()
}

/// The offset of each line that starts with `---`.
fn separator_lines(body: &str) -> impl Iterator<Item = usize> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n---"));
    let first = body.starts_with(SEPARATOR).then_some(0);
    let later = FINDER.find_iter(body.as_bytes()).map(|newline| newline + 1);
    first.into_iter().chain(later)
}

/// Whether Go tries to read this text as JSON before it tries YAML.
pub fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// The JSON values at the start of a text.
pub struct JsonValues {
    pub values: Vec<Range<usize>>,
    /// What ended them, if it was not the end of the text.
    pub error: Option<serde_json::Error>,
}

pub fn json_values(text: &str) -> JsonValues {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    let mut error = None;
    let mut previous_end = 0;
    while values.len() <= MAX_DOCUMENTS
        && let Some(result) = stream.next()
    {
        if let Err(invalid) = result {
            error = Some(invalid);
            break;
        }
        let end = stream.byte_offset();
        let length = text[previous_end..end].trim_start().len();
        values.push(end - length..end);
        previous_end = end;
    }
    JsonValues { values, error }
}

/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// The body with each of its JSON documents respelt, or `None` where none needs it.
fn respell_json_documents(body: &str, documents: &[Range<usize>]) -> Option<String> {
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
