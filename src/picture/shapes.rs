//! What a picture is made of: columns, the shapes in them, and the arrows between those.
//!
//! A lane is a vertical strip that is one shape wide. Lanes are numbered from the left of the
//! picture, and each column has one or more.

use std::collections::BTreeSet;
use std::ops::Range;

use index_vec::{IndexVec, define_index_type};
use serde::Serialize;

define_index_type! {
    pub struct ShapeId = usize;
    DISPLAY_FORMAT = "{}";
}

define_index_type! {
    pub struct ColumnId = usize;
    DISPLAY_FORMAT = "{}";
}

#[derive(Clone)]
pub struct Picture {
    pub(super) subject: Subject,
    /// The figures of the plan, or why there is none.
    pub(super) caption: String,
    pub(super) columns: IndexVec<ColumnId, Column>,
    /// The shapes, in an order in which arrows run forward unless they close a loop.
    pub(super) shapes: IndexVec<ShapeId, Shape>,
    pub(super) arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Objects,
    Apps,
}

/// A wave, a whole phase where there is no plan, or the apps at one depth.
#[derive(Clone)]
pub struct Column {
    pub title: String,
    /// How long a wave takes.
    pub seconds: Option<u64>,
    /// A column is several shapes wide if arrows run within it, or if it is crowded.
    pub lanes: Range<usize>,
}

#[derive(Clone)]
pub struct Shape {
    pub form: Form,
    pub column: ColumnId,
    pub lane: usize,
    pub name: String,
    /// The Kubernetes kind, `gate`, or an app's subtitle.
    pub kind: String,
    pub mark: Option<Mark>,
    /// The nodes that it stands for. Only a pile has several.
    pub members: Vec<Member>,
    /// The names of the first members, where a pile lists them.
    pub rows: Vec<String>,
    /// How many of its arrows are not drawn, because they would cross all the others.
    pub arrows_left_out: usize,
    pub highlight: Highlight,
    pub is_focus: bool,
}

#[derive(Clone)]
pub struct Member {
    /// Its index in the graph.
    pub node: usize,
    /// A hub has none.
    pub title: String,
    /// How long it takes to become healthy.
    pub seconds: u64,
}

/// An app's state, in a word or two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Waiting,
    Bad,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Object,
    Gate,
    /// Objects of one kind that have the same arrows.
    Pile,
    /// Where the arrows from the many matches of a selector meet.
    Hub,
}

/// From the faintest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Highlight {
    None,
    CriticalPath,
    Cycle,
}

/// From the earlier shape to the later.
#[derive(Clone)]
pub struct Arrow {
    pub from: ShapeId,
    pub to: ShapeId,
    pub kind: ArrowKind,
    /// The later end waits for the earlier to be healthy. Otherwise it is only not before it.
    pub waits: bool,
    /// It also runs the other way, so the two share a wave.
    pub is_mutual: bool,
    pub highlight: Highlight,
    /// Between objects, each ends a sentence: "because of `depends-on: db`".
    pub reasons: Reasons,
}

/// Where a dependency comes from. Of two parallel arrows, the kind that is first here is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ArrowKind {
    Declared,
    Gate,
    Inferred,
    App(EdgeStyle),
}

/// What keeps the order of two apps. The first variant is a fault, and the rest go from strongest
/// to weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeStyle {
    /// The app that is needed is made to wait for the one that needs it.
    Reversed,
    /// It holds on every sync.
    Firm,
    /// The earlier app creates the later.
    Creates,
    FirstSync,
    Updates,
    NotHeld,
    /// The app can do without the other, so nothing has to hold it.
    Soft,
}

/// How the kinds of arrow are told apart without colour.
#[derive(Clone, Copy)]
pub enum LineStyle {
    Solid,
    Bold,
    Dashed,
    Dotted,
    /// Solid, with a word or a pattern of its own.
    Marked,
}

impl Picture {
    pub(super) fn empty(caption: &str) -> Self {
        Self {
            subject: Subject::Objects,
            caption: caption.to_owned(),
            columns: IndexVec::new(),
            shapes: IndexVec::new(),
            arrows: Vec::new(),
        }
    }

    /// The shapes of each lane, sorted by kind and name.
    pub(super) fn shapes_by_lane(&self) -> Vec<Vec<ShapeId>> {
        let lane_count = self.columns.last().map_or(0, |column| column.lanes.end);
        let mut lanes = vec![Vec::new(); lane_count];
        for (id, shape) in self.shapes.iter_enumerated() {
            lanes[shape.lane].push(id);
        }
        for lane in &mut lanes {
            lane.sort_by_key(|&id| self.shapes[id].sort_key());
        }
        lanes
    }

    pub(super) fn has_highlight(&self, highlight: Highlight) -> bool {
        self.shapes.iter().any(|shape| shape.highlight == highlight)
    }

    /// An arrow's ends, from left to right.
    pub(super) fn left_and_right(&self, arrow: &Arrow) -> (ShapeId, ShapeId) {
        if self.shapes[arrow.from].lane < self.shapes[arrow.to].lane {
            (arrow.from, arrow.to)
        } else {
            (arrow.to, arrow.from)
        }
    }
}

impl Subject {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Objects => "object",
            Self::Apps => "app",
        }
    }
}

impl Highlight {
    pub fn sentence(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::CriticalPath => Some("It is on the critical path."),
            Self::Cycle => Some("It is on a cycle."),
        }
    }
}

impl ArrowKind {
    /// The name of the style in a legend.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Gate => "gate",
            Self::Inferred => "inferred",
            Self::App(EdgeStyle::Reversed) => "reversed",
            Self::App(EdgeStyle::Firm) => "held on every sync",
            Self::App(EdgeStyle::Creates) => "parent and child",
            Self::App(EdgeStyle::FirstSync) => "held on a first sync",
            Self::App(EdgeStyle::Updates) => "held on updates",
            Self::App(EdgeStyle::NotHeld) => "not held",
            Self::App(EdgeStyle::Soft) => "soft",
        }
    }

    pub fn line(self) -> LineStyle {
        match self {
            Self::Declared | Self::App(EdgeStyle::Creates) => LineStyle::Solid,
            Self::App(EdgeStyle::Firm) => LineStyle::Bold,
            Self::Inferred | Self::App(EdgeStyle::FirstSync | EdgeStyle::Updates) => {
                LineStyle::Dashed
            }
            Self::Gate | Self::App(EdgeStyle::NotHeld | EdgeStyle::Soft) => LineStyle::Dotted,
            Self::App(EdgeStyle::Reversed) => LineStyle::Marked,
        }
    }
}

impl LineStyle {
    pub fn name(self) -> &'static str {
        match self {
            Self::Solid => "solid",
            Self::Bold => "bold",
            Self::Dashed => "dashed",
            Self::Dotted => "dotted",
            Self::Marked => "marked",
        }
    }
}

impl Shape {
    /// A shape with no labels yet.
    pub fn new(form: Form, column: ColumnId, member: Member) -> Self {
        Self {
            form,
            column,
            lane: 0,
            name: String::new(),
            kind: String::new(),
            mark: None,
            members: vec![member],
            rows: Vec::new(),
            arrows_left_out: 0,
            highlight: Highlight::None,
            is_focus: false,
        }
    }

    pub fn sort_key(&self) -> (&str, &str) {
        (&self.kind, &self.name)
    }
}

impl Arrow {
    /// On a cycle nothing comes first. There the head is at what is depended on, as in the message
    /// `a -> b -> a`.
    pub fn points_back(&self) -> bool {
        self.highlight == Highlight::Cycle
    }

    /// Whether nobody wrote it, and nothing waits because of it.
    pub fn is_minor(&self) -> bool {
        self.kind == ArrowKind::Inferred && !self.waits && self.highlight == Highlight::None
    }
}

const MAX_KEPT: usize = 3;

/// The first few reasons in alphabetical order, so that the order of merging plays no part.
#[derive(Clone, Default)]
pub struct Reasons {
    kept: BTreeSet<String>,
    has_more: bool,
}

impl Reasons {
    pub fn merge(&mut self, other: &Self) {
        self.has_more |= other.has_more;
        for reason in &other.kept {
            self.add(reason.clone());
        }
    }

    fn add(&mut self, reason: String) {
        self.kept.insert(reason);
        if self.kept.len() > MAX_KEPT {
            self.kept.pop_last();
            self.has_more = true;
        }
    }

    /// It is empty if there are none.
    pub fn words(&self) -> String {
        let mut reasons: Vec<&str> = self.kept.iter().map(String::as_str).collect();
        if self.has_more {
            reasons.push("and for other reasons");
        }
        reasons.join("; ")
    }
}

impl FromIterator<String> for Reasons {
    fn from_iter<T: IntoIterator<Item = String>>(texts: T) -> Self {
        let mut reasons = Self::default();
        for text in texts {
            reasons.add(text);
        }
        reasons
    }
}
