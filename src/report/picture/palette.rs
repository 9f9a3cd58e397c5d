//! The colours of a picture, which are the same in every format.

use super::model::{ArrowKind, EdgeStyle, Form, Highlight, Shape, Tone};

const AMBER: &str = "#d97706";
const RED: &str = "#dc2626";
const VIOLET: &str = "#7c3aed";
const MAGENTA: &str = "#c026d3";
const TEAL: &str = "#0e7490";
const DARK_GREY: &str = "#526175";
const GREY: &str = "#8fa3bd";
const LIGHT_GREY: &str = "#b4c0d0";

pub fn arrow_colour(kind: ArrowKind, highlight: Highlight) -> &'static str {
    match (highlight, kind) {
        (Highlight::CriticalPath, _) => AMBER,
        (Highlight::Cycle, _) => RED,
        (Highlight::None, ArrowKind::Declared) => DARK_GREY,
        (Highlight::None, ArrowKind::Gate) => VIOLET,
        (Highlight::None, ArrowKind::Inferred) => GREY,
        (Highlight::None, ArrowKind::App(style)) => match style {
            EdgeStyle::Reversed => MAGENTA,
            EdgeStyle::Firm => DARK_GREY,
            EdgeStyle::Creates | EdgeStyle::FirstSync => GREY,
            EdgeStyle::NotHeld => TEAL,
        },
    }
}

/// Dark enough for text.
pub fn tone_colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "#15803d",
        Tone::Waiting => "#a16207",
        Tone::Bad => "#b91c1c",
        Tone::Unknown => DARK_GREY,
    }
}

pub fn outline_colour(shape: &Shape) -> &'static str {
    match shape.highlight {
        Highlight::CriticalPath => AMBER,
        Highlight::Cycle => RED,
        Highlight::None if shape.form == Form::Gate => VIOLET,
        Highlight::None => match &shape.mark {
            Some(mark) => tone_colour(mark.tone),
            None => LIGHT_GREY,
        },
    }
}

pub fn fill_colour(highlight: Highlight) -> &'static str {
    match highlight {
        Highlight::None => "#ffffff",
        Highlight::CriticalPath => "#fff7e6",
        Highlight::Cycle => "#fef2f2",
    }
}

/// The class by which a style sheet finds what is highlighted, in SVG and in Mermaid.
pub fn highlight_class(highlight: Highlight) -> Option<&'static str> {
    match highlight {
        Highlight::None => None,
        Highlight::CriticalPath => Some("critical"),
        Highlight::Cycle => Some("loop"),
    }
}
