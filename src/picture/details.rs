//! What the page's panel tells.
//!
//! A picture piles objects up and leaves arrows out, so nothing is read back from it. The page gets
//! the whole graph, and walks it as `explain` does. `page/graph.js` has the same types.

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use serde::Serialize;

use super::draft::{Highlights, arrow_kind};
use super::labels::{Prose, arrow_colour, shorten};
use super::legend::{ENTRIES, Entry};
use super::shapes::{ArrowKind, EdgeStyle, Highlight, Picture, Subject, Tone};
use crate::argocd::phase::{self, Phase};
use crate::finding::{Finding, Label};
use crate::graph::{ItemId, Origin};
use crate::render::SourceMap;
use crate::view::plan::View;
use crate::view::reach::is_dependency;
use crate::view::reasons::{self, place, wave_title, why_in_wave, why_pulled_forward};
use crate::view::text::printable;
use crate::waves::{App, Outcome, plan};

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
    /// The most severe first.
    findings: Vec<ShownFinding>,
    /// By severity, with those that are not shown.
    finding_counts: BTreeMap<&'static str, usize>,
    pub legend: Vec<Term>,
    /// The apps that the user asked about, unless that was all of them.
    pub focus: Vec<usize>,
    pub causes: Vec<DiagramCause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_sync: Option<FirstSync>,
}

/// Why some apps have not settled.
#[derive(Clone, Serialize)]
pub struct DiagramCause {
    pub account: Account,
    pub apps: Vec<usize>,
    /// The apps that wait for those, at any distance.
    pub behind: Vec<usize>,
}

/// What is told of a cause.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub headline: Prose,
    /// Waiting is unlikely to help.
    pub is_fault: bool,
    /// Labels such as `Why`, each with its lines.
    pub rows: Vec<(&'static str, Vec<Prose>)>,
}

/// A first sync as milestones that are made to follow one another. The page walks them to tell who
/// waits for whom, since a list for each app would grow with the square of their number.
#[derive(Clone, Serialize)]
pub struct FirstSync {
    /// The milestone at which each app is ready.
    pub ready: Vec<usize>,
    /// An earlier milestone, and a later one.
    pub waits: Vec<[usize; 2]>,
}

/// A word that the page uses, with its meaning.
#[derive(Serialize)]
pub struct Term {
    name: &'static str,
    meaning: Prose,
    /// The line and the colour, if it is a sort of arrow.
    #[serde(skip_serializing_if = "Option::is_none")]
    sample: Option<[&'static str; 2]>,
}

impl Term {
    pub fn word(name: &'static str, meaning: &str) -> Self {
        Self {
            name,
            meaning: Prose::of(meaning),
            sample: None,
        }
    }

    /// The sorts of arrow that pass a test.
    pub fn arrows(is_shown: impl Fn(&Entry) -> bool) -> Vec<Self> {
        let term = |entry: &Entry| Self {
            sample: Some([
                entry.kind.line().name(),
                arrow_colour(entry.kind, entry.highlight),
            ]),
            ..Self::word(entry.name, entry.meaning)
        };
        ENTRIES.iter().filter(|it| is_shown(it)).map(term).collect()
    }
}

/// An object, an app, or a hub.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    /// Other words by which a search finds it.
    pub about: String,
    /// Its wave or step.
    pub place: String,
    pub seconds: u64,
    /// Its state, with a sign for the tone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
    pub notes: Vec<Prose>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accounts: Vec<Account>,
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
    /// How the page draws it.
    pub line: &'static str,
    pub colour: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_on_cycle: bool,
    /// It joins an app to its child, and is no need.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_creation: bool,
    /// It is a hard need, and nothing makes the app wait for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unheld: bool,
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
            is_unheld: matches!(
                kind,
                ArrowKind::App(EdgeStyle::NotHeld | EdgeStyle::Reversed)
            ),
        }
    }
}

impl Details {
    /// Details with no nodes or edges yet. Each finding comes with the nodes that it is about.
    pub fn new<'a>(
        subject: Subject,
        caption: &str,
        findings: impl Iterator<Item = (&'a Finding, &'a [usize])>,
    ) -> Self {
        let mut findings: Vec<_> = findings.collect();
        findings.sort_by_key(|(finding, _)| finding.severity);
        let mut finding_counts = BTreeMap::new();
        for (finding, _) in &findings {
            *finding_counts.entry(finding.severity.name()).or_default() += 1;
        }
        Self {
            caption: printable(caption),
            noun: subject.noun(),
            nodes: Vec::new(),
            edges: Vec::new(),
            reasons: Vec::new(),
            reason_indices: HashMap::new(),
            shapes: Vec::new(),
            findings: findings.into_iter().take(MAX_SHOWN).map(show).collect(),
            finding_counts,
            legend: Vec::new(),
            focus: Vec::new(),
            causes: Vec::new(),
            first_sync: None,
        }
    }

    /// The same for a picture of objects, with its shapes and its legend.
    pub fn of_picture(picture: &Picture, findings: &[Finding]) -> Self {
        let findings = findings.iter().map(|finding| (finding, &[][..]));
        let mut details = Self::new(Subject::Objects, &picture.caption, findings);
        for shape in &picture.shapes {
            let members = shape.members.iter().map(|member| member.node);
            details.shapes.push(members.collect());
        }
        details.legend = Term::arrows(|entry| picture.shows(entry));
        let words = OBJECT_WORDS.map(|(name, meaning)| Term::word(name, meaning));
        details.legend.extend(words);
        details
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

const OBJECT_WORDS: [(&str, &str); 3] = [
    (
        "wave",
        "Argo CD applies the objects of a column together, and waits until they are healthy.",
    ),
    (
        "33 objects",
        "A pile of objects of one kind that have the same arrows.",
    ),
    (
        "all 12",
        "Where the matches of one selector, glob or rule meet.",
    ),
];

impl Details {
    pub fn of_objects(outcome: &Outcome, sources: Option<&SourceMap>, picture: &Picture) -> Self {
        let graph = &outcome.graph;
        let view = View::of(outcome);
        let highlights = Highlights::of(graph, &outcome.cycles, view.as_ref());
        let mut details = Self::of_picture(picture, &outcome.findings);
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
    let durations = plan::durations(&outcome.app);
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
        node.about = match reasons::awaited_item(gate).or(gate.whole_app()) {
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

const MAX_SHOWN: usize = 300;
const MAX_QUOTE_LENGTH: usize = 200;

#[derive(Serialize)]
struct ShownFinding {
    severity: &'static str,
    code: &'static str,
    message: Prose,
    labels: Vec<ShownLabel>,
    notes: Vec<Prose>,
    nodes: Vec<usize>,
}

#[derive(Serialize)]
struct ShownLabel {
    location: String,
    quote: String,
    text: Prose,
}

fn show((finding, nodes): (&Finding, &[usize])) -> ShownFinding {
    let note_lines = finding.notes.iter().flat_map(|note| note.lines());
    let mut notes: Vec<Prose> = note_lines.map(Prose::of).collect();
    for help in &finding.help {
        notes.push(Prose::of(&format!("help: {help}")));
    }
    ShownFinding {
        severity: finding.severity.name(),
        code: finding.code.name(),
        message: Prose::of(&finding.message),
        labels: finding.labels.iter().map(show_label).collect(),
        notes,
        nodes: nodes.to_vec(),
    }
}

/// Like a message in a terminal, it quotes one line of the span at most.
fn show_label(label: &Label) -> ShownLabel {
    let first_line = label.span.quote().lines().next().unwrap_or_default();
    let quote = match &label.focus {
        Some(item) if !first_line.contains(item) && label.span.quote().contains(item) => item,
        _ => first_line,
    };
    ShownLabel {
        location: printable(&label.span.to_string()),
        quote: shorten(quote, MAX_QUOTE_LENGTH),
        text: Prose::of(&label.text),
    }
}
