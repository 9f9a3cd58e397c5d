//! The strongly connected components of a graph. The nodes of one must share a wave.

use index_vec::IndexVec;

use super::edge::{Link, Order};
use super::ids::{ByNode, ItemId, NodeId};
use super::store::Graph;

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
