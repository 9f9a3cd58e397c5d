//! The margins of an SVG, and where its lanes lie from left to right. All sizes are in pixels.

use std::ops::Range;

use super::text::{HEADING_FONT_SIZE, SUBTITLE_FONT_SIZE, TITLE_FONT_SIZE, text_width};
use crate::report::picture::labels::{column_heading, further_lines, shape_subtitle};
use crate::report::picture::layout::Layout;
use crate::report::picture::model::{Picture, Shape};

pub const MARGIN: f64 = 16.0;
/// The height above the columns, for the caption and the legend.
pub const CAPTION_HEIGHT: f64 = 68.0;
pub const LEGEND_MIDDLE: f64 = 49.0;
/// The height of a column's heading.
pub const HEADING_HEIGHT: f64 = 34.0;
/// The space between a lane and its column's side.
pub const PADDING: f64 = 16.0;
/// The space between a shape's text and its side.
pub const TEXT_PADDING: f64 = 11.0;
/// The space between the lanes of a column.
const LANE_GAP: f64 = 56.0;
const COLUMN_GAP: f64 = 28.0;

/// From the left to the right side of each lane.
pub fn lane_extents(picture: &Picture, layout: &Layout) -> Vec<Range<f64>> {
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
