//! The arrows of an SVG.

use std::ops::Range;

use super::text::escape;
use crate::report::picture::labels::arrow_tooltip;
use crate::report::picture::layout::{Layout, SHAPE_HEIGHT};
use crate::report::picture::model::{ArrowKind, Highlight, Picture, ShapeId};
use crate::report::picture::palette::{arrow_colour, highlight_class};

/// The level stretch that gives a head room to be straight.
const HEAD_LENGTH: f64 = 8.0;
/// An arrow that runs back meets its left shape this far below those that leave it.
const BACK_ARROW_OFFSET: f64 = 10.0;
/// How much of a shape's side the arrows may fan out over, and how far apart they are at most.
const FAN_HEIGHT: f64 = SHAPE_HEIGHT - 12.0;
const MAX_PORT_GAP: f64 = 10.0;

pub fn draw_arrows(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
    let ports = ports(picture, layout);
    let mut out = String::new();
    for (index, arrow) in picture.arrows.iter().enumerate() {
        let style = style_attributes(arrow.kind, arrow.highlight, arrow.is_mutual);
        let path = path_data(&points(picture, layout, lanes, index, ports[index]));
        let tooltip = escape(&arrow_tooltip(arrow));
        out += &format!(
            "<path {style} data-from=\"{}\" data-to=\"{}\" d=\"{path}\">\
             <title>{tooltip}</title></path>\n",
            arrow.from, arrow.to,
        );
    }
    out
}

/// An arrow on the last stretch to its right end. These sort by shape, and then from the top.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    shape: ShapeId,
    from_y: i64,
    arrow_index: usize,
}

/// The height at which each arrow meets its right end. Those of one shape fan out, in the order in
/// which they come.
fn ports(picture: &Picture, layout: &Layout) -> Vec<f64> {
    let mut arrivals = Vec::new();
    for (arrow_index, arrow) in picture.arrows.iter().enumerate() {
        let (left, right) = picture.left_and_right(arrow);
        let from_y = match layout.routes[arrow_index].last() {
            Some(waypoint) => waypoint.y,
            None => layout.shape_y[left],
        };
        arrivals.push(Arrival {
            shape: right,
            from_y: from_y as i64,
            arrow_index,
        });
    }
    arrivals.sort_unstable();

    let mut ports = vec![0.0; arrivals.len()];
    for fan in arrivals.chunk_by(|a, b| a.shape == b.shape) {
        let gap = (FAN_HEIGHT / fan.len() as f64).min(MAX_PORT_GAP);
        let middle_position = (fan.len() - 1) as f64 / 2.0;
        for (position, arrival) in fan.iter().enumerate() {
            let offset = gap * (position as f64 - middle_position);
            ports[arrival.arrow_index] = (layout.shape_y[arrival.shape] + offset).round();
        }
    }
    ports
}

#[derive(Clone, Copy, PartialEq)]
struct Point {
    x: f64,
    y: f64,
}

/// An arrow's course from its tail to its head: pairs of points, each the ends of a level stretch.
fn points(
    picture: &Picture,
    layout: &Layout,
    lanes: &[Range<f64>],
    arrow_index: usize,
    port: f64,
) -> Vec<Point> {
    let arrow = &picture.arrows[arrow_index];
    let (left, right) = picture.left_and_right(arrow);
    let runs_back = left != arrow.from;
    let left_x = lanes[picture.shapes[left].lane].end;
    let right_x = lanes[picture.shapes[right].lane].start;
    let left_y = layout.shape_y[left] + if runs_back { BACK_ARROW_OFFSET } else { 0.0 };
    let has_left_head = runs_back || arrow.is_mutual;
    let left_head_length = if has_left_head { HEAD_LENGTH } else { 0.0 };

    let mut points = Vec::new();
    points.extend(level_stretch(left_x..left_x + left_head_length, left_y));
    for waypoint in &layout.routes[arrow_index] {
        points.extend(level_stretch(lanes[waypoint.lane].clone(), waypoint.y));
    }
    points.extend(level_stretch(right_x - HEAD_LENGTH..right_x, port));
    if runs_back {
        points.reverse();
    }
    points
}

fn level_stretch(extent: Range<f64>, y: f64) -> [Point; 2] {
    [Point { x: extent.start, y }, Point { x: extent.end, y }]
}

/// Straight through each lane, and curved between them.
fn path_data(points: &[Point]) -> String {
    let mut path = format!("M{} {}", points[0].x, points[0].y);
    for pair in points.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        if from == to {
            continue;
        }
        if from.y == to.y {
            path += &format!("H{}", to.x);
        } else {
            let middle = from.x.midpoint(to.x).round();
            path += &format!("C{middle} {} {middle} {} {} {}", from.y, to.y, to.x, to.y);
        }
    }
    path
}

pub fn style_attributes(kind: ArrowKind, highlight: Highlight, is_mutual: bool) -> String {
    let kind_class = match kind {
        ArrowKind::App(_) => "need",
        _ => kind.name(),
    };
    let mut classes = vec!["arrow", kind_class, kind.line().name()];
    if let Some(class) = highlight_class(highlight) {
        classes.push(class);
    }
    let classes = classes.join(" ");
    let colour = arrow_colour(kind, highlight);
    let head = format!("url(#{})", marker_id(colour));
    let mut attributes = format!("class=\"{classes}\" stroke=\"{colour}\" marker-end=\"{head}\"");
    if is_mutual {
        attributes += &format!(" marker-start=\"{head}\"");
    }
    attributes
}

/// A head doesn't take its arrow's colour, so there is a marker for each colour.
pub fn marker_id(colour: &str) -> String {
    format!("head-{}", colour.trim_start_matches('#'))
}
