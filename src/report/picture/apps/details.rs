//! What the page's panel tells of apps.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::draft::level_title;
use super::graph::{AppDiagram, DiagramEdge};
use super::levels::levels;
use crate::report::escape::printable;
use crate::report::picture::details::{Details, Node, Reason};
use crate::report::picture::labels::mark_words;
use crate::report::picture::model::{ArrowKind, EdgeStyle, Picture};
use crate::report::picture::prose::Prose;
use crate::report::picture::waves::Waves;

/// With the apps' own pictures, each once.
pub fn details<'a>(graph: &'a AppDiagram, picture: &Picture) -> (Details, Vec<&'a Waves>) {
    let mut details = Details::new(picture, &graph.findings);
    let mut distinct = Vec::new();
    let mut indices: HashMap<&Waves, usize> = HashMap::new();
    for (app, level) in graph.nodes.iter().zip(levels(graph)) {
        let waves = app.waves.as_ref().map(|waves| {
            *indices.entry(waves).or_insert_with(|| {
                distinct.push(waves);
                distinct.len() - 1
            })
        });
        details.nodes.push(Node {
            name: printable(&app.name),
            about: printable(&app.subtitle),
            place: level_title(level),
            seconds: app.seconds.unwrap_or(0),
            mark: app.mark.as_ref().map(mark_words),
            notes: app.notes.iter().map(|note| Prose::of(note)).collect(),
            is_hub: false,
            waves,
        });
    }
    // The panel's lists are in this order: what is least held comes first.
    let mut edges: Vec<&DiagramEdge> = graph.edges.iter().collect();
    edges.sort_by_key(|edge| {
        let names = [edge.from, edge.to].map(|node| &graph.nodes[node].name);
        (
            edge.style != EdgeStyle::Reversed,
            Reverse(edge.style),
            names,
        )
    });
    for edge in edges {
        let kind = ArrowKind::App(edge.style);
        let reason = Reason {
            evidence: edge.reasons.iter().map(|line| Prose::of(line)).collect(),
            ..Reason::new(kind.name(), kind, edge.highlight)
        };
        details.add_edge(edge.from, edge.to, reason);
    }
    (details, distinct)
}
