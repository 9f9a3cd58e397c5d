//! Takes entries and items out of a file that people keep, and leaves their comments.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value as Json;

use super::patch::{Patch, Source, written_range};
use super::path::{Segment, entry_at, parse_text, value_at};
use super::remove::remove_entry;
use crate::yaml::error::EditError;
use crate::yaml::node::NodeKind;
use crate::yaml::tree::Value;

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
