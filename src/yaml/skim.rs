//! Finds bulky mappings that need no parsing.
//!
//! Most bytes of a real stream lie under a few keys that the caller never looks into. A line
//! scanner passes over such a mapping only when it can prove that it is well-formed block YAML with
//! no anchors, aliases or tags. At any doubt it gives up and the parser reads that part, so the
//! result is the same either way.
//!
//! Each `skip_` function returns `None` where it gives up.

use std::ops::Range;

use super::scalar::needs_escape;

/// Anything deeper is left to the parser, which holds it against the limit on depth.
const MAX_DEPTH: usize = 100;
/// YAML refuses a very long key, so those are left to the parser too.
const MAX_KEY_LENGTH: usize = 200;

/// A mapping to leave out, as offsets into the document.
pub struct Hole {
    /// Where its key starts. Only the parser can tell that this really is a key, and not a line of
    /// some string.
    pub key: usize,
    /// Whole lines.
    pub lines: Range<usize>,
}

/// The mappings under any of the keys that the parser need not see.
pub fn find_holes(source: &str, keys: &[&str]) -> Vec<Hole> {
    let mut holes = Vec::new();
    let mut lines = Lines { source, offset: 0 };
    while let Some(line) = lines.peek() {
        let key = lines.offset + line.indent;
        lines.offset = line.end;
        let Some(name) = line.text.strip_suffix(':') else {
            continue;
        };
        if !keys.contains(&name) || skip_mapping(&mut lines, line.indent).is_none() {
            continue;
        }
        let skipped = line.end..lines.offset;
        let text = &source[skipped.clone()];
        if text.ends_with('\n') && is_printable(text) {
            holes.push(Hole {
                key,
                lines: skipped,
            });
        }
    }
    holes
}

/// Whether the parser would take each character, and see no line break but those that `Lines` sees.
fn is_printable(text: &str) -> bool {
    const CHUNK: usize = 256;
    for (number, chunk) in text.as_bytes().chunks(CHUNK).enumerate() {
        // Unlike `any`, a fold has no early exit, so the compiler can test many bytes at once.
        let has_unusual = chunk
            .iter()
            .fold(false, |found, &byte| found | is_unusual(byte));
        if !has_unusual {
            continue;
        }
        for (position, &byte) in chunk.iter().enumerate() {
            if is_unusual(byte) && !is_harmless(text, number * CHUNK + position) {
                return false;
            }
        }
    }
    true
}

/// Anything but printable ASCII, a line feed or a tab.
fn is_unusual(byte: u8) -> bool {
    (byte < b' ' && byte != b'\n' && byte != b'\t') || byte >= 0x7f
}

/// Whether an unusual byte is part of a CRLF, or of a character that YAML takes as it is.
fn is_harmless(text: &str, offset: usize) -> bool {
    let bytes = text.as_bytes();
    match bytes[offset] {
        b'\r' => bytes.get(offset + 1) == Some(&b'\n'),
        ..b' ' => false,
        // A character is judged at its first byte.
        _ => !text.is_char_boundary(offset) || !text[offset..].starts_with(needs_escape),
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// Without indentation and line break.
    text: &'a str,
    /// Where the next line starts.
    end: usize,
}

struct Lines<'a> {
    source: &'a str,
    offset: usize,
}

impl<'a> Lines<'a> {
    fn peek(&self) -> Option<Line<'a>> {
        let rest = &self.source[self.offset..];
        if rest.is_empty() {
            return None;
        }
        let indent = count_leading_spaces(rest);
        let length = match memchr::memchr(b'\n', &rest.as_bytes()[indent..]) {
            Some(newline) => indent + newline + 1,
            None => rest.len(),
        };
        let mut text = &rest[indent..length];
        if let Some(line) = text.strip_suffix('\n') {
            text = line.strip_suffix('\r').unwrap_or(line);
        }
        Some(Line {
            indent,
            text,
            end: self.offset + length,
        })
    }

    /// Takes the next line that is not blank, if it is indented by more than `parent_indent`.
    fn next_deeper(&mut self, parent_indent: usize) -> Option<Line<'a>> {
        loop {
            let line = self.peek()?;
            let is_blank = line.text.is_empty();
            if !is_blank && line.indent <= parent_indent {
                return None;
            }
            self.offset = line.end;
            if !is_blank {
                return Some(line);
            }
        }
    }
}

/// Counts eight at a time, since much of a deeply nested mapping is indentation.
fn count_leading_spaces(text: &str) -> usize {
    let (words, _) = text.as_bytes().as_chunks::<8>();
    let in_words = words.iter().take_while(|word| **word == [b' '; 8]).count() * 8;
    let rest = text.bytes().skip(in_words);
    in_words + rest.take_while(|&byte| byte == b' ').count()
}

/// An open collection. The greater of two is the deeper: a sequence may stand at the indentation of
/// its key, so it counts as deeper than a mapping there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Level {
    indent: usize,
    is_sequence: bool,
}

/// Passes over the mapping under a key at the given indentation.
fn skip_mapping(lines: &mut Lines, key_indent: usize) -> Option<()> {
    let mut open: Vec<Level> = Vec::new();
    // Whether the latest key or dash has no value yet, so that a collection may start.
    let mut awaits_value = true;
    while let Some(line) = lines.next_deeper(key_indent) {
        let mut indent = line.indent;
        let mut text = line.text;
        // One line may open several collections, as `- - key: value` does.
        let value = loop {
            let item = text.strip_prefix("- ");
            let is_sequence = item.is_some();
            enter_level(
                &mut open,
                Level {
                    indent,
                    is_sequence,
                },
                awaits_value,
            )?;
            match item {
                None => break after_key(text)?,
                Some("") => return None,
                Some(rest) if rest.starts_with("- ") || after_key(rest).is_some() => {
                    indent += 2;
                    text = rest;
                    awaits_value = true;
                }
                Some(scalar) => break scalar,
            }
        };
        awaits_value = value.is_empty();
        if !awaits_value {
            skip_scalar(lines, value, indent)?;
        }
    }
    if open.is_empty() {
        return None;
    }
    match lines.peek() {
        // After a comment the mapping may go on, and a tab may be refused.
        Some(line) if line.text.starts_with(['#', '\t']) => None,
        _ => Some(()),
    }
}

/// Opens or closes collections so that `level` is the innermost. `None` if it lines up with none.
fn enter_level(open: &mut Vec<Level>, level: Level, awaits_value: bool) -> Option<()> {
    let may_open = match open.last() {
        Some(&parent) => level > parent,
        // Only a mapping can be opaque.
        None => !level.is_sequence,
    };
    if awaits_value && may_open {
        open.push(level);
    }
    while open.last().is_some_and(|&inner| inner > level) {
        open.pop();
    }
    if open.last() != Some(&level) || open.len() > MAX_DEPTH {
        return None;
    }
    Some(())
}

/// What follows a simple key and its colon.
fn after_key(text: &str) -> Option<&str> {
    let key_length = text
        .bytes()
        .take(MAX_KEY_LENGTH)
        .take_while(|&byte| is_simple_key_byte(byte))
        .count();
    let (key, rest) = text.split_at(key_length);
    if key.is_empty() || key.starts_with('-') {
        return None;
    }
    match rest.strip_prefix(':')? {
        "" => Some(""),
        value => value.strip_prefix(' '),
    }
}

fn is_simple_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | b'-')
}

/// Passes over a scalar that starts with `text`, in a collection at the given indentation.
fn skip_scalar<'a>(lines: &mut Lines<'a>, text: &'a str, parent_indent: usize) -> Option<()> {
    const INDICATORS: &[u8] = b"-?:,[]{}#&*!|>%@` \t";
    match text.as_bytes() {
        b"{}" | b"[]" => Some(()),
        [b'|' | b'>'] | [b'|' | b'>', b'-' | b'+'] => skip_block_scalar(lines, parent_indent),
        [quote @ (b'\'' | b'"'), rest @ ..] => skip_quoted(lines, rest, *quote, parent_indent),
        [b'-', b'0'..=b'9', ..] => skip_plain(lines, text, parent_indent),
        [first, ..] if !INDICATORS.contains(first) => skip_plain(lines, text, parent_indent),
        _ => None,
    }
}

/// Passes over the lines after a `|` or `>`. The first of them sets the indentation.
fn skip_block_scalar(lines: &mut Lines, parent_indent: usize) -> Option<()> {
    let first = lines.peek()?;
    if first.indent <= parent_indent || first.text.is_empty() || first.text.starts_with('\t') {
        return None;
    }
    while lines.next_deeper(first.indent - 1).is_some() {}
    Some(())
}

/// Passes over an unquoted scalar, which goes on in every deeper line.
fn skip_plain<'a>(lines: &mut Lines<'a>, mut text: &'a str, parent_indent: usize) -> Option<()> {
    while is_plain(text) {
        let Some(line) = lines.next_deeper(parent_indent) else {
            return Some(());
        };
        text = line.text;
    }
    None
}

/// Whether a line of an unquoted scalar holds no key, comment or tab.
fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b':', b'#', b'\t', bytes).all(|offset| match bytes[offset] {
        b':' => bytes.get(offset + 1).is_some_and(|&next| next != b' '),
        b'#' => offset > 0 && bytes[offset - 1] != b' ',
        _ => false,
    })
}

/// Passes over a quoted scalar, of which `rest` follows the opening quote.
fn skip_quoted<'a>(
    lines: &mut Lines<'a>,
    mut rest: &'a [u8],
    quote: u8,
    parent_indent: usize,
) -> Option<()> {
    let escape = if quote == b'"' { b'\\' } else { quote };
    loop {
        let special = memchr::memchr2(quote, escape, rest).unwrap_or(rest.len());
        rest = match &rest[special..] {
            // The scalar goes on in the next line.
            [] | [b'\\'] => lines.next_deeper(parent_indent)?.text.as_bytes(),
            // The closing quote ends the line.
            [_] => return Some(()),
            // The escapes that need no checking.
            [b'\'', b'\'', rest @ ..]
            | [b'\\', b'"' | b'\\' | b' ' | b'n' | b't' | b'r', rest @ ..] => rest,
            _ => return None,
        };
    }
}
