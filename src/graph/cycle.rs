//! The strongly connected components of a graph, whose nodes must share a wave, and the shortest
//! cycle in each whose edges can't all hold.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};

use index_vec::IndexVec;

use super::store::{ByNode, EdgeId, Graph, ItemId, Link, NodeId, Order, Role};

index_vec::define_index_type! {
    /// Every edge runs within a component or to one with a higher id.
    pub struct ComponentId = u32;
}

pub type ByComponent<T> = IndexVec<ComponentId, T>;

pub struct Components {
    component_of: ByNode<ComponentId>,
    nodes: ByComponent<Vec<NodeId>>,
}

/// A component that another comes after.
#[derive(Clone, Copy)]
pub struct Predecessor {
    pub component: ComponentId,
    /// How many waves must lie between the two.
    pub gap: i64,
}

impl Components {
    pub fn new(graph: &Graph) -> Self {
        let nodes: ByComponent<Vec<NodeId>> = graph.strong_components().collect();
        let mut component_of = graph.by_node(ComponentId::new(0));
        for (component, members) in nodes.iter_enumerated() {
            for &node in members {
                component_of[node] = component;
            }
        }
        Self {
            component_of,
            nodes,
        }
    }

    /// The components, earliest first.
    pub fn ids(&self) -> impl Iterator<Item = ComponentId> + use<> {
        self.nodes.indices()
    }

    /// A table with the same value for each component.
    pub fn table<T: Clone>(&self, value: T) -> ByComponent<T> {
        vec![value; self.nodes.len()].into()
    }

    pub fn of(&self, node: NodeId) -> ComponentId {
        self.component_of[node]
    }

    /// Gives each node the value of its component.
    pub fn spread(&self, values: &ByComponent<i64>) -> ByNode<i64> {
        self.component_of
            .iter()
            .map(|&component| values[component])
            .collect()
    }

    /// The items of a component. A hub has none.
    pub fn items(&self, graph: &Graph, component: ComponentId) -> impl Iterator<Item = ItemId> {
        self.nodes[component]
            .iter()
            .filter_map(|&node| graph.item(node))
    }

    /// Whether an edge orders waves and lies within one component.
    pub fn contains(&self, link: &Link) -> bool {
        link.order != Order::ByPhase && self.of(link.earlier) == self.of(link.later)
    }

    /// The "after" edges that can't hold, since their ends must share a wave.
    pub fn contradictions<'a>(&self, graph: &'a Graph) -> impl Iterator<Item = Link<'a>> {
        graph
            .links()
            .filter(|link| link.order == Order::After && self.contains(link))
    }

    pub fn predecessors(
        &self,
        graph: &Graph,
        component: ComponentId,
    ) -> impl Iterator<Item = Predecessor> {
        let links = self.nodes[component]
            .iter()
            .flat_map(|&node| graph.before(node));
        links
            .filter_map(|link| {
                Some(Predecessor {
                    component: self.of(link.earlier),
                    gap: link.order.gap()?,
                })
            })
            .filter(move |earlier| earlier.component != component)
    }
}

/// How many edges may be followed in search of a shorter cycle than the first found in each
/// component.
const EFFORT: usize = 5_000_000;

/// The edges of a cycle, from each node to the one that it needs.
pub type Cycle = Vec<EdgeId>;

/// The shortest cycle of each component that has one. If there is none, the graph has an order.
pub fn find(graph: &Graph) -> Vec<Cycle> {
    let components = Components::new(graph);
    let mut contradictions: BTreeMap<ComponentId, Vec<Link>> = BTreeMap::new();
    for link in components.contradictions(graph) {
        contradictions
            .entry(components.of(link.later))
            .or_default()
            .push(link);
    }
    let mut effort = 0;
    let mut cycles = Vec::new();
    for links in contradictions.into_values() {
        let mut shortest = cycle_through(graph, &components, links[0], &mut effort);
        for &link in &links[1..] {
            if effort >= EFFORT {
                break;
            }
            let cycle = cycle_through(graph, &components, link, &mut effort);
            if length(graph, &cycle) < length(graph, &shortest) {
                shortest = cycle;
            }
        }
        cycles.push(shortest);
    }
    cycles
}

/// The number of items in a cycle. Hubs don't count.
fn length(graph: &Graph, cycle: &Cycle) -> usize {
    cycle
        .iter()
        .filter(|&&edge| graph.role(graph.link(edge).later) == Role::Item)
        .count()
}

/// The shortest cycle through an edge, by a breadth-first search in which hubs cost nothing.
fn cycle_through(graph: &Graph, components: &Components, start: Link, effort: &mut usize) -> Cycle {
    let mut reached_by: HashMap<NodeId, Link> = HashMap::from([(start.later, start)]);
    let mut queue = VecDeque::from([start.later]);
    while !reached_by.contains_key(&start.earlier)
        && let Some(node) = queue.pop_front()
    {
        for link in graph.after(node) {
            *effort += 1;
            if components.contains(&link)
                && let Entry::Vacant(entry) = reached_by.entry(link.later)
            {
                entry.insert(link);
                match graph.role(link.later) {
                    Role::Item => queue.push_back(link.later),
                    Role::Group | Role::Barrier => queue.push_front(link.later),
                }
            }
        }
    }
    let mut cycle = vec![start.id];
    let mut node = start.earlier;
    while let Some(link) = reached_by.get(&node)
        && link.id != start.id
    {
        cycle.push(link.id);
        node = link.earlier;
    }
    cycle
}
