//! Proves that a splice changed what it was meant to, and nothing else.
//!
//! Values are compared as JSON, whose objects are equal whatever the order of their keys.

use serde_json::Value as Json;

use super::edit::{Edit, KeyChange};
use super::error::EditError;
use super::parse::{parse_all, parse_whole};
use super::splice::splice;
use super::split::split;
use super::tree::{Document, Value};
use crate::finding::Text;

/// The edited text of a document, unless reading it again gives anything but the intended value.
pub fn checked_splice(document: &Document, edit: &Edit) -> Result<String, EditError> {
    let text = Text::new("", splice(document, edit)?);
    let is_right = parse_all(&text, document.detail)
        .is_ok_and(|after| is_intended(document.root(), edit, after.root()));
    if !is_right {
        // Opaque parts were compared as text, which a spelt-out alias can make differ. So compare
        // their values before giving up.
        let before = parse_whole(document)?;
        let after = parse_all(&text, before.detail)?;
        if !is_intended(before.root(), edit, after.root()) {
            return Err(EditError::NotAsIntended);
        }
    }
    if count_documents(&text.body) != count_documents(document.source()) {
        return Err(EditError::SplitsDifferently);
    }
    Ok(text.body.clone())
}

fn count_documents(body: &str) -> usize {
    split(body)
        .documents
        .into_iter()
        .filter(|range| !body[range.clone()].trim().is_empty())
        .count()
}

/// Whether `after` is `before` with the edit made.
pub fn is_intended(before: Value, edit: &Edit, after: Value) -> bool {
    let (list, changes) = match edit {
        Edit::Root(changes) => return differs_only_by(before, changes, after),
        Edit::Items { list, changes } => (list, changes),
    };
    // A list is compared an item at a time, which takes far less memory.
    let (Some(old_list), Some(new_list)) = (before.get(list), after.get(list)) else {
        return false;
    };
    if json_without(before, list) != json_without(after, list)
        || old_list.items().count() != new_list.items().count()
    {
        return false;
    }
    for (position, (old, new)) in old_list.items().zip(new_list.items()).enumerate() {
        let item_changes = changes.get(&position).map(Vec::as_slice);
        if !differs_only_by(old, item_changes.unwrap_or_default(), new) {
            return false;
        }
    }
    true
}

/// A mapping less one of its keys.
fn json_without(map: Value, key: &str) -> Json {
    map.entries()
        .into_iter()
        .filter(|entry| entry.name() != key)
        .map(|entry| (entry.name().into_owned(), entry.value.to_json()))
        .collect()
}

fn differs_only_by(before: Value, changes: &[KeyChange], after: Value) -> bool {
    with_changes(before.to_json(), changes) == Some(after.to_json())
}

/// The changes made to a value, with no regard to its text. `None` if a path meets no mapping.
fn with_changes(mut root: Json, changes: &[KeyChange]) -> Option<Json> {
    for change in changes {
        let mut value = &mut root;
        for key in change.map {
            value = value.as_object_mut()?.entry(*key).or_insert(Json::Null);
            if value.is_null() {
                *value = Json::Object(serde_json::Map::new());
            }
        }
        let map = value.as_object_mut()?;
        match &change.value {
            Some(text) => map.insert(change.key.to_owned(), text.as_str().into()),
            None => map.remove(change.key),
        };
    }
    Some(root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::tree::Detail;

    fn read(body: &str) -> Document {
        parse_all(&Text::new("", body.to_owned()), Detail::Whole).unwrap()
    }

    fn set(map: &'static [&'static str], key: &'static str, value: &str) -> KeyChange {
        let value = Some(value.to_owned());
        KeyChange { map, key, value }
    }

    #[test]
    fn any_other_change_is_caught() {
        let list = |name: &str, rows: &[&str]| {
            read(&format!("{{name: {name}, rows: [{}]}}", rows.join(", ")))
        };
        let plain = "{outer: {inner: {}}, mode: 0644}";
        let edited = "{outer: {inner: {a: b}}, mode: 0644}";
        let retyped = "{outer: {inner: {a: b}}, mode: '0644'}";
        let before = list("same", &[plain, plain]);
        let edit = Edit::Items {
            list: "rows",
            changes: [(1, vec![set(&["outer", "inner"], "a", "b")])].into(),
        };
        let passes =
            |name, rows: &[&str]| is_intended(before.root(), &edit, list(name, rows).root());
        assert!(passes("same", &[plain, edited]));
        assert!(!passes("same", &[edited, edited]), "it leaked");
        assert!(!passes("same", &[plain, plain]), "it was lost");
        assert!(!passes("same", &[plain, retyped]), "a type changed");
        assert!(!passes("same", &[plain]), "an item is gone");
        assert!(!passes("other", &[plain, edited]), "the list changed");
    }

    #[test]
    fn the_order_of_keys_plays_no_part() {
        let removal = KeyChange {
            map: &[],
            key: "a",
            value: None,
        };
        let edit = Edit::Root(vec![removal, set(&[], "b", "new")]);
        let before = read("{a: 1, c: 2, d: 3, e: 4}");
        let after = read("{e: 4, b: new, d: 3, c: 2}");
        assert!(is_intended(before.root(), &edit, after.root()));
    }

    #[test]
    fn keys_are_set_at_any_path() {
        let edit = Edit::Root(vec![set(&["a", "b", "c"], "d", "e"), set(&[], "f", "g")]);
        let edited = checked_splice(&read("a:\n   b:\n      x: 1\n"), &edit).unwrap();
        let expected = "a:\n   b:\n      x: 1\n      c:\n         d: \"e\"\nf: \"g\"\n";
        assert_eq!(edited, expected);
    }
}
