//! A picture for Graphviz.

use super::{Arrow, Form, Mark, Picture, Shape, Stroke, colour, shorten};
use crate::report::plain;

/// Graphviz refuses a very long string.
const LONGEST_TOOLTIP: usize = 500;

pub fn write(picture: &Picture) -> String {
    let mut out = format!(
        "digraph sync {{\n  graph [rankdir=LR, newrank=true, fontname=Helvetica, labelloc=t, label=\"{}\"]\n  \
         node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11]\n",
        escape(&picture.caption)
    );
    let lanes = picture.lanes();
    for (number, column) in picture.columns.iter().enumerate() {
        out += &format!("  subgraph cluster_{number} {{\n");
        out += &format!(
            "    graph [label=\"{}\", style=filled, color=\"#f1f5f9\"]\n",
            escape(&column.heading())
        );
        for lane in column.lanes.clone() {
            out +=
                &format!("    {{\n      rank=same\n      lane{lane} [shape=point, style=invis]\n");
            out.extend(
                lanes[lane]
                    .iter()
                    .map(|&at| format!("      n{at} [{}]\n", node(&picture.shapes[at]))),
            );
            out += "    }\n";
        }
        out += "  }\n";
    }
    // These keep the columns in order where no arrow does.
    out.extend(
        (1..lanes.len()).map(|lane| format!("  lane{} -> lane{lane} [style=invis]\n", lane - 1)),
    );
    for arrow in &picture.arrows {
        let is_back = picture.shapes[arrow.from].lane > picture.shapes[arrow.to].lane;
        let free = if is_back { ", constraint=false" } else { "" };
        out += &format!(
            "  n{} -> n{} [{}{free}]\n",
            arrow.from,
            arrow.to,
            edge(arrow)
        );
    }
    out + "}\n"
}

/// Graphviz reads both backslashes and HTML entities in a string.
fn escape(text: &str) -> String {
    plain(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

fn node(shape: &Shape) -> String {
    let label = shape.lines().map(|line| escape(&line)).join("\\n");
    let form = match shape.form {
        Form::Object => "",
        Form::Gate => ", shape=hexagon",
        Form::Pile => ", shape=box3d",
        Form::Hub => ", shape=ellipse",
    };
    let width = if shape.is_focus || shape.mark != Mark::None {
        ", penwidth=2.5"
    } else {
        ""
    };
    format!(
        "label=\"{label}\", color=\"{}\", fillcolor=\"{}\"{form}{width}",
        shape.outline(),
        shape.mark.fill()
    )
}

fn edge(arrow: &Arrow) -> String {
    let style = match arrow.stroke {
        Stroke::Declared => "solid",
        Stroke::Gate => "dotted",
        Stroke::Inferred => "dashed",
    };
    let width = if arrow.mark == Mark::None {
        ""
    } else {
        ", penwidth=2.5"
    };
    let both = if arrow.is_mutual { ", dir=both" } else { "" };
    let tooltip = escape(&shorten(&arrow.words(), LONGEST_TOOLTIP));
    format!(
        "style={style}, color=\"{}\", tooltip=\"{tooltip}\"{width}{both}",
        colour(arrow.stroke, arrow.mark)
    )
}
