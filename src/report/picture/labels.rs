//! The words on a picture, which are the same in every format.

use super::model::{Arrow, Column, Shape};
use crate::report::escape::printable;

/// Characters of a name beyond which its middle is left out.
const MAX_NAME_LENGTH: usize = 40;

/// `Sync wave 2 · 30 s`
pub fn column_heading(column: &Column) -> String {
    match column.seconds {
        Some(seconds) => format!("{} · {seconds} s", column.title),
        None => column.title.clone(),
    }
}

/// The first line of a shape: its name.
pub fn shape_title(shape: &Shape) -> String {
    shorten(&shape.name, MAX_NAME_LENGTH)
}

/// The second line of a shape: its kind and its time.
pub fn shape_subtitle(shape: &Shape) -> String {
    let kind = shorten(&shape.kind, MAX_NAME_LENGTH);
    if shape.seconds == 0 {
        return kind;
    }
    format!("{kind} · {} s", shape.seconds)
}

/// `after, because of …`
pub fn arrow_tooltip(arrow: &Arrow) -> String {
    let order = if arrow.is_mutual {
        "in the same wave"
    } else if arrow.waits {
        "after"
    } else {
        "not before"
    };
    format!("{order}, because {}", arrow.because)
}

/// Puts an ellipsis in place of the middle of a text that is too long.
pub fn shorten(text: &str, max_length: usize) -> String {
    let mut chars: Vec<char> = printable(text).chars().collect();
    if chars.len() > max_length {
        let middle = max_length / 2..chars.len() + 1 - max_length / 2;
        chars.splice(middle, ['…']);
    }
    String::from_iter(chars)
}
