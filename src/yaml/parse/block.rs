//! What is written by indentation: block collections, and scalars that follow a `|` or a `>`.

use super::builder::{Builder, Content, Leaf, Shape};
use super::cursor::{Cursor, END};
use super::flow;
use super::flow_scalar::{leaf, push_breaks};
use super::properties::Properties;
use crate::yaml::error::ParseError;
use crate::yaml::scalar::break_value;

const NO_COLON: &str = "expected `key: value` or `key:` here";

/// What a value belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parent {
    /// A list under a key may be indented as far as that key.
    Mapping,
    Other,
}

/// The first key of a mapping, which is read before it is known that there is a mapping.
struct Key<'a> {
    start: usize,
    properties: Properties<'a>,
    leaf: Leaf<'a>,
}

/// Reads the value that follows a colon or a dash, or starts the document. It may be empty.
pub fn value<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    parent: Parent,
) -> Result<(), ParseError> {
    let mut end = cursor.offset;
    // These are the properties in lines of their own. Those in the line of a key belong to that
    // key.
    let mut outer = Properties::default();
    loop {
        cursor.skip_in_block()?;
        if !value_goes_on(cursor, parent) {
            return builder.leaf(outer, Leaf::empty(end));
        }
        let may_open_block = cursor.may_open_block;
        if may_open_block && cursor.at_indicator(b'-') {
            return list(cursor, builder, outer);
        }
        if may_open_block && cursor.at_indicator(b'?') {
            return mapping(cursor, builder, outer, None);
        }

        let start = cursor.offset;
        let properties = Properties::read(cursor, Cursor::skip_in_line)?;
        if !properties.is_empty() && cursor.at_line_end() {
            outer = outer.join(properties)?;
            end = outer.end;
            continue;
        }
        if flow::at_collection(cursor) {
            return flow::collection(cursor, builder, outer.join(properties)?);
        }
        if matches!(cursor.peek(), b'|' | b'>') {
            let scalar = block_scalar(cursor, !builder.is_skimming(), &mut builder.decoded)?;
            return builder.leaf(outer.join(properties)?, scalar);
        }
        let leaf = leaf(cursor, &properties, false, &mut builder.decoded)?;
        if may_open_block && reaches_colon(cursor, start)? {
            let key = Key {
                start,
                properties,
                leaf,
            };
            return mapping(cursor, builder, outer, Some(key));
        }
        return builder.leaf(outer.join(properties)?, leaf);
    }
}

/// Whether what is next belongs to the value, and not to a collection round it.
#[inline]
fn value_goes_on(cursor: &Cursor, parent: Parent) -> bool {
    if cursor.at_document_end() {
        return false;
    }
    if cursor.column() + 1 != cursor.indent {
        return cursor.column() >= cursor.indent;
    }
    // It lines up with the parent's keys or dashes.
    matches!(cursor.peek(), b'|' | b'>') || (parent == Parent::Mapping && cursor.at_indicator(b'-'))
}

/// Whether what was read from `start` is a key. If so, the cursor is at its colon.
#[inline]
fn reaches_colon(cursor: &mut Cursor, start: usize) -> Result<bool, ParseError> {
    if cursor.line_start > start {
        return Ok(false);
    }
    cursor.skip_spaces_and_tabs();
    if !cursor.at_indicator(b':') {
        return Ok(false);
    }
    if cursor.is_key_too_long(start) {
        return Err(ParseError::long_key(start));
    }
    Ok(true)
}

/// Moves on, and tells whether the collection at this column has more.
#[inline]
fn collection_goes_on(cursor: &mut Cursor, column: usize) -> Result<bool, ParseError> {
    cursor.skip_in_block()?;
    if cursor.at_document_end() || cursor.column() < column {
        return Ok(false);
    }
    if cursor.column() == column && cursor.may_open_block {
        return Ok(true);
    }
    Err(cursor.error(if cursor.may_open_block {
        "this line does not line up with those before it"
    } else if cursor.peek() == b':' {
        "a colon can't follow this value"
    } else {
        "text can't follow this value in its line"
    }))
}

fn list<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    properties: Properties<'a>,
) -> Result<(), ParseError> {
    let column = cursor.column();
    let outer_indent = std::mem::replace(&mut cursor.indent, column + 1);
    let open = builder.open(Shape::List, properties, cursor.offset, cursor.offset)?;
    loop {
        cursor.offset += 1;
        value(cursor, builder, Parent::Other)?;
        if !collection_goes_on(cursor, column)? {
            break;
        }
        if !cursor.at_indicator(b'-') {
            // The next key, if the list is not indented under its own.
            if outer_indent == cursor.indent {
                break;
            }
            return Err(cursor.error("expected the `- ` of a list item here"));
        }
    }
    cursor.indent = outer_indent;
    builder.close(open, None);
    Ok(())
}

fn mapping<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    properties: Properties<'a>,
    first_key: Option<Key<'a>>,
) -> Result<(), ParseError> {
    let start = first_key.as_ref().map_or(cursor.offset, |key| key.start);
    let column = start - cursor.line_start;
    let outer_indent = std::mem::replace(&mut cursor.indent, column + 1);
    let shape = Shape::BlockMap { column };
    let open = builder.open(shape, properties, start, start)?;
    match first_key {
        Some(key) => entry(cursor, builder, key)?,
        None => marked_entry(cursor, builder, column)?,
    }
    while collection_goes_on(cursor, column)? {
        if cursor.at_indicator(b'?') {
            marked_entry(cursor, builder, column)?;
        } else {
            let key = key(cursor, builder)?;
            entry(cursor, builder, key)?;
        }
    }
    cursor.indent = outer_indent;
    builder.close(open, None);
    Ok(())
}

#[inline]
fn key<'a>(cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Result<Key<'a>, ParseError> {
    let start = cursor.offset;
    let properties = Properties::read(cursor, Cursor::skip_in_line)?;
    if flow::at_collection(cursor) || cursor.at_indicator(b'-') {
        return Err(ParseError::syntax(start, NO_COLON));
    }
    let leaf = leaf(cursor, &properties, false, &mut builder.decoded)?;
    if !reaches_colon(cursor, start)? {
        return Err(ParseError::syntax(start, NO_COLON));
    }
    Ok(Key {
        start,
        properties,
        leaf,
    })
}

/// Reads on from the colon of a key.
#[inline]
fn entry<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    key: Key<'a>,
) -> Result<(), ParseError> {
    builder.expect_key();
    builder.leaf(key.properties, key.leaf)?;
    cursor.offset += 1;
    value(cursor, builder, Parent::Mapping)
}

/// Reads `? key`, and the `: value` in a later line if there is one.
fn marked_entry<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    column: usize,
) -> Result<(), ParseError> {
    cursor.offset += 1;
    builder.expect_key();
    value(cursor, builder, Parent::Mapping)?;
    if !collection_goes_on(cursor, column)? || !cursor.at_indicator(b':') {
        return builder.leaf(Properties::default(), Leaf::empty(builder.latest_end()));
    }
    cursor.offset += 1;
    value(cursor, builder, Parent::Mapping)
}

struct Header {
    is_folded: bool,
    /// `-` drops the final line break, and `+` keeps the empty lines after it too.
    chomping: Option<u8>,
    indent: Option<usize>,
}

/// The scalar takes in the empty lines that follow it. Unless `is_wanted`, it is only checked.
fn block_scalar<'a>(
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
