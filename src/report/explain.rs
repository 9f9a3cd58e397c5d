//! Why one object is in its wave, what it waits for, and what waits for it.

use anstyle::Style;

use super::reach::{self, Reached, Way};
use super::terminal::{CYAN, FAINT, NORMAL, STRONG, columns, paint};
use super::view::relation;
use super::{View, plain, title};
use crate::app::Id;
use crate::argocd::phase::{self, Phase};
use crate::graph::{Link, Role};
use crate::schedule::cause::Cause;

type Row = Vec<(Style, String)>;

pub fn write(view: &View, id: Id) -> String {
    let resource = &view.app[id];
    let name = paint(STRONG, &title(resource));
    if !resource.is_applied() {
        let hook = plain(&phase::written_hook(&resource.object));
        return format!(
            "{name} is in no wave: it has `{hook}`, so a successful sync does not apply it.\n"
        );
    }
    let mut out = format!("{name} is in {}.\n", place(view, id));
    for step in &view.plan.steps {
        for task in step
            .tasks
            .iter()
            .filter(|task| task.id == id && task.pulled_by.is_some())
        {
            out += &format!(
                "{}, in {} wave {}.\n",
                plain(&view.why_task(*task)),
                step.phase.name(),
                step.wave
            );
        }
    }
    let sides = [
        ("Why", chain(view, id)),
        ("It waits for", side(view, id, Way::Earlier)),
    ];
    let parts = sides
        .into_iter()
        .chain([("What waits for it", side(view, id, Way::Later))]);
    for (heading, rows) in parts {
        out += &format!("\n{}\n", paint(STRONG, heading));
        out += &if rows.is_empty() {
            "  nothing\n".to_owned()
        } else {
            columns(&rows).concat()
        };
    }
    out
}

/// `Sync wave 2`
fn place(view: &View, id: Id) -> String {
    let phases: Vec<&str> = view.app[id].phases.iter().map(Phase::name).collect();
    if phases.is_empty() {
        "no wave".to_owned()
    } else {
        format!("{} wave {}", phases.join(", "), view.plan.waves[id])
    }
}

fn row(view: &View, id: Id, words: String, link: Option<Link>) -> Row {
    let line = link
        .and_then(|link| link.edge.reason.said())
        .map(|said| format!(" ({})", said.span));
    vec![
        (FAINT, place(view, id)),
        (CYAN, title(&view.app[id])),
        (NORMAL, words + &line.unwrap_or_default()),
    ]
}

/// From the object back to one that nothing forces.
fn chain(view: &View, id: Id) -> Vec<Row> {
    let forced_by = |id: Id| match view.plan.causes[id] {
        Cause::Edge { edge, other } => Some((view.graph.link(edge), other)),
        _ => None,
    };
    let step = |id: Id| {
        let why = Some(view.why(id)).filter(|why| !why.is_empty());
        row(
            view,
            id,
            why.unwrap_or_else(|| "nothing holds it back".to_owned()),
            forced_by(id).map(|(link, _)| link),
        )
    };
    std::iter::successors(Some(id), |&id| Some(forced_by(id)?.1))
        .map(step)
        .collect()
}

fn side(view: &View, id: Id, way: Way) -> Vec<Row> {
    let describe = |Reached { node, from, link }: Reached| {
        let words = match way {
            Way::Later => relation(view.app, view.graph, link, from),
            Way::Earlier if from == id => format!("because {}", link.edge.reason.because()),
            Way::Earlier => format!("through {}", title(&view.app[from])),
        };
        row(view, node, words, Some(link))
    };
    let reached = reach::walk(view.graph, &[id], way).into_iter();
    reached
        .filter(|reached| view.graph.role(reached.node) == Role::Resource)
        .map(describe)
        .collect()
}
