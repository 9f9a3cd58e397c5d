//! Parses a document: its one value, and the markers round it.

use std::ops::Range;
use std::sync::Arc;

use super::block::{self, Parent};
use super::builder::Builder;
use super::cursor::{Cursor, END};
use crate::finding::Text;
use crate::yaml::error::ParseError;
use crate::yaml::tree::{Detail, Document};

pub struct Parsed {
    pub document: Document,
    /// How many bytes the document's aliases stand for.
    pub alias_bytes: usize,
    /// Where text follows the document's end. Go reads no further.
    pub trailing_text: Option<usize>,
}

/// Parses one document. One that is empty has a null root.
pub fn parse(text: &Arc<Text>, range: Range<usize>, detail: Detail) -> Result<Parsed, ParseError> {
    let mut cursor = Cursor::new(&text.body, range.clone())?;
    let mut builder = Builder::new(text, range.clone(), detail);
    match root(&mut cursor, &mut builder) {
        Ok(()) => Ok(Parsed {
            alias_bytes: builder.alias_bytes,
            document: builder.finish(detail),
            trailing_text: trailing_text(&mut cursor),
        }),
        Err(_) if builder.must_keep_all => {
            drop(builder);
            parse(text, range, Detail::Whole)
        }
        Err(error) => Err(error),
    }
}

/// Parses a text that is one document.
pub fn parse_all(text: &Arc<Text>, detail: Detail) -> Result<Document, ParseError> {
    Ok(parse(text, 0..text.body.len(), detail)?.document)
}

/// Parses a document again, with nothing opaque.
pub fn parse_whole(document: &Document) -> Result<Document, ParseError> {
    Ok(parse(&document.text, document.range.clone(), Detail::Whole)?.document)
}

fn root<'a>(cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Result<(), ParseError> {
    cursor.skip_in_block()?;
    if cursor.peek() == b'%' {
        return Err(cursor.error("a document can't start with `%`"));
    }
    if cursor.at_marker() {
        if cursor.peek() == b'.' {
            return Err(cursor.error("`...` ends a document, but none has begun"));
        }
        // The stream is split at each `---` that follows an LF, so this one follows another break.
        cursor.offset += 3;
        cursor.may_open_block = false;
    }
    block::value(cursor, builder, Parent::Other)?;

    // Go looks at what is next, and no further. Only a directive may start with `%`.
    cursor.skip_in_block()?;
    let rest = &cursor.text[cursor.offset..];
    let is_directive = rest.starts_with("%YAML ") || rest.starts_with("%TAG ");
    let is_colon = cursor.at_indicator(b':') && !cursor.may_open_block;
    if is_colon || (rest.starts_with(['%', '@', '`']) && !is_directive) {
        return Err(cursor.error("this character can't follow the value before it"));
    }
    Ok(())
}

/// Where there is more than markers and comments.
fn trailing_text(cursor: &mut Cursor) -> Option<usize> {
    while cursor.at_marker() {
        cursor.offset += 3;
        cursor.skip_in_flow();
    }
    (cursor.peek() != END).then_some(cursor.offset)
}
