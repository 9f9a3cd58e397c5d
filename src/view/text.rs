//! Makes users' text safe to print, and lays it out for a terminal or as JSON. `anstream` strips
//! the styles where they don't belong.

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// Spells out control characters, which could forge a line of a log or move a terminal's cursor.
/// GitHub's runner takes a line that starts with `::` for a command, so the text never does.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    if text.trim_start().starts_with("::") {
        out.push('\\');
    }
    for c in text.chars() {
        if c.is_control() || breaks_or_turns_line(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// The separators of lines and paragraphs, and the marks that change the direction of text.
fn breaks_or_turns_line(c: char) -> bool {
    matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub const NORMAL: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// A longer cell pushes the rest of its own row aside, and not that of every row.
const MAX_COLUMN_WIDTH: usize = 56;
const COLUMN_GAP: usize = 2;

pub struct Cell {
    style: Style,
    text: String,
}

impl Cell {
    pub fn new(style: Style, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { style, text }
    }

    fn width(&self) -> usize {
        printable(&self.text).width()
    }
}

/// Text in a style, with its control characters spelt out.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// The same, as a line of its own.
pub fn line(style: Style, text: &str) -> String {
    paint(style, text) + "\n"
}

/// One indented line for each row, with the cells lined up.
pub fn align<const N: usize>(rows: &[[Cell; N]]) -> Vec<String> {
    let mut widths = [0; N];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().min(MAX_COLUMN_WIDTH).max(*width);
        }
    }
    rows.iter().map(|row| aligned(row, &widths)).collect()
}

/// The last cell with text takes the room that it needs, and a column with no text takes none.
fn aligned(row: &[Cell], widths: &[usize]) -> String {
    let last_with_text = row.iter().rposition(|cell| !cell.text.is_empty());
    let last = last_with_text.unwrap_or(0);
    let mut line = "  ".to_owned();
    for (cell, &width) in row[..last].iter().zip(widths) {
        line += &paint(cell.style, &cell.text);
        if width > 0 {
            line += &" ".repeat(width.saturating_sub(cell.width()) + COLUMN_GAP);
        }
    }
    line + &paint(row[last].style, &row[last].text) + "\n"
}

/// The `version` of every JSON output. It rises only when a field goes or changes its meaning.
pub const JSON_VERSION: u32 = 1;

/// Give this structs, whose fields come out in the order written. The order of the keys in a
/// `serde_json::Value` depends on a Cargo feature, which any dependency can switch on.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the outputs have only text as keys") + "\n"
}
