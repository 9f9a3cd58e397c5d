//! A picture for Mermaid, which GitHub and GitLab draw in Markdown.

use std::collections::BTreeMap;

use super::{Form, Mark, Picture, Shape, Stroke, colour};
use crate::report::plain;

pub fn write(picture: &Picture) -> String {
    let mut out = format!("flowchart LR\n  %% {}\n", picture.caption);
    let lanes = picture.lanes();
    for (number, column) in picture.columns.iter().enumerate() {
        out += &format!(
            "  subgraph c{number} [\"{}\"]\n    direction LR\n",
            escape(&column.heading())
        );
        let shapes = lanes[column.lanes.clone()].iter().flatten();
        out.extend(shapes.map(|&at| format!("    n{at}{}\n", node(&picture.shapes[at]))));
        out += &format!("  end\n  style c{number} fill:#f1f5f9,stroke:none,color:#475569\n");
    }
    let mut looks: BTreeMap<(Stroke, Mark), Vec<String>> = BTreeMap::new();
    for (number, arrow) in picture.arrows.iter().enumerate() {
        let line = match arrow.stroke {
            Stroke::Declared => "-->",
            Stroke::Gate => "-->|gate|",
            Stroke::Inferred => "-.->",
        };
        out += &format!(
            "  n{} {}{line} n{}\n",
            arrow.from,
            if arrow.is_mutual { "<" } else { "" },
            arrow.to
        );
        looks
            .entry((arrow.stroke, arrow.mark))
            .or_default()
            .push(number.to_string());
    }
    // These keep the columns in order where no arrow does.
    let ends = |column: &super::Column| lanes[column.lanes.clone()].concat();
    for pair in picture.columns.windows(2) {
        out.extend(
            ends(&pair[0])
                .last()
                .zip(ends(&pair[1]).first())
                .map(|(from, to)| format!("  n{from} ~~~ n{to}\n")),
        );
    }
    for ((stroke, mark), numbers) in looks {
        let width = if mark == Mark::None { 1 } else { 3 };
        out += &format!(
            "  linkStyle {} stroke:{},stroke-width:{width}px\n",
            numbers.join(","),
            colour(stroke, mark)
        );
    }
    out += "  classDef default fill:#ffffff,stroke:#b4c0d0,color:#1e293b\n";
    for mark in [Mark::Critical, Mark::Loop]
        .into_iter()
        .filter(|&mark| picture.shapes.iter().any(|one| one.mark == mark))
    {
        let (name, fill, outline) = (mark.name(), mark.fill(), colour(Stroke::Declared, mark));
        out += &format!("  classDef {name} fill:{fill},stroke:{outline},stroke-width:3px\n");
    }
    out
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, so all but the plainest characters become entities.
fn escape(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " -./·…".contains(c);
    plain(text)
        .chars()
        .map(|c| {
            if is_plain(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        })
        .collect()
}

fn node(shape: &Shape) -> String {
    let label = shape.lines().map(|line| escape(&line)).join("<br>");
    let (open, close) = match shape.form {
        Form::Object => ("(", ")"),
        Form::Gate => ("{{", "}}"),
        Form::Pile => ("[[", "]]"),
        Form::Hub => ("([", "])"),
    };
    let class = if shape.mark == Mark::None {
        String::new()
    } else {
        format!(":::{}", shape.mark.name())
    };
    format!("{open}\"{label}\"{close}{class}")
}
