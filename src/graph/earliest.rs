//! The earliest wave that the graph and the hand-written waves allow each node.

use petgraph::algo::kosaraju_scc;
use petgraph::visit::EdgeFiltered;

use super::{Graph, Link, Node, Order};
use crate::app::App;

/// The loops of the graph, each as one unit.
pub struct Components {
    /// The component of each node.
    pub of: Vec<usize>,
    /// The nodes of each. Every edge runs within a component or to a later one.
    pub nodes: Vec<Vec<Node>>,
}

impl Components {
    pub fn of(graph: &Graph) -> Self {
        // Kosaraju's algorithm as petgraph has it does not recurse, so a chain of any length is safe.
        let found = kosaraju_scc(&EdgeFiltered::from_fn(&graph.inner, |edge| {
            edge.weight().order != Order::ByPhase
        }));
        let nodes: Vec<Vec<Node>> = found
            .into_iter()
            .rev()
            .map(|nodes| nodes.into_iter().map(|node| node.index()).collect())
            .collect();
        let mut of = vec![0; graph.len()];
        for (component, nodes) in nodes.iter().enumerate() {
            nodes.iter().for_each(|&node| of[node] = component);
        }
        Self { of, nodes }
    }

    /// Whether an edge orders waves and lies within one component.
    pub fn holds(&self, link: &Link) -> bool {
        link.gap().is_some() && self.of[link.earlier] == self.of[link.later]
    }

    /// The components that one comes after, each with the gap that it needs.
    pub fn before<'a>(
        &'a self,
        graph: &'a Graph,
        component: usize,
    ) -> impl Iterator<Item = (usize, i64)> {
        let links = self.nodes[component]
            .iter()
            .flat_map(|&node| graph.before(node));
        links
            .filter_map(|link| Some((self.of[link.earlier], link.gap()?)))
            .filter(move |earlier| earlier.0 != component)
    }
}

/// Tiers and waves, by node.
#[derive(Clone)]
pub struct Layout {
    pub tiers: Vec<i64>,
    pub waves: Vec<i64>,
}

/// The graph must have no loop with an "after" edge in it.
pub fn earliest(graph: &Graph, app: &App) -> Layout {
    lay_out(graph, app, &Components::of(graph), |_| Vec::new())
}

/// Lays out the tiers one after another.
///
/// `delay` is given the components of a tier, in order, and may ask that some start so many waves into that tier.
pub fn lay_out(
    graph: &Graph,
    app: &App,
    components: &Components,
    mut delay: impl FnMut(&[usize]) -> Vec<i64>,
) -> Layout {
    let resources = |component: usize| {
        components.nodes[component]
            .iter()
            .filter_map(|&node| app.resources.get(node))
    };
    let tiers = tiers(graph, app, components);
    let mut order: Vec<usize> = (0..tiers.len()).collect();
    order.sort_by_key(|&component| tiers[component]);

    let mut waves = vec![i64::MIN; tiers.len()];
    // For each phase, the first wave that no earlier tier has taken.
    let mut free = [i64::MIN; 3];
    for tier in order.chunk_by(|&one, &other| tiers[one] == tiers[other]) {
        let (start, delays) = (free, delay(tier));
        for (at, &component) in tier.iter().enumerate() {
            let phases = || {
                resources(component)
                    .flat_map(|resource| resource.phases.iter())
                    .map(|phase| phase as usize)
            };
            let floor = phases()
                .map(|phase| start[phase])
                .fold(tiers[component], i64::max);
            let needs = components
                .before(graph, component)
                .map(|(earlier, gap)| waves[earlier].saturating_add(gap));
            let wave = needs.fold(
                floor.saturating_add(delays.get(at).copied().unwrap_or(0)),
                i64::max,
            );
            waves[component] = wave;
            phases().for_each(|phase| free[phase] = free[phase].max(wave.saturating_add(1)));
        }
    }
    let by_node = |values: &[i64]| {
        components
            .of
            .iter()
            .map(|&component| values[component])
            .collect()
    };
    Layout {
        tiers: by_node(&tiers),
        waves: by_node(&waves),
    }
}

/// An object joins the latest tier of those that it needs.
fn tiers(graph: &Graph, app: &App, components: &Components) -> Vec<i64> {
    let mut tiers: Vec<i64> = Vec::with_capacity(components.nodes.len());
    for (component, nodes) in components.nodes.iter().enumerate() {
        let own = nodes
            .iter()
            .filter_map(|&node| app.resources.get(node)?.tier);
        let needed = components
            .before(graph, component)
            .map(|(earlier, _)| tiers[earlier]);
        tiers.push(own.chain(needed).max().unwrap_or(i64::MIN));
    }
    for (gate, _) in app.iter().filter(|(_, resource)| resource.tier.is_none()) {
        let waiters = graph
            .after(gate)
            .filter(|link| link.edge.order == Order::After);
        let first = waiters.map(|link| tiers[components.of[link.later]]).min();
        tiers[components.of[gate]] = first.unwrap_or(0).max(tiers[components.of[gate]]);
    }
    tiers
}
