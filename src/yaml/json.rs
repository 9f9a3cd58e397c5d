//! JSON input. Argo CD reads a plugin's JSON with a YAML parser, which refuses a few things that JSON allows.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::scalar::{needs_escape, push_escaped};

/// The JSON values at the start of a text, and the error that ended them, if any did.
pub fn values(text: &str) -> (Vec<Range<usize>>, Option<serde_json::Error>) {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    while let Some(value) = stream
        .next()
        .filter(|_| ranges.len() <= super::split::MOST_DOCUMENTS)
    {
        if let Err(error) = value {
            return (ranges, Some(error));
        }
        let (after, end) = (
            ranges.last().map_or(0, |range| range.end),
            stream.byte_offset(),
        );
        ranges.push(end - text[after..end].trim_start().len()..end);
    }
    (ranges, None)
}

/// Valid JSON respelt so that YAML reads the same value, or `None` where it already does. Lines keep their numbers.
pub fn respell(json: &str) -> Option<String> {
    if !json.contains("\\/")
        && !json.contains("\\ud")
        && !json.contains("\\uD")
        && !json.contains(needs_escape)
    {
        return None;
    }
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(c) = rest.chars().next() {
        let (spelt, length) = match unit(rest) {
            Some(first @ 0xd800..=0xdfff) => {
                let pair = char::decode_utf16([first, unit(&rest[6..]).unwrap_or(0)])
                    .next()
                    .and_then(Result::ok);
                // Go reads half a pair as U+FFFD.
                pair.map_or((char::REPLACEMENT_CHARACTER, 6), |c| (c, 12))
            }
            _ if rest.starts_with("\\/") => ('/', 2),
            _ if rest.starts_with("\\\\") => {
                out.push('\\');
                ('\\', 2)
            }
            _ => (c, c.len_utf8()),
        };
        push_escaped(&mut out, spelt);
        rest = &rest[length..];
    }
    Some(out).filter(|out| out != json)
}
