//! Removes and adds entries in a file that people maintain, where comments and layout must survive.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value as Json;

use super::edit::{content_start, key_column, remove_entry};
use super::patch::{Patch, Segment, Source, entry_at, parse_text, value_at, written_range};
use crate::yaml::error::EditError;
use crate::yaml::tree::{NodeKind, Value};

/// What becomes of the comments in the lines that go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Keep,
    Drop,
}

/// A document without the values at these paths, and without each collection that this empties.
/// The result is read again and compared.
pub fn cut(text: &str, paths: &[Vec<Segment>], comments: Comments) -> Result<String, EditError> {
    let document = parse_text(text)?;
    let (root, source) = (document.root(), Source::new(&document));
    let paths = with_emptied_parents(root, paths)?;
    let mut intended = root.to_json();
    let mut patches = Vec::new();
    // From the last, so that the positions of earlier items hold.
    for path in paths.iter().rev() {
        patches.push(removal(&source, root, path, comments).ok_or(EditError::NoSuchItem)?);
        remove_json(&mut intended, path);
    }
    let edited = source.apply(patches)?;
    if parse_text(&edited)?.root().to_json() != intended {
        return Err(EditError::NotAsIntended);
    }
    Ok(edited)
}

fn with_emptied_parents(
    root: Value,
    paths: &[Vec<Segment>],
) -> Result<BTreeSet<Vec<Segment>>, EditError> {
    let mut paths: BTreeSet<Vec<Segment>> = paths.iter().cloned().collect();
    loop {
        let mut counts: BTreeMap<Vec<Segment>, usize> = BTreeMap::new();
        for path in &paths {
            let (_, parent) = path.split_last().ok_or(EditError::NothingLeft)?;
            *counts.entry(parent.to_vec()).or_default() += 1;
        }
        counts.retain(|parent, count| {
            value_at(root, parent)
                .is_some_and(|value| value.entries().len() + value.items().count() == *count)
        });
        if counts.is_empty() {
            return Ok(paths);
        }
        paths.retain(|path| !counts.contains_key(&path[..path.len() - 1]));
        paths.extend(counts.into_keys());
    }
}

fn removal(source: &Source, root: Value, path: &[Segment], comments: Comments) -> Option<Patch> {
    let value = value_at(root, path)?;
    let starts_line = |offset| {
        source.body[source.line_start(offset)..offset]
            .trim()
            .is_empty()
    };
    let start = match entry_at(root, path) {
        Some(entry) => {
            let start = written_range(entry.key).start;
            if entry.map.is_flow_map() || !starts_line(start) {
                return Some(remove_entry(source, entry));
            }
            start
        }
        None => {
            let before = source.body[..written_range(value).start].trim_end();
            let dash = before.strip_suffix('-')?.len();
            starts_line(dash).then_some(dash)?
        }
    };
    let range = source.line_start(start)..source.line_end(written_range(value).end);
    let mut text = String::new();
    if comments == Comments::Keep {
        let indent = &source.body[range.start..start];
        for comment in comments_in(source, range.clone(), value) {
            text.extend([indent, comment, source.newline]);
        }
    }
    Some(Patch { range, text })
}

/// The comments in the lines of a value. A `#` in a scalar is none.
fn comments_in<'a>(source: &Source<'a>, lines: Range<usize>, value: Value) -> Vec<&'a str> {
    let scalars: Vec<Range<usize>> = value
        .nodes()
        .iter()
        .filter(|node| matches!(node.kind, NodeKind::Scalar { .. }))
        .map(|node| node.range())
        .collect();
    let mut comments = Vec::new();
    let mut offset = lines.start;
    while let Some(distance) = source.body[offset..lines.end].find('#') {
        let mark = offset + distance;
        offset = mark + 1;
        let follows_space = source.body[..mark].ends_with(char::is_whitespace);
        if follows_space && !scalars.iter().any(|scalar| scalar.contains(&mark)) {
            offset = source.line_end(offset);
            comments.push(source.body[mark..offset].trim_end());
        }
    }
    comments
}

fn remove_json(value: &mut Json, path: &[Segment]) {
    match (path, value) {
        ([Segment::Key(key)], Json::Object(map)) => {
            map.remove(key);
        }
        ([Segment::Item(position)], Json::Array(items)) if *position < items.len() => {
            items.remove(*position);
        }
        ([step, rest @ ..], value) => {
            let inner = match step {
                Segment::Key(key) => value.get_mut(key),
                Segment::Item(position) => value.get_mut(position),
            };
            if let Some(inner) = inner {
                remove_json(inner, rest);
            }
        }
        ([], _) => {}
    }
}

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
