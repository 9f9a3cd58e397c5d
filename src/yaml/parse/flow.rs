//! Collections in brackets, which is also all of JSON.

use super::builder::{Builder, Leaf, Shape};
use super::cursor::Cursor;
use super::flow_scalar::leaf;
use super::properties::Properties;
use crate::yaml::error::ParseError;

pub fn at_collection(cursor: &Cursor) -> bool {
    matches!(cursor.peek(), b'[' | b'{')
}

/// Reads from an opening bracket to its closing one.
pub fn collection<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    properties: Properties<'a>,
) -> Result<(), ParseError> {
    let start = cursor.offset;
    let (shape, closing, expected) = match cursor.peek() {
        b'{' => (Shape::FlowMap, b'}', "expected `,` or `}`"),
        _ => (Shape::List, b']', "expected `,` or `]`"),
    };
    cursor.offset += 1;
    let open = builder.open(shape, properties, start, cursor.offset)?;
    loop {
        cursor.skip_in_flow();
        if cursor.peek() == closing || cursor.at_document_end() {
            break;
        }
        entry(cursor, builder, shape)?;
        cursor.skip_in_flow();
        if cursor.peek() != b',' {
            break;
        }
        cursor.offset += 1;
    }
    if cursor.at_document_end() {
        return Err(ParseError::syntax(start, "this bracket is never closed"));
    }
    if cursor.peek() != closing {
        return Err(cursor.error(expected));
    }
    cursor.offset += 1;
    cursor.may_open_block = false;
    builder.close(open, Some(cursor.offset));
    Ok(())
}

/// Reads what stands between two commas. In a list, a key and its value are a mapping of their own.
fn entry<'a>(
    cursor: &mut Cursor<'a>,
    builder: &mut Builder<'a>,
    parent: Shape,
) -> Result<(), ParseError> {
    let start = cursor.offset;
    let is_marked_key = cursor.peek() == b'?';
    if is_marked_key {
        cursor.offset += 1;
        cursor.skip_in_flow();
    }
    let is_key = is_marked_key || parent == Shape::FlowMap;
    let properties = Properties::read(cursor, Cursor::skip_in_flow)?;
    if at_collection(cursor) {
        if is_key {
            builder.expect_key();
        }
        return collection(cursor, builder, properties);
    }
    let first = leaf(cursor, &properties, true, &mut builder.decoded)?;
    cursor.skip_in_flow();
    let has_colon = cursor.peek() == b':';
    if !is_key && !has_colon {
        return builder.leaf(properties, first);
    }
    if has_colon && !is_marked_key {
        if cursor.line_start > start {
            return Err(cursor.error("a key and its colon must be in one line"));
        }
        if cursor.is_key_too_long(start) {
            builder.allow_long_key(start)?;
        }
    }

    let mut pair = None;
    if parent == Shape::List {
        pair = Some(builder.open(Shape::FlowMap, Properties::default(), start, start)?);
    }
    let key_end = first.end;
    builder.expect_key();
    builder.leaf(properties, first)?;
    if has_colon {
        cursor.offset += 1;
        value(cursor, builder)?;
    } else {
        builder.leaf(Properties::default(), Leaf::empty(key_end))?;
    }
    if let Some(pair) = pair {
        builder.close(pair, None);
    }
    Ok(())
}

/// Reads what follows a colon.
fn value<'a>(cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Result<(), ParseError> {
    cursor.skip_in_flow();
    if matches!(cursor.peek(), b',' | b']' | b'}') || cursor.at_document_end() {
        return builder.leaf(Properties::default(), Leaf::empty(cursor.offset));
    }
    let properties = Properties::read(cursor, Cursor::skip_in_flow)?;
    if at_collection(cursor) {
        return collection(cursor, builder, properties);
    }
    let value = leaf(cursor, &properties, true, &mut builder.decoded)?;
    builder.leaf(properties, value)
}
