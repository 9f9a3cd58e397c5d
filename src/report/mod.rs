//! Views of an outcome. Nothing here decides anything about the order.

pub mod findings;

/// Users' text for a terminal or a log, where a control character could forge a line or move the cursor.
pub fn plain(text: &str) -> String {
    let is_odd = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().flat_map(|c| if is_odd(c) { c.escape_default().collect() } else { vec![c] }).collect()
}
