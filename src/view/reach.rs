//! What an object needs, and what needs it, directly or through others.

use std::collections::{HashSet, VecDeque};

use crate::graph::{Graph, ItemId, Link, NodeId, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Towards what a node waits for.
    Earlier,
    /// Towards what waits for it.
    Later,
}

impl Direction {
    /// The dependencies that lead this way from a node, oldest first.
    fn links(self, graph: &Graph, node: NodeId) -> Vec<Link<'_>> {
        let mut links: Vec<Link> = match self {
            Self::Earlier => graph.before(node).collect(),
            Self::Later => graph.after(node).collect(),
        };
        links.retain(|link| is_dependency(graph, link));
        links.reverse();
        links
    }

    fn far_end(self, link: &Link) -> NodeId {
        match self {
            Self::Earlier => link.earlier,
            Self::Later => link.later,
        }
    }
}

/// Whether an edge is a dependency. One at a barrier only says "in the last wave".
pub fn is_dependency(graph: &Graph, link: &Link) -> bool {
    graph.role(link.earlier) != Role::Barrier && graph.role(link.later) != Role::Barrier
}

/// These nodes, and all that their dependencies lead to in one direction.
pub fn reachable(graph: &Graph, starts: &[NodeId], direction: Direction) -> HashSet<NodeId> {
    let mut seen = HashSet::new();
    let mut stack = starts.to_vec();
    while let Some(node) = stack.pop() {
        if !seen.insert(node) {
            continue;
        }
        for link in direction.links(graph, node) {
            stack.push(direction.far_end(&link));
        }
    }
    seen
}

/// A resource that a walk came to.
pub struct Reached<'a> {
    pub id: ItemId,
    /// The resource from which the walk came.
    pub from: ItemId,
    /// The edge between the two. With a hub between them, it is the one that leaves the hub, and
    /// has the reason.
    pub link: Link<'a>,
}

/// A node whose edges the walk has yet to follow.
struct Pending<'a> {
    node: NodeId,
    /// The node's own resource, or for a hub the one before it on the walk.
    resource: ItemId,
    /// For a hub that was reached against the edges: the edge that leaves it.
    hub_link: Option<Link<'a>>,
}

impl Pending<'_> {
    fn resource(id: ItemId) -> Self {
        Self {
            node: id.node(),
            resource: id,
            hub_link: None,
        }
    }
}

/// Every resource on one side of another, each once, and the nearest first.
pub fn walk(graph: &Graph, start: ItemId, direction: Direction) -> Vec<Reached<'_>> {
    let mut seen = HashSet::from([start.node()]);
    let mut queue = VecDeque::from([Pending::resource(start)]);
    let mut reached = Vec::new();
    while let Some(current) = queue.pop_front() {
        for link in direction.links(graph, current.node) {
            let node = direction.far_end(&link);
            if !seen.insert(node) {
                continue;
            }
            let link = current.hub_link.unwrap_or(link);
            if let Some(id) = graph.item(node) {
                let from = current.resource;
                reached.push(Reached { id, from, link });
                queue.push_back(Pending::resource(id));
            } else {
                // A hub adds no distance, so it goes ahead of the queue.
                queue.push_front(Pending {
                    node,
                    resource: current.resource,
                    hub_link: (direction == Direction::Earlier).then_some(link),
                });
            }
        }
    }
    reached
}
