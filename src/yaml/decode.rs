//! From bytes to text: byte-order marks and encodings.

const BOM: char = '\u{feff}';

pub struct Decoded {
    pub body: String,
    /// Where in the body the first bytes stood that were not valid. They have become U+FFFD.
    pub invalid: Option<usize>,
}

pub fn decode(bytes: Vec<u8>) -> Decoded {
    let (mut body, invalid) = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => match String::from_utf8(bytes) {
            Ok(body) => (body, None),
            Err(error) => (
                String::from_utf8_lossy(error.as_bytes()).into_owned(),
                Some(error.utf8_error().valid_up_to()),
            ),
        },
    };
    strip_marks(&mut body);
    Decoded { body, invalid }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<usize>) {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let (mut body, mut invalid) = (String::new(), None);
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        invalid = invalid.or(decoded.is_err().then_some(body.len()));
        body.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    let cut_short = (!odd.is_empty()).then_some(body.len());
    (body, invalid.or(cut_short))
}

/// Removes the mark that starts a file, also where files were joined with `cat`.
fn strip_marks(body: &mut String) {
    let starts_a_file = |&at: &usize| {
        let Some(before) = body[..at].strip_suffix('\n') else {
            return at == 0;
        };
        before
            .rsplit('\n')
            .next()
            .is_some_and(|line| line.starts_with("---"))
            || body[at + BOM.len_utf8()..].starts_with("---")
    };
    let marks: Vec<usize> = memchr::memmem::find_iter(body.as_bytes(), "\u{feff}")
        .filter(starts_a_file)
        .collect();
    if !marks.is_empty() {
        let (mut marks, mut at) = (marks.into_iter().peekable(), 0);
        body.retain(|c| {
            at += c.len_utf8();
            marks.next_if_eq(&(at - c.len_utf8())).is_none()
        });
    }
}
