//! Why one object is in its wave, what it waits for, and what waits for it.

use crate::argocd::phase;
use crate::graph::earliest::Cause;
use crate::graph::{ItemId, Link};
use crate::render::SourceMap;
use crate::view::plan::View;
use crate::view::reach::{self, Direction};
use crate::view::reasons::{place, relation, wave_title, why_in_wave, why_pulled_forward};
use crate::view::text::{CYAN, Cell, FAINT, NORMAL, STRONG, align, paint, printable};

/// An object's wave, its title, and a reason.
type Row = [Cell; 3];

pub fn write(view: &View, sources: &SourceMap, id: ItemId) -> String {
    let resource = &view.app[id];
    let name = paint(STRONG, &view.title(id));
    if !resource.is_applied() {
        let hook = printable(&phase::written_hook(&resource.object));
        return format!(
            "{name} is in no wave: it has `{hook}`, so a successful sync does not apply it.\n"
        );
    }
    let mut out = format!("{name} is in {}.\n", place(view, id));
    out += &pulled_forward(view, id);
    out += &section("Why", &chain_of_causes(view, sources, id));
    out += &section("It waits for", &dependencies(view, sources, id));
    out += &section("What waits for it", &dependents(view, sources, id));
    out
}

/// A line for each step in which Argo CD applies the object sooner than its wave says.
fn pulled_forward(view: &View, id: ItemId) -> String {
    let mut out = String::new();
    for step in &view.plan.steps {
        for task in &step.tasks {
            if task.id == id
                && let Some(first_user) = task.pulled_by
            {
                let why = printable(&why_pulled_forward(view, first_user));
                out += &format!("{why}, in {}.\n", wave_title(step.phase, step.wave));
            }
        }
    }
    out
}

fn section(heading: &str, rows: &[Row]) -> String {
    let heading = paint(STRONG, heading);
    if rows.is_empty() {
        return format!("\n{heading}\n  nothing\n");
    }
    format!("\n{heading}\n{}", align(rows).concat())
}

/// From the object back to one that nothing forces.
fn chain_of_causes(view: &View, sources: &SourceMap, mut id: ItemId) -> Vec<Row> {
    let mut rows = Vec::new();
    loop {
        let why = why_in_wave(view, id).unwrap_or_else(|| "nothing holds it back".to_owned());
        let Cause::Edge { edge, other } = view.plan.causes[id] else {
            rows.push(row(view, sources, id, why, None));
            return rows;
        };
        rows.push(row(view, sources, id, why, Some(view.graph.link(edge))));
        id = other;
    }
}

fn dependencies(view: &View, sources: &SourceMap, id: ItemId) -> Vec<Row> {
    let mut rows = Vec::new();
    for reached in reach::walk(view.graph, id, Direction::Earlier) {
        let why = if reached.from == id {
            format!("because {}", reached.link.reason.because())
        } else {
            format!("through {}", view.title(reached.from))
        };
        rows.push(row(view, sources, reached.id, why, Some(reached.link)));
    }
    rows
}

fn dependents(view: &View, sources: &SourceMap, id: ItemId) -> Vec<Row> {
    let mut rows = Vec::new();
    for reached in reach::walk(view.graph, id, Direction::Later) {
        let why = relation(view, reached.link, reached.from);
        rows.push(row(view, sources, reached.id, why, Some(reached.link)));
    }
    rows
}

/// If someone declared the edge, the reason ends with the file and line.
fn row(view: &View, sources: &SourceMap, id: ItemId, mut why: String, link: Option<Link>) -> Row {
    if let Some(link) = link
        && let Some(declaration) = link.reason.origin()
    {
        why += &format!(" ({})", sources.locate(&declaration.span));
    }
    [
        Cell::new(FAINT, place(view, id)),
        Cell::new(CYAN, view.title(id)),
        Cell::new(NORMAL, why),
    ]
}
