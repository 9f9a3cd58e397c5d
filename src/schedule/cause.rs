//! Why each object is in its wave.

use std::collections::VecDeque;

use petgraph::graph::EdgeIndex;

use crate::app::{App, Id};
use crate::graph::earliest::Layout;
use crate::graph::{Graph, Link, Node, Order, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing moves it from the wave that it starts in.
    Start,
    /// This edge forces it, from this resource. Following these never loops.
    Edge { edge: EdgeIndex, other: Id },
    /// The hand-written wave before its own grew into its number.
    Pushed,
    /// It could be earlier, but is a gate just ahead of its first waiter, or shares a wave with other slow objects.
    Delayed,
}

pub fn of_all(graph: &Graph, app: &App, layout: &Layout) -> Vec<Cause> {
    let waves = &layout.waves;
    let is_tight = |link: &Link| {
        link.gap()
            .is_some_and(|gap| waves[link.earlier].saturating_add(gap) == waves[link.later])
    };
    let mut ends: [Vec<(i64, i64)>; 3] = Default::default();
    for (id, resource) in app.iter() {
        resource
            .phases
            .iter()
            .for_each(|phase| ends[phase as usize].push((layout.tiers[id], waves[id])));
    }
    ends.iter_mut().for_each(|ends| ends.sort_unstable());
    let is_pushed = |id: Id| {
        app[id]
            .phases
            .iter()
            .map(|phase| &ends[phase as usize])
            .any(|ends| {
                let earlier = &ends[..ends.partition_point(|end| end.0 < layout.tiers[id])];
                earlier
                    .last()
                    .is_some_and(|end| end.1.saturating_add(1) == waves[id])
            })
    };

    // What an "after" edge or its own tier explains is settled first; "not before" edges spread from there.
    let mut links: Vec<Option<Link>> = vec![None; graph.len()];
    let mut causes: Vec<Option<Cause>> = vec![None; graph.len()];
    for (id, resource) in app.iter() {
        links[id] = graph
            .before(id)
            .filter(|link| link.edge.order == Order::After && is_tight(link))
            .last();
        let own = resource.tier.is_none_or(|tier| tier == layout.tiers[id]);
        causes[id] = match () {
            () if own && waves[id] == layout.tiers[id] => Some(Cause::Start),
            () if own && is_pushed(id) => Some(Cause::Pushed),
            () => None,
        };
    }
    let mut settled: Vec<bool> = (0..graph.len())
        .map(|node| links[node].is_some() || causes[node].is_some())
        .collect();
    let mut queue: VecDeque<Node> = (0..graph.len()).filter(|&node| settled[node]).collect();
    let mut unexplained = 0..app.resources.len();
    while let Some(node) = queue
        .pop_front()
        .or_else(|| unexplained.find(|&id| !settled[id]))
    {
        settled[node] = true;
        for link in graph.after(node).filter(is_tight) {
            if !std::mem::replace(&mut settled[link.later], true) {
                links[link.later] = Some(link);
                queue.push_back(link.later);
            }
        }
    }

    let resource = |node: Node| {
        if graph.role(node) == Role::Resource {
            Some(node)
        } else {
            Some(links[node]?.earlier)
        }
    };
    let by_edge = |id: Id| {
        links[id].and_then(|link| {
            Some(Cause::Edge {
                edge: link.index,
                other: resource(link.earlier)?,
            })
        })
    };
    (0..app.resources.len())
        .map(|id| by_edge(id).or(causes[id]).unwrap_or(Cause::Delayed))
        .collect()
}
