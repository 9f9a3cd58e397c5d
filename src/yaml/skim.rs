//! Finds bulky mappings that need no parsing.
//!
//! Most bytes of a real stream are CRD schemas and ConfigMap data, which no rule reads. A line scanner passes over
//! one only when it can prove that the mapping is well-formed block YAML with no anchors, aliases or tags. At any
//! doubt it gives up and the parser reads that part, so the result is the same either way.

use std::ops::Range;

use super::scalar::needs_escape;

/// Keys whose mappings are not kept in memory.
pub const OPAQUE_KEYS: [&str; 2] = ["openAPIV3Schema", "data"];
const DEEPEST: usize = 100;

/// A mapping to leave out, as offsets into the document.
pub struct Hole {
    /// Where its key starts. Only the parser can tell that this really is a key, and not a line of some string.
    pub key: usize,
    /// Whole lines.
    pub lines: Range<usize>,
}

pub fn holes(source: &str) -> Vec<Hole> {
    let bytes = source.as_bytes();
    let mut holes = Vec::new();
    let mut lines = Lines { source, at: 0 };
    while let Some(line) = lines.peek() {
        let key = lines.at + line.indent;
        lines.at = line.next;
        if line
            .text
            .strip_suffix(':')
            .is_some_and(|name| OPAQUE_KEYS.contains(&name))
        {
            let end = mapping(&mut lines, line.indent).map(|()| lines.at);
            if let Some(end) =
                end.filter(|&end| bytes[end - 1] == b'\n' && printable(&source[line.next..end]))
            {
                holes.push(Hole {
                    key,
                    lines: line.next..end,
                });
            }
        }
    }
    holes
}

/// Whether the parser would take each character, and see no line break but those that `Lines` sees.
fn printable(text: &str) -> bool {
    let bytes = text.as_bytes();
    let odd = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') || byte >= 0x7f;
    bytes.chunks(256).enumerate().all(|(number, chunk)| {
        !chunk.iter().fold(false, |any, &byte| any | odd(byte))
            || (number * 256..)
                .zip(chunk)
                .filter(|(_, byte)| odd(**byte))
                .all(|(at, &byte)| match byte {
                    b'\r' => bytes.get(at + 1) == Some(&b'\n'),
                    ..b' ' => false,
                    _ => !text
                        .get(at..)
                        .is_some_and(|rest| rest.starts_with(needs_escape)),
                })
    })
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// Without indentation and line break.
    text: &'a str,
    next: usize,
}

struct Lines<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Lines<'a> {
    fn peek(&self) -> Option<Line<'a>> {
        let rest = Some(&self.source[self.at..]).filter(|rest| !rest.is_empty())?;
        let (words, _) = rest.as_bytes().as_chunks::<8>();
        let wide = words.iter().take_while(|word| **word == [b' '; 8]).count() * 8;
        let indent = wide
            + rest
                .bytes()
                .skip(wide)
                .take_while(|&byte| byte == b' ')
                .count();
        let length = memchr::memchr(b'\n', &rest.as_bytes()[indent..])
            .map_or(rest.len(), |at| indent + at + 1);
        let text = &rest[indent..length];
        let text = text
            .strip_suffix('\n')
            .map_or(text, |text| text.strip_suffix('\r').unwrap_or(text));
        Some(Line {
            indent,
            text,
            next: self.at + length,
        })
    }

    /// Takes the next line that is not blank, if it is indented by more than `parent`.
    fn deeper(&mut self, parent: usize) -> Option<Line<'a>> {
        loop {
            let line = self
                .peek()
                .filter(|line| line.text.is_empty() || line.indent > parent)?;
            self.at = line.next;
            if !line.text.is_empty() {
                return Some(line);
            }
        }
    }
}

/// Passes over the mapping under a key at the given indentation.
fn mapping(lines: &mut Lines, base: usize) -> Option<()> {
    // The open collections, as their indentation and whether they are sequences.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let mut value_pending = true;
    while let Some(Line {
        mut indent,
        mut text,
        ..
    }) = lines.deeper(base)
    {
        loop {
            let item = text.strip_prefix("- ");
            let here = (indent, item.is_some());
            // A sequence may stand at the indentation of its key, so it counts as deeper than a mapping there.
            if value_pending && open.last().map_or(item.is_none(), |&parent| here > parent) {
                open.push(here);
            }
            while open.pop_if(|inner| *inner > here).is_some() {}
            if open.last() != Some(&here) || open.len() > DEEPEST {
                return None;
            }
            match item {
                Some(rest) if rest.starts_with("- ") || after_key(rest).is_some() => {
                    (indent, text, value_pending) = (indent + 2, rest, true);
                    continue;
                }
                Some(rest) => text = Some(rest).filter(|rest| !rest.is_empty())?,
                None => text = after_key(text)?,
            }
            break;
        }
        value_pending = text.is_empty();
        if !value_pending {
            value(lines, text, indent)?;
        }
    }
    // After a comment the mapping may go on, and a tab may be refused.
    let ends = lines
        .peek()
        .is_none_or(|line| !line.text.starts_with(['#', '\t']));
    (ends && !open.is_empty()).then_some(())
}

/// What follows a simple key and its colon.
fn after_key(text: &str) -> Option<&str> {
    let simple =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | b'-');
    let (key, rest) = text.split_at(
        text.bytes()
            .take(200)
            .take_while(|&byte| simple(byte))
            .count(),
    );
    let rest = rest
        .strip_prefix(':')
        .filter(|_| !key.is_empty() && !key.starts_with('-'))?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix(' ')
    }
}

/// Passes over a scalar that starts with `text`, in a collection at the given indentation.
fn value<'a>(lines: &mut Lines<'a>, text: &'a str, parent: usize) -> Option<()> {
    match text.as_bytes() {
        b"{}" | b"[]" => Some(()),
        [b'|' | b'>'] | [b'|' | b'>', b'-' | b'+'] => {
            let first = lines
                .peek()
                .filter(|line| line.indent > parent && !line.text.is_empty())?;
            if first.text.starts_with('\t') {
                return None;
            }
            while lines.deeper(first.indent - 1).is_some() {}
            Some(())
        }
        [quote @ (b'\'' | b'"'), rest @ ..] => quoted(lines, rest, *quote, parent),
        [first, rest @ ..]
            if !b"-?:,[]{}#&*!|>%@` \t".contains(first)
                || (*first == b'-' && rest.first().is_some_and(u8::is_ascii_digit)) =>
        {
            let mut text = text;
            while is_plain(text) {
                let Some(line) = lines.deeper(parent) else {
                    return Some(());
                };
                text = line.text;
            }
            None
        }
        _ => None,
    }
}

/// Whether a line of an unquoted scalar holds no key, comment or tab.
fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b':', b'#', b'\t', bytes).all(|at| match bytes[at] {
        b':' => bytes.get(at + 1).is_some_and(|&next| next != b' '),
        b'#' => at > 0 && bytes[at - 1] != b' ',
        _ => false,
    })
}

fn quoted<'a>(lines: &mut Lines<'a>, mut rest: &'a [u8], quote: u8, parent: usize) -> Option<()> {
    let escape = if quote == b'"' { b'\\' } else { quote };
    loop {
        rest = match &rest[memchr::memchr2(quote, escape, rest).unwrap_or(rest.len())..] {
            [] | [b'\\'] => lines.deeper(parent)?.text.as_bytes(),
            [_] => return Some(()),
            [b'\'', b'\'', rest @ ..]
            | [b'\\', b'"' | b'\\' | b' ' | b'n' | b't' | b'r', rest @ ..] => rest,
            _ => return None,
        };
    }
}
