//! Scalars in single or double quotes.

use super::builder::{Content, Leaf};
use super::cursor::{Cursor, END};
use super::plain::{fold, push_breaks};
use crate::yaml::error::ParseError;

/// Reads a quoted scalar. Only one with an escape or a line break goes into `decoded`.
pub fn quoted<'a>(cursor: &mut Cursor<'a>, decoded: &mut String) -> Result<Leaf<'a>, ParseError> {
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
