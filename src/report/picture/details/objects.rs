//! The details of one app's objects. The index of a node is that of the graph.

use std::collections::HashMap;
use std::ptr;

use super::model::{Details, Node, Reason};
use crate::app::plan::time;
use crate::app::{App, Outcome};
use crate::argocd::phase::{self, Phase};
use crate::graph::{ItemId, Origin};
use crate::report::escape::printable;
use crate::report::gates;
use crate::report::names::wave_title;
use crate::report::picture::draft::arrow_kind;
use crate::report::picture::highlights::Highlights;
use crate::report::picture::model::Picture;
use crate::report::picture::prose::Prose;
use crate::report::reach::is_dependency;
use crate::report::reasons::{place, why_in_wave, why_pulled_forward};
use crate::report::view::View;
use crate::source::SourceMap;

impl Details {
    pub fn of_objects(outcome: &Outcome, sources: Option<&SourceMap>, picture: &Picture) -> Self {
        let graph = &outcome.graph;
        let view = View::of(outcome);
        let highlights = Highlights::of(graph, &outcome.cycles, view.as_ref());
        let mut details = Self::new(picture, &outcome.findings);
        details.nodes = nodes(outcome, view.as_ref(), &highlights);

        // Many edges may share a declaration, and finding its file takes time.
        let mut locations: HashMap<*const Origin, String> = HashMap::new();
        for link in graph.links().filter(|link| is_dependency(graph, link)) {
            let mut location = None;
            if let (Some(origin), Some(sources)) = (link.reason.origin(), sources) {
                let locate = || printable(&sources.locate(&origin.span).to_string());
                let known = locations.entry(ptr::from_ref(origin));
                location = Some(known.or_insert_with(locate).clone());
            }
            let words = format!("{}, because {}", link.order.words(), link.reason.because());
            let reason = Reason {
                location,
                ..Reason::new(&words, arrow_kind(link.reason), highlights.of_edge(link.id))
            };
            details.add_edge(link.earlier.index(), link.later.index(), reason);
        }
        details
    }
}

fn nodes(outcome: &Outcome, view: Option<&View>, highlights: &Highlights) -> Vec<Node> {
    let durations = time::durations(&outcome.app);
    let mut nodes = Vec::new();
    for node in outcome.graph.nodes() {
        let Some(id) = outcome.graph.item(node) else {
            nodes.push(Node {
                is_hub: true,
                ..Node::default()
            });
            continue;
        };
        let mut object = object(&outcome.app, view, id);
        object.seconds = durations[id];
        let note = highlights.of_node(node).sentence();
        object.notes.extend(note.map(Prose::of));
        nodes.push(object);
    }
    if let Some(view) = view {
        note_pulled_forward(view, &mut nodes);
    }
    nodes
}

fn object(app: &App, view: Option<&View>, id: ItemId) -> Node {
    let resource = &app[id];
    let mut node = Node {
        name: printable(&resource.title()),
        ..Node::default()
    };
    if let Some(gate) = app.gate(id) {
        node.about = match gates::awaited_item(gate).or(gate.whole_app()) {
            Some(item) => format!("gate for {}", printable(item)),
            None => "gate".to_owned(),
        };
    }
    if !resource.is_applied() {
        let hook = phase::written_hook(&resource.object);
        let why = format!("It has `{hook}`, so a successful sync does not apply it.");
        node.about = printable(&hook);
        node.place = "no wave".to_owned();
        node.notes.push(Prose::of(&why));
    } else if let Some(view) = view {
        let why = why_in_wave(view, id).unwrap_or_else(|| "nothing holds it back".to_owned());
        node.place = place(view, id);
        node.notes.push(Prose::of(&format!("Why: {why}")));
    } else {
        let phases: Vec<&str> = resource.phases.iter().map(Phase::name).collect();
        node.place = phases.join(", ");
    }
    node
}

fn note_pulled_forward(view: &View, nodes: &mut [Node]) {
    for step in &view.plan.steps {
        for task in &step.tasks {
            if let Some(first_user) = task.pulled_by {
                let why = why_pulled_forward(view, first_user);
                let note = format!("{why}, in {}.", wave_title(step.phase, step.wave));
                nodes[task.id.node().index()].notes.push(Prose::of(&note));
            }
        }
    }
}
