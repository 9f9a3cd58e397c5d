//! Tells whether two values are the same to Go, without making a copy of either.

use std::borrow::Cow;

use super::node::{NodeKind, ScalarForm};
use super::tree::Value;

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
