//! A picture as SVG. The page reads the graph back from its `data-` attributes and titles.

mod arrows;

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::layout::{self, SHAPE_HEIGHT};
use super::{Form, Picture, Shape};
use crate::report::plain;

const MARGIN: f64 = 16.0;
/// Above the columns, for the caption; in a column, above its shapes; and below the columns, for the legend.
const HEAD: f64 = 44.0;
const COLUMN_HEAD: f64 = 34.0;
const FOOT: f64 = 42.0;
/// Between the lanes of a column, between a lane and its column's side, and between columns.
const LANE_GAP: f64 = 56.0;
const PADDING: f64 = 16.0;
const COLUMN_GAP: f64 = 28.0;

pub fn write(picture: &Picture) -> String {
    let layout = layout::of(picture);
    let lanes = lanes(picture, &layout.climbs);
    let bottom = HEAD + COLUMN_HEAD + layout.height + PADDING / 2.0;
    let (legend, legend_end) = arrows::legend(picture, bottom + FOOT / 2.0 + 2.0);
    let right = lanes.last().map_or(0.0, |lane| lane.end + PADDING);
    let (width, height) = (
        right
            .max(legend_end)
            .max(MARGIN + text_width(&picture.caption, 14.0))
            + MARGIN,
        bottom + FOOT,
    );
    let caption = escape(&picture.caption);
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"dag\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" aria-label=\"{caption}\">\n<style>\n{}</style>\n<defs>\n{}</defs>\n\
         <rect class=\"paper\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\n\
         <text class=\"caption\" x=\"{MARGIN}\" y=\"28\">{caption}</text>\n",
        include_str!("style.css"),
        arrows::heads(),
    );
    for column in &picture.columns {
        let (left, right) = (
            lanes[column.lanes.start].start - PADDING,
            lanes[column.lanes.end - 1].end + PADDING,
        );
        out += &format!(
            "<g class=\"column\"><rect x=\"{left}\" y=\"{HEAD}\" width=\"{}\" height=\"{}\" rx=\"8\"/>\
             <text x=\"{}\" y=\"{}\">{}</text></g>\n",
            right - left,
            bottom - HEAD,
            left + PADDING,
            HEAD + 22.0,
            escape(&column.heading()),
        );
    }
    out += &format!("<g transform=\"translate(0 {})\">\n", HEAD + COLUMN_HEAD);
    out += &arrows::draw(picture, &layout, &lanes);
    for at in picture.lanes().into_iter().flatten() {
        out += &shape(
            picture,
            at,
            &lanes[picture.shapes[at].lane],
            layout.shapes[at],
        );
    }
    out + "</g>\n" + &legend + "</svg>\n"
}

/// Text for an element or an attribute, of XML or HTML.
pub(super) fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        // XML has no way to write these.
        '\u{fffe}' | '\u{ffff}' => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    plain(text).chars().map(escape).collect()
}

/// The viewer picks the font, so this is a guess that errs on the wide side.
fn text_width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        'i' | 'l' | 'j' | '.' | ',' | ':' | ' ' | '/' | '·' => 0.32,
        'f' | 't' | 'r' | '-' => 0.42,
        'm' | 'w' | 'M' | 'W' | '…' | '@' | '%' => 0.95,
        'A'..='Z' => 0.74,
        _ => 0.62 * c.width().unwrap_or(1) as f64,
    };
    (text.chars().map(ems).sum::<f64>() * size).ceil()
}

/// From the left to the right side of each lane.
fn lanes(picture: &Picture, climbs: &[f64]) -> Vec<Range<f64>> {
    let needed = |shape: &Shape| {
        let [name, kind] = shape.lines();
        text_width(&name, 13.0).max(text_width(&kind, 11.0)) + 22.0
    };
    let (members, mut lanes, mut x) = (picture.lanes(), Vec::new(), MARGIN + PADDING);
    for column in &picture.columns {
        let least = (text_width(&column.heading(), 12.0) / column.lanes.len() as f64).ceil();
        for lane in column.lanes.clone() {
            let width = members[lane]
                .iter()
                .map(|&at| needed(&picture.shapes[at]))
                .fold(least, f64::max);
            lanes.push(x..x + width);
            // Steep arrows need more room to be told apart.
            x += width + LANE_GAP + (climbs[lane] / 6.0).min(2.0 * LANE_GAP).round();
        }
        x += 2.0 * PADDING + COLUMN_GAP - LANE_GAP;
    }
    lanes
}

fn shape(picture: &Picture, at: usize, lane: &Range<f64>, middle: f64) -> String {
    let shape = &picture.shapes[at];
    let form = ["object", "gate", "pile", "hub"][shape.form as usize];
    let classes = [
        "shape",
        form,
        shape.mark.name(),
        if shape.is_focus { "focus" } else { "" },
    ];
    let class = classes
        .into_iter()
        .filter(|class| !class.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let (x, y, width) = (
        lane.start,
        middle - SHAPE_HEIGHT / 2.0,
        lane.end - lane.start,
    );
    let radius = if matches!(shape.form, Form::Gate | Form::Hub) {
        14
    } else {
        6
    };
    let paint = format!(
        "fill=\"{}\" stroke=\"{}\"",
        shape.mark.fill(),
        shape.outline()
    );
    let rect = |shift: f64| {
        let place = format!("x=\"{}\" y=\"{}\"", x + shift, y + shift);
        format!(
            "<rect {place} width=\"{width}\" height=\"{SHAPE_HEIGHT}\" rx=\"{radius}\" {paint}/>"
        )
    };
    let behind = if shape.form == Form::Pile {
        rect(4.0)
    } else {
        String::new()
    };
    let [name, kind] = shape.lines().map(|line| escape(&line));
    let baseline = if kind.is_empty() {
        middle + 4.0
    } else {
        middle - 3.0
    };
    let title = shape
        .objects
        .iter()
        .map(|object| escape(object))
        .collect::<Vec<_>>()
        .join("\n");
    format!(
        "<g class=\"{class}\" data-shape=\"{at}\" data-place=\"{}\" data-why=\"{}\"><title>{title}</title>{behind}{}\
         <text class=\"name\" x=\"{left}\" y=\"{baseline}\">{name}</text>\
         <text class=\"kind\" x=\"{left}\" y=\"{}\">{kind}</text></g>\n",
        escape(&picture.columns[shape.column].title),
        escape(&shape.why),
        rect(0.0),
        middle + 13.0,
        left = x + 11.0,
    )
}
