//! Sets keys, in the style and at the indentation of the text round them.

use std::collections::BTreeMap;

use super::flow::{flow_map, flow_pair};
use super::patch::{Patch, Source, written_range};
use super::target::Target;
use crate::yaml::edit::KeyPath;
use crate::yaml::error::EditError;
use crate::yaml::node::NodeKind;
use crate::yaml::scalar::quoted;
use crate::yaml::tree::Value;

/// An entry that a mapping lacks.
struct NewEntry {
    key: &'static str,
    /// The value as YAML. A block mapping starts with a line break.
    value: String,
}

pub fn set_keys(source: &Source, targets: &[Target]) -> Result<Vec<Patch>, EditError> {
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
