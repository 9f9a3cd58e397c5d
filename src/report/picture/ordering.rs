//! Orders the vertices of each lane so that few edges cross, by the barycentre method.

use super::vertex::{VertexId, Vertices, barycentre, is_rightwards, lanes_of_sweep};

/// Sorts each lane by where its neighbours are, again and again, and keeps the order with the
/// fewest crossings.
pub fn minimise_crossings(vertices: &mut Vertices, lanes: &mut Vec<Vec<VertexId>>, sweeps: usize) {
    for lane in lanes.iter() {
        assign_ranks(vertices, lane);
    }
    let mut best_order = lanes.clone();
    let mut fewest_crossings = count_crossings(vertices, lanes);
    for sweep in 0..sweeps {
        for lane in lanes_of_sweep(sweep, lanes.len()) {
            sort_lane(vertices, &mut lanes[lane], sweep);
        }
        let crossings = count_crossings(vertices, lanes);
        if crossings < fewest_crossings {
            fewest_crossings = crossings;
            best_order = lanes.clone();
        }
    }
    *lanes = best_order;
}

fn sort_lane(vertices: &mut Vertices, lane: &mut Vec<VertexId>, sweep: usize) {
    let mut wanted: Vec<(f64, VertexId)> = lane
        .iter()
        .map(|&id| (wanted_rank(vertices, id, sweep), id))
        .collect();
    wanted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    *lane = wanted.into_iter().map(|(_, id)| id).collect();
    assign_ranks(vertices, lane);
}

/// A sweep looks back at the lane that it has just sorted.
fn wanted_rank(vertices: &Vertices, id: VertexId, sweep: usize) -> f64 {
    let vertex = &vertices[id];
    let (behind, ahead) = if is_rightwards(sweep) {
        (&vertex.left, &vertex.right)
    } else {
        (&vertex.right, &vertex.left)
    };
    // Every third sweep looks both ways, which shakes the order out of a rut.
    let rank = if sweep % 3 == 2 || behind.is_empty() {
        barycentre(vertices, behind.iter().chain(ahead))
    } else {
        barycentre(vertices, behind)
    };
    rank.unwrap_or(vertex.y)
}

/// Ranks lie between 0 and 1, so that those of lanes of different lengths can be compared.
fn assign_ranks(vertices: &mut Vertices, lane: &[VertexId]) {
    for (position, &id) in lane.iter().enumerate() {
        vertices[id].y = (position as f64 + 0.5) / lane.len() as f64;
    }
}

fn count_crossings(vertices: &Vertices, lanes: &[Vec<VertexId>]) -> usize {
    let mut crossings = 0;
    for pair in lanes.windows(2) {
        let (left_lane, right_lane) = (&pair[0], &pair[1]);
        let length = right_lane.len();
        let from_bottom = |id: VertexId| length - (vertices[id].y * length as f64) as usize;
        // An edge crosses each that starts higher in the left lane and ends lower in the right.
        let mut ends_of_higher = FenwickTree::new(length);
        for &id in left_lane {
            for &end in &vertices[id].right {
                crossings += ends_of_higher.count_below(from_bottom(end));
            }
            for &end in &vertices[id].right {
                ends_of_higher.add(from_bottom(end));
            }
        }
    }
    crossings
}

/// Counts numbers from 1 to a maximum, in logarithmic time.
struct FenwickTree {
    sums: Vec<usize>,
}

impl FenwickTree {
    fn new(maximum: usize) -> Self {
        let sums = vec![0; maximum + 1];
        Self { sums }
    }

    fn add(&mut self, number: usize) {
        let mut index = number;
        while index < self.sums.len() {
            self.sums[index] += 1;
            index += lowest_bit(index);
        }
    }

    fn count_below(&self, number: usize) -> usize {
        let mut count = 0;
        let mut index = number - 1;
        while index > 0 {
            count += self.sums[index];
            index -= lowest_bit(index);
        }
        count
    }
}

fn lowest_bit(number: usize) -> usize {
    number & number.wrapping_neg()
}
