//! Keeps a platform readable, in which most apps need the same few providers.
//!
//! Arrows that follow from others go first, and apps with the same arrows are piled up. If that
//! leaves a tangle, the providers with the most arrows lose them, and say so.

use std::cmp::Reverse;

use index_vec::{IndexVec, index_vec};

use crate::report::picture::model::{Arrow, ArrowKind, EdgeStyle, Highlight, Picture, ShapeId};
use crate::report::picture::simplify::{drop_implied, merge_parallel, pile_up};

/// A picture with no more apps and arrows than this is drawn as it is.
const MAX_SHAPES_PLAIN: usize = 30;
const MAX_ARROWS: usize = 60;
/// A provider with fewer arrows keeps them.
const MIN_ARROWS_LEFT_OUT: usize = 6;
const MAX_PROVIDERS_DETACHED: usize = 40;

pub fn simplify(mut picture: Picture) -> Picture {
    merge_parallel(&mut picture.arrows);
    if picture.shapes.len() <= MAX_SHAPES_PLAIN && picture.arrows.len() <= MAX_ARROWS {
        return picture;
    }
    let mut simplest = reduced(picture.clone());
    for provider in providers(&picture) {
        if simplest.arrows.len() <= MAX_ARROWS {
            break;
        }
        detach(&mut picture, provider);
        simplest = reduced(picture.clone());
    }
    simplest
}

fn reduced(mut picture: Picture) -> Picture {
    // A path stands for an arrow only if it holds at least as well.
    for weakest in [EdgeStyle::Firm, EdgeStyle::FirstSync, EdgeStyle::NotHeld] {
        let styles = ArrowKind::App(EdgeStyle::Firm)..=ArrowKind::App(weakest);
        drop_implied(
            &mut picture,
            |arrow| styles.contains(&arrow.kind),
            |arrow| is_ordinary(arrow) && holds_like(arrow, weakest),
        );
    }
    pile_up(&mut picture);
    picture
}

fn holds_like(arrow: &Arrow, style: EdgeStyle) -> bool {
    match arrow.kind {
        // An arrow from a parent to its child is no need, so any path can stand for it.
        ArrowKind::App(EdgeStyle::Creates) => style == EdgeStyle::NotHeld,
        kind => kind == ArrowKind::App(style),
    }
}

/// What is at fault, or stands out, is always drawn.
fn is_ordinary(arrow: &Arrow) -> bool {
    arrow.highlight == Highlight::None && arrow.kind != ArrowKind::App(EdgeStyle::Reversed)
}

/// The apps that may lose their arrows, those with the most first.
fn providers(picture: &Picture) -> Vec<ShapeId> {
    let mut counts: IndexVec<ShapeId, usize> = index_vec![0; picture.shapes.len()];
    for arrow in picture.arrows.iter().filter(|arrow| is_ordinary(arrow)) {
        counts[arrow.from] += 1;
    }
    let mut providers: Vec<ShapeId> = picture.shapes.indices().collect();
    providers.retain(|&id| counts[id] >= MIN_ARROWS_LEFT_OUT && !picture.shapes[id].is_focus);
    providers.sort_by_key(|&id| Reverse(counts[id]));
    providers.truncate(MAX_PROVIDERS_DETACHED);
    providers
}

fn detach(picture: &mut Picture, provider: ShapeId) {
    let before = picture.arrows.len();
    let shapes = &picture.shapes;
    picture
        .arrows
        .retain(|arrow| arrow.from != provider || !is_ordinary(arrow) || shapes[arrow.to].is_focus);
    picture.shapes[provider].arrows_left_out = before - picture.arrows.len();
}
