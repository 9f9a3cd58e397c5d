//! Line breaks as Go knows them: LF, CRLF, a bare CR, and U+0085, U+2028 and U+2029.

/// The length of the line break at an offset, or 0.
#[inline]
pub fn break_length(text: &str, offset: usize) -> usize {
    match text.as_bytes().get(offset..).unwrap_or_default() {
        [b'\n', ..] => 1,
        // Go takes one CR off a line before it parses it, which leaves a CRLF.
        [b'\r', b'\r', b'\n', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..] => 3,
        [b'\r', b'\n', ..] | [0xc2, 0x85, ..] => 2,
        [b'\r', ..] => 1,
        _ => 0,
    }
}

pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// What a line break stands for in a scalar.
pub fn break_value(line_break: &str) -> &str {
    match line_break {
        "\u{2028}" | "\u{2029}" => line_break,
        _ => "\n",
    }
}
