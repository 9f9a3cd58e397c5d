//! Every sort of arrow: its entry in the legend, and its head.

use std::collections::BTreeSet;

use super::arrows::{marker_id, style_attributes};
use super::geometry::MARGIN;
use super::text::{LEGEND_FONT_SIZE, text_width};
use crate::report::picture::model::{ArrowKind, EdgeStyle, Highlight, Picture};
use crate::report::picture::palette::arrow_colour;

const SAMPLE_LENGTH: f64 = 34.0;
/// Between a sample arrow and its name, and between that and the next sample.
const NAME_GAP: f64 = 8.0;
const ENTRY_GAP: f64 = 20.0;

struct Entry {
    name: &'static str,
    kind: ArrowKind,
    highlight: Highlight,
}

const ENTRIES: [Entry; 10] = [
    Entry::plain(ArrowKind::Declared),
    Entry::plain(ArrowKind::Inferred),
    Entry::plain(ArrowKind::Gate),
    Entry::plain(ArrowKind::App(EdgeStyle::Firm)),
    Entry::plain(ArrowKind::App(EdgeStyle::Creates)),
    Entry::plain(ArrowKind::App(EdgeStyle::FirstSync)),
    Entry::plain(ArrowKind::App(EdgeStyle::NotHeld)),
    Entry::plain(ArrowKind::App(EdgeStyle::Reversed)),
    Entry::highlighted("critical path", Highlight::CriticalPath),
    Entry::highlighted("cycle", Highlight::Cycle),
];

impl Entry {
    const fn plain(kind: ArrowKind) -> Self {
        Self {
            name: kind.name(),
            kind,
            highlight: Highlight::None,
        }
    }

    const fn highlighted(name: &'static str, highlight: Highlight) -> Self {
        Self {
            name,
            kind: ArrowKind::Declared,
            highlight,
        }
    }

    fn is_used_in(&self, picture: &Picture) -> bool {
        match self.highlight {
            Highlight::None => picture.arrows.iter().any(|arrow| arrow.kind == self.kind),
            highlight => picture.has_highlight(highlight),
        }
    }
}

pub struct Legend {
    pub svg: String,
    /// Where its last entry ends.
    pub right: f64,
}

/// The sorts of arrow that the picture has, in one row.
pub fn draw_legend(picture: &Picture, y: f64) -> Legend {
    let mut svg = "<g class=\"legend\">\n".to_owned();
    let mut x = MARGIN;
    for entry in ENTRIES {
        if !entry.is_used_in(picture) {
            continue;
        }
        let style = style_attributes(entry.kind, entry.highlight, false);
        let name = entry.name;
        let name_x = x + SAMPLE_LENGTH + NAME_GAP;
        let name_y = y + 4.0;
        svg += &format!("<path {style} d=\"M{x} {y}h{SAMPLE_LENGTH}\"/>");
        svg += &format!("<text x=\"{name_x}\" y=\"{name_y}\">{name}</text>\n");
        x = name_x + text_width(name, LEGEND_FONT_SIZE) + ENTRY_GAP;
    }
    svg += "</g>\n";
    Legend { svg, right: x }
}

/// A head in each colour that an arrow can have.
pub fn arrowhead_markers() -> String {
    let colours = ENTRIES.map(|entry| arrow_colour(entry.kind, entry.highlight));
    let mut out = String::new();
    for colour in BTreeSet::from(colours) {
        let id = marker_id(colour);
        out += &format!(
            "<marker id=\"{id}\" markerUnits=\"userSpaceOnUse\" markerWidth=\"9\" \
             markerHeight=\"8\" refX=\"8\" refY=\"4\" orient=\"auto-start-reverse\">\
             <path d=\"M0 0L9 4L0 8z\" fill=\"{colour}\"/></marker>\n"
        );
    }
    out
}
