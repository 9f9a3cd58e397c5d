//! Text in an SVG: how it is written, and how wide it is.

use unicode_width::UnicodeWidthChar;

use crate::report::escape::printable;

// In pixels, as `style.css` has them.
pub const CAPTION_FONT_SIZE: f64 = 14.0;
pub const HEADING_FONT_SIZE: f64 = 12.0;
pub const TITLE_FONT_SIZE: f64 = 13.0;
pub const SUBTITLE_FONT_SIZE: f64 = 12.0;
pub const LEGEND_FONT_SIZE: f64 = 12.0;

/// Text for an element or an attribute, of XML or HTML.
pub fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            '&' | '<' | '>' | '"' | '\'' => out += &format!("&#{};", u32::from(c)),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out
}

/// The viewer picks the font, so this is a guess that errs on the wide side.
pub fn text_width(text: &str, font_size: f64) -> f64 {
    let ems: f64 = text.chars().map(width_in_ems).sum();
    (ems * font_size).ceil()
}

fn width_in_ems(c: char) -> f64 {
    match c {
        'i' | 'l' | 'j' | '.' | ',' | ':' | ' ' | '/' | '·' => 0.34,
        'f' | 't' | 'r' | '-' => 0.42,
        'm' | 'w' | 'M' | 'W' | '…' | '@' | '%' | '✓' | '✕' | '→' => 1.0,
        'A'..='Z' => 0.79,
        c if !c.is_ascii() && c.width() == Some(1) => 0.85,
        _ => 0.64 * c.width().unwrap_or(1) as f64,
    }
}
