//! What a picture is made of: columns, the shapes in them, and the arrows between those.
//!
//! A lane is a vertical strip that is one shape wide. Lanes are numbered from the left of the
//! picture, and each column has one or more.

use std::ops::Range;

use index_vec::{IndexVec, define_index_type};

define_index_type! {
    pub struct ShapeId = usize;
    DISPLAY_FORMAT = "{}";
}

define_index_type! {
    pub struct ColumnId = usize;
    DISPLAY_FORMAT = "{}";
}

pub struct Picture {
    /// The figures of the plan, or why there is none.
    pub(super) caption: String,
    pub(super) columns: IndexVec<ColumnId, Column>,
    /// In an order in which arrows run forward, unless they close a loop.
    pub(super) shapes: IndexVec<ShapeId, Shape>,
    pub(super) arrows: Vec<Arrow>,
}

/// A wave, or a whole phase where there is no plan.
pub struct Column {
    pub title: String,
    /// How long a wave takes.
    pub seconds: Option<u64>,
    /// A column is several shapes wide if arrows run within it, or if it is crowded.
    pub lanes: Range<usize>,
}

pub struct Shape {
    pub form: Form,
    pub column: ColumnId,
    pub lane: usize,
    pub name: String,
    /// The Kubernetes kind, or `gate`.
    pub kind: String,
    /// How long it takes to become healthy.
    pub seconds: u64,
    /// The objects that it stands for, by their titles.
    pub objects: Vec<String>,
    /// Why it is in its column. It may be empty.
    pub why: String,
    pub highlight: Highlight,
    pub is_focus: bool,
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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    /// Ends a sentence: "because of `depends-on: db`".
    pub because: String,
}

/// Where a dependency comes from. Of two parallel arrows, the kind that is first here is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ArrowKind {
    Declared,
    Gate,
    Inferred,
}

impl Picture {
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

impl Shape {
    pub fn sort_key(&self) -> (&str, &str) {
        (&self.kind, &self.name)
    }
}

impl Arrow {
    /// Whether nobody wrote it, and nothing waits because of it.
    pub fn is_minor(&self) -> bool {
        self.kind == ArrowKind::Inferred && !self.waits && self.highlight == Highlight::None
    }
}
