//! The first draft of a picture: a shape for each node, and an arrow for each dependency.

use std::collections::{HashMap, HashSet};

use index_vec::IndexVec;

use super::columns::columns;
use super::highlights::Highlights;
use super::model::{
    Arrow, ArrowKind, Column, ColumnId, Form, Member, Picture, Shape, ShapeId, Subject,
};
use super::reasons::Reasons;
use crate::app::plan::time;
use crate::app::{App, Outcome};
use crate::finding::words;
use crate::graph::components::Components;
use crate::graph::cycle::Cycle;
use crate::graph::{ByItem, Graph, ItemId, Link, NodeId, Order, Reason, Role};
use crate::report::gates;
use crate::report::reach::{Direction, is_dependency, reachable};
use crate::report::view::View;

pub fn draw(outcome: &Outcome, focus: &[ItemId]) -> Picture {
    let graph = &outcome.graph;
    let view = View::of(outcome);
    let view = view.as_ref();
    let mut draft = Draft {
        app: &outcome.app,
        graph,
        cycles: &outcome.cycles,
        view,
        focus,
        focused_nodes: focused_nodes(graph, focus),
        highlights: Highlights::of(graph, &outcome.cycles, view),
        durations: time::durations(&outcome.app),
        columns: IndexVec::new(),
        shapes: Vec::new(),
        first_column: HashMap::new(),
    };
    draft.add_resources();
    draft.add_hubs();
    draft.finish()
}

/// The focus, what it waits for, and what waits for it.
fn focused_nodes(graph: &Graph, focus: &[ItemId]) -> HashSet<NodeId> {
    let starts: Vec<NodeId> = focus.iter().map(|&id| id.node()).collect();
    let mut nodes = reachable(graph, &starts, Direction::Earlier);
    nodes.extend(reachable(graph, &starts, Direction::Later));
    nodes
}

struct Draft<'a> {
    app: &'a App,
    graph: &'a Graph,
    cycles: &'a [Cycle],
    /// `None` where an error prevents a plan.
    view: Option<&'a View<'a>>,
    focus: &'a [ItemId],
    focused_nodes: HashSet<NodeId>,
    highlights: Highlights,
    /// In seconds.
    durations: ByItem<u64>,

    columns: IndexVec<ColumnId, Column>,
    shapes: Vec<NodeShape>,
    /// A hook of several phases has a shape in a column of each.
    first_column: HashMap<ItemId, ColumnId>,
}

struct NodeShape {
    node: NodeId,
    shape: Shape,
}

impl Draft<'_> {
    fn is_shown(&self, node: NodeId) -> bool {
        self.focus.is_empty() || self.focused_nodes.contains(&node)
    }

    fn add_resources(&mut self) {
        for mut contents in columns(self.app, self.view, self.focus) {
            contents.items.retain(|id| self.is_shown(id.node()));
            if contents.items.is_empty() {
                continue;
            }
            let column = self.columns.push(contents.column);
            for id in contents.items {
                self.first_column.entry(id).or_insert(column);
                self.shapes.push(NodeShape {
                    node: id.node(),
                    shape: self.resource_shape(id, column),
                });
            }
        }
    }

    fn resource_shape(&self, id: ItemId, column: ColumnId) -> Shape {
        let title = self.app[id].title();
        let (mut kind, mut name) = title.split_once('/').unwrap_or(("", &title));
        let mut form = Form::Object;
        if let Some(gate) = self.app.gate(id) {
            form = Form::Gate;
            kind = "gate";
            // What a gate waits for says more than the name of its Job.
            name = gates::awaited_item(gate)
                .or(gate.whole_app())
                .unwrap_or(name);
        }
        let member = Member {
            node: id.node().index(),
            title: title.clone(),
            seconds: self.durations[id],
        };
        Shape {
            name: name.to_owned(),
            kind: kind.to_owned(),
            highlight: self.highlights.of_node(id.node()),
            is_focus: self.focus.binary_search(&id).is_ok(),
            ..Shape::new(form, column, member)
        }
    }

    /// Each hub stands in the column of its last member.
    fn add_hubs(&mut self) {
        for hub in self.graph.nodes() {
            if self.graph.role(hub) != Role::Group || !self.is_shown(hub) {
                continue;
            }
            let members = self.graph.members(hub);
            let columns = members
                .iter()
                .filter_map(|member| self.first_column.get(member));
            let Some(&column) = columns.max() else {
                continue;
            };
            let member = Member {
                node: hub.index(),
                title: String::new(),
                seconds: 0,
            };
            let shape = Shape {
                name: format!("all {}", members.len()),
                highlight: self.highlights.of_node(hub),
                ..Shape::new(Form::Hub, column, member)
            };
            self.shapes.push(NodeShape { node: hub, shape });
        }
    }

    /// Numbers the shapes so that arrows run forward, and adds the arrows.
    fn finish(mut self) -> Picture {
        let components = Components::new(self.graph);
        self.shapes.sort_by_key(|shape| {
            let position_in_cycle = self.highlights.position(shape.node);
            (components.of(shape.node), position_in_cycle)
        });
        let mut shapes = IndexVec::new();
        let mut shape_ids = HashMap::new();
        for NodeShape { node, shape } in self.shapes {
            let id = shapes.push(shape);
            // A hook of several phases has its arrows in the first.
            shape_ids.entry(node).or_insert(id);
        }
        let caption = match self.view {
            Some(view) => plan_caption(view),
            None => error_caption(self.cycles),
        };
        Picture {
            subject: Subject::Objects,
            caption,
            columns: self.columns,
            shapes,
            arrows: arrows(self.graph, &shape_ids, &self.highlights),
        }
    }
}

fn arrows(graph: &Graph, shapes: &HashMap<NodeId, ShapeId>, highlights: &Highlights) -> Vec<Arrow> {
    let mut arrows = Vec::new();
    let mut reasons_by_hub = HashMap::new();
    for link in graph.links() {
        if link.earlier == link.later || !is_dependency(graph, &link) {
            continue;
        }
        let (Some(&from), Some(&to)) = (shapes.get(&link.earlier), shapes.get(&link.later)) else {
            continue;
        };
        let reason = shown_reason(graph, link);
        let reasons = if matches!(link.reason, Reason::Member) {
            let known = reasons_by_hub.entry(link.later);
            known
                .or_insert_with(|| reasons_after(graph, link.later))
                .clone()
        } else {
            Reasons::from_iter([reason.because()])
        };
        arrows.push(Arrow {
            from,
            to,
            kind: arrow_kind(reason),
            waits: link.order != Order::NotBefore,
            is_mutual: false,
            highlight: highlights.of_edge(link.id),
            reasons,
        });
    }
    arrows
}

pub fn arrow_kind(reason: &Reason) -> ArrowKind {
    match reason {
        Reason::Declared(_) | Reason::Implied(_) | Reason::Member => ArrowKind::Declared,
        Reason::Gate(_) => ArrowKind::Gate,
        Reason::Inferred(_) => ArrowKind::Inferred,
    }
}

fn reasons_after(graph: &Graph, hub: NodeId) -> Reasons {
    graph.after(hub).map(|link| link.reason.because()).collect()
}

/// An edge into a hub has no reason of its own, and looks like the first one out of it.
fn shown_reason<'a>(graph: &'a Graph, link: Link<'a>) -> &'a Reason {
    if matches!(link.reason, Reason::Member)
        && let Some(out_of_hub) = graph.after(link.later).next()
    {
        return out_of_hub.reason;
    }
    link.reason
}

fn plan_caption(view: &View) -> String {
    let estimate = view.estimate();
    let waves = words::count(estimate.waves, "wave");
    let mut caption = format!("{waves}, about {} s", estimate.seconds);
    if let Some(written) = view.hand_written_estimate() {
        let waves = words::count(written.waves, "wave");
        caption += &format!(" · hand-written: {waves}, {} s", written.seconds);
    }
    caption + &format!(" · critical path: {} s", view.critical_path.seconds)
}

fn error_caption(cycles: &[Cycle]) -> String {
    if cycles.is_empty() {
        return "No waves: the input has errors".to_owned();
    }
    let cycles = words::count(cycles.len(), "cycle");
    format!("No waves: the dependencies have {cycles}")
}
