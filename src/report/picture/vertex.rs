//! The layered graph that the layout works on. Its layers are the picture's lanes.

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
pub fn barycentre<'a>(
    vertices: &Vertices,
    ids: impl IntoIterator<Item = &'a VertexId>,
) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for &id in ids {
        sum += vertices[id].y;
        count += 1.0;
    }
    if count > 0.0 { Some(sum / count) } else { None }
}

/// Sweeps take turns: the first goes rightwards, and the next comes back.
pub fn is_rightwards(sweep: usize) -> bool {
    sweep.is_multiple_of(2)
}

/// The lanes in the order in which a sweep visits them.
pub fn lanes_of_sweep(sweep: usize, lane_count: usize) -> Vec<usize> {
    if is_rightwards(sweep) {
        (0..lane_count).collect()
    } else {
        (0..lane_count).rev().collect()
    }
}
