//! A place in the text, the moves over what stands between values, and the check of its characters.

use std::ops::Range;

use crate::yaml::error::ParseError;
use crate::yaml::scalar::{MAX_KEY_LENGTH, break_length, is_break};

/// What [`Cursor::peek`] gives at the end. The text itself holds no NUL.
pub const END: u8 = 0;

pub struct Cursor<'a> {
    /// The stream up to the document's end, so that offsets are those of the stream.
    pub text: &'a str,
    pub offset: usize,
    pub line_start: usize,
    /// Whether a block collection may start here: only indentation, `- ` and the like are before it
    /// in its line.
    pub may_open_block: bool,
    /// The least column of what belongs to the innermost block collection's current value.
    pub indent: usize,
    has_unicode_breaks: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(body: &'a str, range: Range<usize>) -> Result<Self, ParseError> {
        Ok(Self {
            text: &body[..range.end],
            offset: range.start,
            line_start: range.start,
            may_open_block: true,
            indent: 0,
            has_unicode_breaks: check_characters(body, range)?,
        })
    }

    #[inline]
    pub fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(END)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.offset)
    }

    /// The column in bytes, which equals that in characters wherever a column matters.
    pub fn column(&self) -> usize {
        self.offset - self.line_start
    }

    pub fn error(&self, message: &'static str) -> ParseError {
        ParseError::syntax(self.offset, message)
    }

    /// Whether a space, a tab, a line break or the end is at an offset.
    #[inline]
    pub fn is_space_at(&self, offset: usize) -> bool {
        match self.byte_at(offset) {
            b' ' | b'\t' | b'\n' | b'\r' | END => true,
            0xc2 | 0xe2 => break_length(self.text, offset) > 0,
            _ => false,
        }
    }

    /// Whether this character is next, with a space after it.
    #[inline]
    pub fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && self.is_space_at(self.offset + 1)
    }

    /// Whether `---` or `...` starts the line.
    #[inline]
    pub fn at_marker(&self) -> bool {
        self.column() == 0
            && matches!(
                self.text.as_bytes()[self.offset..],
                [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]
            )
            && self.is_space_at(self.offset + 3)
    }

    /// Whether the text ends here, or else a marker or a directive ends the document.
    #[inline]
    pub fn at_document_end(&self) -> bool {
        match self.peek() {
            END => true,
            b'%' => self.column() == 0,
            b'-' | b'.' => self.at_marker(),
            _ => false,
        }
    }

    pub fn at_line_end(&self) -> bool {
        self.peek() == END || break_length(self.text, self.offset) > 0
    }

    /// Whether a colon here is too far from a key that starts at `start`.
    pub fn is_key_too_long(&self, start: usize) -> bool {
        self.offset - start > MAX_KEY_LENGTH
            && self.text[start..self.offset].chars().count() > MAX_KEY_LENGTH
    }

    #[inline]
    pub fn skip_spaces(&mut self) {
        let mut rest = &self.text.as_bytes()[self.offset..];
        // Much of a deeply nested document is indentation.
        while let Some(after) = rest.strip_prefix(b"        ") {
            rest = after;
        }
        while let [b' ', after @ ..] = rest {
            rest = after;
        }
        self.offset = self.text.len() - rest.len();
    }

    #[inline]
    pub fn skip_spaces_and_tabs(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.offset += 1;
        }
    }

    /// Moves over a line break, if one is next.
    #[inline]
    pub fn skip_break(&mut self) -> bool {
        let length = break_length(self.text, self.offset);
        if length == 0 {
            return false;
        }
        self.offset += length;
        self.line_start = self.offset;
        true
    }

    pub fn skip_to_line_end(&mut self) {
        let rest = &self.text[self.offset..];
        let length = if self.has_unicode_breaks {
            rest.find(is_break)
        } else {
            memchr::memchr2(b'\n', b'\r', rest.as_bytes())
        };
        self.offset += length.unwrap_or(rest.len());
    }

    /// Moves over spaces, tabs and a comment, but stays in the line.
    pub fn skip_in_line(&mut self) {
        self.skip_spaces_and_tabs();
        if self.peek() == b'#' {
            self.skip_to_line_end();
        }
    }

    /// Moves to the next thing that counts, outside brackets.
    #[inline]
    pub fn skip_in_block(&mut self) -> Result<(), ParseError> {
        loop {
            match self.peek() {
                b' ' => self.skip_spaces(),
                b'\t' if self.may_open_block => return Err(self.error("a tab can't indent")),
                b'\t' => self.offset += 1,
                b'#' => self.skip_to_line_end(),
                b'\n' | b'\r' | 0xc2 | 0xe2 if self.skip_break() => self.may_open_block = true,
                _ => return Ok(()),
            }
        }
    }

    /// Moves to the next thing that counts, inside brackets, where indentation does not.
    #[inline]
    pub fn skip_in_flow(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.offset += 1,
                b'#' => self.skip_to_line_end(),
                b'\n' | b'\r' | 0xc2 | 0xe2 if self.skip_break() => {}
                _ => return,
            }
        }
    }
}

const CHUNK: usize = 64;

/// Refuses control characters. Tells whether any line break is other than CR and LF.
fn check_characters(body: &str, range: Range<usize>) -> Result<bool, ParseError> {
    let mut has_unicode_breaks = false;
    for (number, chunk) in body.as_bytes()[range.clone()].chunks(CHUNK).enumerate() {
        // Unlike `any`, a fold has no early exit, so the compiler can test many bytes at once.
        let has_unusual = chunk
            .iter()
            .fold(false, |found, &byte| found | is_unusual(byte));
        if !has_unusual {
            continue;
        }
        for (position, &byte) in chunk.iter().enumerate() {
            let offset = range.start + number * CHUNK + position;
            // A character is judged at its first byte.
            if !is_unusual(byte) || !body.is_char_boundary(offset) {
                continue;
            }
            if body[offset..].starts_with(is_break) {
                has_unicode_breaks = true;
            } else if body[offset..].starts_with(is_refused) {
                let message = "a control character is not allowed here";
                return Err(ParseError::syntax(offset, message));
            }
        }
    }
    Ok(has_unicode_breaks)
}

/// Anything but printable ASCII, a tab, CR or LF.
fn is_unusual(byte: u8) -> bool {
    ((byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t')) | (byte >= 0x7f)
}

fn is_refused(c: char) -> bool {
    c.is_control() || c == '\u{fffe}' || c == '\u{ffff}'
}
