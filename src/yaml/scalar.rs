//! Scalars and line breaks as Go's YAML 1.1 reader understands them, and how to write a scalar that
//! it reads back.

use std::borrow::Cow;

use serde_json::Value as Json;

/// How many characters may lie between the start of a key and its colon, unless a `?` marks it.
pub const MAX_KEY_LENGTH: usize = 1024;

/// A quick test that rules out most strings. `resolve` gives `None` for all that fail it.
#[inline]
pub fn may_resolve(text: &str) -> bool {
    match text.as_bytes().first() {
        None | Some(b'0'..=b'9' | b'+' | b'-' | b'.' | b'~') => true,
        Some(b'y' | b'Y' | b'n' | b'N' | b'o' | b'O' | b't' | b'T' | b'f' | b'F') => {
            is_null(text) || boolean(text).is_some()
        }
        _ => false,
    }
}

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false)
        }
        _ => None,
    }
}

/// The value of an unquoted scalar, or `None` where it is a string.
pub fn resolve(text: &str) -> Option<Json> {
    if is_null(text) {
        return Some(Json::Null);
    }
    if let Some(boolean) = boolean(text) {
        return Some(boolean.into());
    }
    let digits = without_underscores(text)?;
    integer(&digits).or_else(|| float(&digits).map(float_to_json))
}

/// What Go makes of an unquoted key that is no string. `is_float` is for one with that tag.
pub fn key_name(text: &str, is_float: bool) -> Option<String> {
    let value = resolve(text)?;
    if !value.is_number() {
        return Some(value.to_string());
    }
    let digits = without_underscores(text)?;
    match integer(&digits) {
        Some(whole) if is_float => whole.as_f64().map(float_key_name),
        Some(whole) => Some(whole.to_string()),
        None => float(&digits).map(float_key_name),
    }
}

/// Go's `%g` of the number in 32 bits, so `20240101.1` is `2.02401e+07`.
fn float_key_name(number: f64) -> String {
    let number = number as f32;
    let scientific = format!("{number:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", ".inf");
    };
    match exponent.parse::<i32>() {
        Ok(exponent @ (..-4 | 6..)) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

/// The text to read a number from, or `None` if it can't be one.
fn without_underscores(text: &str) -> Option<Cow<'_, str>> {
    let bytes = text.as_bytes();
    if !matches!(bytes.first()?, b'0'..=b'9' | b'+' | b'-' | b'.') {
        return None;
    }
    if !text.contains('_') {
        return Some(text.into());
    }
    // After a leading dot, Go takes them only between digits.
    let is_digit = |offset: usize| bytes.get(offset).is_some_and(u8::is_ascii_digit);
    let is_misplaced = |(offset, _)| !is_digit(offset - 1) || !is_digit(offset + 1);
    if text.starts_with('.') && text.match_indices('_').any(is_misplaced) {
        return None;
    }
    Some(text.replace('_', "").into())
}

fn integer(text: &str) -> Option<Json> {
    // Only in binary may the sign follow the prefix.
    if let Some(signed) = text.strip_prefix("0b")
        && signed.starts_with(['+', '-'])
    {
        return i64::from_str_radix(signed, 2).ok().map(Json::from);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // `from_str_radix` would take a second sign.
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') {
        i64::try_from(-i128::from(magnitude)).ok().map(Json::from)
    } else if text.starts_with('+') {
        i64::try_from(magnitude).ok().map(Json::from)
    } else {
        Some(magnitude.into())
    }
}

fn float(text: &str) -> Option<f64> {
    // Rust also parses words, such as `inf`.
    let is_numeric = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number: f64 = text.parse().ok()?;
    (is_numeric && number.is_finite()).then_some(number)
}

fn float_to_json(number: f64) -> Json {
    // Go hands values on as JSON, which has one number type, so `1.0` and `1e3` end up as integers.
    // Past about 9e15 a float no longer holds every integer.
    if number.fract() == 0.0 && number.abs() < 9e15 {
        return Json::from(number as i64);
    }
    Json::from(number)
}

/// Whether YAML refuses this character, or reads it as a line break, although JSON takes it as it
/// is.
pub fn needs_escape(c: char) -> bool {
    matches!(
        c,
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    )
}

/// A string in double quotes that means the same in JSON and in YAML.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    let is_verbatim = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    if text.bytes().all(is_verbatim) {
        out.extend(["\"", text, "\""]);
        return out;
    }
    for c in Json::from(text).to_string().chars() {
        push_escaped(&mut out, c);
    }
    out
}

/// Appends a character of a string in double quotes, as `\uXXXX` if YAML needs that.
pub fn push_escaped(out: &mut String, c: char) {
    if needs_escape(c) {
        out.push_str(&format!("\\u{:04x}", u32::from(c)))
    } else {
        out.push(c)
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn plain_scalars_mean_what_they_do_in_go() {
        let numbers = [
            ("0644", 420),
            ("0o17", 15),
            ("0x1F", 31),
            ("0b11", 3),
            ("1_000", 1000),
            ("089", 89),
            ("1e3", 1000),
            ("1.0", 1),
            ("-5", -5),
            ("+1", 1),
        ];
        for (text, number) in numbers {
            assert_eq!(resolve(text), Some(json!(number)), "{text}");
        }
        assert_eq!(resolve("on"), Some(json!(true)));
        assert_eq!(resolve(".5"), Some(json!(0.5)));
        for text in [
            "2024-01-01",
            "1:30",
            "=",
            "yEs",
            "1.2.3",
            "-",
            "0x",
            "+-1",
            "0x-1",
            "1e999",
            "-inf",
        ] {
            assert_eq!(resolve(text), None, "{text}");
        }
    }
}
