//! The first draft of a picture: a shape for each node, and an arrow for each dependency.

use super::marks::Marks;
use super::{Arrow, Column, Form, Picture, Shape, Stroke};
use crate::app::{App, Id};
use crate::argocd::phase::Phase;
use crate::finding::words;
use crate::graph::earliest::Components;
use crate::graph::{Graph, Link, Node, Order, Reason, Role};
use crate::pipeline::Outcome;
use crate::report::reach::{self, Way, is_dependency};
use crate::report::view::awaited_by;
use crate::report::{View, title};
use crate::schedule::order::Task;
use crate::schedule::time;

pub fn draw(outcome: &Outcome, view: Option<&View>, focus: &[Id]) -> Picture {
    let (app, graph) = (&outcome.app, &outcome.graph);
    let (marks, shown) = (Marks::of(graph, view), shown(graph, focus));
    let durations = time::durations(app);
    let mut columns = Vec::new();
    let mut shapes: Vec<(Node, Shape)> = Vec::new();
    let mut first_column: Vec<Option<usize>> = vec![None; graph.len()];
    for (column, mut tasks) in view
        .map_or_else(|| phases(app), waves)
        .into_iter()
        .chain([left_out(app, focus)])
    {
        tasks.retain(|task| shown[task.id]);
        for &task in &tasks {
            let (id, resource) = (task.id, &app[task.id]);
            let label = title(resource);
            let (kind, name) = label.split_once('/').unwrap_or(("", &label));
            let (form, kind, name) = match resource.is_gate {
                true => (Form::Gate, "gate", awaited_by(graph, id).unwrap_or(name)),
                false => (Form::Object, kind, name),
            };
            first_column[id].get_or_insert(columns.len());
            let shape = Shape {
                form,
                column: columns.len(),
                lane: 0,
                name: name.to_owned(),
                kind: kind.to_owned(),
                takes: durations[id],
                why: view.map(|view| view.why_task(task)).unwrap_or_default(),
                mark: marks.of_node(id),
                is_focus: focus.binary_search(&id).is_ok(),
                objects: vec![label],
            };
            shapes.push((id, shape));
        }
        columns.extend((!tasks.is_empty()).then_some(column));
    }
    for hub in (0..graph.len()).filter(|&node| shown[node] && graph.role(node) == Role::Group) {
        let column = graph
            .members(hub)
            .filter_map(|member| first_column[member])
            .max();
        shapes.extend(column.map(|column| (hub, hub_shape(graph, hub, column, &marks))));
    }

    let components = Components::of(graph);
    shapes.sort_by_key(|&(node, _)| (components.of[node], marks.position(node)));
    // A hook of several phases has its arrows in the first.
    let mut shape_of: Vec<Option<usize>> = vec![None; graph.len()];
    shapes
        .iter()
        .enumerate()
        .for_each(|(at, (node, _))| _ = shape_of[*node].get_or_insert(at));
    let arrow = |link: Link| {
        // An edge into a hub has no reason of its own, and looks like the first one out of it.
        let reason = &graph
            .after(link.later)
            .next()
            .filter(|_| is_member(&link))
            .unwrap_or(link)
            .edge
            .reason;
        Some(Arrow {
            from: shape_of[link.earlier]?,
            to: shape_of[link.later]?,
            stroke: stroke(reason),
            waits: link.edge.order != Order::NotBefore,
            is_mutual: false,
            mark: marks.of_edge(link.index),
            because: reason.because(),
        })
    };
    let arrows = graph
        .links()
        .filter(|link| link.earlier != link.later && is_dependency(graph, link))
        .filter_map(arrow)
        .collect();
    let shapes = shapes.into_iter().map(|(_, shape)| shape).collect();
    Picture {
        caption: caption(graph, view),
        columns,
        shapes,
        arrows,
    }
}

fn is_member(link: &Link) -> bool {
    matches!(link.edge.reason, Reason::Member)
}

fn stroke(reason: &Reason) -> Stroke {
    match reason {
        Reason::Declared(_) | Reason::Member => Stroke::Declared,
        Reason::Gate(_) => Stroke::Gate,
        Reason::Inferred(_) => Stroke::Inferred,
    }
}

fn shown(graph: &Graph, focus: &[Id]) -> Vec<bool> {
    if focus.is_empty() {
        vec![true; graph.len()]
    } else {
        reach::around(graph, focus, &[Way::Earlier, Way::Later])
    }
}

fn column(title: String, time: String, ids: impl Iterator<Item = Id>) -> (Column, Vec<Task>) {
    (
        Column {
            title,
            time,
            lanes: 0..0,
        },
        ids.map(|id| Task {
            id,
            pulled_by: None,
        })
        .collect(),
    )
}

fn waves(view: &View) -> Vec<(Column, Vec<Task>)> {
    let steps = view.plan.steps.iter().map(|step| {
        let title = format!("{} wave {}", step.phase.name(), step.wave);
        let time = format!("{} s", time::of_step(step, &view.durations));
        (
            Column {
                title,
                time,
                lanes: 0..0,
            },
            step.tasks.clone(),
        )
    });
    steps.collect()
}

fn phases(app: &App) -> Vec<(Column, Vec<Task>)> {
    let members = |phase| {
        app.iter()
            .filter(move |(_, one)| one.phases.contains(phase))
            .map(|(id, _)| id)
    };
    Phase::ALL
        .map(|phase| column(phase.name().to_owned(), String::new(), members(phase)))
        .into()
}

/// What a sync doesn't apply is drawn only on request.
fn left_out(app: &App, focus: &[Id]) -> (Column, Vec<Task>) {
    column(
        "Not applied".to_owned(),
        String::new(),
        focus.iter().copied().filter(|&id| !app[id].is_applied()),
    )
}

fn hub_shape(graph: &Graph, hub: Node, column: usize, marks: &Marks) -> Shape {
    Shape {
        form: Form::Hub,
        column,
        lane: 0,
        name: format!("all {}", graph.members(hub).count()),
        kind: String::new(),
        takes: 0,
        objects: Vec::new(),
        why: "the objects that one selector, glob or rule matches".to_owned(),
        mark: marks.of_node(hub),
        is_focus: false,
    }
}

fn caption(graph: &Graph, view: Option<&View>) -> String {
    let Some(view) = view else {
        return match graph.loops.len() {
            0 => "No waves: the input has errors".to_owned(),
            loops => format!(
                "No waves: the dependencies have {}",
                words::count(loops, "cycle")
            ),
        };
    };
    let length = view.length();
    let mut caption = format!(
        "{}, about {} s",
        words::count(length.waves, "wave"),
        length.seconds
    );
    if let Some(written) = view.hand_written() {
        caption += &format!(
            " · hand-written: {}, {} s",
            words::count(written.waves, "wave"),
            written.seconds
        );
    }
    caption + &format!(" · critical path: {} s", view.critical.seconds)
}
