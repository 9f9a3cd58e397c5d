//! Checks the characters of a document in one quick pass, so that the parser need not.

use std::ops::Range;

use crate::yaml::error::ParseError;
use crate::yaml::line::is_break;

const CHUNK: usize = 64;

/// Refuses control characters. Tells whether any line break is other than CR and LF.
pub fn check_characters(body: &str, range: Range<usize>) -> Result<bool, ParseError> {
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
