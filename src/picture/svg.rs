//! A picture as SVG. The page finds shapes and arrows by their `data-` attributes. All sizes are in
//! pixels.

use std::collections::BTreeSet;
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::labels::{
    Line, arrow_colour, arrow_tooltip, column_heading, fill_colour, further_lines, highlight_class,
    outline_colour, shape_subtitle, tone_colour,
};
use super::layout::{LINE_HEIGHT, Layout, SHAPE_HEIGHT, shape_height};
use super::legend::ENTRIES;
use super::shapes::{ArrowKind, Column, Form, Highlight, Picture, Shape, ShapeId};
use crate::view::text::printable;

const STYLE: &str = include_str!("svg.css");

pub fn write(picture: &Picture) -> String {
    let layout = Layout::of(picture);
    let lanes = lane_extents(picture, &layout);
    let shapes_top = CAPTION_HEIGHT + HEADING_HEIGHT;
    let columns_bottom = shapes_top + layout.height + PADDING / 2.0;
    let legend = draw_legend(picture, LEGEND_MIDDLE);

    let columns_right = lanes.last().map_or(0.0, |lane| lane.end + PADDING);
    let caption_right = MARGIN + text_width(&picture.caption, CAPTION_FONT_SIZE);
    let width = columns_right.max(legend.right).max(caption_right) + MARGIN;
    let height = columns_bottom + MARGIN;

    let mut out = header(&picture.caption, width, height);
    for column in &picture.columns {
        out += &draw_column(column, &lanes, columns_bottom);
    }
    out += &format!("<g transform=\"translate(0 {shapes_top})\">\n");
    out += &draw_arrows(picture, &layout, &lanes);
    out += &draw_shapes(picture, &layout, &lanes);
    out + "</g>\n" + &legend.svg + "</svg>\n"
}

/// Opens the SVG, with its styles, background and caption.
fn header(caption: &str, width: f64, height: f64) -> String {
    let caption = escape(caption);
    let size = format!("width=\"{width}\" height=\"{height}\"");
    let markers = arrowhead_markers();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"dag\" {size} \
         viewBox=\"0 0 {width} {height}\" aria-label=\"{caption}\">\n\
         <style>\n{STYLE}</style>\n\
         <defs>\n{markers}</defs>\n\
         <rect class=\"paper\" {size} rx=\"8\"/>\n\
         <text class=\"caption\" x=\"{MARGIN}\" y=\"28\">{caption}</text>\n"
    )
}

fn draw_column(column: &Column, lanes: &[Range<f64>], bottom: f64) -> String {
    let left = lanes[column.lanes.start].start - PADDING;
    let right = lanes[column.lanes.end - 1].end + PADDING;
    let top = CAPTION_HEIGHT;
    let width = right - left;
    let height = bottom - top;
    let heading = escape(&column_heading(column));
    let heading_x = left + PADDING;
    let heading_y = top + 22.0;
    format!(
        "<g class=\"column\">\
         <rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\
         <text x=\"{heading_x}\" y=\"{heading_y}\">{heading}</text></g>\n"
    )
}

const MARGIN: f64 = 16.0;
/// The height above the columns, for the caption and the legend.
const CAPTION_HEIGHT: f64 = 68.0;
const LEGEND_MIDDLE: f64 = 49.0;
/// The height of a column's heading.
const HEADING_HEIGHT: f64 = 34.0;
/// The space between a lane and its column's side.
const PADDING: f64 = 16.0;
/// The space between a shape's text and its side.
const TEXT_PADDING: f64 = 11.0;
/// The space between the lanes of a column.
const LANE_GAP: f64 = 56.0;
const COLUMN_GAP: f64 = 28.0;

/// From the left to the right side of each lane.
fn lane_extents(picture: &Picture, layout: &Layout) -> Vec<Range<f64>> {
    let shapes_by_lane = picture.shapes_by_lane();
    let mut extents = Vec::new();
    let mut x = MARGIN + PADDING;
    for column in &picture.columns {
        let heading_width = text_width(&column_heading(column), HEADING_FONT_SIZE);
        let min_width = (heading_width / column.lanes.len() as f64).ceil();
        for lane in column.lanes.clone() {
            let mut width = min_width;
            for &id in &shapes_by_lane[lane] {
                width = width.max(shape_width(&picture.shapes[id]));
            }
            extents.push(x..x + width);
            // Steep arrows need more room to be told apart.
            let extra_gap = (layout.climbs[lane] / 6.0).min(2.0 * LANE_GAP).round();
            x += width + LANE_GAP + extra_gap;
        }
        // After a column's last lane comes the gap between columns instead.
        x += 2.0 * PADDING + COLUMN_GAP - LANE_GAP;
    }
    extents
}

fn shape_width(shape: &Shape) -> f64 {
    let title = text_width(&shape.name, TITLE_FONT_SIZE);
    let mut width = title.max(text_width(&shape_subtitle(shape), SUBTITLE_FONT_SIZE));
    for line in further_lines(shape) {
        width = width.max(text_width(line.text(), TITLE_FONT_SIZE));
    }
    width + 2.0 * TEXT_PADDING
}

// In pixels, as `style.css` has them.
const CAPTION_FONT_SIZE: f64 = 14.0;
const HEADING_FONT_SIZE: f64 = 12.0;
const TITLE_FONT_SIZE: f64 = 13.0;
const SUBTITLE_FONT_SIZE: f64 = 12.0;
const LEGEND_FONT_SIZE: f64 = 12.0;

/// Text for an element or an attribute, of XML or HTML.
pub fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            '&' | '<' | '>' | '"' | '\'' => out += &format!("&#{};", u32::from(c)),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out
}

/// The viewer picks the font, so this is a guess that errs on the wide side.
fn text_width(text: &str, font_size: f64) -> f64 {
    let ems: f64 = text.chars().map(width_in_ems).sum();
    (ems * font_size).ceil()
}

fn width_in_ems(c: char) -> f64 {
    match c {
        'i' | 'l' | 'j' | '.' | ',' | ':' | ' ' | '/' | '·' => 0.34,
        'f' | 't' | 'r' | '-' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'A'..='Z' => 0.79,
        c if !c.is_ascii() && c.width() == Some(1) => 1.0,
        _ => 0.64 * c.width().unwrap_or(1) as f64,
    }
}

/// How far a second rectangle shows behind that of a pile.
const PILE_OFFSET: f64 = 4.0;

fn draw_shapes(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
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
            Line::Row(_) => "class=\"row\"".to_owned(),
            Line::Footnote(_) => "class=\"footnote\"".to_owned(),
        };
        out += &text(&attributes, y, line.text());
        y += LINE_HEIGHT;
    }
    out
}

/// The level stretch that gives a head room to be straight.
const HEAD_LENGTH: f64 = 8.0;
/// An arrow that runs back meets its left shape this far below those that leave it.
const BACK_ARROW_OFFSET: f64 = 10.0;
/// How much of a shape's side the arrows may fan out over, and how far apart they are at most.
const FAN_HEIGHT: f64 = SHAPE_HEIGHT - 12.0;
const MAX_PORT_GAP: f64 = 10.0;

fn draw_arrows(picture: &Picture, layout: &Layout, lanes: &[Range<f64>]) -> String {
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
    let points_left = runs_back != arrow.points_back();
    let has_left_head = points_left || arrow.is_mutual;
    let left_head_length = if has_left_head { HEAD_LENGTH } else { 0.0 };

    let mut points = Vec::new();
    points.extend(level_stretch(left_x..left_x + left_head_length, left_y));
    for waypoint in &layout.routes[arrow_index] {
        points.extend(level_stretch(lanes[waypoint.lane].clone(), waypoint.y));
    }
    points.extend(level_stretch(right_x - HEAD_LENGTH..right_x, port));
    if points_left {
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

fn style_attributes(kind: ArrowKind, highlight: Highlight, is_mutual: bool) -> String {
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
fn marker_id(colour: &str) -> String {
    format!("head-{}", colour.trim_start_matches('#'))
}

const SAMPLE_LENGTH: f64 = 34.0;
/// Between a sample arrow and its name, and between that and the next sample.
const NAME_GAP: f64 = 8.0;
const ENTRY_GAP: f64 = 20.0;

pub struct Legend {
    pub svg: String,
    /// Where its last entry ends.
    pub right: f64,
}

/// The sorts of arrow that the picture has, in one row.
fn draw_legend(picture: &Picture, y: f64) -> Legend {
    let mut svg = "<g class=\"legend\">\n".to_owned();
    let mut x = MARGIN;
    for entry in ENTRIES {
        if !picture.shows(&entry) {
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
fn arrowhead_markers() -> String {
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
