//! Styles and columns for a terminal. `anstream` strips the styles where they don't belong.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::plain;

pub const NORMAL: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// A longer cell pushes the rest of its own row aside, and not that of every row.
const WIDEST: usize = 56;

/// Text in a style, with its control characters spelt out.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// One indented line for each row, with the cells lined up. A row's last cell takes the room that it needs.
pub fn columns(rows: &[Vec<(Style, String)>]) -> Vec<String> {
    let used =
        |row: &[(Style, String)]| row.iter().rposition(|cell| !cell.1.is_empty()).unwrap_or(0);
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (widest, (_, text)) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
            *widest = plain(text).width().min(WIDEST).max(*widest);
        }
    }
    let line = |row: &Vec<(Style, String)>| {
        let (mut line, last) = ("  ".to_owned(), used(row));
        for (at, (style, text)) in row.iter().enumerate().take(last + 1) {
            line += &paint(*style, text);
            if at < last && widths[at] > 0 {
                line += &" ".repeat(widths[at].saturating_sub(plain(text).width()) + 2);
            }
        }
        line + "\n"
    };
    rows.iter().map(line).collect()
}
