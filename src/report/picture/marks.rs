//! The nodes and edges that stand out: the loops, or else the critical path.

use std::collections::{HashMap, HashSet, VecDeque};

use petgraph::graph::EdgeIndex;

use super::Mark;
use crate::app::Id;
use crate::graph::{Graph, Link, Node, Order, Role};
use crate::report::View;
use crate::report::reach::is_dependency;

pub struct Marks {
    mark: Mark,
    /// Each with its position along its loop or path.
    nodes: HashMap<Node, usize>,
    edges: HashSet<EdgeIndex>,
}

impl Marks {
    pub fn of(graph: &Graph, view: Option<&View>) -> Self {
        if let Some(view) = view {
            let nodes = view
                .critical
                .ids
                .iter()
                .enumerate()
                .map(|(at, &id)| (id, at))
                .collect();
            let mut reached = HashMap::new();
            let edges = view
                .critical
                .ids
                .windows(2)
                .flat_map(|pair| between(graph, pair[0], pair[1], &mut reached));
            return Self {
                mark: Mark::Critical,
                nodes,
                edges: edges.collect(),
            };
        }
        let along = graph
            .loops
            .iter()
            .flat_map(|edges| edges.iter().rev().enumerate());
        let nodes = along
            .map(|(at, &edge)| (graph.link(edge).later, at))
            .collect();
        Self {
            mark: Mark::Loop,
            nodes,
            edges: graph.loops.iter().flatten().copied().collect(),
        }
    }

    pub fn of_node(&self, node: Node) -> Mark {
        if self.nodes.contains_key(&node) {
            self.mark
        } else {
            Mark::None
        }
    }

    pub fn of_edge(&self, edge: EdgeIndex) -> Mark {
        if self.edges.contains(&edge) {
            self.mark
        } else {
            Mark::None
        }
    }

    pub fn position(&self, node: Node) -> usize {
        self.nodes.get(&node).copied().unwrap_or(usize::MAX)
    }
}

/// The edges by which one object waits for another: past hubs, and past objects that it may not precede.
///
/// The searches along a path share `reached`, so that together they follow no edge twice.
fn between<'a>(
    graph: &'a Graph,
    earlier: Id,
    later: Id,
    reached: &mut HashMap<Node, Link<'a>>,
) -> Vec<EdgeIndex> {
    let mut queue = VecDeque::from([later]);
    while let Some(node) = queue.pop_front() {
        for link in graph.before(node).filter(|link| is_dependency(graph, link)) {
            if link.earlier == earlier {
                let onward = |link: &Link| {
                    reached
                        .get(&link.later)
                        .copied()
                        .filter(|_| link.later != later)
                };
                return std::iter::successors(Some(link), onward)
                    .map(|link| link.index)
                    .collect();
            }
            let passes =
                link.edge.order == Order::NotBefore || graph.role(link.earlier) == Role::Group;
            if passes && link.earlier != later && !reached.contains_key(&link.earlier) {
                reached.insert(link.earlier, link);
                queue.push_back(link.earlier);
            }
        }
    }
    Vec::new()
}
