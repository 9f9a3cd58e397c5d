//! The anchor and the tag that may stand before a value.

use super::cursor::Cursor;
use crate::yaml::error::ParseError;

const STANDARD_PREFIX: &[u8] = b"tag:yaml.org,2002:";

/// What a tag does to a scalar. On a collection Go ignores it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    /// `!!int`, `!!bool` or `!!null`: the text is read as if it had no quotes.
    Resolved,
    Float,
    Binary,
    /// `!!merge` or a bare `!`: text, unless it is `<<`.
    Merge,
    Text,
}

#[derive(Clone, Copy, Default)]
pub struct Properties<'a> {
    pub anchor: Option<&'a str>,
    pub tag: Option<Tag>,
    /// Where they are written, if there are any.
    pub start: usize,
    pub end: usize,
}

impl<'a> Properties<'a> {
    pub fn is_empty(&self) -> bool {
        self.anchor.is_none() && self.tag.is_none()
    }

    /// Where a value starts whose content starts at an offset.
    pub fn start_or(&self, content: usize) -> usize {
        if self.is_empty() { content } else { self.start }
    }

    /// Joins these properties with later ones of the same value.
    #[inline]
    pub fn join(self, later: Self) -> Result<Self, ParseError> {
        if self.is_empty() {
            return Ok(later);
        }
        if later.is_empty() {
            return Ok(self);
        }
        if self.anchor.and(later.anchor).is_some() || self.tag.and(later.tag).is_some() {
            let message = "a value takes only one anchor and one tag";
            return Err(ParseError::syntax(later.start, message));
        }
        Ok(Self {
            anchor: self.anchor.or(later.anchor),
            tag: self.tag.or(later.tag),
            start: self.start,
            end: later.end,
        })
    }

    /// Reads the properties that are next. `skip` moves over what follows each.
    #[inline]
    pub fn read(cursor: &mut Cursor<'a>, skip: fn(&mut Cursor<'a>)) -> Result<Self, ParseError> {
        let mut all = Self::default();
        while matches!(cursor.peek(), b'&' | b'!') {
            all = all.join(Self::read_one(cursor)?)?;
            cursor.may_open_block = false;
            skip(cursor);
        }
        Ok(all)
    }

    fn read_one(cursor: &mut Cursor<'a>) -> Result<Self, ParseError> {
        let mut one = Self {
            start: cursor.offset,
            ..Self::default()
        };
        if cursor.peek() == b'&' {
            one.anchor = Some(anchor_name(cursor)?);
        } else {
            let invalid = ParseError::syntax(one.start, "text that starts with `!` needs quotes");
            one.tag = Some(tag(cursor).ok_or(invalid)?);
        }
        one.end = cursor.offset;
        Ok(one)
    }
}

/// The name after a `&` or a `*`.
pub fn anchor_name<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, ParseError> {
    let start = cursor.offset;
    cursor.offset += 1;
    skip_word(cursor);
    let name = &cursor.text[start + 1..cursor.offset];
    let ends_well = cursor.is_space_at(cursor.offset) || b"?:,]}%@`".contains(&cursor.peek());
    if name.is_empty() || !ends_well {
        let message = "text that starts with `*` or `&` needs quotes, unless it names an anchor \
                       in letters, digits, `-` and `_`";
        return Err(ParseError::syntax(start, message));
    }
    Ok(name)
}

fn skip_word(cursor: &mut Cursor) {
    while cursor.peek().is_ascii_alphanumeric() || matches!(cursor.peek(), b'-' | b'_') {
        cursor.offset += 1;
    }
}

/// `None` if it is malformed.
fn tag(cursor: &mut Cursor) -> Option<Tag> {
    cursor.offset += 1;
    let name = match cursor.peek() {
        b'<' => {
            cursor.offset += 1;
            let name = uri(cursor)?;
            if name.is_empty() || cursor.peek() != b'>' {
                return None;
            }
            cursor.offset += 1;
            name
        }
        b'!' => {
            cursor.offset += 1;
            let suffix = uri(cursor)?;
            if suffix.is_empty() {
                return None;
            }
            [STANDARD_PREFIX, &suffix].concat()
        }
        _ => {
            let start = cursor.offset;
            skip_word(cursor);
            // `!handle!` would need a directive.
            if cursor.peek() == b'!' {
                return None;
            }
            cursor.offset = start;
            [b"!", uri(cursor)?.as_slice()].concat()
        }
    };
    if !cursor.is_space_at(cursor.offset) {
        return None;
    }
    Some(match name.strip_prefix(STANDARD_PREFIX) {
        Some(b"int" | b"bool" | b"null") => Tag::Resolved,
        Some(b"float") => Tag::Float,
        Some(b"binary") => Tag::Binary,
        Some(b"merge") => Tag::Merge,
        None if name == b"!" => Tag::Merge,
        _ => Tag::Text,
    })
}

/// Reads the URI of a tag, with its `%` escapes decoded.
fn uri(cursor: &mut Cursor) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let byte = cursor.peek();
        if byte == b'%' {
            let digit = |place| char::from(cursor.byte_at(cursor.offset + place)).to_digit(16);
            bytes.push((digit(1)? * 16 + digit(2)?) as u8);
            cursor.offset += 3;
        } else if byte.is_ascii_alphanumeric() || b"-_;/?:@&=+$,.!~*'()[]".contains(&byte) {
            bytes.push(byte);
            cursor.offset += 1;
        } else {
            return str::from_utf8(&bytes).is_ok().then_some(bytes);
        }
    }
}
