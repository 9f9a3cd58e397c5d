//! Fewer shapes and arrows that say the same.

use std::cmp::Reverse;
use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use super::{Arrow, Form, Mark, Picture};
use crate::finding::words;

/// A picture of so many shapes has no piles.
const UNFOLDED: usize = 40;
const SMALLEST_PILE: usize = 2;
/// Implied arrows are looked for among no more shapes than this, since that takes a bit for each pair.
const MOST_REDUCED: usize = 4_000;

pub fn run(picture: &mut Picture) {
    let is_crowded = picture.shapes.len() > UNFOLDED;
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
        drop_implied(picture);
    }
    merge_mutual(&mut picture.arrows);
    for pile in picture
        .shapes
        .iter_mut()
        .filter(|shape| shape.form == Form::Pile)
    {
        pile.name = words::count(pile.objects.len(), "object");
        pile.objects.sort();
    }
}

/// Of the arrows between two shapes, the one that says most stays.
fn merge_parallel(arrows: &mut Vec<Arrow>) {
    arrows.sort_by_key(|arrow| {
        (
            arrow.from,
            arrow.to,
            Reverse(arrow.mark),
            !arrow.waits,
            arrow.stroke,
        )
    });
    arrows.dedup_by_key(|arrow| (arrow.from, arrow.to));
}

fn merge_mutual(arrows: &mut Vec<Arrow>) {
    let ends = |arrow: &Arrow| (arrow.from.min(arrow.to), arrow.from.max(arrow.to));
    arrows.sort_by_key(|arrow| (ends(arrow), arrow.from));
    arrows.dedup_by(|back, forth| {
        let merges = ends(back) == ends(forth) && !back.waits && !forth.waits;
        if merges {
            (forth.is_mutual, forth.mark) = (true, forth.mark.max(back.mark));
        }
        merges
    });
}

/// Removes shapes, with their arrows.
fn retain(picture: &mut Picture, kept: &[bool]) {
    let mut count = 0..;
    let numbers: Vec<Option<usize>> = kept
        .iter()
        .map(|&kept| if kept { count.next() } else { None })
        .collect();
    let mut kept = kept.iter();
    picture.shapes.retain(|_| kept.next() == Some(&true));
    picture.arrows.retain_mut(|arrow| {
        let ends = numbers[arrow.from].zip(numbers[arrow.to]);
        ends.inspect(|&ends| (arrow.from, arrow.to) = ends)
            .is_some()
    });
    merge_parallel(&mut picture.arrows);
}

/// That nothing precedes its Namespace goes without saying, and those arrows would cross all the others.
fn detach_namespaces(picture: &mut Picture) {
    let mut detached = vec![false; picture.shapes.len()];
    picture.arrows.retain(|arrow| {
        let from = &picture.shapes[arrow.from];
        let goes = from.kind == "Namespace" && !from.is_focus && arrow.is_minor();
        detached[arrow.from] |= goes;
        !goes
    });
    for (shape, _) in picture
        .shapes
        .iter_mut()
        .zip(detached)
        .filter(|(_, detached)| *detached)
    {
        shape.why += if shape.why.is_empty() { "" } else { "; " };
        shape.why += "the arrows to the objects in it are left out";
    }
}

/// Objects of one kind and column, with the same arrows, become one shape.
fn pile_up(picture: &mut Picture) {
    let mut ends = vec![Vec::new(); picture.shapes.len()];
    for arrow in &picture.arrows {
        ends[arrow.from].push((true, arrow.to, arrow.stroke, arrow.waits));
        ends[arrow.to].push((false, arrow.from, arrow.stroke, arrow.waits));
    }
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, (shape, mut ends)) in picture.shapes.iter().zip(ends).enumerate() {
        if matches!(shape.form, Form::Object | Form::Pile)
            && shape.mark == Mark::None
            && !shape.is_focus
        {
            ends.sort_unstable();
            alike
                .entry((shape.column, shape.kind.clone(), ends))
                .or_default()
                .push(at);
        }
    }
    let mut kept = vec![true; picture.shapes.len()];
    for twins in alike
        .into_values()
        .filter(|twins| twins.len() >= SMALLEST_PILE)
    {
        for &other in &twins[1..] {
            let Ok([pile, shape]) = picture.shapes.get_disjoint_mut([twins[0], other]) else {
                continue;
            };
            pile.objects.append(&mut shape.objects);
            (pile.form, pile.takes) = (Form::Pile, pile.takes.max(shape.takes));
            if pile.why != shape.why {
                pile.why.clear();
            }
            kept[other] = false;
        }
    }
    retain(picture, &kept);
}

/// A hub goes if direct arrows are no more than those through it.
fn bypass_hubs(picture: &mut Picture) {
    let mut sides: Vec<[Vec<&Arrow>; 2]> = vec![Default::default(); picture.shapes.len()];
    for arrow in &picture.arrows {
        sides[arrow.to][0].push(arrow);
        sides[arrow.from][1].push(arrow);
    }
    let mut direct = Vec::new();
    let keeps = |(shape, [into, out]): (&super::Shape, &[Vec<&Arrow>; 2])| {
        let stays = shape.form != Form::Hub || into.len() * out.len() > into.len() + out.len();
        for first in into.iter().filter(|_| !stays) {
            let joined = |&second: &&Arrow| Arrow {
                from: first.from,
                mark: first.mark.min(second.mark),
                ..second.clone()
            };
            direct.extend(
                out.iter()
                    .map(joined)
                    .filter(|arrow| arrow.from != arrow.to),
            );
        }
        stays
    };
    let kept: Vec<bool> = picture.shapes.iter().zip(&sides).map(keeps).collect();
    picture.arrows.append(&mut direct);
    retain(picture, &kept);
}

/// Drops each inferred "not before" that follows from other arrows, such as from a role to a pod that has its binding.
fn drop_implied(picture: &mut Picture) {
    let count = picture.shapes.len();
    if count > MOST_REDUCED {
        return;
    }
    // From the last shape to the first, and from each to its nearest first, so that `reaches` is complete in time.
    picture
        .arrows
        .sort_by_key(|arrow| (Reverse(arrow.from), arrow.to));
    let mut reaches = vec![FixedBitSet::with_capacity(count); count];
    picture.arrows.retain(|arrow| {
        let (earlier, later) = reaches.split_at_mut(arrow.from + 1);
        let Some(onward) = arrow.to.checked_sub(arrow.from + 1).map(|at| &later[at]) else {
            return true;
        };
        let is_implied = earlier[arrow.from].put(arrow.to);
        if !is_implied {
            earlier[arrow.from].union_with(onward);
        }
        !(is_implied && arrow.is_minor())
    });
}
