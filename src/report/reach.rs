//! What an object needs, and what needs it, directly or through others.

use std::collections::VecDeque;

use crate::app::Id;
use crate::graph::{Graph, Link, Node, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Earlier,
    Later,
}

/// A node that a walk came to.
#[derive(Clone, Copy)]
pub struct Reached<'a> {
    pub node: Node,
    /// The resource from which it came.
    pub from: Id,
    /// The edge between the two. With a hub between them, it is the one that leaves the hub, and has the reason.
    pub link: Link<'a>,
}

/// Whether an edge is a dependency. One at a barrier only says "in the last wave".
pub fn is_dependency(graph: &Graph, link: &Link) -> bool {
    graph.role(link.earlier) != Role::Barrier && graph.role(link.later) != Role::Barrier
}

/// For each node, whether it is one of these or on one of their sides.
pub fn around(graph: &Graph, starts: &[Node], ways: &[Way]) -> Vec<bool> {
    let mut found = vec![false; graph.len()];
    let reached = ways
        .iter()
        .flat_map(|&way| walk(graph, starts, way))
        .map(|reached| reached.node);
    reached
        .chain(starts.iter().copied())
        .for_each(|node| found[node] = true);
    found
}

/// Every node on one side of some resources, each once, and the nearest first.
pub fn walk<'a>(graph: &'a Graph, starts: &[Id], way: Way) -> Vec<Reached<'a>> {
    let mut seen = vec![false; graph.len()];
    let distinct = starts
        .iter()
        .filter(|&&id| !std::mem::replace(&mut seen[id], true));
    let mut queue: VecDeque<(Node, Id, Option<Link>)> =
        distinct.map(|&id| (id, id, None)).collect();
    let mut reached = Vec::new();
    while let Some((near, from, into_hub)) = queue.pop_front() {
        let links: Vec<Link> = match way {
            Way::Earlier => graph.before(near).collect(),
            Way::Later => graph.after(near).collect(),
        };
        for link in links
            .into_iter()
            .rev()
            .filter(|link| is_dependency(graph, link))
        {
            let node = if way == Way::Earlier {
                link.earlier
            } else {
                link.later
            };
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            let link = into_hub.filter(|_| way == Way::Earlier).unwrap_or(link);
            reached.push(Reached { node, from, link });
            match graph.role(node) {
                Role::Resource => queue.push_back((node, node, None)),
                _ => queue.push_front((node, from, Some(link))),
            }
        }
    }
    reached
}
