//! A picture for Mermaid, which GitHub and GitLab draw in Markdown.

use std::collections::BTreeMap;

use super::labels::{
    arrow_colour, column_heading, fill_colour, highlight_class, legend_in_words, shape_lines,
};
use super::shapes::{Arrow, ArrowKind, Form, Highlight, LineStyle, Picture, Shape, ShapeId};
use crate::view::text::printable;

pub fn write(picture: &Picture) -> String {
    let lanes = picture.shapes_by_lane();
    let mut shapes_by_column: Vec<Vec<ShapeId>> = Vec::new();
    let mut out = format!("flowchart LR\n  %% {}\n", printable(&picture.caption));
    for (column_id, column) in picture.columns.iter_enumerated() {
        let heading = escape(&column_heading(column));
        let shapes = lanes[column.lanes.clone()].concat();
        out += &format!("  subgraph c{column_id} [\"{heading}\"]\n    direction LR\n");
        for &id in &shapes {
            out += &format!("    n{id}{}\n", node(&picture.shapes[id]));
        }
        out += &format!("  end\n  style c{column_id} fill:#f1f5f9,stroke:none,color:#475569\n");
        shapes_by_column.push(shapes);
    }
    let legend = legend_in_words(picture);
    if !legend.is_empty() {
        out += &format!("  legend[\"{}\"]\n", label(&legend));
    }
    for arrow in &picture.arrows {
        out += &link(arrow);
    }
    // Invisible edges keep the columns in order where no arrow does.
    for pair in shapes_by_column.windows(2) {
        if let (Some(from), Some(to)) = (pair[0].last(), pair[1].first()) {
            out += &format!("  n{from} ~~~ n{to}\n");
        }
    }
    out + &link_styles(&picture.arrows) + &class_definitions(picture)
}

fn node(shape: &Shape) -> String {
    let label = label(&shape_lines(shape));
    let (open, close) = match shape.form {
        Form::Object => ("(", ")"),
        Form::Gate => ("{{", "}}"),
        Form::Pile => ("[[", "]]"),
        Form::Hub => ("([", "])"),
    };
    let mut node = format!("{open}\"{label}\"{close}");
    if let Some(class) = highlight_class(shape.highlight) {
        node += &format!(":::{class}");
    }
    node
}

fn label(lines: &[String]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
    lines.join("<br>")
}

fn link(arrow: &Arrow) -> String {
    let back_head = if arrow.is_mutual { "<" } else { "" };
    let line = match (arrow.kind, arrow.kind.line()) {
        (ArrowKind::Gate, _) | (_, LineStyle::Marked) => format!("-->|{}|", arrow.kind.name()),
        (_, LineStyle::Solid | LineStyle::Bold) => "-->".to_owned(),
        (_, LineStyle::Dashed | LineStyle::Dotted) => "-.->".to_owned(),
    };
    let (tail, head) = match arrow.points_back() {
        true => (arrow.to, arrow.from),
        false => (arrow.from, arrow.to),
    };
    format!("  n{tail} {back_head}{line} n{head}\n")
}

/// Mermaid styles links by their numbers, which count them in the order written.
fn link_styles(arrows: &[Arrow]) -> String {
    let mut numbers_by_style: BTreeMap<(ArrowKind, Highlight), Vec<String>> = BTreeMap::new();
    for (number, arrow) in arrows.iter().enumerate() {
        let style = (arrow.kind, arrow.highlight);
        let numbers = numbers_by_style.entry(style).or_default();
        numbers.push(number.to_string());
    }
    let mut out = String::new();
    for ((kind, highlight), numbers) in numbers_by_style {
        let numbers = numbers.join(",");
        let colour = arrow_colour(kind, highlight);
        let width = match (highlight, kind.line()) {
            (Highlight::None, LineStyle::Bold) => 2,
            (Highlight::None, _) => 1,
            _ => 3,
        };
        out += &format!("  linkStyle {numbers} stroke:{colour},stroke-width:{width}px");
        // Mermaid has one broken line, which is dotted.
        if let (ArrowKind::App(_), LineStyle::Dashed) = (kind, kind.line()) {
            out += ",stroke-dasharray:9 4";
        }
        out.push('\n');
    }
    out
}

fn class_definitions(picture: &Picture) -> String {
    let mut out = "  classDef default fill:#ffffff,stroke:#b4c0d0,color:#1e293b\n".to_owned();
    for highlight in [Highlight::CriticalPath, Highlight::Cycle] {
        if picture.has_highlight(highlight)
            && let Some(class) = highlight_class(highlight)
        {
            let fill = fill_colour(highlight);
            let outline = arrow_colour(ArrowKind::Declared, highlight);
            out += &format!("  classDef {class} fill:{fill},stroke:{outline},stroke-width:3px\n");
        }
    }
    out
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, so all but the plainest characters
/// become entities.
fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        if c.is_alphanumeric() || " -./·…✓✕→".contains(c) {
            out.push(c);
        } else {
            out += &format!("#{};", u32::from(c));
        }
    }
    out
}
