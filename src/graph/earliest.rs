//! The earliest wave that the graph and the hand-written waves allow each node, and why it is
//! there.
//!
//! Items with the same hand-written wave are a tier. Tiers keep their order, and each takes as many
//! waves as its own edges need.

use std::collections::VecDeque;

use super::cycle::{ByComponent, ComponentId, Components};
use super::store::{ByItem, ByNode, EdgeId, Graph, ItemId, Link, NodeId, Order};
use crate::argocd::phase::{PerPhase, Phases};

#[derive(Clone)]
pub struct Layout {
    pub tiers: ByNode<i64>,
    pub waves: ByNode<i64>,
}

impl Layout {
    pub fn item_waves(&self, graph: &Graph) -> ByItem<i64> {
        graph
            .items()
            .indices()
            .map(|id| self.waves[id.node()])
            .collect()
    }
}

/// Puts each node in its earliest wave. The graph must have no cycle.
pub fn earliest(graph: &Graph) -> Layout {
    lay_out(graph, &Components::new(graph), |_| Vec::new())
}

/// Lays out the tiers one after another.
///
/// `delays_in` is given the components of a tier, in order, and may ask that each start so many
/// waves into that tier.
pub(super) fn lay_out(
    graph: &Graph,
    components: &Components,
    mut delays_in: impl FnMut(&[ComponentId]) -> Vec<i64>,
) -> Layout {
    let tiers = tiers(graph, components);
    let mut by_tier: Vec<ComponentId> = components.ids().collect();
    by_tier.sort_by_key(|&component| tiers[component]);

    let mut waves = components.table(i64::MIN);
    // For each phase, the first wave that nothing has taken so far.
    let mut next_free = PerPhase([i64::MIN; 3]);
    for tier in by_tier.chunk_by(|&left, &right| tiers[left] == tiers[right]) {
        let tier_start = next_free;
        let delays = delays_in(tier);
        for (position, &component) in tier.iter().enumerate() {
            let phases = phases(graph, components, component);
            let mut wave = tiers[component];
            for phase in phases.iter() {
                wave = wave.max(tier_start[phase]);
            }
            wave = wave.saturating_add(delays.get(position).copied().unwrap_or(0));
            for earlier in components.predecessors(graph, component) {
                wave = wave.max(waves[earlier.component].saturating_add(earlier.gap));
            }
            waves[component] = wave;
            for phase in phases.iter() {
                next_free[phase] = next_free[phase].max(wave.saturating_add(1));
            }
        }
    }
    Layout {
        tiers: components.spread(&tiers),
        waves: components.spread(&waves),
    }
}

/// The phases of all the items in a component.
pub(super) fn phases(graph: &Graph, components: &Components, component: ComponentId) -> Phases {
    let items = components.items(graph, component);
    items
        .flat_map(|item| graph.items()[item].phases.iter())
        .collect()
}

/// The tier of each component. An item joins the latest tier of those that it needs.
fn tiers(graph: &Graph, components: &Components) -> ByComponent<i64> {
    let mut tiers = components.table(i64::MIN);
    for component in components.ids() {
        let own = components
            .items(graph, component)
            .filter_map(|item| graph.items()[item].tier);
        let needed = components
            .predecessors(graph, component)
            .map(|other| tiers[other.component]);
        tiers[component] = own.chain(needed).max().unwrap_or(i64::MIN);
    }
    for (id, item) in graph.items().iter_enumerated() {
        if item.tier.is_some() {
            continue;
        }
        let waiters = graph
            .after(id.node())
            .filter(|link| link.order == Order::After);
        let first_waiter = waiters.map(|link| tiers[components.of(link.later)]).min();
        let component = components.of(id.node());
        tiers[component] = tiers[component].max(first_waiter.unwrap_or(0));
    }
    tiers
}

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
