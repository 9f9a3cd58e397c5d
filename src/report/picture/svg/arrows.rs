//! The arrows of an SVG, and their legend.

use std::ops::Range;

use super::{MARGIN, escape, text_width};
use crate::report::picture::layout::{self, Layout, SHAPE_HEIGHT};
use crate::report::picture::{Arrow, Mark, Picture, Stroke, colour};

pub fn draw(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
    let mut out = String::new();
    let ports = ports(picture, layout);
    for (at, arrow) in picture.arrows.iter().enumerate() {
        out += &format!(
            "<path {} data-from=\"{}\" data-to=\"{}\" d=\"{}\"><title>{}</title></path>\n",
            look(arrow.stroke, arrow.mark, arrow.is_mutual),
            arrow.from,
            arrow.to,
            path(
                picture,
                arrow,
                lanes,
                layout,
                (&layout.routes[at], ports[at])
            ),
            escape(&arrow.words()),
        );
    }
    out
}

/// Where each arrow meets its right end. Those of one shape fan out, in the order in which they come.
fn ports(picture: &Picture, layout: &Layout) -> Vec<f64> {
    let coming = |(at, arrow): (usize, &Arrow)| {
        let (left, right) = layout::ends(picture, arrow);
        (
            right,
            layout.routes[at]
                .last()
                .map_or(layout.shapes[left], |crossing| crossing.1) as i64,
            at,
        )
    };
    let mut arrivals: Vec<(usize, i64, usize)> =
        picture.arrows.iter().enumerate().map(coming).collect();
    arrivals.sort_unstable();
    let mut ports = vec![0.0; arrivals.len()];
    for fan in arrivals.chunk_by(|one, other| one.0 == other.0) {
        let step = ((SHAPE_HEIGHT - 12.0) / fan.len() as f64).min(10.0);
        for (number, &(right, _, at)) in fan.iter().enumerate() {
            ports[at] = (layout.shapes[right]
                + step * (number as f64 - (fan.len() - 1) as f64 / 2.0))
                .round();
        }
    }
    ports
}

/// Straight through each lane, and curved between them.
fn path(
    picture: &Picture,
    arrow: &Arrow,
    lanes: &[Range<f64>],
    layout: &Layout,
    (route, port): (&[(usize, f64)], f64),
) -> String {
    let (left, right) = layout::ends(picture, arrow);
    let is_back = left != arrow.from;
    let (start, end) = (
        lanes[picture.shapes[left].lane].end,
        lanes[picture.shapes[right].lane].start,
    );
    let y = layout.shapes[left] + if is_back { 10.0 } else { 0.0 };
    // Pairs of points, each the ends of a level stretch. The first and the last give a head room to be straight.
    let mut points = vec![
        (start, y),
        (
            start + if is_back || arrow.is_mutual { 8.0 } else { 0.0 },
            y,
        ),
    ];
    points.extend(
        route
            .iter()
            .flat_map(|&(lane, y)| [(lanes[lane].start, y), (lanes[lane].end, y)]),
    );
    points.extend([(end - 8.0, port), (end, port)]);
    if is_back {
        points.reverse();
    }
    let mut path = format!("M{} {}", points[0].0, points[0].1);
    for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
        let ((from_x, from_y), (x, y)) = (pair[0], pair[1]);
        let middle = from_x.midpoint(x).round();
        path += &if from_y == y {
            format!("H{x}")
        } else {
            format!("C{middle} {from_y} {middle} {y} {x} {y}")
        };
    }
    path
}

fn look(stroke: Stroke, mark: Mark, is_mutual: bool) -> String {
    let (colour, class) = (
        colour(stroke, mark),
        format!("arrow {} {}", stroke.name(), mark.name()),
    );
    let head = format!("url(#head-{})", &colour[1..]);
    let start = if is_mutual {
        format!(" marker-start=\"{head}\"")
    } else {
        String::new()
    };
    format!(
        "class=\"{}\" stroke=\"{colour}\" marker-end=\"{head}\"{start}",
        class.trim_end()
    )
}

/// Every sort of arrow, as the legend names it.
const SORTS: [(&str, Stroke, Mark); 5] = [
    ("declared", Stroke::Declared, Mark::None),
    ("inferred", Stroke::Inferred, Mark::None),
    ("gate", Stroke::Gate, Mark::None),
    ("critical path", Stroke::Declared, Mark::Critical),
    ("cycle", Stroke::Declared, Mark::Loop),
];

pub fn heads() -> String {
    let head = |(_, stroke, mark)| {
        let colour = colour(stroke, mark);
        format!(
            "<marker id=\"head-{}\" markerUnits=\"userSpaceOnUse\" markerWidth=\"9\" markerHeight=\"8\" refX=\"8\" \
             refY=\"4\" orient=\"auto-start-reverse\"><path d=\"M0 0L9 4L0 8z\" fill=\"{colour}\"/></marker>\n",
            &colour[1..]
        )
    };
    SORTS.map(head).concat()
}

/// The sorts that the picture has, and where the last one ends.
pub fn legend(picture: &Picture, y: f64) -> (String, f64) {
    let is_used = |&(_, stroke, mark): &(&str, Stroke, Mark)| match mark {
        Mark::None => picture.arrows.iter().any(|arrow| arrow.stroke == stroke),
        _ => picture.shapes.iter().any(|shape| shape.mark == mark),
    };
    let (mut out, mut x) = ("<g class=\"legend\">\n".to_owned(), MARGIN);
    for (name, stroke, mark) in SORTS.into_iter().filter(is_used) {
        let look = look(stroke, mark, false);
        out += &format!(
            "<path {look} d=\"M{x} {y}h34\"/><text x=\"{}\" y=\"{}\">{name}</text>\n",
            x + 42.0,
            y + 4.0
        );
        x += 42.0 + text_width(name, 12.0) + 20.0;
    }
    (out + "</g>\n", x)
}
