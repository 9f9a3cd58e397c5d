//! What the page of a graph of apps is given.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::details::{Details, Node, Reason, Term};
use super::diagram::{AppDiagram, DiagramEdge, DiagramNode};
use super::html::Waves;
use super::labels::{Prose, mark_words};
use super::legend::Entry;
use super::shapes::{ArrowKind, EdgeStyle, Highlight, Subject};
use crate::view::text::printable;

/// With the apps' own pictures, each once.
pub fn details<'a>(graph: &'a AppDiagram, focus: &[usize]) -> (Details, Vec<&'a Waves>) {
    let findings = graph.findings.iter();
    let findings = findings.map(|(finding, apps)| (finding, apps.as_slice()));
    let mut details = Details::new(Subject::Apps, &graph.caption, findings);
    details.focus = focus.to_vec();
    details.causes.clone_from(&graph.causes);
    details.first_sync.clone_from(&graph.first_sync);
    details.legend = Term::arrows(|entry| is_drawn(graph, entry));
    for (name, meaning) in graph.glossary {
        details.legend.push(Term::word(name, meaning));
    }

    let mut distinct = Vec::new();
    let mut indices: HashMap<&Waves, usize> = HashMap::new();
    for app in &graph.nodes {
        let waves = app.waves.as_ref().map(|waves| {
            *indices.entry(waves).or_insert_with(|| {
                distinct.push(waves);
                distinct.len() - 1
            })
        });
        details.nodes.push(node(app, waves));
    }
    for edge in sorted_edges(graph) {
        let kind = ArrowKind::App(edge.style);
        let reason = Reason {
            evidence: edge.reasons.iter().map(|line| Prose::of(line)).collect(),
            ..Reason::new(kind.name(), kind, edge.highlight)
        };
        details.add_edge(edge.from, edge.to, reason);
    }
    (details, distinct)
}

fn is_drawn(graph: &AppDiagram, entry: &Entry) -> bool {
    graph.edges.iter().any(|edge| match entry.highlight {
        Highlight::None => ArrowKind::App(edge.style) == entry.kind,
        highlight => edge.highlight == highlight,
    })
}

fn node(app: &DiagramNode, waves: Option<usize>) -> Node {
    let step = app.step.map(|step| format!("step {step}"));
    Node {
        name: printable(&app.name),
        about: printable(&app.subtitle),
        place: step.unwrap_or_default(),
        seconds: app.seconds.unwrap_or(0),
        mark: app.mark.as_ref().map(mark_words),
        tone: app.mark.as_ref().map(|mark| mark.tone),
        notes: app.notes.iter().map(|note| Prose::of(note)).collect(),
        accounts: app.accounts.clone(),
        is_hub: false,
        waves,
    }
}

/// The page's lists are in this order, as those of `explain` are: what is least held comes first, and
/// what is soft last.
fn sorted_edges(graph: &AppDiagram) -> Vec<&DiagramEdge> {
    let mut edges: Vec<&DiagramEdge> = graph.edges.iter().collect();
    edges.sort_by_key(|edge| {
        let style = edge.style;
        let rank = (
            style == EdgeStyle::Soft,
            style != EdgeStyle::Reversed,
            Reverse(style),
        );
        let names = [edge.from, edge.to].map(|node| &graph.nodes[node].name);
        (rank, names)
    });
    edges
}
