//! Reads a value that may be a key: an alias, or a scalar with or without quotes.

use super::builder::{Content, Leaf};
use super::cursor::Cursor;
use super::plain::{plain, starts_plain};
use super::properties::{Properties, anchor_name};
use super::quoted::quoted;
use crate::yaml::error::ParseError;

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
