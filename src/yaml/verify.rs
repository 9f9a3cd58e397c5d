//! Proves that a splice changed what it was meant to, and nothing else.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::parse::{Detail, parse};
use super::splice::{Change, Edit, splice};
use super::split::split;
use super::tree::{Document, Value};
use crate::finding::Text;

/// The edited text of a document, unless reading it again gives anything but the intended objects.
pub fn checked_splice(document: &Document, edits: &[Edit]) -> Option<String> {
    let text = Text::new("", splice(document, edits)?);
    let reads_as = |before: &Document, detail: Detail| {
        let after = parse(&text, 0..text.body.len(), detail).ok()?;
        is_intended(before.root(), edits, after.document.root()).then_some(())
    };
    // Opaque parts are compared as text. Where a spelt-out alias makes that differ, compare their values.
    reads_as(document, Detail::Lean).or_else(|| {
        reads_as(
            &parse(&document.text, document.range.clone(), Detail::Whole)
                .ok()?
                .document,
            Detail::Whole,
        )
    })?;
    let pieces = |body: &str| {
        split(body)
            .documents
            .into_iter()
            .filter(|range| !body[range.clone()].trim().is_empty())
            .count()
    };
    (pieces(&text.body) == pieces(document.source())).then(|| text.body.clone())
}

/// A List is compared an item at a time, which takes far less memory.
pub fn is_intended(before: Value, edits: &[Edit], after: Value) -> bool {
    let changes: HashMap<Option<usize>, &[Change]> = edits
        .iter()
        .map(|edit| (edit.item, &*edit.changes))
        .collect();
    let same = |item, before: Value, after: Value| {
        changed(
            before.to_json(),
            changes.get(&item).copied().unwrap_or_default(),
        ) == Some(after.to_json())
    };
    let Some((old, new)) = before
        .get("items")
        .zip(after.get("items"))
        .filter(|_| !changes.contains_key(&None))
    else {
        return changes.contains_key(&None) && same(None, before, after);
    };
    let rest = |list: Value| -> Json {
        let others = list
            .entries()
            .into_iter()
            .filter(|entry| entry.name() != "items");
        others
            .map(|entry| (entry.name().into_owned(), entry.value.to_json()))
            .collect()
    };
    rest(before) == rest(after)
        && old.items().count() == new.items().count()
        && old
            .items()
            .zip(new.items())
            .enumerate()
            .all(|(item, (old, new))| same(Some(item), old, new))
}

/// The changes made to an object's value, with no regard to its text.
fn changed(mut object: Json, changes: &[Change]) -> Option<Json> {
    for change in changes {
        let mut value = &mut object;
        for key in change.map {
            value = value.as_object_mut()?.entry(*key).or_insert(Json::Null);
            if value.is_null() {
                *value = Json::Object(serde_json::Map::new());
            }
        }
        match &change.value {
            Some(text) => value
                .as_object_mut()?
                .insert(change.key.to_owned(), text.as_str().into()),
            None => value.as_object_mut()?.remove(change.key),
        };
    }
    Some(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> Document {
        parse(&Text::new("", body.to_owned()), 0..body.len(), Detail::Lean)
            .unwrap()
            .document
    }

    #[test]
    fn any_other_change_is_caught() {
        let item = |annotations: &str, mode: &str| {
            format!("{{metadata: {{annotations: {{{annotations}}}}}, mode: {mode}}}")
        };
        let list = |kind: &str, items: &[String]| {
            format!("{{kind: {kind}, items: [{}]}}", items.join(", "))
        };
        let (plain, edited) = (item("", "0644"), item("a: b", "0644"));
        let before = read(&list("List", &[plain.clone(), plain.clone()]));
        let edits = [Edit {
            item: Some(1),
            changes: vec![Change::annotate("a", "b".to_owned())],
        }];
        let passes = |kind, items: &[String]| {
            is_intended(before.root(), &edits, read(&list(kind, items)).root())
        };
        assert!(passes("List", &[plain.clone(), edited.clone()]));
        assert!(
            !passes("List", &[edited.clone(), edited.clone()]),
            "it leaked"
        );
        assert!(
            !passes("List", &[plain.clone(), plain.clone()]),
            "it was lost"
        );
        assert!(
            !passes("List", &[plain.clone(), item("a: b", "'0644'")]),
            "a value changed its type"
        );
        assert!(
            !passes("List", std::slice::from_ref(&plain)),
            "an item is gone"
        );
        assert!(!passes("Other", &[plain, edited]), "the list changed");
    }
}
