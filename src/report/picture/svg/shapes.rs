//! The shapes of an SVG.

use std::ops::Range;

use super::geometry::TEXT_PADDING;
use super::text::escape;
use crate::report::picture::labels::{shape_subtitle, shape_title};
use crate::report::picture::layout::{Layout, SHAPE_HEIGHT};
use crate::report::picture::model::{Form, Picture, Shape};
use crate::report::picture::palette::{fill_colour, highlight_class, outline_colour};

/// How far a second rectangle shows behind that of a pile.
const PILE_OFFSET: f64 = 4.0;

pub fn draw(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
    let mut out = String::new();
    for id in picture.shapes_by_lane().into_iter().flatten() {
        let shape = &picture.shapes[id];
        let lane = &lanes[shape.lane];
        let middle = layout.shape_y[id];
        let objects: Vec<String> = shape.objects.iter().map(|title| escape(title)).collect();
        out += &format!(
            "<g class=\"{}\" data-shape=\"{id}\" data-place=\"{}\" data-why=\"{}\">",
            classes(shape),
            escape(&picture.columns[shape.column].title),
            escape(&shape.why),
        );
        out += &format!("<title>{}</title>", objects.join("\n"));
        if shape.form == Form::Pile {
            out += &rectangle(shape, lane, middle, PILE_OFFSET);
        }
        out += &rectangle(shape, lane, middle, 0.0);
        out += &label(shape, lane.start + TEXT_PADDING, middle);
        out += "</g>\n";
    }
    out
}

fn classes(shape: &Shape) -> String {
    let form = match shape.form {
        Form::Object => "object",
        Form::Gate => "gate",
        Form::Pile => "pile",
        Form::Hub => "hub",
    };
    let mut classes = vec!["shape", form];
    if let Some(class) = highlight_class(shape.highlight) {
        classes.push(class);
    }
    if shape.is_focus {
        classes.push("focus");
    }
    classes.join(" ")
}

fn rectangle(shape: &Shape, lane: &Range<f64>, middle: f64, offset: f64) -> String {
    let x = lane.start + offset;
    let y = middle - SHAPE_HEIGHT / 2.0 + offset;
    let width = lane.end - lane.start;
    let radius = match shape.form {
        Form::Gate | Form::Hub => 14,
        Form::Object | Form::Pile => 6,
    };
    let fill = fill_colour(shape.highlight);
    let outline = outline_colour(shape);
    format!(
        "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{SHAPE_HEIGHT}\" rx=\"{radius}\" \
         fill=\"{fill}\" stroke=\"{outline}\"/>"
    )
}

fn label(shape: &Shape, x: f64, middle: f64) -> String {
    let title = escape(&shape_title(shape));
    let subtitle = escape(&shape_subtitle(shape));
    // A title with nothing beneath it is centred.
    let title_y = if subtitle.is_empty() {
        middle + 4.0
    } else {
        middle - 3.0
    };
    let subtitle_y = middle + 13.0;
    format!(
        "<text class=\"name\" x=\"{x}\" y=\"{title_y}\">{title}</text>\
         <text class=\"kind\" x=\"{x}\" y=\"{subtitle_y}\">{subtitle}</text>"
    )
}
