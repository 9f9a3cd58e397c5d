//! The column of each app: the length of the longest path to it, with loops cut at weak edges.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::graph::AppDiagram;
use crate::report::picture::model::EdgeStyle;

/// An edge's weight is how much it matters that it runs forward.
type Weighted = DiGraph<(), u64>;

/// The column of each app, counted from 0.
pub fn levels(apps: &AppDiagram) -> Vec<usize> {
    let graph = weighted(apps);
    let mut levels: Vec<Option<usize>> = vec![None; apps.nodes.len()];
    for component in kosaraju_scc(&graph).into_iter().rev() {
        for node in order_within(&graph, &component) {
            let earlier = graph.neighbors_directed(node, Incoming);
            let last = earlier.filter_map(|other| levels[other.index()]).max();
            levels[node.index()] = Some(last.map_or(0, |level| level + 1));
        }
    }
    levels.into_iter().flatten().collect()
}

fn weighted(apps: &AppDiagram) -> Weighted {
    let mut graph = Weighted::new();
    for _ in &apps.nodes {
        graph.add_node(());
    }
    for edge in apps.edges.iter().filter(|edge| edge.from != edge.to) {
        let (from, to) = (NodeIndex::new(edge.from), NodeIndex::new(edge.to));
        match edge.style {
            EdgeStyle::Firm | EdgeStyle::Creates => graph.add_edge(from, to, 1 << 32),
            EdgeStyle::FirstSync => graph.add_edge(from, to, 1 << 16),
            // The columns show the order that a sync has, so this arrow points back.
            EdgeStyle::Reversed => graph.add_edge(to, from, 1 << 16),
            EdgeStyle::NotHeld => graph.add_edge(from, to, 1),
        };
    }
    graph
}

/// Takes the node of a strongly connected component that the rest hold least, again and again. Of
/// equals, it takes the one that most others need.
fn order_within(graph: &Weighted, component: &[NodeIndex]) -> Vec<NodeIndex> {
    let mut members = component.to_vec();
    members.sort_unstable();
    let position = |node: NodeIndex| members.binary_search(&node).ok();
    let mut held = vec![0; members.len()];
    let mut needed_by = vec![0; members.len()];
    for (at, &node) in members.iter().enumerate() {
        for edge in graph.edges_directed(node, Outgoing) {
            needed_by[at] += 1;
            if let Some(later) = position(edge.target()) {
                held[later] += edge.weight();
            }
        }
    }

    let key = |at: usize, held: u64| (held, Reverse(needed_by[at]), at);
    let mut queue: BTreeSet<_> = (0..members.len()).map(|at| key(at, held[at])).collect();
    let mut order = Vec::new();
    while let Some((_, _, at)) = queue.pop_first() {
        order.push(members[at]);
        for edge in graph.edges_directed(members[at], Outgoing) {
            if let Some(later) = position(edge.target())
                && queue.remove(&key(later, held[later]))
            {
                held[later] -= edge.weight();
                queue.insert(key(later, held[later]));
            }
        }
    }
    order
}
