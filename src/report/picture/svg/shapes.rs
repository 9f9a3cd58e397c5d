//! The shapes of an SVG.

use std::ops::Range;

use super::geometry::TEXT_PADDING;
use super::text::escape;
use crate::report::picture::labels::{Line, further_lines, shape_subtitle};
use crate::report::picture::layout::{LINE_HEIGHT, Layout, SHAPE_HEIGHT, shape_height};
use crate::report::picture::model::{Form, Picture, Shape};
use crate::report::picture::palette::{fill_colour, highlight_class, outline_colour, tone_colour};

/// How far a second rectangle shows behind that of a pile.
const PILE_OFFSET: f64 = 4.0;

pub fn draw_shapes(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
    let mut out = String::new();
    for id in picture.shapes_by_lane().into_iter().flatten() {
        let shape = &picture.shapes[id];
        let lane = &lanes[shape.lane];
        let top = layout.shape_y[id] - shape_height(shape) / 2.0;
        let titles = shape.members.iter().map(|member| escape(&member.title));
        let titles: Vec<String> = titles.collect();
        out += &format!("<g class=\"{}\" data-shape=\"{id}\">", classes(shape));
        out += &format!("<title>{}</title>", titles.join("\n"));
        if shape.form == Form::Pile {
            out += &rectangle(shape, lane, top, PILE_OFFSET);
        }
        out += &rectangle(shape, lane, top, 0.0);
        out += &label(shape, lane.start + TEXT_PADDING, top);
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

fn rectangle(shape: &Shape, lane: &Range<f64>, top: f64, offset: f64) -> String {
    let x = lane.start + offset;
    let y = top + offset;
    let height = shape_height(shape);
    let width = lane.end - lane.start;
    let radius = match shape.form {
        Form::Gate | Form::Hub => 14,
        Form::Object | Form::Pile => 6,
    };
    let fill = fill_colour(shape.highlight);
    let outline = outline_colour(shape);
    format!(
        "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" \
         fill=\"{fill}\" stroke=\"{outline}\"/>"
    )
}

fn label(shape: &Shape, x: f64, top: f64) -> String {
    let text = |attributes: &str, y: f64, words: &str| {
        let (y, words) = (top + y, escape(words));
        format!("<text {attributes} x=\"{x}\" y=\"{y}\">{words}</text>")
    };
    let subtitle = shape_subtitle(shape);
    // A title with nothing beneath it is centred.
    let title_y = if subtitle.is_empty() { 26.0 } else { 18.0 };
    let mut out = text("class=\"name\"", title_y, &shape.name);
    out += &text("class=\"kind\"", 35.0, &subtitle);

    let mut y = SHAPE_HEIGHT + LINE_HEIGHT / 2.0;
    for line in further_lines(shape) {
        let attributes = match line {
            Line::Mark(_, tone) => format!("class=\"mark\" style=\"fill: {}\"", tone_colour(tone)),
            Line::Row(_, node) => format!("class=\"row\" data-node=\"{node}\""),
            Line::Footnote(_) => "class=\"footnote\"".to_owned(),
        };
        out += &text(&attributes, y, line.text());
        y += LINE_HEIGHT;
    }
    out
}
