//! The picture of a graph of apps, in columns by the longest path to each. It is for the formats that
//! stand still. The page lays apps out itself, a few at a time.
//!
//! On a platform most apps need the same few providers. To keep that readable, arrows that follow
//! from others go first, and apps with the same arrows are piled up. If that leaves a tangle, the
//! providers with the most arrows lose them, and say so.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use index_vec::{IndexVec, index_vec};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::diagram::{AppDiagram, DiagramEdge};
use super::shapes::{
    Arrow, ArrowKind, Column, EdgeStyle, Form, Highlight, Member, Picture, Shape, ShapeId, Subject,
};
use super::simplify::{drop_implied, merge_parallel, pile_up};

pub fn picture(graph: &AppDiagram, focus: &[usize]) -> Picture {
    let depths = depths(graph);
    let mut shown = shown_nodes(graph, focus);
    shown.sort_by_key(|&node| (depths[node], &graph.nodes[node].name));

    let mut picture = Picture::empty(&graph.caption);
    picture.subject = Subject::Apps;
    let mut shape_ids: HashMap<usize, ShapeId> = HashMap::new();
    for nodes in shown.chunk_by(|&a, &b| depths[a] == depths[b]) {
        let column = picture.columns.push(Column {
            title: depth_title(depths[nodes[0]]),
            seconds: None,
            lanes: 0..0,
        });
        for &node in nodes {
            let app = &graph.nodes[node];
            let member = Member {
                node,
                title: app.name.clone(),
                seconds: app.seconds.unwrap_or(0),
            };
            let shape = Shape {
                name: app.name.clone(),
                kind: app.subtitle.clone(),
                mark: app.mark.clone(),
                is_focus: focus.contains(&node),
                ..Shape::new(Form::Object, column, member)
            };
            shape_ids.insert(node, picture.shapes.push(shape));
        }
    }
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        if let (Some(&from), Some(&to)) = (shape_ids.get(&edge.from), shape_ids.get(&edge.to)) {
            add_arrow(&mut picture, from, to, edge);
        }
    }
    simplify(picture).finish()
}

/// A column has no number of its own, which would be taken for the step of `plan`.
fn depth_title(depth: usize) -> String {
    match depth {
        0 => "Rests on no app".to_owned(),
        1 => "On 1 app".to_owned(),
        _ => format!("On a chain of {depth}"),
    }
}

fn add_arrow(picture: &mut Picture, from: ShapeId, to: ShapeId, edge: &DiagramEdge) {
    for end in [from, to] {
        let shape = &mut picture.shapes[end];
        shape.highlight = shape.highlight.max(edge.highlight);
    }
    picture.arrows.push(Arrow {
        from,
        to,
        kind: ArrowKind::App(edge.style),
        waits: true,
        is_mutual: false,
        highlight: edge.highlight,
        reasons: edge.reasons.iter().cloned().collect(),
    });
}

/// The focus, what it needs, and what needs it. Without a focus, all.
fn shown_nodes(graph: &AppDiagram, focus: &[usize]) -> Vec<usize> {
    let count = graph.nodes.len();
    if focus.is_empty() {
        return (0..count).collect();
    }
    let mut earlier = vec![Vec::new(); count];
    let mut later = earlier.clone();
    for edge in &graph.edges {
        earlier[edge.to].push(edge.from);
        later[edge.from].push(edge.to);
    }
    let (before, after) = (reachable(&earlier, focus), reachable(&later, focus));
    (0..count)
        .filter(|&node| before[node] || after[node])
        .collect()
}

fn reachable(neighbours: &[Vec<usize>], starts: &[usize]) -> Vec<bool> {
    let mut seen = vec![false; neighbours.len()];
    let mut stack = starts.to_vec();
    while let Some(node) = stack.pop() {
        if !seen[node] {
            seen[node] = true;
            stack.extend(&neighbours[node]);
        }
    }
    seen
}

/// An edge's weight is how much it matters that it runs forward.
type Weighted = DiGraph<(), u64>;

/// The column of each app, counted from 0.
fn depths(apps: &AppDiagram) -> Vec<usize> {
    let graph = weighted(apps);
    let mut depths: Vec<Option<usize>> = vec![None; apps.nodes.len()];
    for component in kosaraju_scc(&graph).into_iter().rev() {
        for node in order_within(&graph, &component) {
            let earlier = graph.neighbors_directed(node, Incoming);
            let last = earlier.filter_map(|other| depths[other.index()]).max();
            depths[node.index()] = Some(last.map_or(0, |depth| depth + 1));
        }
    }
    depths.into_iter().flatten().collect()
}

fn weighted(apps: &AppDiagram) -> Weighted {
    let mut graph = Weighted::new();
    for _ in &apps.nodes {
        graph.add_node(());
    }
    for edge in apps.edges.iter().filter(|edge| edge.from != edge.to) {
        let (from, to) = (NodeIndex::new(edge.from), NodeIndex::new(edge.to));
        match edge.style {
            EdgeStyle::Firm | EdgeStyle::Creates => graph.add_edge(from, to, 1 << 32),
            EdgeStyle::FirstSync | EdgeStyle::Updates => graph.add_edge(from, to, 1 << 16),
            // The columns show the order that a sync has, so this arrow points back.
            EdgeStyle::Reversed => graph.add_edge(to, from, 1 << 16),
            EdgeStyle::NotHeld | EdgeStyle::Soft => graph.add_edge(from, to, 1),
        };
    }
    graph
}

/// Takes the node of a strongly connected component that the rest hold least, again and again. Of
/// equals, it takes the one that most others need.
fn order_within(graph: &Weighted, component: &[NodeIndex]) -> Vec<NodeIndex> {
    let mut members = component.to_vec();
    members.sort_unstable();
    let position = |node: NodeIndex| members.binary_search(&node).ok();
    let mut held = vec![0; members.len()];
    let mut needed_by = vec![0; members.len()];
    for (at, &node) in members.iter().enumerate() {
        for edge in graph.edges_directed(node, Outgoing) {
            needed_by[at] += 1;
            if let Some(later) = position(edge.target()) {
                held[later] += edge.weight();
            }
        }
    }

    let key = |at: usize, held: u64| (held, Reverse(needed_by[at]), at);
    let mut queue: BTreeSet<_> = (0..members.len()).map(|at| key(at, held[at])).collect();
    let mut order = Vec::new();
    while let Some((_, _, at)) = queue.pop_first() {
        order.push(members[at]);
        for edge in graph.edges_directed(members[at], Outgoing) {
            if let Some(later) = position(edge.target())
                && queue.remove(&key(later, held[later]))
            {
                held[later] -= edge.weight();
                queue.insert(key(later, held[later]));
            }
        }
    }
    order
}

/// A picture with no more apps and arrows than this is drawn as it is.
const MAX_SHAPES_PLAIN: usize = 30;
const MAX_ARROWS: usize = 60;
/// A provider with fewer arrows keeps them.
const MIN_ARROWS_LEFT_OUT: usize = 6;
const MAX_PROVIDERS_DETACHED: usize = 40;

pub fn simplify(mut picture: Picture) -> Picture {
    merge_parallel(&mut picture.arrows);
    if picture.shapes.len() <= MAX_SHAPES_PLAIN && picture.arrows.len() <= MAX_ARROWS {
        return picture;
    }
    let mut simplest = reduced(picture.clone());
    for provider in providers(&picture) {
        if simplest.arrows.len() <= MAX_ARROWS {
            break;
        }
        detach(&mut picture, provider);
        simplest = reduced(picture.clone());
    }
    simplest
}

fn reduced(mut picture: Picture) -> Picture {
    // A path stands for an arrow only if it holds at least as well.
    use EdgeStyle::{Firm, FirstSync, NotHeld, Soft};
    for weakest in [Firm, FirstSync, NotHeld, Soft] {
        let styles = ArrowKind::App(Firm)..=ArrowKind::App(weakest);
        drop_implied(
            &mut picture,
            |arrow| styles.contains(&arrow.kind),
            |arrow| is_ordinary(arrow) && holds_like(arrow, weakest),
        );
    }
    pile_up(&mut picture);
    picture
}

fn holds_like(arrow: &Arrow, style: EdgeStyle) -> bool {
    match arrow.kind {
        // An arrow from a parent to its child is no need, so any path can stand for it.
        ArrowKind::App(EdgeStyle::Creates) => style >= EdgeStyle::NotHeld,
        kind => kind == ArrowKind::App(style),
    }
}

/// What is at fault, or stands out, is always drawn.
fn is_ordinary(arrow: &Arrow) -> bool {
    arrow.highlight == Highlight::None && arrow.kind != ArrowKind::App(EdgeStyle::Reversed)
}

/// The apps that may lose their arrows, those with the most first.
fn providers(picture: &Picture) -> Vec<ShapeId> {
    let mut counts: IndexVec<ShapeId, usize> = index_vec![0; picture.shapes.len()];
    for arrow in picture.arrows.iter().filter(|arrow| is_ordinary(arrow)) {
        counts[arrow.from] += 1;
    }
    let mut providers: Vec<ShapeId> = picture.shapes.indices().collect();
    providers.retain(|&id| counts[id] >= MIN_ARROWS_LEFT_OUT && !picture.shapes[id].is_focus);
    providers.sort_by_key(|&id| Reverse(counts[id]));
    providers.truncate(MAX_PROVIDERS_DETACHED);
    providers
}

fn detach(picture: &mut Picture, provider: ShapeId) {
    let before = picture.arrows.len();
    let shapes = &picture.shapes;
    picture
        .arrows
        .retain(|arrow| arrow.from != provider || !is_ordinary(arrow) || shapes[arrow.to].is_focus);
    picture.shapes[provider].arrows_left_out = before - picture.arrows.len();
}
