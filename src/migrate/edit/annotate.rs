//! Writes declarations into the annotations of the objects of one document.

use std::collections::BTreeMap;

use crate::migrate::summary::{Declaration, Item};
use crate::yaml::splice::{self, Remark, Segment};
use crate::yaml::{self, Edit, EditError, KeyChange, KeyPath};

pub const OBJECT: KeyPath = &["metadata", "annotations"];
/// The path to the annotations of an ApplicationSet's template.
pub const TEMPLATE: KeyPath = &["spec", "template", "metadata", "annotations"];

pub struct Annotations<'a> {
    /// The path of the object: none, or that of an item of a List.
    pub object: &'a [Segment],
    /// The path from the object to its annotations.
    pub map: KeyPath,
    pub declarations: &'a [Declaration],
}

pub fn annotate(text: &str, objects: &[Annotations]) -> Result<String, EditError> {
    let document = splice::parse_text(text)?;
    // JSON has no comments, but a list of references has its own.
    let is_json = text.trim_start().starts_with('{');
    let mut changes = Vec::new();
    let mut remarks = Vec::new();
    let mut literals = Vec::new();
    for annotations in objects {
        for declaration in annotations.declarations {
            let key = declaration.annotation();
            let mut path = annotations.object.to_vec();
            path.extend(
                annotations
                    .map
                    .iter()
                    .chain([&key])
                    .map(|it| Segment::key(it)),
            );
            let old = splice::value_at(document.root(), &path)
                .filter(|old| declaration.is_list() && !old.is_null());
            let lines: Vec<String> = declaration.items.iter().map(Item::as_line).collect();
            let old_text = old.and_then(|old| old.text()).unwrap_or_default().trim();
            if old.and_then(splice::literal_lines).is_some() && !old_text.starts_with('[') {
                literals.push((path, lines));
                continue;
            }
            let value = if is_json && declaration.is_list() {
                appended(old_text, "\n", &lines.join("\n"))
            } else {
                appended(old_text, ", ", &declaration.value())
            };
            let change = KeyChange {
                map: annotations.map,
                key,
                value: Some(value),
            };
            changes.push((annotations.object, change));
            if !is_json {
                remarks.push(remark(path, declaration, old_text));
            }
        }
    }
    let mut text = change_keys(text, changes)?;
    for (path, lines) in literals {
        text = splice::extend_literal(&text, &path, &lines)?;
    }
    splice::add_comments(&text, &remarks)
}

fn appended(old: &str, separator: &str, new: &str) -> String {
    let unbracketed = old.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let old = unbracketed.unwrap_or(old);
    if old.is_empty() {
        return new.to_owned();
    }
    // A comment in the value runs to the end of its line.
    let separator = if old.contains('#') { "\n" } else { separator };
    format!("{old}{separator}{new}")
}

fn remark(path: Vec<Segment>, declaration: &Declaration, old: &str) -> Remark {
    let beside = match declaration.items.as_slice() {
        [only] if old.is_empty() => only.comment(),
        _ => None,
    };
    Remark {
        path,
        above: declaration.comments(),
        beside,
        old_value: (!old.is_empty()).then(|| old.replace(char::is_whitespace, " ")),
    }
}

/// Each change comes with the path of its object. Aliases are spelt out where they must be.
pub fn change_keys(text: &str, changes: Vec<(&[Segment], KeyChange)>) -> Result<String, EditError> {
    let mut of_root = Vec::new();
    let mut of_items: BTreeMap<usize, Vec<KeyChange>> = BTreeMap::new();
    for (object, change) in changes {
        match object.last() {
            Some(Segment::Item(position)) => of_items.entry(*position).or_default().push(change),
            _ => of_root.push(change),
        }
    }
    let edit = if of_items.is_empty() {
        Edit::Root(of_root)
    } else {
        Edit::Items {
            list: "items",
            changes: of_items,
        }
    };
    let edited = yaml::checked_splice(&splice::parse_text(text)?, &edit)?;
    Ok(edited.body.clone())
}
