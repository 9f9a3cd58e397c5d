//! Proves that a splice changed what it was meant to, and nothing else.

use std::sync::Arc;

use super::compare::{Pair, is_same, pair_up};
use super::edit::{Edit, KeyChange};
use super::error::EditError;
use super::parse::{Parsed, parse, parse_whole};
use super::splice::splice;
use super::split::count_documents;
use super::tree::{Detail, Document, Value};
use crate::finding::Text;

/// The size of the buffer through which Go reads the lines of a stream.
const GO_LINE_BUFFER: usize = 4096;

/// The edited text of a document, unless reading it again gives anything but the intended value.
pub fn checked_splice(document: &Document, edit: &Edit) -> Result<Arc<Text>, EditError> {
    let mut edited = splice(document, edit)?;
    if needs_final_newline(document.source(), &edited) {
        edited.push('\n');
    }
    let text = Text::new("", edited);
    let read = |detail| parse(&text, 0..text.body.len(), detail);
    let holds =
        |before: &Document, after: Parsed| is_intended(before.root(), edit, after.document.root());
    if !holds(document, read(document.detail)?) {
        // Opaque parts were compared as text, which a spelt-out alias can make differ. So compare
        // their values before giving up.
        if !holds(&parse_whole(document)?, read(Detail::Whole)?) {
            return Err(EditError::NotAsIntended);
        }
    }
    if count_documents(&text.body) != count_documents(document.source()) {
        return Err(EditError::SplitsDifferently);
    }
    Ok(text)
}

/// Whether Go would lose something of the stream unless the edited document ends in an LF.
fn needs_final_newline(original: &str, edited: &str) -> bool {
    if edited.ends_with('\n') {
        return false;
    }
    // After another sort of line break, the `---` that may follow is no separator.
    if original.ends_with('\n') {
        return true;
    }
    // Go drops an open last line that exactly fills its buffer, once or several times.
    let line_start = memchr::memrchr(b'\n', edited.as_bytes()).map_or(0, |newline| newline + 1);
    (edited.len() - line_start).is_multiple_of(GO_LINE_BUFFER)
}

/// Whether `after` is `before` with the edit made.
pub fn is_intended(before: Value, edit: &Edit, after: Value) -> bool {
    let (list, changes) = match edit {
        Edit::Root(changes) => return differs_only_by(before, changes, after),
        Edit::Items { list, changes } => (list, changes),
    };
    let (Some(old_list), Some(new_list)) = (before.get(list), after.get(list)) else {
        return false;
    };
    if !pair_up(before, after).all(|pair| pair.name == *list || pair.is_same())
        || old_list.items().count() != new_list.items().count()
    {
        return false;
    }
    for (position, (old, new)) in old_list.items().zip(new_list.items()).enumerate() {
        let is_right = match changes.get(&position) {
            Some(changes) => differs_only_by(old, changes, new),
            None => is_same(old, new),
        };
        if !is_right {
            return false;
        }
    }
    true
}

fn differs_only_by(before: Value, changes: &[KeyChange], after: Value) -> bool {
    let changes: Vec<&KeyChange> = changes.iter().collect();
    before.is_open_map() && is_changed_map(Some(before), &changes, 0, after)
}

/// Whether a mapping differs by just these changes, whose paths all lead to it in `depth` keys. One
/// that was absent or null counts as empty.
fn is_changed_map(old: Option<Value>, changes: &[&KeyChange], depth: usize, new: Value) -> bool {
    if !new.is_open_map() || old.is_some_and(|old| !old.is_open_map() && !old.is_null()) {
        return false;
    }
    let mut changes_seen = 0;
    for pair in pair_up(old, new) {
        let leads_here = |change: &&KeyChange| change.key_at(depth) == pair.name;
        let own: Vec<&KeyChange> = changes.iter().copied().filter(leads_here).collect();
        if !is_changed_entry(&pair, &own, depth) {
            return false;
        }
        changes_seen += own.iter().filter(|change| needs_key(change, depth)).count();
    }
    // No key that is needed may be missing from both.
    changes_seen
        == changes
            .iter()
            .filter(|change| needs_key(change, depth))
            .count()
}

/// Whether the key at this depth must be there afterwards, as all but a removed one must.
fn needs_key(change: &KeyChange, depth: usize) -> bool {
    change.value.is_some() || depth < change.map.len()
}

fn is_changed_entry(pair: &Pair, changes: &[&KeyChange], depth: usize) -> bool {
    let Some(last) = changes.last() else {
        return pair.is_same();
    };
    if changes.iter().all(|change| depth < change.map.len()) {
        return pair
            .new
            .is_some_and(|new| is_changed_map(pair.old, changes, depth + 1, new));
    }
    // Of several changes to one key, the last counts.
    match (&last.value, pair.new) {
        _ if depth < last.map.len() => false,
        (Some(text), Some(new)) => new.is_string(text),
        (value, new) => value.is_none() && new.is_none(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse::parse_all;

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
        assert_eq!(edited.body, expected);
    }
}
