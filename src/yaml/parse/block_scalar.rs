//! Scalars that follow a `|` or a `>`.

use super::builder::{Content, Leaf};
use super::cursor::{Cursor, END};
use super::plain::push_breaks;
use crate::yaml::error::ParseError;
use crate::yaml::line::break_value;

struct Header {
    is_folded: bool,
    /// `-` drops the final line break, and `+` keeps the empty lines after it too.
    chomping: Option<u8>,
    indent: Option<usize>,
}

/// The scalar takes in the empty lines that follow it. Unless `is_wanted`, it is only checked.
pub fn block_scalar<'a>(
    cursor: &mut Cursor<'a>,
    is_wanted: bool,
    decoded: &mut String,
) -> Result<Leaf<'a>, ParseError> {
    let start = cursor.offset;
    let decoded_start = decoded.len();
    let header = header(cursor)?;
    let mut gap_start = cursor.offset;
    let widest = skip_empty_lines(cursor, header.indent.unwrap_or(usize::MAX))?;
    let indent = header.indent.unwrap_or(widest.max(cursor.indent).max(1));

    // The previous line's break, and whether that line may be joined to the next.
    let mut line_break = "";
    let mut may_join = false;
    while cursor.column() == indent && cursor.peek() != END {
        let is_foldable = header.is_folded && !matches!(cursor.peek(), b' ' | b'\t');
        let line_start = cursor.offset;
        cursor.skip_to_line_end();
        let line_end = cursor.offset;
        cursor.skip_break();
        if is_wanted {
            let empty_lines = &cursor.text[gap_start..line_start - indent];
            if !(may_join && is_foldable) {
                decoded.push_str(line_break);
            } else if empty_lines.is_empty() {
                decoded.push(' ');
            }
            push_breaks(empty_lines, decoded);
            decoded.push_str(&cursor.text[line_start..line_end]);
            // Go ends the last line of the text too.
            line_break = break_value(&cursor.text[line_end..cursor.offset]);
            may_join = is_foldable && line_break == "\n";
        }
        gap_start = cursor.offset;
        skip_empty_lines(cursor, indent)?;
    }

    let is_last = cursor.peek() == END;
    let end = if is_last {
        cursor.offset
    } else {
        cursor.line_start
    };
    if header.chomping != Some(b'-') {
        decoded.push_str(line_break);
    }
    if header.chomping == Some(b'+') {
        let empty_lines = &cursor.text[gap_start..end];
        push_breaks(empty_lines, decoded);
        // That ending makes one more empty line, unless it makes a CRLF of a CR.
        let ends_open = !cursor.text.ends_with(['\n', '\r']);
        if is_last && ends_open && (!empty_lines.is_empty() || cursor.column() == 0) {
            decoded.push('\n');
        }
    }
    cursor.may_open_block = true;
    Ok(Leaf {
        start,
        end,
        content: Content::Decoded(decoded_start..decoded.len()),
        is_plain: false,
    })
}

/// Reads up to the start of the next line.
fn header(cursor: &mut Cursor) -> Result<Header, ParseError> {
    let mut header = Header {
        is_folded: cursor.peek() == b'>',
        chomping: None,
        indent: None,
    };
    loop {
        cursor.offset += 1;
        match cursor.peek() {
            sign @ (b'-' | b'+') if header.chomping.is_none() => header.chomping = Some(sign),
            digit @ b'1'..=b'9' if header.indent.is_none() => {
                let parent_column = cursor.indent.saturating_sub(1);
                header.indent = Some(parent_column + usize::from(digit - b'0'));
            }
            _ => break,
        }
    }
    cursor.skip_in_line();
    if !cursor.at_line_end() {
        return Err(cursor.error("the text of a `|` or `>` starts in the next line"));
    }
    cursor.skip_break();
    Ok(header)
}

/// Moves over empty lines, and over the next line's indentation up to `indent`. Returns the widest
/// indentation that it met.
fn skip_empty_lines(cursor: &mut Cursor, indent: usize) -> Result<usize, ParseError> {
    let mut widest = 0;
    loop {
        let before = cursor.offset;
        cursor.skip_spaces();
        if cursor.column() >= indent {
            cursor.offset = before.max(cursor.line_start + indent);
        } else if cursor.peek() == b'\t' {
            return Err(cursor.error("a tab can't indent"));
        }
        widest = widest.max(cursor.column());
        if !cursor.skip_break() {
            return Ok(widest);
        }
    }
}
