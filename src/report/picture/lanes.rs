//! Spreads each column over lanes, so that no arrow runs within a lane.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Picture;

/// Shapes in a lane before those without arrows start another.
const TALL: usize = 14;

pub fn assign(picture: &mut Picture) {
    let shapes = &mut picture.shapes;
    // For each shape, its neighbours in its own column that come later.
    let mut later: Vec<Vec<usize>> = vec![Vec::new(); shapes.len()];
    let mut degrees = vec![[0; 2]; shapes.len()];
    for arrow in &picture.arrows {
        degrees[arrow.to][0] += 1;
        degrees[arrow.from][1] += 1;
        if shapes[arrow.from].column == shapes[arrow.to].column {
            later[arrow.from.min(arrow.to)].push(arrow.from.max(arrow.to));
        }
    }
    for (at, later) in later.iter().enumerate() {
        later
            .iter()
            .for_each(|&next| shapes[next].lane = shapes[next].lane.max(shapes[at].lane + 1));
    }
    let mut last_lanes = vec![0; picture.columns.len()];
    shapes
        .iter()
        .for_each(|shape| last_lanes[shape.column] = last_lanes[shape.column].max(shape.lane));
    // Where that shortens the arrows, a shape moves up to those that need it.
    for (at, later) in later
        .iter()
        .enumerate()
        .rev()
        .filter(|&(at, _)| degrees[at][1] >= degrees[at][0].max(1))
    {
        shapes[at].lane = later
            .iter()
            .map(|&next| shapes[next].lane - 1)
            .min()
            .unwrap_or(last_lanes[shapes[at].column]);
    }

    let mut members = vec![Vec::new(); picture.columns.len()];
    shapes
        .iter()
        .enumerate()
        .for_each(|(at, shape)| members[shape.column].push(at));
    let mut first = 0;
    for (column, members) in picture.columns.iter_mut().zip(members) {
        let tallest = TALL.max(2 * members.len().isqrt());
        let count = members
            .iter()
            .map(|&at| shapes[at].lane + 1)
            .fold(members.len().div_ceil(tallest), usize::max);
        let (mut alone, linked): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&at| degrees[at] == [0; 2]);
        let mut heights = vec![0; count];
        linked.iter().for_each(|&at| heights[shapes[at].lane] += 1);
        if alone.is_empty() {
            heights.truncate(
                heights
                    .iter()
                    .rposition(|&height| height > 0)
                    .map_or(1, |last| last + 1),
            );
        }
        column.lanes = first..first + heights.len();
        let mut lowest: BinaryHeap<_> = heights.into_iter().zip(0..).map(Reverse).collect();
        alone.sort_by_key(|&at| (&shapes[at].kind, &shapes[at].name));
        for at in alone {
            if let Some(mut lane) = lowest.peek_mut() {
                shapes[at].lane = lane.0.1;
                lane.0.0 += 1;
            }
        }
        members.iter().for_each(|&at| shapes[at].lane += first);
        first = column.lanes.end;
    }
}
