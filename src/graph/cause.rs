//! Why each item is in its wave.

use std::collections::VecDeque;

use super::earliest::Layout;
use super::edge::{Link, Order};
use super::ids::{ByItem, ByNode, EdgeId, ItemId, NodeId};
use super::store::Graph;
use crate::argocd::phase::PerPhase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing moves it from the wave that it starts in.
    Start,
    /// This edge forces it, from this item. Following these never loops.
    Edge { edge: EdgeId, other: ItemId },
    /// The hand-written wave before its own needed more waves, and pushed it later.
    Pushed,
    /// It could be earlier, but is a gate just ahead of its first waiter, or shares a wave with
    /// other slow items.
    Delayed,
}

pub fn causes(graph: &Graph, layout: &Layout) -> ByItem<Cause> {
    let by_tier = causes_in_tiers(graph, layout);
    let forced_by = forcing_edges(graph, layout, &by_tier);
    let by_edge = |id: ItemId| {
        let link = forced_by[id.node()]?;
        // A hub is forced by one of its members.
        let other = graph
            .item(link.earlier)
            .or_else(|| graph.item(forced_by[link.earlier]?.earlier));
        Some(Cause::Edge {
            edge: link.id,
            other: other?,
        })
    };
    let ids = graph.items().indices();
    ids.map(|id| by_edge(id).or(by_tier[id]).unwrap_or(Cause::Delayed))
        .collect()
}

/// The cause of each item that its own tier explains.
fn causes_in_tiers(graph: &Graph, layout: &Layout) -> ByItem<Option<Cause>> {
    let place = |id: ItemId| (layout.tiers[id.node()], layout.waves[id.node()]);
    // For each phase, the tier and wave of every item, in order.
    let mut places: PerPhase<Vec<(i64, i64)>> = PerPhase::default();
    for (id, item) in graph.items().iter_enumerated() {
        for phase in item.phases.iter() {
            places[phase].push(place(id));
        }
    }
    for list in &mut places.0 {
        list.sort_unstable();
    }

    let mut causes = ByItem::with_capacity(graph.items().len());
    for (id, item) in graph.items().iter_enumerated() {
        let (tier, wave) = place(id);
        let follows_earlier_tier = |places: &[(i64, i64)]| {
            let earlier = &places[..places.partition_point(|&(other, _)| other < tier)];
            earlier
                .last()
                .is_some_and(|&(_, last_wave)| last_wave.saturating_add(1) == wave)
        };
        causes.push(if item.tier.is_some_and(|own| own != tier) {
            None
        } else if wave == tier {
            Some(Cause::Start)
        } else if item
            .phases
            .iter()
            .any(|phase| follows_earlier_tier(&places[phase]))
        {
            Some(Cause::Pushed)
        } else {
            None
        });
    }
    causes
}

/// For each node, an edge that allows it no earlier wave.
///
/// What an "after" edge or its own tier explains is settled first, and "not before" edges spread
/// from there. So two items that share a wave are never each other's cause.
fn forcing_edges<'a>(
    graph: &'a Graph,
    layout: &Layout,
    by_tier: &ByItem<Option<Cause>>,
) -> ByNode<Option<Link<'a>>> {
    let is_tight = |link: &Link| {
        let (earlier, later) = (layout.waves[link.earlier], layout.waves[link.later]);
        link.order
            .gap()
            .is_some_and(|gap| earlier.saturating_add(gap) == later)
    };
    let mut forced_by = graph.by_node(None);
    let mut settled = graph.by_node(false);
    let mut queue = VecDeque::new();
    for id in graph.items().indices() {
        let node = id.node();
        let strict = graph.before(node).filter(|link| link.order == Order::After);
        // The oldest edge, so that a declaration beats a rule.
        forced_by[node] = strict.filter(is_tight).last();
        if forced_by[node].is_some() || by_tier[id].is_some() {
            settled[node] = true;
            queue.push_back(node);
        }
    }
    let mut unexplained = graph.items().indices().map(ItemId::node);
    loop {
        let next: Option<NodeId> = queue
            .pop_front()
            .or_else(|| unexplained.find(|&node| !settled[node]));
        let Some(node) = next else {
            return forced_by;
        };
        settled[node] = true;
        for link in graph.after(node).filter(is_tight) {
            if !settled[link.later] {
                settled[link.later] = true;
                forced_by[link.later] = Some(link);
                queue.push_back(link.later);
            }
        }
    }
}
