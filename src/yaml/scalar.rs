//! What a scalar means to Go's YAML 1.1 reader, and how to write one that it reads back.

use serde_json::Value as Json;

/// The value of an unquoted scalar, or `None` where it is a string.
pub fn resolve(text: &str) -> Option<Json> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Json::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false.into())
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits))
        }
        _ if text.starts_with('.') => float(text),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Json> {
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
    } else {
        Some(magnitude.into())
    }
}

fn float(text: &str) -> Option<Json> {
    // Rust also parses words, such as `inf`.
    let is_numeric = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number: f64 = text.parse().ok()?;
    if !is_numeric || !number.is_finite() {
        return None;
    }
    // Go hands values on as JSON, which has one number type, so `1.0` and `1e3` end up as integers.
    // Past about 9e15 a float no longer holds every integer.
    if number.fract() == 0.0 && number.abs() < 9e15 {
        return Some(Json::from(number as i64));
    }
    Some(Json::from(number))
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
