//! A plan for a terminal.

use super::report::{Figure, Note, PlanReport};
use super::sections::{Row, RowKind, Section};
use crate::view::text::{
    CYAN, Cell, FAINT, GREEN, NORMAL, RED, STRONG, YELLOW, align, paint, printable,
};

pub fn write(report: &PlanReport) -> String {
    let mut out = sections(&report.sections);
    out += &notes(&report.notes);
    out += &figures(&report.figures);
    if !report.critical_path.is_empty() {
        out += &format!("  {}\n", printable(&report.critical_path.join(" -> ")));
    }
    out
}

fn sections(sections: &[Section]) -> String {
    // The rows of all waves are lined up together, and then dealt out to their sections.
    let rows = sections.iter().flat_map(|section| &section.rows);
    let rows: Vec<[Cell; 3]> = rows.map(cells).collect();
    let mut lines = align(&rows).into_iter();

    let mut out = String::new();
    for section in sections {
        out += &paint(STRONG, &section.title);
        if !section.summary.is_empty() {
            out += &format!(": {}", printable(&section.summary));
        }
        out.push('\n');
        for line in lines.by_ref().take(section.rows.len()) {
            out += &line;
        }
        if let Some(warning) = &section.warning {
            out += &format!("  {}\n", paint(YELLOW, &format!("! {warning}")));
        }
        out.push('\n');
    }
    out
}

fn cells(row: &Row) -> [Cell; 3] {
    let style = match row.kind {
        RowKind::Unmoved => NORMAL,
        RowKind::Moved => CYAN,
        RowKind::Folded => FAINT,
        RowKind::Created => GREEN,
        RowKind::Updated => YELLOW,
        RowKind::Pruned => RED,
    };
    let is_time = row.tag.ends_with(" s");
    let tag = if is_time {
        Cell::new(NORMAL, format!("{:>5}", row.tag))
    } else {
        Cell::new(style, &row.tag)
    };
    let title = Cell::new(style, &row.title);
    [title, tag, Cell::new(FAINT, &row.detail)]
}

pub fn notes(notes: &[Note]) -> String {
    let mut out = String::new();
    for note in notes {
        out += &format!("{}\n", printable(&note.sentence));
        for item in &note.items {
            out += &format!("  {}\n", printable(item));
        }
    }
    if !notes.is_empty() {
        out.push('\n');
    }
    out
}

pub fn figures(figures: &[Figure]) -> String {
    let mut rows = Vec::new();
    for figure in figures {
        rows.push([
            Cell::new(STRONG, figure.name),
            Cell::new(NORMAL, &figure.size),
            Cell::new(NORMAL, &figure.time),
        ]);
    }
    align(&rows).iter().map(|line| line.trim_start()).collect()
}
