//! What must come before what, and why.
//!
//! Node `n` is the app's resource `n`. Further nodes are hubs, which stand for many resources at once, so that a
//! selector costs one edge for each object and not one for each pair. An edge runs from the earlier to the later.

mod cycle;
mod declared;
pub mod earliest;
mod group;
pub mod infer;
mod unchecked;

use std::rc::Rc;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::app::{App, Id};
use crate::finding::{Code, Finding, Span};
use crate::limits;
use crate::settings::Infer;
pub use infer::Rule;

/// A resource or a hub.
pub type Node = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// In a later wave.
    After,
    /// In the same wave or a later one. A loop of these is one wave.
    NotBefore,
    /// In a later phase, which no wave changes.
    ByPhase,
}

/// The words of a declaration.
#[derive(Debug)]
pub struct Said {
    /// Its annotation, without the prefix.
    pub key: &'static str,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Declared(Rc<Said>),
    /// The later end waits for the earlier, which is a gate, or is a gate that waits for the earlier.
    Gate(Rc<Said>),
    Inferred(&'static Rule),
    /// The later end is a hub that stands for the earlier.
    Member,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub order: Order,
    pub reason: Reason,
}

/// An edge with its ends.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub index: EdgeIndex,
    pub earlier: Node,
    pub later: Node,
    pub edge: &'a Edge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Resource,
    /// A hub for the objects that a selector, a glob or a rule matches.
    Group,
    /// A hub for all of a phase or a tier. What follows it is in the last wave.
    Barrier,
}

pub struct Graph {
    inner: DiGraph<Role, Edge>,
    /// The shortest loop of each knot of declarations that can't all hold. The graph has an order if there is none.
    pub loops: Vec<Vec<EdgeIndex>>,
    doubts: Vec<infer::Doubt>,
}

pub fn build(app: &App, findings: &mut Vec<Finding>) -> Graph {
    let mut graph = Graph {
        inner: DiGraph::new(),
        loops: Vec::new(),
        doubts: Vec::new(),
    };
    app.resources
        .iter()
        .for_each(|_| _ = graph.inner.add_node(Role::Resource));
    let needs = declared::add(&mut graph, app, findings);
    unchecked::report(app, &needs, findings);
    graph.loops = cycle::find(&graph);
    findings.extend(
        graph
            .loops
            .iter()
            .map(|edges| cycle::report(&graph, app, edges)),
    );
    if graph.loops.is_empty() && app.settings.order.infer != Infer::None {
        infer::add(&mut graph, app, &needs);
    }
    if graph.is_full() {
        let message = format!(
            "the dependencies need more than the limit of {} edges",
            limits::EDGES
        );
        findings.push(
            Finding::error(Code::Limit, message).help("let objects share one selector or glob"),
        );
    }
    tracing::debug!(
        "the graph has {} nodes and {} edges",
        graph.len(),
        graph.inner.edge_count()
    );
    graph
}

impl Graph {
    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.inner.node_count()
    }

    pub fn role(&self, node: Node) -> Role {
        self.inner[NodeIndex::new(node)]
    }

    fn is_full(&self) -> bool {
        self.inner.edge_count() >= limits::EDGES
    }

    fn add(&mut self, earlier: Node, later: Node, order: Order, reason: Reason) {
        if !self.is_full() {
            self.inner.add_edge(
                NodeIndex::new(earlier),
                NodeIndex::new(later),
                Edge { order, reason },
            );
        }
    }

    fn add_hub(&mut self, role: Role, members: impl IntoIterator<Item = Id>) -> Node {
        let hub = self.inner.add_node(role).index();
        members
            .into_iter()
            .for_each(|member| self.add(member, hub, Order::NotBefore, Reason::Member));
        hub
    }

    /// The numbers of nodes and edges, to which [`Self::rewind`] returns.
    fn mark(&self) -> (usize, usize) {
        (self.len(), self.inner.edge_count())
    }

    fn rewind(&mut self, (nodes, edges): (usize, usize)) {
        (edges..self.inner.edge_count())
            .rev()
            .for_each(|edge| _ = self.inner.remove_edge(EdgeIndex::new(edge)));
        (nodes..self.len())
            .rev()
            .for_each(|node| _ = self.inner.remove_node(NodeIndex::new(node)));
    }

    /// These nodes and all that is not before them, by way of the edges that order waves and pass a test.
    fn descendants(
        &self,
        nodes: impl IntoIterator<Item = Node>,
        passes: impl Fn(&Link) -> bool,
    ) -> Vec<bool> {
        self.reach(nodes, |node| {
            self.after(node)
                .filter(|link| link.gap().is_some() && passes(link))
                .map(|link| link.later)
        })
    }

    /// The same the other way.
    fn ancestors(
        &self,
        nodes: impl IntoIterator<Item = Node>,
        passes: impl Fn(&Link) -> bool,
    ) -> Vec<bool> {
        self.reach(nodes, |node| {
            self.before(node)
                .filter(|link| link.gap().is_some() && passes(link))
                .map(|link| link.earlier)
        })
    }

    fn reach<I: Iterator<Item = Node>>(
        &self,
        nodes: impl IntoIterator<Item = Node>,
        next: impl Fn(Node) -> I,
    ) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.len()], Vec::from_iter(nodes));
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                open.extend(next(node));
            }
        }
        reached
    }

    pub fn link(&self, index: EdgeIndex) -> Link<'_> {
        let edge = &self.inner.raw_edges()[index.index()];
        Link {
            index,
            earlier: edge.source().index(),
            later: edge.target().index(),
            edge: &edge.weight,
        }
    }

    /// Every edge, in the order in which they were added.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.inner.edge_indices().map(|index| self.link(index))
    }

    /// The edges from what a node comes after, newest first.
    pub fn before(&self, node: Node) -> impl Iterator<Item = Link<'_>> {
        self.inner
            .edges_directed(NodeIndex::new(node), Incoming)
            .map(|edge| self.link(edge.id()))
    }

    /// The edges to what comes after a node, newest first.
    pub fn after(&self, node: Node) -> impl Iterator<Item = Link<'_>> {
        self.inner
            .edges_directed(NodeIndex::new(node), Outgoing)
            .map(|edge| self.link(edge.id()))
    }

    /// The resources that a node stands for: a hub's members, or a resource itself.
    pub fn members(&self, node: Node) -> impl Iterator<Item = Id> {
        let is_hub = self.role(node) != Role::Resource;
        self.before(node)
            .take_while(move |_| is_hub)
            .map(|link| link.earlier)
            .chain((!is_hub).then_some(node))
    }
}

impl Link<'_> {
    /// How many waves must lie between its ends, or `None` where phases already order them.
    pub fn gap(&self) -> Option<i64> {
        match self.edge.order {
            Order::After => Some(1),
            Order::NotBefore => Some(0),
            Order::ByPhase => None,
        }
    }
}

impl Order {
    pub fn words(self) -> &'static str {
        match self {
            Self::After => "after",
            Self::NotBefore => "not before",
            Self::ByPhase => "in a later phase than",
        }
    }
}

impl Reason {
    pub fn said(&self) -> Option<&Said> {
        match self {
            Self::Declared(said) | Self::Gate(said) => Some(said),
            _ => None,
        }
    }

    /// Ends the sentence "X is after Y, because …".
    pub fn because(&self) -> String {
        match self {
            Self::Declared(said) if said.key == "last" => "it is marked `last`".to_owned(),
            Self::Declared(said) | Self::Gate(said) => format!("of `{}: {}`", said.key, said.text),
            Self::Inferred(rule) => rule.because.clone(),
            Self::Member => "it is one of a group".to_owned(),
        }
    }
}
