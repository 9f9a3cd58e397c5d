//! From bytes to text: byte-order marks and encodings.

const BOM: &str = "\u{feff}";

pub struct Decoded {
    pub body: String,
    /// Where in the body the first bytes stood that were not valid. They have become U+FFFD.
    pub first_invalid: Option<usize>,
}

pub fn decode(bytes: Vec<u8>) -> Decoded {
    let mut decoded = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    strip_byte_order_marks(&mut decoded.body);
    decoded
}

fn utf8(bytes: Vec<u8>) -> Decoded {
    match String::from_utf8(bytes) {
        Ok(body) => Decoded {
            body,
            first_invalid: None,
        },
        Err(error) => Decoded {
            body: String::from_utf8_lossy(error.as_bytes()).into_owned(),
            first_invalid: Some(error.utf8_error().valid_up_to()),
        },
    }
}

fn utf16(bytes: &[u8], code_unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut body = String::new();
    let mut first_invalid = None;
    for decoded in char::decode_utf16(pairs.iter().copied().map(code_unit)) {
        if decoded.is_err() {
            first_invalid.get_or_insert(body.len());
        }
        body.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    if !odd_byte.is_empty() {
        first_invalid.get_or_insert(body.len());
    }
    Decoded {
        body,
        first_invalid,
    }
}

/// Removes the mark that starts a file, also where files were joined with `cat`.
fn strip_byte_order_marks(body: &mut String) {
    let marks: Vec<usize> = memchr::memmem::find_iter(body.as_bytes(), BOM)
        .filter(|&mark| starts_a_file(body, mark))
        .collect();
    if marks.is_empty() {
        return;
    }
    // Remove them in place, since the body may be most of the memory in use.
    let mut marks = marks.into_iter().peekable();
    let mut offset = 0;
    body.retain(|c| {
        let is_mark = marks.next_if_eq(&offset).is_some();
        offset += c.len_utf8();
        !is_mark
    });
}

/// Whether a mark is first in the body, or first in a line that is or follows a `---`.
fn starts_a_file(body: &str, mark: usize) -> bool {
    let Some(before) = body[..mark].strip_suffix('\n') else {
        // Argo CD takes one mark off a file, and its parser another.
        return mark == 0 || &body[..mark] == BOM;
    };
    let previous_line = before.rsplit('\n').next().unwrap_or_default();
    previous_line.starts_with("---") || body[mark + BOM.len()..].starts_with("---")
}
