//! Gives the ordered vertices of each lane their heights, so that edges are short.

use super::vertex::{VertexId, Vertices, barycentre, lanes_of_sweep};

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
