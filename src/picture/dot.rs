//! A picture for Graphviz.

use super::labels::{
    arrow_colour, arrow_tooltip, column_heading, fill_colour, legend_in_words, outline_colour,
    shape_lines, shorten,
};
use super::shapes::{Arrow, Form, Highlight, LineStyle, Picture, Shape};
use crate::view::text::printable;

/// Graphviz refuses a very long string.
const MAX_TOOLTIP_LENGTH: usize = 500;

pub fn write(picture: &Picture) -> String {
    let mut caption = escape(&picture.caption);
    let legend = legend_in_words(picture);
    if !legend.is_empty() {
        caption += &format!("\\n{}", legend.join(" · "));
    }
    let mut out = "digraph sync {\n".to_owned();
    out += &format!(
        "  graph [rankdir=LR, newrank=true, fontname=Helvetica, labelloc=t, label=\"{caption}\"]\n"
    );
    out += "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11]\n";

    let lanes = picture.shapes_by_lane();
    for (column_id, column) in picture.columns.iter_enumerated() {
        let heading = escape(&column_heading(column));
        out += &format!("  subgraph cluster_{column_id} {{\n");
        out += &format!("    graph [label=\"{heading}\", style=filled, color=\"#f1f5f9\"]\n");
        for lane in column.lanes.clone() {
            out += "    {\n      rank=same\n";
            out += &format!("      lane{lane} [shape=point, style=invis]\n");
            for &id in &lanes[lane] {
                out += &format!("      n{id} [{}]\n", node_attributes(&picture.shapes[id]));
            }
            out += "    }\n";
        }
        out += "  }\n";
    }
    // Invisible edges keep the columns in order where no arrow does.
    for lane in 1..lanes.len() {
        out += &format!("  lane{} -> lane{lane} [style=invis]\n", lane - 1);
    }
    for arrow in &picture.arrows {
        let attributes = edge_attributes(picture, arrow);
        out += &format!("  n{} -> n{} [{attributes}]\n", arrow.from, arrow.to);
    }
    out + "}\n"
}

fn node_attributes(shape: &Shape) -> String {
    let lines: Vec<String> = shape_lines(shape).iter().map(|line| escape(line)).collect();
    let mut attributes = format!(
        "label=\"{}\", color=\"{}\", fillcolor=\"{}\"",
        lines.join("\\n"),
        outline_colour(shape),
        fill_colour(shape.highlight),
    );
    attributes += match shape.form {
        Form::Object => "",
        Form::Gate => ", shape=hexagon",
        Form::Pile => ", shape=box3d",
        Form::Hub => ", shape=ellipse",
    };
    if shape.is_focus || shape.highlight != Highlight::None {
        attributes += ", penwidth=2.5";
    }
    attributes
}

fn edge_attributes(picture: &Picture, arrow: &Arrow) -> String {
    let style = match arrow.kind.line() {
        LineStyle::Marked => format!("solid, xlabel=\"{}\"", arrow.kind.name()),
        line => line.name().to_owned(),
    };
    let colour = arrow_colour(arrow.kind, arrow.highlight);
    let tooltip = escape(&shorten(&arrow_tooltip(arrow), MAX_TOOLTIP_LENGTH));
    let mut attributes = format!("style={style}, color=\"{colour}\", tooltip=\"{tooltip}\"");
    if arrow.highlight != Highlight::None {
        attributes += ", penwidth=2.5";
    }
    if arrow.is_mutual {
        attributes += ", dir=both";
    } else if arrow.points_back() {
        attributes += ", dir=back";
    }
    // An arrow that runs back must not pull its ends out of their lanes.
    if picture.shapes[arrow.from].lane > picture.shapes[arrow.to].lane {
        attributes += ", constraint=false";
    }
    attributes
}

/// Graphviz reads both backslashes and HTML entities in a string.
fn escape(text: &str) -> String {
    printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
