//! A shape for each app, and an arrow for each edge.

use std::collections::HashMap;

use super::crowd;
use super::graph::{AppDiagram, DiagramEdge};
use super::levels::levels;
use crate::report::picture::model::{
    Arrow, ArrowKind, Column, Form, Member, Picture, Shape, ShapeId, Subject,
};

pub fn picture(graph: &AppDiagram, focus: &[usize]) -> Picture {
    let levels = levels(graph);
    let mut shown = shown_nodes(graph, focus);
    shown.sort_by_key(|&node| (levels[node], &graph.nodes[node].name));

    let mut picture = Picture::empty(&graph.caption);
    picture.subject = Subject::Apps;
    let mut shape_ids: HashMap<usize, ShapeId> = HashMap::new();
    for level in shown.chunk_by(|&a, &b| levels[a] == levels[b]) {
        let column = picture.columns.push(Column {
            title: level_title(levels[level[0]]),
            seconds: None,
            lanes: 0..0,
        });
        for &node in level {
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
    crowd::simplify(picture).finish()
}

pub fn level_title(level: usize) -> String {
    format!("Level {}", level + 1)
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
