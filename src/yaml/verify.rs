//! Proves that a splice changed what it was meant to, and nothing else.

use std::borrow::Cow;
use std::sync::Arc;

use super::edit::{Edit, KeyChange};
use super::error::EditError;
use super::parse::{Parsed, parse, parse_whole};
use super::splice::splice;
use super::stream::count_documents;
use super::tree::{Detail, Document, NodeKind, ScalarForm, Value};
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

/// True only if Go reads the same from both, whatever their style and the order of their keys.
///
/// Opaque mappings are compared as text, so with those, false may be wrong.
pub fn is_same(a: Value, b: Value) -> bool {
    match (a.node().kind, b.node().kind) {
        (NodeKind::Scalar { form, .. }, NodeKind::Scalar { form: other, .. }) => {
            if form == other && a.text() == b.text() {
                return true;
            }
            if (form == ScalarForm::Binary) != (other == ScalarForm::Binary) {
                return false;
            }
            match (a.resolved(), b.resolved()) {
                (None, None) => a.text() == b.text(),
                (a, b) => a == b,
            }
        }
        (NodeKind::Opaque, NodeKind::Opaque) => a.source() == b.source(),
        (NodeKind::Seq { .. }, NodeKind::Seq { .. }) => {
            let mut others = b.items();
            a.items()
                .all(|item| others.next().is_some_and(|other| is_same(item, other)))
                && others.next().is_none()
        }
        (NodeKind::Map { .. }, NodeKind::Map { .. }) => {
            is_written_alike(a, b) || pair_up(a, b).all(|pair| pair.is_same())
        }
        _ => false,
    }
}

/// The shortcut for all that an edit left alone: the same nodes in the same order, and no alias.
fn is_written_alike(a: Value, b: Value) -> bool {
    let (nodes, others) = (a.nodes(), b.nodes());
    if nodes.len() != others.len() {
        return false;
    }
    for (position, (node, other)) in nodes.iter().zip(others).enumerate() {
        let is_alike = match (node.kind, other.kind) {
            (
                NodeKind::Scalar { form, .. },
                NodeKind::Scalar {
                    form: other_form, ..
                },
            ) => form == other_form && a.document.bytes_of(node) == b.document.bytes_of(other),
            (NodeKind::Map { next, .. }, NodeKind::Map { next: other, .. })
            | (NodeKind::Seq { next }, NodeKind::Seq { next: other }) => {
                next - a.id == other - b.id
            }
            (NodeKind::Opaque, NodeKind::Opaque) => {
                let one = a.document.value(a.id + position);
                one.source() == b.document.value(b.id + position).source()
            }
            _ => false,
        };
        if !is_alike {
            return false;
        }
    }
    true
}

/// What two mappings have under one key.
pub struct Pair<'a> {
    pub name: Cow<'a, str>,
    pub old: Option<Value<'a>>,
    pub new: Option<Value<'a>>,
}

impl Pair<'_> {
    pub fn is_same(&self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => is_same(old, new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}

/// Each key of either mapping, in sorted order. What is absent, or no mapping, has none.
pub fn pair_up<'a>(
    old: impl Into<Option<Value<'a>>>,
    new: impl Into<Option<Value<'a>>>,
) -> impl Iterator<Item = Pair<'a>> {
    let sorted = |map: Option<_>| map.map(sorted_entries).unwrap_or_default();
    let mut old = sorted(old.into()).into_iter().peekable();
    let mut new = sorted(new.into()).into_iter().peekable();
    std::iter::from_fn(move || {
        let name = match (old.peek(), new.peek()) {
            (Some((a, _)), Some((b, _))) => a.min(b).clone(),
            (a, b) => a.or(b)?.0.clone(),
        };
        let old = old.next_if(|entry| entry.0 == name).map(|entry| entry.1);
        let new = new.next_if(|entry| entry.0 == name).map(|entry| entry.1);
        Some(Pair { name, old, new })
    })
}

fn sorted_entries(map: Value<'_>) -> Vec<(Cow<'_, str>, Value<'_>)> {
    let mut entries = Vec::new();
    map.visit_entries(&mut |entry| entries.push((entry.name(), entry.value)));
    // The last entry of a name counts. The sort is stable, and `dedup_by` keeps the first.
    entries.reverse();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries.dedup_by(|a, b| a.0 == b.0);
    entries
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
