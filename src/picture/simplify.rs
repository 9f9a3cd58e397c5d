//! Fewer shapes and arrows that say the same.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::mem;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::shapes::{Arrow, ArrowKind, ColumnId, Form, Highlight, Mark, Picture, ShapeId, Subject};

/// A picture with no more shapes than this has no piles.
const MAX_SHAPES_UNPILED: usize = 40;
/// Implied arrows are looked for among no more shapes than this, since that takes a bit for each
/// pair.
const MAX_SHAPES_REDUCED: usize = 4_000;

pub fn run(picture: &mut Picture) {
    let is_crowded = picture.shapes.len() > MAX_SHAPES_UNPILED;
    merge_parallel(&mut picture.arrows);
    if is_crowded {
        detach_namespaces(picture);
    }
    // Each round may make more shapes alike, but nearly all is gained in two.
    for _ in 0..2 {
        if is_crowded {
            pile_up(picture);
        }
        bypass_hubs(picture);
        // An example is the arrow from a role to a pod that also follows its binding.
        drop_implied(picture, |_| true, Arrow::is_minor);
    }
    merge_mutual(&mut picture.arrows);
}

/// Of the arrows between two shapes, the one that says most stays, with the reasons of its equals.
pub fn merge_parallel(arrows: &mut Vec<Arrow>) {
    arrows.sort_by_key(|arrow| {
        let strongest_first = (Reverse(arrow.highlight), Reverse(arrow.waits), arrow.kind);
        (arrow.from, arrow.to, strongest_first)
    });
    arrows.dedup_by(|other, kept| {
        let is_parallel = (other.from, other.to) == (kept.from, kept.to);
        if is_parallel && (other.waits, other.kind) == (kept.waits, kept.kind) {
            kept.reasons.merge(&other.reasons);
        }
        is_parallel
    });
}

/// Two opposite "not before" arrows become one with two heads.
fn merge_mutual(arrows: &mut Vec<Arrow>) {
    arrows.sort_by_key(|arrow| (sorted_ends(arrow), arrow.from));
    arrows.dedup_by(|back, forth| {
        if sorted_ends(back) != sorted_ends(forth) || back.waits || forth.waits {
            return false;
        }
        forth.is_mutual = true;
        forth.reasons.merge(&back.reasons);
        forth.highlight = forth.highlight.max(back.highlight);
        true
    });
}

fn sorted_ends(arrow: &Arrow) -> [ShapeId; 2] {
    [arrow.from.min(arrow.to), arrow.from.max(arrow.to)]
}

/// Removes shapes, with their arrows. The others get new ids.
fn remove_shapes(picture: &mut Picture, removed: &HashSet<ShapeId>) {
    let mut new_ids: IndexVec<ShapeId, Option<ShapeId>> = index_vec![None; picture.shapes.len()];
    for (old_id, shape) in mem::take(&mut picture.shapes).into_iter_enumerated() {
        if !removed.contains(&old_id) {
            new_ids[old_id] = Some(picture.shapes.push(shape));
        }
    }
    for arrow in mem::take(&mut picture.arrows) {
        if let (Some(from), Some(to)) = (new_ids[arrow.from], new_ids[arrow.to]) {
            picture.arrows.push(Arrow { from, to, ..arrow });
        }
    }
    merge_parallel(&mut picture.arrows);
}

/// Drops the arrows from Namespaces. They state the obvious, and would cross all the others.
fn detach_namespaces(picture: &mut Picture) {
    for arrow in mem::take(&mut picture.arrows) {
        let from = &mut picture.shapes[arrow.from];
        if from.kind == "Namespace" && !from.is_focus && arrow.is_minor() {
            from.arrows_left_out += 1;
        } else {
            picture.arrows.push(arrow);
        }
    }
}

/// An arrow, as seen from one of its ends.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Connection {
    is_outgoing: bool,
    other: ShapeId,
    kind: ArrowKind,
    waits: bool,
}

/// What the shapes of a pile have in common.
#[derive(PartialEq, Eq, Hash)]
struct PileKey<'a> {
    column: ColumnId,
    kind: &'a str,
    mark: Option<&'a Mark>,
    connections: Vec<Connection>,
}

/// Objects of one kind and column, with the same arrows, become one shape.
pub fn pile_up(picture: &mut Picture) {
    let mut piles: HashMap<ShapeId, ShapeId> = HashMap::new();
    for alike in group_alike(picture) {
        let shapes = &mut picture.shapes;
        for &other in &alike[1..] {
            let members = mem::take(&mut shapes[other].members);
            let arrows_left_out = shapes[other].arrows_left_out;
            piles.insert(other, alike[0]);

            let pile = &mut shapes[alike[0]];
            pile.form = Form::Pile;
            pile.members.extend(members);
            pile.arrows_left_out += arrows_left_out;
        }
    }
    // Each member's arrows move to the pile, so that their reasons are not lost.
    for arrow in &mut picture.arrows {
        for end in [&mut arrow.from, &mut arrow.to] {
            *end = piles.get(end).copied().unwrap_or(*end);
        }
    }
    remove_shapes(picture, &piles.into_keys().collect());
}

/// The groups come in any order, which does no harm, since no two share a shape.
fn group_alike(picture: &Picture) -> Vec<Vec<ShapeId>> {
    let mut connections: IndexVec<ShapeId, Vec<Connection>> =
        index_vec![Vec::new(); picture.shapes.len()];
    for arrow in &picture.arrows {
        for (end, other, is_outgoing) in
            [(arrow.from, arrow.to, true), (arrow.to, arrow.from, false)]
        {
            connections[end].push(Connection {
                is_outgoing,
                other,
                kind: arrow.kind,
                waits: arrow.waits,
            });
        }
    }

    let mut groups: HashMap<PileKey, Vec<ShapeId>> = HashMap::new();
    for (id, mut connections) in connections.into_iter_enumerated() {
        let shape = &picture.shapes[id];
        let is_provider = picture.subject == Subject::Apps && shape.arrows_left_out > 0;
        let stands_out = shape.highlight != Highlight::None || shape.is_focus || is_provider;
        if stands_out || !matches!(shape.form, Form::Object | Form::Pile) {
            continue;
        }
        connections.sort_unstable();
        let key = PileKey {
            column: shape.column,
            kind: &shape.kind,
            mark: shape.mark.as_ref(),
            connections,
        };
        groups.entry(key).or_default().push(id);
    }
    groups.into_values().collect()
}

/// A hub goes if direct arrows are no more than those through it.
fn bypass_hubs(picture: &mut Picture) {
    let mut incoming: IndexVec<ShapeId, Vec<&Arrow>> = index_vec![Vec::new(); picture.shapes.len()];
    let mut outgoing = incoming.clone();
    for arrow in &picture.arrows {
        incoming[arrow.to].push(arrow);
        outgoing[arrow.from].push(arrow);
    }

    let mut removed = HashSet::new();
    let mut direct_arrows = Vec::new();
    for (id, shape) in picture.shapes.iter_enumerated() {
        let direct_count = incoming[id].len() * outgoing[id].len();
        let through_count = incoming[id].len() + outgoing[id].len();
        if shape.form != Form::Hub || direct_count > through_count {
            continue;
        }
        removed.insert(id);
        for &into_hub in &incoming[id] {
            for &out_of_hub in &outgoing[id] {
                if into_hub.from != out_of_hub.to {
                    direct_arrows.push(Arrow {
                        from: into_hub.from,
                        highlight: into_hub.highlight.min(out_of_hub.highlight),
                        ..out_of_hub.clone()
                    });
                }
            }
        }
    }
    picture.arrows.extend(direct_arrows);
    remove_shapes(picture, &removed);
}

/// A transitive reduction: drops each arrow that may go and that follows from a path of arrows
/// that count.
pub fn drop_implied(
    picture: &mut Picture,
    counts: impl Fn(&Arrow) -> bool,
    may_go: impl Fn(&Arrow) -> bool,
) {
    let count = picture.shapes.len();
    if count > MAX_SHAPES_REDUCED {
        return;
    }
    // From the last shape to the first, and from each to its nearest first, so that `reaches` is
    // complete in time.
    let mut arrows = mem::take(&mut picture.arrows);
    arrows.sort_by_key(|arrow| (Reverse(arrow.from), arrow.to));
    let mut reaches = vec![FixedBitSet::with_capacity(count); count];
    for arrow in arrows {
        let (from, to) = (arrow.from.index(), arrow.to.index());
        // An arrow that closes a loop stays, and implies nothing.
        if from < to && counts(&arrow) {
            if !reaches[from].contains(to) {
                let (earlier, rest) = reaches.split_at_mut(to);
                earlier[from].insert(to);
                earlier[from].union_with(&rest[0]);
            } else if may_go(&arrow) {
                continue;
            }
        }
        picture.arrows.push(arrow);
    }
}
