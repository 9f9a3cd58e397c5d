//! Reads a value that may be a key: an alias, a plain scalar, or a scalar in quotes.

use super::builder::{Content, Leaf};
use super::cursor::{Cursor, END};
use super::properties::{Properties, anchor_name};
use crate::yaml::error::ParseError;
use crate::yaml::scalar::{break_length, break_value};

/// After an anchor or a tag, the value may be left out.
#[inline]
pub fn leaf<'a>(
    cursor: &mut Cursor<'a>,
    properties: &Properties,
    in_flow: bool,
    decoded: &mut String,
) -> Result<Leaf<'a>, ParseError> {
    cursor.may_open_block = false;
    if starts_plain(cursor, in_flow) {
        return plain(cursor, in_flow, decoded);
    }
    match cursor.peek() {
        b'"' | b'\'' => quoted(cursor, decoded),
        b'*' => {
            let start = cursor.offset;
            let content = Content::Alias(anchor_name(cursor)?);
            Ok(Leaf {
                start,
                end: cursor.offset,
                content,
                is_plain: false,
            })
        }
        _ if !properties.is_empty() => Ok(Leaf::empty(properties.end)),
        _ => Err(cursor.error("a value can't start with this character, unless it has quotes")),
    }
}

/// For each byte, whether it may end a scalar. A table is what makes the scan quick.
const STOPS_IN_BLOCK: [bool; 256] = table(b"\0\n\r\xc2\xe2:#");
const STOPS_IN_FLOW: [bool; 256] = table(b"\0\n\r\xc2\xe2:#,?[]{}");

const fn table(bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut position = 0;
    while position < bytes.len() {
        table[bytes[position] as usize] = true;
        position += 1;
    }
    table
}

#[inline]
fn starts_plain(cursor: &Cursor, in_flow: bool) -> bool {
    match cursor.peek() {
        b'-' => !cursor.is_space_at(cursor.offset + 1) && !cursor.at_marker(),
        b'?' | b':' => !in_flow && !cursor.is_space_at(cursor.offset + 1),
        b'.' => !cursor.at_marker(),
        b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'\''
        | b'"' | b'%' | b'@' | b'`' => false,
        _ => !cursor.is_space_at(cursor.offset),
    }
}

/// Reads a plain scalar and the white space after it. Only a scalar of several lines goes into
/// `decoded`.
#[inline]
fn plain<'a>(
    cursor: &mut Cursor<'a>,
    in_flow: bool,
    decoded: &mut String,
) -> Result<Leaf<'a>, ParseError> {
    let start = cursor.offset;
    let mut end = scan_line(cursor, in_flow);
    let decoded_start = decoded.len();
    loop {
        let gap_start = cursor.offset;
        if !skip_to_next_line(cursor)? {
            break;
        }
        cursor.may_open_block = true;
        let is_outside = !in_flow && cursor.column() < cursor.indent;
        if is_outside || cursor.peek() == b'#' || cursor.at_marker() {
            break;
        }
        let line_start = cursor.offset;
        let line_end = scan_line(cursor, in_flow);
        if line_end == line_start {
            break;
        }
        cursor.may_open_block = false;
        if decoded.len() == decoded_start {
            decoded.push_str(&cursor.text[start..end]);
        }
        fold(&cursor.text[gap_start..line_start], decoded);
        decoded.push_str(&cursor.text[line_start..line_end]);
        end = line_end;
    }
    let content = if decoded.len() == decoded_start {
        Content::Source(start..end)
    } else {
        Content::Decoded(decoded_start..decoded.len())
    };
    Ok(Leaf {
        start,
        end,
        content,
        is_plain: true,
    })
}

/// Moves to what ends the scalar in this line. Returns where its text ends, less trailing space.
#[inline]
fn scan_line(cursor: &mut Cursor, in_flow: bool) -> usize {
    let stops = if in_flow {
        &STOPS_IN_FLOW
    } else {
        &STOPS_IN_BLOCK
    };
    let bytes = cursor.text.as_bytes();
    let start = cursor.offset;
    let mut offset = start;
    loop {
        while offset < bytes.len() && !stops[usize::from(bytes[offset])] {
            offset += 1;
        }
        let is_end = match bytes.get(offset).copied().unwrap_or(END) {
            b':' => cursor.is_space_at(offset + 1),
            b'#' => matches!(bytes[offset - 1], b' ' | b'\t'),
            0xc2 | 0xe2 => cursor.is_space_at(offset),
            _ => true,
        };
        if is_end {
            break;
        }
        offset += 1;
    }
    cursor.offset = offset;
    while offset > start && matches!(bytes[offset - 1], b' ' | b'\t') {
        offset -= 1;
    }
    offset
}

/// Moves over line breaks and indentation. False if no line break is next.
#[inline]
fn skip_to_next_line(cursor: &mut Cursor) -> Result<bool, ParseError> {
    let mut has_moved = false;
    while cursor.skip_break() {
        has_moved = true;
        cursor.skip_spaces();
        if cursor.peek() == b'\t' {
            if cursor.column() < cursor.indent {
                return Err(cursor.error("a tab can't indent"));
            }
            cursor.skip_spaces_and_tabs();
        }
    }
    Ok(has_moved)
}

/// Appends what the white space between two lines of a scalar stands for. It starts with a line
/// break, which alone is a space, and before others is nothing.
fn fold(gap: &str, decoded: &mut String) {
    let (first, rest) = gap.split_at(break_length(gap, 0));
    let is_folded = break_value(first) == "\n";
    if !is_folded {
        decoded.push_str(first);
    }
    let length = decoded.len();
    push_breaks(rest, decoded);
    if is_folded && decoded.len() == length {
        decoded.push(' ');
    }
}

/// Appends the line breaks of some white space.
pub fn push_breaks(gap: &str, decoded: &mut String) {
    let mut rest = gap;
    loop {
        rest = rest.trim_start_matches([' ', '\t']);
        let length = break_length(rest, 0);
        if length == 0 {
            return;
        }
        decoded.push_str(break_value(&rest[..length]));
        rest = &rest[length..];
    }
}

/// Reads a quoted scalar. Only one with an escape or a line break goes into `decoded`.
fn quoted<'a>(cursor: &mut Cursor<'a>, decoded: &mut String) -> Result<Leaf<'a>, ParseError> {
    let start = cursor.offset;
    let quote = cursor.peek();
    let unclosed = || ParseError::syntax(start, "this quote is never closed");
    let decoded_start = decoded.len();
    cursor.offset += 1;
    // The text from here to the cursor is part of the value as it stands.
    let mut verbatim = cursor.offset;
    loop {
        skip_ordinary(cursor, quote);
        let text = &cursor.text[verbatim..cursor.offset];
        match cursor.peek() {
            END => return Err(unclosed()),
            b'\'' if cursor.byte_at(cursor.offset + 1) == b'\'' => {
                decoded.push_str(text);
                decoded.push('\'');
                cursor.offset += 2;
            }
            b'\'' | b'"' => break,
            b'\\' => {
                decoded.push_str(text);
                escape(cursor, decoded)?;
            }
            _ if cursor.at_line_end() => {
                decoded.push_str(text.trim_end_matches([' ', '\t']));
                fold(skip_white_space(cursor), decoded);
            }
            _ => {
                cursor.offset += 1;
                continue;
            }
        }
        if cursor.at_marker() {
            return Err(unclosed());
        }
        verbatim = cursor.offset;
    }

    let content = if verbatim == start + 1 {
        Content::Source(verbatim..cursor.offset)
    } else {
        decoded.push_str(&cursor.text[verbatim..cursor.offset]);
        Content::Decoded(decoded_start..decoded.len())
    };
    cursor.offset += 1;
    Ok(Leaf {
        start,
        end: cursor.offset,
        content,
        is_plain: false,
    })
}

/// Moves to the next quote, escape, or byte that may start a line break.
fn skip_ordinary(cursor: &mut Cursor, quote: u8) {
    let escape = if quote == b'"' { b'\\' } else { quote };
    let is_special =
        |&byte: &u8| byte == quote || byte == escape || matches!(byte, b'\n' | b'\r' | 0xc2 | 0xe2);
    let rest = &cursor.text.as_bytes()[cursor.offset..];
    cursor.offset += rest.iter().position(is_special).unwrap_or(rest.len());
}

fn skip_white_space<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let start = cursor.offset;
    cursor.skip_spaces_and_tabs();
    while cursor.skip_break() {
        cursor.skip_spaces_and_tabs();
    }
    &cursor.text[start..cursor.offset]
}

/// Reads a backslash and what it escapes.
fn escape(cursor: &mut Cursor, decoded: &mut String) -> Result<(), ParseError> {
    let message = "unknown escape; write a backslash as `\\\\`, or use single quotes";
    let invalid = cursor.error(message);
    cursor.offset += 1;
    if cursor.skip_break() {
        push_breaks(skip_white_space(cursor), decoded);
        return Ok(());
    }
    let letter = cursor.peek();
    cursor.offset += 1;
    let character = match letter {
        b' ' | b'\t' | b'"' | b'\'' | b'\\' => Some(char::from(letter)),
        b'0' => Some('\0'),
        b'a' => Some('\u{7}'),
        b'b' => Some('\u{8}'),
        b't' => Some('\t'),
        b'n' => Some('\n'),
        b'v' => Some('\u{b}'),
        b'f' => Some('\u{c}'),
        b'r' => Some('\r'),
        b'e' => Some('\u{1b}'),
        b'N' => Some('\u{85}'),
        b'_' => Some('\u{a0}'),
        b'L' => Some('\u{2028}'),
        b'P' => Some('\u{2029}'),
        b'x' => code_point(cursor, 2),
        b'u' => code_point(cursor, 4),
        b'U' => code_point(cursor, 8),
        _ => None,
    };
    decoded.push(character.ok_or(invalid)?);
    Ok(())
}

fn code_point(cursor: &mut Cursor, digits: usize) -> Option<char> {
    let mut number = 0;
    for _ in 0..digits {
        number = number * 16 + char::from(cursor.peek()).to_digit(16)?;
        cursor.offset += 1;
    }
    char::from_u32(number)
}
