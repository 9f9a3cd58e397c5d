//! Which milestones follow which, by some sorts of wait.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::EdgeIndex;
use petgraph::visit::{EdgeFiltered, EdgeRef};

use super::timeline::{Milestone, Timeline, Wait};

/// A topological order of the milestones. Those of a loop share a rank.
pub struct Ranks {
    /// The rank of each milestone.
    ranks: Vec<usize>,
    count: usize,
    /// The edges between different ranks, as source rank, target rank and edge. They are sorted by
    /// their source.
    pub edges: Vec<(usize, usize, EdgeIndex)>,
}

impl Ranks {
    pub fn new(timeline: &Timeline, follows: impl Fn(EdgeIndex, Wait) -> bool) -> Self {
        let graph = &timeline.graph;
        let followed = EdgeFiltered::from_fn(graph, |edge| follows(edge.id(), *edge.weight()));
        // Kosaraju's algorithm as petgraph has it does not recurse, so any chain is safe.
        let components = kosaraju_scc(&followed);
        let mut ranks = vec![0; graph.node_count()];
        for (rank, milestones) in components.iter().rev().enumerate() {
            for milestone in milestones {
                ranks[milestone.index()] = rank;
            }
        }
        let mut edges = Vec::new();
        for edge in graph.edge_references() {
            let (from, to) = (ranks[edge.source().index()], ranks[edge.target().index()]);
            if from != to && follows(edge.id(), *edge.weight()) {
                edges.push((from, to, edge.id()));
            }
        }
        edges.sort_unstable();
        Self {
            ranks,
            count: components.len(),
            edges,
        }
    }

    pub fn of(&self, milestone: Milestone) -> usize {
        self.ranks[milestone.index()]
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// For each pair of milestones, whether a path leads from the first to the second.
    ///
    /// One pass over the edges answers for 128 first milestones, which each have a bit.
    pub fn lead_to(&self, pairs: &[(Milestone, Milestone)]) -> Vec<bool> {
        let mut open: Vec<(usize, usize, usize)> = Vec::new();
        for (position, &(from, to)) in pairs.iter().enumerate() {
            if self.of(from) <= self.of(to) {
                open.push((self.of(from), self.of(to), position));
            }
        }
        open.sort_unstable();
        let by_start: Vec<_> = open.chunk_by(|left, right| left.0 == right.0).collect();

        let mut answers = vec![false; pairs.len()];
        for starts in by_start.chunks(u128::BITS as usize) {
            let mut reached = vec![0_u128; self.count];
            for (bit, questions) in starts.iter().enumerate() {
                reached[questions[0].0] |= 1 << bit;
            }
            let first = self.edges.partition_point(|edge| edge.0 < starts[0][0].0);
            for &(from, to, _) in &self.edges[first..] {
                reached[to] |= reached[from];
            }
            for (bit, questions) in starts.iter().enumerate() {
                for &(_, to, position) in *questions {
                    answers[position] = reached[to] & (1 << bit) != 0;
                }
            }
        }
        answers
    }
}
