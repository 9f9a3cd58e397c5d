//! The height at which each shape stands, and at which each arrow crosses each lane.
//!
//! This is Sugiyama's method: an arrow gets a slot in every lane that it crosses, the slots of each lane are ordered
//! so that few arrows cross, and then each is moved towards its neighbours. Arrows from one shape share their slots.

use std::collections::HashMap;

use super::slots::{Slot, join, order, place};
use super::{Arrow, Picture};

pub const SHAPE_HEIGHT: f64 = 42.0;
/// The room that a shape and a passing arrow take in a lane.
const SHAPE_ROOM: f64 = SHAPE_HEIGHT + 14.0;
const ARROW_ROOM: f64 = 9.0;
/// Lanes that arrows may cross in slots of their own. Past that they run straight, behind the shapes.
const MOST_CROSSED: usize = 100_000;
const SWEEPS: usize = 24;
/// Slots and links visited, past which a large picture makes do with fewer sweeps.
const EFFORT: usize = 1_000_000;

pub struct Layout {
    /// The middle of each shape.
    pub shapes: Vec<f64>,
    /// For each arrow, from left to right: the lanes between its ends, and where it crosses each.
    pub routes: Vec<Vec<(usize, f64)>>,
    /// For each lane, the greatest rise or fall of an arrow on its way to the next.
    pub climbs: Vec<f64>,
    pub height: f64,
}

/// An arrow's ends, from left to right.
pub fn ends(picture: &Picture, arrow: &Arrow) -> (usize, usize) {
    let is_forward = picture.shapes[arrow.from].lane < picture.shapes[arrow.to].lane;
    if is_forward {
        (arrow.from, arrow.to)
    } else {
        (arrow.to, arrow.from)
    }
}

pub fn of(picture: &Picture) -> Layout {
    let slot = |lane, room| Slot {
        lane,
        room,
        ..Slot::default()
    };
    let mut slots: Vec<Slot> = picture
        .shapes
        .iter()
        .map(|shape| slot(shape.lane, SHAPE_ROOM))
        .collect();
    let mut lanes = picture.lanes();
    let (mut trunks, mut routes, mut budget) = (HashMap::new(), Vec::new(), MOST_CROSSED);
    for arrow in &picture.arrows {
        let (left, right) = ends(picture, arrow);
        let crossed = slots[left].lane + 1..slots[right].lane;
        let affordable = budget
            .checked_sub(crossed.len())
            .inspect(|&rest| budget = rest)
            .is_some();
        let (mut route, mut last) = (Vec::new(), left);
        for lane in crossed.take_while(|_| affordable) {
            last = *trunks
                .entry((last, arrow.stroke, arrow.from == left))
                .or_insert_with(|| {
                    let new = slots.len();
                    slots.push(slot(lane, ARROW_ROOM));
                    lanes[lane].push(new);
                    join(&mut slots, last, new);
                    new
                });
            route.push(last);
        }
        if affordable {
            join(&mut slots, last, right);
        }
        routes.push(route);
    }

    let is_alone = |at: &usize| slots[*at].sides.iter().all(Vec::is_empty);
    let alone: Vec<Vec<usize>> = lanes
        .iter_mut()
        .map(|lane| lane.extract_if(.., |at| is_alone(at)).collect())
        .collect();
    let sweeps = (EFFORT / (slots.len() + picture.arrows.len() + 1)).clamp(2, SWEEPS);
    order(&mut slots, &mut lanes, sweeps);
    place(&mut slots, &lanes, sweeps);
    let top = lanes
        .iter()
        .flatten()
        .map(|&at| slots[at].y - slots[at].room / 2.0)
        .fold(f64::INFINITY, f64::min);
    let mut height: f64 = 0.0;
    for (lane, alone) in lanes.iter().zip(alone) {
        lane.iter().for_each(|&at| slots[at].y -= top);
        let mut bottom = lane
            .last()
            .map_or(0.0, |&at| slots[at].y + slots[at].room / 2.0);
        for at in alone {
            slots[at].y = bottom + SHAPE_ROOM / 2.0;
            bottom += SHAPE_ROOM;
        }
        height = height.max(bottom);
    }
    let mut climbs = vec![0.0; lanes.len()];
    for slot in &slots {
        climbs[slot.lane] = slot.sides[1]
            .iter()
            .map(|&next| (slots[next].y - slot.y).abs())
            .fold(climbs[slot.lane], f64::max);
    }
    let crossings = |route: Vec<usize>| {
        route
            .iter()
            .map(|&at| (slots[at].lane, slots[at].y.round()))
            .collect()
    };
    Layout {
        shapes: slots[..picture.shapes.len()]
            .iter()
            .map(|slot| slot.y.round())
            .collect(),
        routes: routes.into_iter().map(crossings).collect(),
        climbs,
        height: height.ceil(),
    }
}
