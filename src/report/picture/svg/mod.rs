//! A picture as SVG. The page finds shapes and arrows by their `data-` attributes.

mod arrows;
mod geometry;
mod legend;
mod shapes;
mod text;

use std::ops::Range;

use super::labels::column_heading;
use super::layout::Layout;
use super::model::{Column, Picture};
use geometry::{CAPTION_HEIGHT, HEADING_HEIGHT, LEGEND_MIDDLE, MARGIN, PADDING, lane_extents};
use text::{CAPTION_FONT_SIZE, text_width};

pub use text::escape;

const STYLE: &str = include_str!("style.css");

pub fn write(picture: &Picture) -> String {
    let layout = Layout::of(picture);
    let lanes = lane_extents(picture, &layout);
    let shapes_top = CAPTION_HEIGHT + HEADING_HEIGHT;
    let columns_bottom = shapes_top + layout.height + PADDING / 2.0;
    let legend = legend::draw_legend(picture, LEGEND_MIDDLE);

    let columns_right = lanes.last().map_or(0.0, |lane| lane.end + PADDING);
    let caption_right = MARGIN + text_width(&picture.caption, CAPTION_FONT_SIZE);
    let width = columns_right.max(legend.right).max(caption_right) + MARGIN;
    let height = columns_bottom + MARGIN;

    let mut out = header(&picture.caption, width, height);
    for column in &picture.columns {
        out += &draw_column(column, &lanes, columns_bottom);
    }
    out += &format!("<g transform=\"translate(0 {shapes_top})\">\n");
    out += &arrows::draw_arrows(picture, &layout, &lanes);
    out += &shapes::draw_shapes(picture, &layout, &lanes);
    out + "</g>\n" + &legend.svg + "</svg>\n"
}

/// Opens the SVG, with its styles, background and caption.
fn header(caption: &str, width: f64, height: f64) -> String {
    let caption = escape(caption);
    let size = format!("width=\"{width}\" height=\"{height}\"");
    let markers = legend::arrowhead_markers();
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
