//! Adds lines and comments to a file that people keep. The caller checks what the result means.

use std::ops::Range;

use super::patch::{Patch, Source, written_range};
use super::path::{Segment, entry_at, parse_text, value_at};
use super::set::{content_start, key_column};
use crate::yaml::error::EditError;
use crate::yaml::tree::Value;

/// The same entries in both styles, since the mapping that takes them may have either.
#[derive(Default)]
pub struct NewEntries {
    /// The lines in block style, not indented.
    pub block: Vec<String>,
    /// The entries in flow style. Each is `"key": value`.
    pub flow: Vec<String>,
}

pub fn add_entries(
    text: &str,
    path: &[Segment],
    entries: &NewEntries,
) -> Result<String, EditError> {
    let document = parse_text(text)?;
    let source = Source::new(&document);
    let map = value_at(document.root(), path).filter(|map| map.via.is_none());
    let map = map.ok_or(EditError::NoMapping)?;
    let patch = if map.is_flow_map() {
        let comma = if map.entries().is_empty() { "" } else { ", " };
        Patch::insert(content_start(map)?, entries.flow.join(", ") + comma)
    } else {
        let lines = indented(&source, key_column(&source, map)?, &entries.block);
        source.insert_lines_after(map.node().range().end, lines)
    };
    source.apply(vec![patch])
}

/// The lines of a value that is written after a `|`.
pub fn literal_lines(value: Value) -> Option<Range<usize>> {
    if value.via.is_some() || !value.source().starts_with('|') {
        return None;
    }
    let range = value.node().range();
    Some(range.start + value.source().find('\n')? + 1..range.end)
}

/// Adds lines to the end of such a value.
pub fn extend_literal(text: &str, path: &[Segment], lines: &[String]) -> Result<String, EditError> {
    let document = parse_text(text)?;
    let source = Source::new(&document);
    let range = value_at(document.root(), path).and_then(literal_lines);
    let range = range.ok_or(EditError::NoSuchItem)?;
    let old = text[range.clone()].trim_end();
    let first = old.lines().find(|line| !line.trim().is_empty());
    let first = first.ok_or(EditError::NoSuchItem)?;
    let lines = indented(&source, first.len() - first.trim_start().len(), lines);
    source.apply(vec![
        source.insert_lines_after(range.start + old.len(), lines),
    ])
}

/// The comments for one entry, without their `#`.
pub struct Remark {
    pub path: Vec<Segment>,
    pub above: Vec<String>,
    /// What may stand after the entry instead, if nothing else does.
    pub beside: Option<String>,
    /// What a comment after the entry is about, now that the value holds more. It moves up.
    pub old_value: Option<String>,
}

pub fn add_comments(text: &str, remarks: &[Remark]) -> Result<String, EditError> {
    let document = parse_text(text)?;
    let source = Source::new(&document);
    let mut patches = Vec::new();
    for remark in remarks {
        let entry = entry_at(document.root(), &remark.path).ok_or(EditError::NoSuchItem)?;
        let end = written_range(entry.value).end;
        let rest = text[end..source.line_end(end)].trim_end();
        if let Some(comment) = remark.beside.as_ref().filter(|_| rest.is_empty()) {
            patches.push(Patch::insert(end, format!("  # {comment}")));
            continue;
        }
        let line = source.line_start(written_range(entry.key).start);
        let column = text[line..].len() - text[line..].trim_start_matches(' ').len();
        let mut comments = Vec::new();
        if let (Some(old), Some(comment)) = (&remark.old_value, rest.trim().strip_prefix('#')) {
            comments.push(format!("# {old}:{comment}"));
            patches.push(Patch::delete(end..end + rest.len()));
        }
        comments.extend(remark.above.iter().map(|it| format!("# {it}")));
        patches.push(Patch::insert(line, indented(&source, column, &comments)));
    }
    let edited = source.apply(patches)?;
    if parse_text(&edited)?.root().to_json() != document.root().to_json() {
        return Err(EditError::NotAsIntended);
    }
    Ok(edited)
}

fn indented(source: &Source, column: usize, lines: &[String]) -> String {
    let mut text = String::new();
    for line in lines {
        if !line.is_empty() {
            text += &format!("{:column$}{line}", "");
        }
        text += source.newline;
    }
    text
}
