//! Scalars without quotes, and the folding of lines that they share with quoted ones.

use super::builder::{Content, Leaf};
use super::cursor::{Cursor, END};
use crate::yaml::error::ParseError;
use crate::yaml::line::{break_length, break_value};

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
pub fn starts_plain(cursor: &Cursor, in_flow: bool) -> bool {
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
pub fn plain<'a>(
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
pub fn fold(gap: &str, decoded: &mut String) {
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
