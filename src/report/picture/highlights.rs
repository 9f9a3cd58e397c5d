//! The nodes and edges that stand out: the cycles, or else the critical path.

use std::collections::{HashMap, HashSet, VecDeque};

use super::model::Highlight;
use crate::graph::components::Components;
use crate::graph::cycle::Cycle;
use crate::graph::{EdgeId, Graph, ItemId, Link, NodeId, Order, Role};
use crate::report::reach::is_dependency;
use crate::report::view::View;

pub struct Highlights {
    highlight: Highlight,
    /// Each node's position along its cycle or path.
    positions: HashMap<NodeId, usize>,
    edges: HashSet<EdgeId>,
}

impl Highlights {
    pub fn of(graph: &Graph, cycles: &[Cycle], view: Option<&View>) -> Self {
        match view {
            Some(view) => Self::critical_path(graph, &view.critical_path.ids),
            None => Self::cycles(graph, cycles),
        }
    }

    fn critical_path(graph: &Graph, path: &[ItemId]) -> Self {
        let mut positions = HashMap::new();
        for (position, &id) in path.iter().enumerate() {
            positions.insert(id.node(), position);
        }
        let mut edges = HashSet::new();
        let mut reached_by = HashMap::new();
        for pair in path.windows(2) {
            let (earlier, later) = (pair[0].node(), pair[1].node());
            edges.extend(edges_between(graph, earlier, later, &mut reached_by));
        }
        Self {
            highlight: Highlight::CriticalPath,
            positions,
            edges,
        }
    }

    /// A cycle is only the shortest of its component. Every other edge there is on a loop too.
    fn cycles(graph: &Graph, cycles: &[Cycle]) -> Self {
        let components = Components::new(graph);
        let mut cyclic = components.table(false);
        let mut positions = HashMap::new();
        for cycle in cycles {
            for (position, &edge) in cycle.iter().rev().enumerate() {
                let node = graph.link(edge).later;
                positions.insert(node, position);
                cyclic[components.of(node)] = true;
            }
        }
        let mut edges = HashSet::new();
        for link in graph.links() {
            if components.contains(&link) && cyclic[components.of(link.later)] {
                edges.insert(link.id);
                positions.entry(link.later).or_insert(usize::MAX);
            }
        }
        Self {
            highlight: Highlight::Cycle,
            positions,
            edges,
        }
    }

    pub fn of_node(&self, node: NodeId) -> Highlight {
        if self.positions.contains_key(&node) {
            self.highlight
        } else {
            Highlight::None
        }
    }

    pub fn of_edge(&self, edge: EdgeId) -> Highlight {
        if self.edges.contains(&edge) {
            self.highlight
        } else {
            Highlight::None
        }
    }

    /// A node that doesn't stand out comes after all that do.
    pub fn position(&self, node: NodeId) -> usize {
        self.positions.get(&node).copied().unwrap_or(usize::MAX)
    }
}

/// The edges by which one object waits for another: past hubs, and past objects that it may not
/// precede. The search runs backwards, from the later one.
///
/// The searches along a path share `reached_by`, so that together they follow no edge twice.
fn edges_between<'a>(
    graph: &'a Graph,
    earlier: NodeId,
    later: NodeId,
    reached_by: &mut HashMap<NodeId, Link<'a>>,
) -> Vec<EdgeId> {
    let mut queue = VecDeque::from([later]);
    while let Some(node) = queue.pop_front() {
        for link in graph.before(node) {
            if !is_dependency(graph, &link) {
                continue;
            }
            if link.earlier == earlier {
                return retrace(link, later, reached_by);
            }
            let may_pass =
                link.order == Order::NotBefore || graph.role(link.earlier) == Role::Group;
            if may_pass && link.earlier != later && !reached_by.contains_key(&link.earlier) {
                reached_by.insert(link.earlier, link);
                queue.push_back(link.earlier);
            }
        }
    }
    Vec::new()
}

/// The edges from the one at which a search ended back to the node at which it began.
fn retrace(last: Link, start: NodeId, reached_by: &HashMap<NodeId, Link>) -> Vec<EdgeId> {
    let mut edges = vec![last.id];
    let mut node = last.later;
    while node != start
        && let Some(link) = reached_by.get(&node)
    {
        edges.push(link.id);
        node = link.later;
    }
    edges
}
