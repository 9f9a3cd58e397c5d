//! Spreads each column over lanes, so that no arrow runs within a lane.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};

use super::model::{ColumnId, Picture, Shape, ShapeId};

/// How many shapes a lane holds before those without arrows start another. A very full column
/// allows more.
const LANE_CAPACITY: usize = 14;

type Shapes = IndexVec<ShapeId, Shape>;

/// The arrows at one shape.
#[derive(Clone, Default)]
struct Neighbours {
    incoming: usize,
    outgoing: usize,
    /// Its neighbours in its own column that come later.
    later_in_column: Vec<ShapeId>,
}

pub fn assign(picture: &mut Picture) {
    // Until the last step, a shape's lane counts from the left of its own column.
    let neighbours = neighbours(picture);
    place_after_neighbours(&mut picture.shapes, &neighbours);
    move_towards_dependents(picture, &neighbours);

    let mut members: IndexVec<ColumnId, Vec<ShapeId>> =
        index_vec![Vec::new(); picture.columns.len()];
    for (id, shape) in picture.shapes.iter_enumerated() {
        members[shape.column].push(id);
    }
    let mut first_lane = 0;
    for (column, members) in picture.columns.iter_mut().zip(members) {
        let lane_count = fill_column(&mut picture.shapes, &members, &neighbours);
        for id in members {
            picture.shapes[id].lane += first_lane;
        }
        column.lanes = first_lane..first_lane + lane_count;
        first_lane += lane_count;
    }
}

fn neighbours(picture: &Picture) -> IndexVec<ShapeId, Neighbours> {
    let mut neighbours = index_vec![Neighbours::default(); picture.shapes.len()];
    for arrow in &picture.arrows {
        neighbours[arrow.to].incoming += 1;
        neighbours[arrow.from].outgoing += 1;
        if picture.shapes[arrow.from].column == picture.shapes[arrow.to].column {
            let earlier = arrow.from.min(arrow.to);
            let later = arrow.from.max(arrow.to);
            neighbours[earlier].later_in_column.push(later);
        }
    }
    neighbours
}

/// Gives each shape the first lane that is to the right of its earlier neighbours.
fn place_after_neighbours(shapes: &mut Shapes, neighbours: &IndexVec<ShapeId, Neighbours>) {
    for id in shapes.indices() {
        for &later in &neighbours[id].later_in_column {
            shapes[later].lane = shapes[later].lane.max(shapes[id].lane + 1);
        }
    }
}

/// Where that shortens the arrows, a shape moves up to those that need it.
fn move_towards_dependents(picture: &mut Picture, neighbours: &IndexVec<ShapeId, Neighbours>) {
    let shapes = &mut picture.shapes;
    let mut last_lane: IndexVec<ColumnId, usize> = index_vec![0; picture.columns.len()];
    for shape in shapes.iter() {
        last_lane[shape.column] = last_lane[shape.column].max(shape.lane);
    }
    for (id, neighbours) in neighbours.iter_enumerated().rev() {
        if neighbours.outgoing == 0 || neighbours.outgoing < neighbours.incoming {
            continue;
        }
        let later = neighbours.later_in_column.iter();
        shapes[id].lane = match later.map(|&later| shapes[later].lane).min() {
            Some(nearest) => nearest - 1,
            None => last_lane[shapes[id].column],
        };
    }
}

/// Sorts by height, and then from the left.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LaneHeight {
    height: usize,
    lane: usize,
}

/// Puts each shape without arrows into the column's lowest lane. Returns the number of lanes.
fn fill_column(
    shapes: &mut Shapes,
    members: &[ShapeId],
    neighbours: &IndexVec<ShapeId, Neighbours>,
) -> usize {
    let capacity = LANE_CAPACITY.max(2 * members.len().isqrt());
    let mut lane_count = members.len().div_ceil(capacity);
    for &id in members {
        lane_count = lane_count.max(shapes[id].lane + 1);
    }

    let mut heights = vec![0; lane_count];
    let mut isolated = Vec::new();
    for &id in members {
        if neighbours[id].incoming == 0 && neighbours[id].outgoing == 0 {
            isolated.push(id);
        } else {
            heights[shapes[id].lane] += 1;
        }
    }
    if isolated.is_empty() {
        // Nothing would fill the extra lanes of a crowded column.
        let last_used = heights.iter().rposition(|&height| height > 0);
        return last_used.unwrap_or(0) + 1;
    }

    let mut lowest_first = BinaryHeap::new();
    for (lane, height) in heights.into_iter().enumerate() {
        lowest_first.push(Reverse(LaneHeight { height, lane }));
    }
    isolated.sort_by_key(|&id| shapes[id].sort_key());
    for id in isolated {
        if let Some(Reverse(mut lowest)) = lowest_first.pop() {
            shapes[id].lane = lowest.lane;
            lowest.height += 1;
            lowest_first.push(Reverse(lowest));
        }
    }
    lane_count
}
