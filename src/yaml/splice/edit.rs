//! Applies an edit in rounds: aliases are spelt out, then keys are removed, then keys are set in
//! the style of the text round them.
//!
//! An alias is spelt out only where an edit would leak through it into another place, or be lost
//! behind it.

use std::collections::{BTreeMap, BTreeSet};

use super::patch::{Patch, Source, flow_map, flow_pair, flow_text, written_range};
use crate::finding::Text;
use crate::yaml::edit::{Edit, KeyChange, KeyPath};
use crate::yaml::error::EditError;
use crate::yaml::parse::parse_all;
use crate::yaml::scalar::quoted;
use crate::yaml::tree::{Document, Entry, Node, NodeId, NodeKind, Value};

/// How often a key may be written, or merged in, and still be removed.
const MAX_ROUNDS: usize = 16;

/// The edited text, which the caller must verify.
pub fn splice(original: &Document, edit: &Edit) -> Result<String, EditError> {
    let mut reparsed: Option<Document> = None;
    for _ in 0..MAX_ROUNDS {
        let document = reparsed.as_ref().unwrap_or(original);
        let source = Source::new(document);
        let targets = find_targets(document, edit)?;

        // Each sort of patch needs the positions that the one before leaves, so the text is parsed
        // again in between. Few documents need the first two sorts.
        let mut patches = unshare_aliases(document, &targets);
        if patches.is_empty() {
            patches = remove_keys(&source, &targets);
        }
        if patches.is_empty() {
            return source.apply(set_keys(&source, &targets)?);
        }
        let text = Text::new("", source.apply(patches)?);
        // The earlier round's nodes go first, since a document may be large.
        drop(reparsed.take());
        reparsed = Some(parse_all(&text, original.detail)?);
    }
    Err(EditError::TooManyRounds)
}

fn unshare_aliases(document: &Document, targets: &[Target]) -> Vec<Patch> {
    let is_alias = |node: &Node| matches!(node.kind, NodeKind::Alias { .. });
    if !document.nodes.iter().any(is_alias) {
        return Vec::new();
    }
    // The aliases on the way to a changed key.
    let mut followed = BTreeSet::new();
    // The nodes whose text changes.
    let mut touched = BTreeSet::new();
    // The nodes of the entries that are replaced or removed, whose anchors go with them.
    let mut replaced = BTreeSet::new();
    for target in targets {
        for change in target.changes {
            let value = target.deepest_value(change);
            if let Some(alias) = value.via {
                followed.insert(alias);
            }
            touched.insert(value.via.unwrap_or(value.id));

            // An entry behind an alias is left for a later round, when that alias is spelt out.
            if let Some(entry) = target.existing_entry(change)
                && entry.map.via.is_none()
            {
                if let Some(alias) = entry.key.via {
                    followed.insert(alias);
                }
                let entry_nodes = entry.key.id.index()..document.after(value.id).index();
                replaced.extend(entry_nodes.map(NodeId::new));
            }
        }
    }

    let mut patches = Vec::new();
    for (id, node) in document.nodes.iter_enumerated() {
        let NodeKind::Alias { target: anchored } = node.kind else {
            continue;
        };
        let shared_nodes = anchored..document.after(anchored);
        let would_leak = touched.range(shared_nodes).next().is_some();
        if would_leak || replaced.contains(&anchored) || followed.contains(&id) {
            patches.push(Patch {
                range: node.range(),
                text: flow_text(document.value(id)),
            });
        }
    }
    patches
}

/// Removes at most one entry of each target, since the patches for two neighbours could overlap.
/// Later rounds take the rest, and any duplicate or merged key that comes to light.
fn remove_keys(source: &Source, targets: &[Target]) -> Vec<Patch> {
    let mut patches = Vec::new();
    for target in targets {
        for change in target.changes {
            if change.value.is_none()
                && let Some(entry) = target.existing_entry(change)
            {
                patches.push(remove_entry(source, entry));
                break;
            }
        }
    }
    patches
}

pub fn remove_entry(source: &Source, entry: Entry) -> Patch {
    let mut siblings = entry.map.written_entries();
    let mut previous = None;
    for sibling in siblings.by_ref() {
        if sibling.key.id == entry.key.id {
            break;
        }
        previous = Some(sibling);
    }
    let next = siblings.next();

    let start = entry_start(source, entry);
    let end = entry.value.node().range().end;
    // In flow style the line may be the whole of a large document, so its start is not looked for.
    let has_own_lines = !entry.map.is_flow_map()
        && source.body[source.line_start(start)..start]
            .trim()
            .is_empty();
    match (previous, next) {
        // With no entry left, a block mapping would read as null.
        (None, None) => source.replace(entry.map, "{}"),
        _ if has_own_lines => Patch::delete(source.line_start(start)..source.line_end(end)),
        // What parts it from a neighbour, such as a comma, goes too.
        (_, Some(next)) => Patch::delete(start..entry_start(source, next)),
        (Some(previous), None) => Patch::delete(written_range(previous.value).end..end),
    }
}

/// Where its key is written, or the `?` before that.
fn entry_start(source: &Source, entry: Entry) -> usize {
    let key_start = written_range(entry.key).start;
    let before = source.body[..key_start].trim_end_matches([' ', '\t']);
    before.strip_suffix('?').map_or(key_start, str::len)
}

/// A mapping, and the changes whose paths start from it.
pub struct Target<'a> {
    pub root: Value<'a>,
    pub changes: &'a [KeyChange],
}

fn find_targets<'a>(document: &'a Document, edit: &'a Edit) -> Result<Vec<Target<'a>>, EditError> {
    let root = document.root();
    match edit {
        Edit::Root(changes) => Ok(vec![Target { root, changes }]),
        Edit::Items { list, changes } => {
            let list = root.get(list).ok_or(EditError::NoSuchItem)?;
            let items: Vec<Value> = list.items().collect();
            let mut targets = Vec::new();
            for (&position, changes) in changes {
                let root = *items.get(position).ok_or(EditError::NoSuchItem)?;
                targets.push(Target { root, changes });
            }
            Ok(targets)
        }
    }
}

impl<'a> Target<'a> {
    pub fn value_at(&self, path: KeyPath) -> Option<Value<'a>> {
        path.iter().try_fold(self.root, |map, key| map.get(key))
    }

    /// The entry of the last key of a path.
    pub fn entry_at(&self, path: KeyPath) -> Option<Entry<'a>> {
        let (key, parent) = path.split_last()?;
        self.value_at(parent)?.entry(key)
    }

    /// The entry that a change replaces or removes, if it is there.
    pub fn existing_entry(&self, change: &KeyChange) -> Option<Entry<'a>> {
        self.value_at(change.map)?.entry(change.key)
    }

    /// The deepest value that exists on the way to a change's key.
    pub fn deepest_value(&self, change: &KeyChange) -> Value<'a> {
        let mut value = self.root;
        for key in change.map.iter().chain([&change.key]) {
            let Some(deeper) = value.get(key) else { break };
            value = deeper;
        }
        value
    }
}

/// An entry that a mapping lacks.
struct NewEntry {
    key: &'static str,
    /// The value as YAML. A block mapping starts with a line break.
    value: String,
}

fn set_keys(source: &Source, targets: &[Target]) -> Result<Vec<Patch>, EditError> {
    let mut patches = Vec::new();
    for target in targets {
        let mut missing: BTreeMap<KeyPath, Vec<NewEntry>> = BTreeMap::new();
        for change in target.changes {
            let Some(text) = &change.value else { continue };
            let value = quoted(text);
            if let Some(entry) = target.existing_entry(change) {
                patches.push(source.replace(entry.value, &value));
            } else {
                let entries = missing.entry(change.map).or_default();
                let key = change.key;
                entries.push(NewEntry { key, value });
            }
        }

        // A path sorts after its parent, so inner mappings come first. A mapping that is absent can
        // then join its parent's new entries. And where both end in one line, the new lines of the
        // inner one stand before those of the outer.
        while let Some((path, entries)) = missing.pop_last() {
            match target.value_at(path) {
                Some(map) if map.is_map() => patches.push(insert(source, map, &entries)?),
                Some(_) => patches.extend(replace_null(source, target, path, &entries)?),
                None => {
                    let (key, parent) = path.split_last().ok_or(EditError::NoMapping)?;
                    let value = new_mapping(source, target, parent, &entries)?;
                    let parent_entries = missing.entry(parent).or_default();
                    parent_entries.push(NewEntry { key, value });
                }
            }
        }
    }
    Ok(patches)
}

/// Adds entries to a mapping that exists.
fn insert(source: &Source, map: Value, entries: &[NewEntry]) -> Result<Patch, EditError> {
    if !map.is_flow_map() {
        let lines = block_lines(source, key_column(source, map)?, entries);
        return Ok(source.insert_lines_after(map.node().range().end, lines));
    }

    // At the front, where the text can't run into a trailing comma or an empty value.
    let offset = content_start(map)?;
    let pairs = flow_pairs(entries);
    if map.written_entries().next().is_none() {
        return Ok(Patch::insert(offset, pairs.join(", ")));
    }
    // Each is set off as the first key is, so that indented JSON stays indented.
    let content = &source.body[offset..];
    let space = &content[..content.len() - content.trim_ascii_start().len()];
    let mut text = String::new();
    for pair in pairs {
        if space.is_empty() {
            text.push_str(&format!("{pair}, "));
        } else {
            text.push_str(&format!("{space}{pair},"));
        }
    }
    Ok(Patch::insert(offset, text))
}

/// Puts a mapping in the place of the null at a path.
fn replace_null(
    source: &Source,
    target: &Target,
    path: KeyPath,
    entries: &[NewEntry],
) -> Result<Vec<Patch>, EditError> {
    let entry = target.entry_at(path).ok_or(EditError::NoMapping)?;
    let null = written_range(entry.value);
    // As in `{key}`, or after `? key`.
    let lacks_colon = null.is_empty() && null.start == written_range(entry.key).end;
    if entry.map.is_flow_map() {
        let colon = if lacks_colon { ": " } else { "" };
        let text = format!("{colon}{}", flow_map(&flow_pairs(entries)));
        return Ok(vec![source.replace(entry.value, &text)]);
    }
    let parent = &path[..path.len() - 1];
    let outer = key_column(source, entry.map)?;
    let mut lines = block_lines(
        source,
        outer + indent_width(source, target, parent)?,
        entries,
    );
    if lacks_colon {
        lines = format!("{:outer$}:{}{lines}", "", source.newline);
    }
    let after_colon = source.body[..null.start].trim_end_matches(' ').len();
    // Two patches, so that a comment after the null stays in its line.
    Ok(vec![
        Patch::delete(after_colon..null.end),
        source.insert_lines_after(null.end, lines),
    ])
}

/// The text of a mapping that is to be a new value of the one at `parent`.
fn new_mapping(
    source: &Source,
    target: &Target,
    parent: KeyPath,
    entries: &[NewEntry],
) -> Result<String, EditError> {
    let parent_map = target.value_at(parent).ok_or(EditError::NoMapping)?;
    if parent_map.is_flow_map() {
        return Ok(flow_map(&flow_pairs(entries)));
    }
    let column = key_column(source, parent_map)? + indent_width(source, target, parent)?;
    let lines = block_lines(source, column, entries);
    Ok(format!("{}{}", source.newline, lines.trim_end()))
}

fn flow_pairs(entries: &[NewEntry]) -> Vec<String> {
    entries
        .iter()
        .map(|entry| flow_pair(entry.key, &entry.value))
        .collect()
}

fn block_lines(source: &Source, column: usize, entries: &[NewEntry]) -> String {
    let newline = source.newline;
    let mut lines = String::new();
    for NewEntry { key, value } in entries {
        let space = if value.starts_with(newline) { "" } else { " " };
        lines.push_str(&format!("{:column$}{key}:{space}{value}{newline}", ""));
    }
    lines
}

/// The offset of a mapping's first key, or the one after its `{`.
pub fn content_start(map: Value) -> Result<usize, EditError> {
    match map.node().kind {
        NodeKind::Map { content, .. } => Ok(content as usize),
        _ => Err(EditError::NoMapping),
    }
}

/// The indentation of a block mapping's keys.
pub fn key_column(source: &Source, map: Value) -> Result<usize, EditError> {
    let first_key = content_start(map)?;
    Ok(first_key - source.line_start(first_key))
}

/// How far this file indents a level, going by the mapping at a path.
fn indent_width(source: &Source, target: &Target, path: KeyPath) -> Result<usize, EditError> {
    // The empty path has no level above it to compare with.
    let Some(entry) = target.entry_at(path) else {
        return Ok(2);
    };
    let inner = key_column(source, entry.value)?;
    let outer = key_column(source, entry.map)?;
    Ok(inner.saturating_sub(outer).clamp(1, 8))
}
