//! The earliest wave that the graph and the hand-written waves allow each node.
//!
//! Items with the same hand-written wave are a tier. Tiers keep their order, and each takes as many
//! waves as its own edges need.

use super::components::{ByComponent, ComponentId, Components};
use super::edge::Order;
use super::ids::{ByItem, ByNode};
use super::store::Graph;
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
