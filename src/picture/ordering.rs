//! The layered graph that the layout works on: it orders the vertices of each lane so that few
//! edges cross, and then gives them heights so that edges are short.

use index_vec::{IndexVec, define_index_type};

define_index_type! {
    pub struct VertexId = usize;
}

pub type Vertices = IndexVec<VertexId, Vertex>;

/// A shape, or a dummy that keeps room for an arrow where it crosses a lane.
pub struct Vertex {
    pub lane: usize,
    /// The room that it takes in its lane, with the space around it.
    pub height: f64,
    /// Its neighbours in the lanes on either side.
    pub left: Vec<VertexId>,
    pub right: Vec<VertexId>,
    /// Its rank in its lane while the lanes are ordered, and then its middle.
    pub y: f64,
}

impl Vertex {
    pub fn new(lane: usize, height: f64) -> Self {
        Self {
            lane,
            height,
            left: Vec::new(),
            right: Vec::new(),
            y: 0.0,
        }
    }

    pub fn neighbours(&self) -> impl Iterator<Item = &VertexId> {
        self.left.iter().chain(&self.right)
    }

    pub fn is_isolated(&self) -> bool {
        self.left.is_empty() && self.right.is_empty()
    }
}

pub fn connect(vertices: &mut Vertices, left: VertexId, right: VertexId) {
    vertices[left].right.push(right);
    vertices[right].left.push(left);
}

/// The mean position of some vertices, if there are any.
fn barycentre<'a>(vertices: &Vertices, ids: impl IntoIterator<Item = &'a VertexId>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for &id in ids {
        sum += vertices[id].y;
        count += 1.0;
    }
    if count > 0.0 { Some(sum / count) } else { None }
}

/// Sweeps take turns: the first goes rightwards, and the next comes back.
fn is_rightwards(sweep: usize) -> bool {
    sweep.is_multiple_of(2)
}

/// The lanes in the order in which a sweep visits them.
fn lanes_of_sweep(sweep: usize, lane_count: usize) -> Vec<usize> {
    if is_rightwards(sweep) {
        (0..lane_count).collect()
    } else {
        (0..lane_count).rev().collect()
    }
}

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

/// Moves each vertex as near to its neighbours as the order of its lane allows. Each must have one.
pub fn place(vertices: &mut Vertices, lanes: &[Vec<VertexId>], sweeps: usize) {
    for lane in lanes {
        pack(vertices, lane, &vec![0.0; lane.len()]);
    }
    for sweep in 0..sweeps {
        for lane in lanes_of_sweep(sweep, lanes.len()) {
            let wanted: Vec<f64> = lanes[lane]
                .iter()
                .filter_map(|&id| barycentre(vertices, vertices[id].neighbours()))
                .collect();
            pack(vertices, &lanes[lane], &wanted);
        }
    }
}

/// Vertices that touch, and move as one.
struct Block {
    size: usize,
    /// The sum of the shifts that they want from a tightly packed lane.
    total_shift: f64,
}

impl Block {
    fn shift(&self) -> f64 {
        self.total_shift / self.size as f64
    }
}

/// The positions nearest to those wanted at which no vertices overlap. Vertices that would are
/// moved as one block.
fn pack(vertices: &mut Vertices, lane: &[VertexId], wanted: &[f64]) {
    let mut blocks: Vec<Block> = Vec::new();
    let mut bottom = 0.0;
    for (&id, wanted) in lane.iter().zip(wanted) {
        let vertex = &mut vertices[id];
        vertex.y = bottom + vertex.height / 2.0;
        bottom += vertex.height;
        let mut block = Block {
            size: 1,
            total_shift: wanted - vertex.y,
        };
        while let Some(above) = blocks.pop_if(|above| above.shift() > block.shift()) {
            block.size += above.size;
            block.total_shift += above.total_shift;
        }
        blocks.push(block);
    }

    let mut start = 0;
    for block in blocks {
        for &id in &lane[start..start + block.size] {
            vertices[id].y += block.shift();
        }
        start += block.size;
    }
}
