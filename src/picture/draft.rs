//! From an outcome to its picture: a column for each wave, a shape for each node, and an arrow for
//! each dependency. The cycles stand out, or else the critical path.

use std::collections::{HashMap, HashSet, VecDeque};

use index_vec::IndexVec;

use super::shapes::{
    Arrow, ArrowKind, Column, ColumnId, Form, Highlight, Member, Picture, Reasons, Shape, ShapeId,
    Subject,
};
use super::{labels, layout, simplify};
use crate::argocd::phase::Phase;
use crate::finding::words;
use crate::graph::cycle::{Components, Cycle};
use crate::graph::{ByItem, EdgeId, Graph, ItemId, Link, NodeId, Order, Reason, Role};
use crate::view::plan::View;
use crate::view::reach::{Direction, is_dependency, reachable};
use crate::view::reasons::{self, wave_title};
use crate::waves::{App, Outcome, plan};

impl Picture {
    /// With a focus, only those objects, what they wait for, and what waits for them. The focus
    /// must be sorted.
    pub fn of(outcome: &Outcome, focus: &[ItemId]) -> Self {
        let mut picture = draw(outcome, focus);
        simplify::run(&mut picture);
        picture.finish()
    }

    /// The last steps, once it is settled which shapes and arrows there are.
    pub fn finish(mut self) -> Self {
        labels::assign(&mut self);
        layout::assign_lanes(&mut self);
        // The arrows that matter most come last, and so are drawn on top.
        self.arrows.sort_by_key(|arrow| {
            let is_declared = arrow.kind == ArrowKind::Declared;
            (arrow.highlight, is_declared, arrow.from, arrow.to)
        });
        self
    }
}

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
        durations: plan::durations(&outcome.app),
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
            name = reasons::awaited_item(gate)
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

pub struct ColumnContents {
    pub column: Column,
    pub items: Vec<ItemId>,
}

impl ColumnContents {
    fn new(title: &str) -> Self {
        let column = Column {
            title: title.to_owned(),
            seconds: None,
            lanes: 0..0,
        };
        let items = Vec::new();
        Self { column, items }
    }
}

/// The columns from left to right. Some may be empty.
fn columns(app: &App, view: Option<&View>, focus: &[ItemId]) -> Vec<ColumnContents> {
    let mut columns = match view {
        Some(view) => waves(view),
        None => phases(app),
    };
    columns.push(not_applied(app, focus));
    columns
}

fn waves(view: &View) -> Vec<ColumnContents> {
    let mut columns = Vec::new();
    for step in &view.plan.steps {
        let mut contents = ColumnContents::new(&wave_title(step.phase, step.wave));
        contents.column.seconds = Some(plan::of_step(step, &view.durations));
        contents.items = step.tasks.iter().map(|task| task.id).collect();
        columns.push(contents);
    }
    columns
}

fn phases(app: &App) -> Vec<ColumnContents> {
    let mut columns = Vec::new();
    for phase in Phase::ALL {
        let mut contents = ColumnContents::new(phase.name());
        for (id, resource) in app.items() {
            if resource.phases.contains(phase) {
                contents.items.push(id);
            }
        }
        columns.push(contents);
    }
    columns
}

/// What a sync doesn't apply is drawn only on request.
fn not_applied(app: &App, focus: &[ItemId]) -> ColumnContents {
    let mut contents = ColumnContents::new("Not applied");
    for &id in focus {
        if !app[id].is_applied() {
            contents.items.push(id);
        }
    }
    contents
}

pub struct Highlights {
    highlight: Highlight,
    /// Each node's position along its cycle or path.
    positions: HashMap<NodeId, usize>,
    edges: HashSet<EdgeId>,
}

impl Highlights {
    pub fn of(graph: &Graph, cycles: &[Cycle], view: Option<&View>) -> Self {
        match view {
            Some(view) => Self::critical_path(graph, &view.critical_path.ids),
            None => Self::cycles(graph, cycles),
        }
    }

    fn critical_path(graph: &Graph, path: &[ItemId]) -> Self {
        let mut positions = HashMap::new();
        for (position, &id) in path.iter().enumerate() {
            positions.insert(id.node(), position);
        }
        let mut edges = HashSet::new();
        let mut reached_by = HashMap::new();
        for pair in path.windows(2) {
            let (earlier, later) = (pair[0].node(), pair[1].node());
            edges.extend(edges_between(graph, earlier, later, &mut reached_by));
        }
        Self {
            highlight: Highlight::CriticalPath,
            positions,
            edges,
        }
    }

    /// A cycle is only the shortest of its component. Every other edge there is on a loop too.
    fn cycles(graph: &Graph, cycles: &[Cycle]) -> Self {
        let components = Components::new(graph);
        let mut cyclic = components.table(false);
        let mut positions = HashMap::new();
        for cycle in cycles {
            for (position, &edge) in cycle.iter().rev().enumerate() {
                let node = graph.link(edge).later;
                positions.insert(node, position);
                cyclic[components.of(node)] = true;
            }
        }
        let mut edges = HashSet::new();
        for link in graph.links() {
            if components.contains(&link) && cyclic[components.of(link.later)] {
                edges.insert(link.id);
                positions.entry(link.later).or_insert(usize::MAX);
            }
        }
        Self {
            highlight: Highlight::Cycle,
            positions,
            edges,
        }
    }

    pub fn of_node(&self, node: NodeId) -> Highlight {
        if self.positions.contains_key(&node) {
            self.highlight
        } else {
            Highlight::None
        }
    }

    pub fn of_edge(&self, edge: EdgeId) -> Highlight {
        if self.edges.contains(&edge) {
            self.highlight
        } else {
            Highlight::None
        }
    }

    /// A node that doesn't stand out comes after all that do.
    pub fn position(&self, node: NodeId) -> usize {
        self.positions.get(&node).copied().unwrap_or(usize::MAX)
    }
}

/// The edges by which one object waits for another: past hubs, and past objects that it may not
/// precede. The search runs backwards, from the later one.
///
/// The searches along a path share `reached_by`, so that together they follow no edge twice.
fn edges_between<'a>(
    graph: &'a Graph,
    earlier: NodeId,
    later: NodeId,
    reached_by: &mut HashMap<NodeId, Link<'a>>,
) -> Vec<EdgeId> {
    let mut queue = VecDeque::from([later]);
    while let Some(node) = queue.pop_front() {
        for link in graph.before(node) {
            if !is_dependency(graph, &link) {
                continue;
            }
            if link.earlier == earlier {
                return retrace(link, later, reached_by);
            }
            let may_pass =
                link.order == Order::NotBefore || graph.role(link.earlier) == Role::Group;
            if may_pass && link.earlier != later && !reached_by.contains_key(&link.earlier) {
                reached_by.insert(link.earlier, link);
                queue.push_back(link.earlier);
            }
        }
    }
    Vec::new()
}

/// The edges from the one at which a search ended back to the node at which it began.
fn retrace(last: Link, start: NodeId, reached_by: &HashMap<NodeId, Link>) -> Vec<EdgeId> {
    let mut edges = vec![last.id];
    let mut node = last.later;
    while node != start
        && let Some(link) = reached_by.get(&node)
    {
        edges.push(link.id);
        node = link.later;
    }
    edges
}
