//! The graph as the page reads it.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::findings::{self, ShownFinding};
use crate::finding::Finding;
use crate::report::escape::printable;
use crate::report::picture::model::{ArrowKind, EdgeStyle, Highlight, Picture};
use crate::report::picture::palette::arrow_colour;
use crate::report::picture::prose::Prose;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    caption: String,
    noun: &'static str,
    pub nodes: Vec<Node>,
    /// The earlier node, the later node and the reason, by their indices. The oldest is first.
    edges: Vec<[usize; 3]>,
    reasons: Vec<Reason>,
    #[serde(skip)]
    reason_indices: HashMap<Reason, usize>,
    /// The nodes that each shape stands for.
    shapes: Vec<Vec<usize>>,
    findings: Vec<ShownFinding>,
    /// By severity, with those that are not shown.
    finding_counts: BTreeMap<&'static str, usize>,
}

/// An object, an app, or a hub.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    /// Other words by which a search finds it.
    pub about: String,
    /// Its wave or level.
    pub place: String,
    pub seconds: u64,
    /// Its state, with a sign for the tone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    pub notes: Vec<Prose>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hub: bool,
    /// The index of its own picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waves: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reason {
    /// "after, because of `depends-on: db`"
    pub words: Prose,
    /// The file and line of the declaration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    pub evidence: Vec<Prose>,
    /// How it is drawn, where the page adds an arrow that the picture leaves out.
    pub line: &'static str,
    pub colour: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_on_cycle: bool,
    /// It joins an app to its child, and is no need.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_creation: bool,
}

impl Reason {
    pub fn new(words: &str, kind: ArrowKind, highlight: Highlight) -> Self {
        Self {
            words: Prose::of(words),
            location: None,
            evidence: Vec::new(),
            line: kind.line().name(),
            colour: arrow_colour(kind, highlight),
            is_on_cycle: highlight == Highlight::Cycle,
            is_creation: kind == ArrowKind::App(EdgeStyle::Creates),
        }
    }
}

impl Details {
    /// Details with no nodes or edges yet.
    pub fn new(picture: &Picture, findings: &[Finding]) -> Self {
        let mut shapes = Vec::new();
        for shape in &picture.shapes {
            shapes.push(shape.members.iter().map(|member| member.node).collect());
        }
        let mut finding_counts = BTreeMap::new();
        for finding in findings {
            *finding_counts.entry(finding.severity.name()).or_default() += 1;
        }
        Self {
            caption: printable(&picture.caption),
            noun: picture.subject.noun(),
            nodes: Vec::new(),
            edges: Vec::new(),
            reasons: Vec::new(),
            reason_indices: HashMap::new(),
            shapes,
            findings: findings::shown(findings),
            finding_counts,
        }
    }

    pub fn add_edge(&mut self, earlier: usize, later: usize, reason: Reason) {
        let index = self
            .reason_indices
            .entry(reason)
            .or_insert_with_key(|reason| {
                self.reasons.push(reason.clone());
                self.reasons.len() - 1
            });
        self.edges.push([earlier, later, *index]);
    }
}
