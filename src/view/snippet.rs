//! The line of the user's file that a finding quotes, and the part of it that is underlined.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Origin, Snippet};

use super::text::printable;
use crate::finding::Label;

/// A line of more characters than this is not quoted.
pub const MAX_LINE_LENGTH: usize = 400;

/// The one line of a label's span that holds its focus, at its own column.
pub fn snippet(label: &Label, kind: AnnotationKind) -> Element<'static> {
    let span = &label.span;
    let quote = span.quote();
    let path = printable(span.file());
    let focus = match &label.focus {
        Some(item) => find_item(quote, item),
        None => None,
    };
    let line_start = match &focus {
        Some(focus) => start_of_line(quote, focus.start),
        None => 0,
    };
    let line = quote[line_start..].lines().next().unwrap_or_default();
    let line_number = span.line() + quote[..line_start].matches('\n').count();
    // What precedes the span on its first line may be secret, so spaces stand in for it.
    let indent = if line_start == 0 {
        span.column() - 1
    } else {
        0
    };
    if line.is_empty() || indent + line.len() > MAX_LINE_LENGTH {
        let origin = Origin::path(path).line(line_number).char_column(indent + 1);
        return origin.into();
    }

    let underlined = match focus {
        Some(focus) => focus.start - line_start..(focus.end - line_start).min(line.len()),
        None => 0..line.len(),
    };
    let mut annotation = kind.span(indent + underlined.start..indent + underlined.end);
    if !label.text.is_empty() {
        annotation = annotation.label(printable(&label.text));
    }
    Snippet::source(" ".repeat(indent) + line)
        .path(path)
        .line_start(line_number)
        .annotation(annotation)
        .into()
}

fn start_of_line(text: &str, offset: usize) -> usize {
    match text[..offset].rfind('\n') {
        Some(newline) => newline + 1,
        None => 0,
    }
}

/// Where an item of a list stands in the value of an annotation, as a whole word.
fn find_item(annotation: &str, item: &str) -> Option<Range<usize>> {
    let key_end = annotation.find(':').unwrap_or(0);
    for (start, _) in annotation.match_indices(item) {
        let end = start + item.len();
        let is_whole_word = !annotation[..start].ends_with(is_word_character)
            && !annotation[end..].starts_with(is_word_character);
        if start > key_end && is_whole_word {
            return Some(start..end);
        }
    }
    None
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || "-./*".contains(c)
}
