//! The nodes and edges. An edge runs from the earlier node to the later, and says why.
//!
//! Besides the items there are hubs, which stand for many items at once, so that a selector costs
//! one edge for each item and not one for each pair.

use std::sync::Arc;

use index_vec::IndexVec;
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};

use crate::argocd::phase::Phases;
use crate::declare::declarations::Written;
use crate::declare::key::Key;
use crate::finding::Span;
use crate::limits;
use crate::rules::Rule;

index_vec::define_index_type! {
    /// One of the things that are ordered.
    pub struct ItemId = u32;
}

index_vec::define_index_type! {
    /// An item or a hub. The items come first, in their own order.
    pub struct NodeId = u32;
}

index_vec::define_index_type! {
    pub struct EdgeId = u32;
}

pub type ByItem<T> = IndexVec<ItemId, T>;
pub type ByNode<T> = IndexVec<NodeId, T>;

impl ItemId {
    pub fn node(self) -> NodeId {
        NodeId::new(self.index())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// In a later wave.
    After,
    /// In the same wave or a later one. A loop of these is one wave.
    NotBefore,
    /// In a later phase, which no wave changes.
    ByPhase,
}

impl Order {
    /// How many waves must lie between the ends, or `None` where phases already order them.
    pub fn gap(self) -> Option<i64> {
        match self {
            Self::After => Some(1),
            Self::NotBefore => Some(0),
            Self::ByPhase => None,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::After => "after",
            Self::NotBefore => "not before",
            Self::ByPhase => "in a later phase than",
        }
    }
}

/// The words in the user's files that an edge comes from.
#[derive(Debug)]
pub struct Origin {
    pub key: Key,
    pub text: String,
    pub span: Span,
}

impl Origin {
    pub fn of<T>(key: Key, written: &Written<T>) -> Arc<Self> {
        Arc::new(Self {
            key,
            text: written.text.clone(),
            span: written.span.clone(),
        })
    }
}

#[derive(Clone, Debug)]
pub enum Reason {
    /// One of the ends declares it.
    Declared(Arc<Origin>),
    /// Nobody declared this edge, but it holds like a declared one.
    Implied(Arc<Origin>),
    /// The later end waits for the earlier, which is a gate, or is a gate that waits for it.
    Gate(Arc<Origin>),
    Inferred(Arc<Rule>),
    /// The later end is a hub that stands for the earlier.
    Member,
}

impl Reason {
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Declared(origin) | Self::Implied(origin) | Self::Gate(origin) => Some(origin),
            Self::Inferred(_) | Self::Member => None,
        }
    }

    pub fn rule(&self) -> Option<&Rule> {
        match self {
            Self::Inferred(rule) => Some(rule),
            _ => None,
        }
    }

    /// Ends the sentence "X is after Y, because …".
    pub fn because(&self) -> String {
        match self {
            Self::Implied(origin) if origin.key == Key::Last => {
                "it has no name and `Replace=true`".to_owned()
            }
            Self::Declared(origin) | Self::Implied(origin) | Self::Gate(origin) => {
                match origin.key {
                    Key::Last => "it is marked `last`".to_owned(),
                    key => format!("of `{key}: {}`", origin.text),
                }
            }
            Self::Inferred(rule) => rule.because.clone(),
            Self::Member => "it is one of a group".to_owned(),
        }
    }
}

/// An edge with its ends.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub id: EdgeId,
    pub earlier: NodeId,
    pub later: NodeId,
    pub order: Order,
    pub reason: &'a Reason,
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub phases: Phases,
    /// The wave that it starts from. Without one, it takes that of the first item that is after it.
    pub tier: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Item,
    /// A hub for the items that a selector, a glob or a rule matches.
    Group,
    /// A hub for all of a phase or a tier. What follows it is in the last wave.
    Barrier,
}

struct Edge {
    order: Order,
    reason: Reason,
}

pub struct Graph {
    items: ByItem<Item>,
    inner: DiGraph<Role, Edge>,
}

/// The size of a graph at some time, to which [`Graph::rewind`] returns.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    nodes: usize,
    edges: usize,
}

fn index(node: NodeId) -> NodeIndex {
    NodeIndex::new(node.index())
}

impl Graph {
    pub fn new(items: ByItem<Item>) -> Self {
        let mut inner = DiGraph::with_capacity(items.len(), 0);
        for _ in &items {
            inner.add_node(Role::Item);
        }
        Self { items, inner }
    }

    pub fn items(&self) -> &ByItem<Item> {
        &self.items
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.node_count()).map(NodeId::new)
    }

    pub fn node_count(&self) -> usize {
        self.inner.node_count()
    }

    pub fn edge_count(&self) -> usize {
        self.inner.edge_count()
    }

    /// A table with the same value for each node.
    pub fn by_node<T: Clone>(&self, value: T) -> ByNode<T> {
        vec![value; self.node_count()].into()
    }

    pub fn role(&self, node: NodeId) -> Role {
        self.inner[index(node)]
    }

    /// The item that a node is, unless it is a hub.
    pub fn item(&self, node: NodeId) -> Option<ItemId> {
        (node.index() < self.items.len()).then(|| ItemId::new(node.index()))
    }

    /// Whether it has reached the limit, past which edges are left out.
    pub fn is_full(&self) -> bool {
        self.edge_count() >= limits::EDGES
    }

    pub fn add(&mut self, earlier: NodeId, later: NodeId, order: Order, reason: Reason) {
        if !self.is_full() {
            self.inner
                .add_edge(index(earlier), index(later), Edge { order, reason });
        }
    }

    pub fn set_order(&mut self, edge: EdgeId, order: Order) {
        self.inner[EdgeIndex::new(edge.index())].order = order;
    }

    pub fn add_hub(&mut self, role: Role, members: impl IntoIterator<Item = ItemId>) -> NodeId {
        let hub = NodeId::new(self.inner.add_node(role).index());
        for member in members {
            self.add(member.node(), hub, Order::NotBefore, Reason::Member);
        }
        hub
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            nodes: self.node_count(),
            edges: self.edge_count(),
        }
    }

    /// Removes all that was added since. The newest go first, so that no other id changes.
    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        for edge in (checkpoint.edges..self.edge_count()).rev() {
            self.inner.remove_edge(EdgeIndex::new(edge));
        }
        for node in (checkpoint.nodes..self.node_count()).rev() {
            self.inner.remove_node(NodeIndex::new(node));
        }
    }

    pub fn link(&self, id: EdgeId) -> Link<'_> {
        let edge = &self.inner.raw_edges()[id.index()];
        Link {
            id,
            earlier: NodeId::new(edge.source().index()),
            later: NodeId::new(edge.target().index()),
            order: edge.weight.order,
            reason: &edge.weight.reason,
        }
    }

    /// Every edge, in the order in which they were added.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        (0..self.edge_count()).map(|edge| self.link(EdgeId::new(edge)))
    }

    /// The edges from what a node comes after, newest first.
    pub fn before(&self, node: NodeId) -> impl Iterator<Item = Link<'_>> {
        self.links_at(node, Direction::Incoming)
    }

    /// The edges to what comes after a node, newest first.
    pub fn after(&self, node: NodeId) -> impl Iterator<Item = Link<'_>> {
        self.links_at(node, Direction::Outgoing)
    }

    fn links_at(&self, node: NodeId, direction: Direction) -> impl Iterator<Item = Link<'_>> {
        let edges = self.inner.edges_directed(index(node), direction);
        edges.map(|edge| self.link(EdgeId::new(edge.id().index())))
    }

    /// The items that a node stands for: a hub's members, or an item itself.
    pub fn members(&self, node: NodeId) -> Vec<ItemId> {
        match self.item(node) {
            Some(item) => vec![item],
            None => self
                .before(node)
                .filter_map(|link| self.item(link.earlier))
                .collect(),
        }
    }

    /// These nodes and all that is not before them, by the edges that order waves and pass a test.
    pub fn descendants(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        passes: impl Fn(&Link) -> bool,
    ) -> ByNode<bool> {
        self.reachable(starts, Direction::Outgoing, passes)
    }

    /// These nodes and all that is not after them, by the edges that order waves and pass a test.
    pub fn ancestors(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        passes: impl Fn(&Link) -> bool,
    ) -> ByNode<bool> {
        self.reachable(starts, Direction::Incoming, passes)
    }

    fn reachable(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        direction: Direction,
        passes: impl Fn(&Link) -> bool,
    ) -> ByNode<bool> {
        let mut reached = self.by_node(false);
        let mut stack = Vec::from_iter(starts);
        while let Some(node) = stack.pop() {
            if reached[node] {
                continue;
            }
            reached[node] = true;
            for link in self.links_at(node, direction) {
                if link.order != Order::ByPhase && passes(&link) {
                    stack.push(match direction {
                        Direction::Outgoing => link.later,
                        Direction::Incoming => link.earlier,
                    });
                }
            }
        }
        reached
    }

    /// The strongly connected components of the edges that order waves, earliest first.
    pub(super) fn strong_components(&self) -> impl Iterator<Item = Vec<NodeId>> {
        let wave_edges =
            EdgeFiltered::from_fn(&self.inner, |edge| edge.weight().order != Order::ByPhase);
        // Kosaraju's algorithm as petgraph has it does not recurse, so any chain is safe.
        let components = kosaraju_scc(&wave_edges).into_iter().rev();
        components.map(|nodes| {
            nodes
                .into_iter()
                .map(|node| NodeId::new(node.index()))
                .collect()
        })
    }
}
