//! The apps that a change touches, in order.

use crate::report::apps::plan::MAX_NAMED;
use std::collections::BTreeSet;

use super::plan::{figure, folded};
use super::words::held;
use crate::apps::{AllApps, AppId, Held};
use crate::diff::{AppAction, AppChange};
use crate::finding::words;
use crate::report::plan::PlanReport;
use crate::report::plan::figures::{Figure, format_seconds};
use crate::report::plan::report::Note;
use crate::report::plan::section::{Row, RowKind, Section};

const MAX_RACES_LISTED: usize = 20;

pub fn changes_report(
    all: &AllApps,
    changes: &[AppChange],
    old_name: &str,
    old_seconds: Option<u64>,
) -> PlanReport {
    let step = |change: &AppChange| change.app.map(|app| all.schedule.true_steps[app]);
    let mut sections = Vec::new();
    for (position, of_step) in changes
        .chunk_by(|left, right| step(left) == step(right))
        .enumerate()
    {
        sections.push(Section {
            title: match of_step[0].app {
                Some(_) => format!("Step {}", position + 1),
                None => "Deleted".to_owned(),
            },
            summary: words::count(of_step.len(), "app"),
            rows: folded(of_step.iter().map(|change| change_row(all, change))),
            warning: None,
        });
    }
    let mut figures = vec![figure("First sync as it is", &all.schedule.as_it_is)];
    figures.extend(old_seconds.map(|seconds| Figure {
        name: "Before the change",
        size: String::new(),
        time: format_seconds(seconds),
    }));
    let mut report = PlanReport {
        sections,
        notes: Vec::from_iter(races(all, changes)),
        figures,
        critical_path: Vec::new(),
    };
    let (count, total) = (changes.len(), all.tree.apps.len());
    report.add_note(&match count {
        0 => format!(
            "None of the {} differs from `{old_name}`.",
            words::count(total, "app")
        ),
        _ => format!(
            "The change since `{old_name}` touches {}; there are {total}.",
            words::count(count, "app")
        ),
    });
    report
}

fn change_row(all: &AllApps, change: &AppChange) -> Row {
    let mut parts = Vec::new();
    if change
        .app
        .is_some_and(|app| all.tree.apps[app].render.error.is_some())
    {
        parts.push("it doesn't render".to_owned());
    }
    if change.has_new_spec {
        parts.push("its Application changes".to_owned());
    }
    let lists = [
        ("creates", &change.created),
        ("updates", &change.updated),
        ("prunes", &change.pruned),
        ("no longer manages", &change.kept),
    ];
    for (verb, titles) in lists {
        match change.action {
            _ if titles.is_empty() => {}
            AppAction::Update => parts.push(format!(
                "{verb} {}",
                words::some_of(titles.iter(), MAX_NAMED)
            )),
            AppAction::Create | AppAction::Delete => {
                parts.push(words::count(titles.len(), "object"))
            }
        }
    }
    if change.may_differ_unseen {
        parts.push("what was not read of it may change".to_owned());
    }
    Row {
        kind: match change.action {
            AppAction::Create => RowKind::Created,
            AppAction::Update => RowKind::Updated,
            AppAction::Delete => RowKind::Pruned,
        },
        title: change.name.clone(),
        tag: change.action.name().to_owned(),
        detail: parts.join("; "),
    }
}

/// The needs between touched apps that Argo CD won't keep in order for this change.
fn races(all: &AllApps, changes: &[AppChange]) -> Option<Note> {
    let touched: BTreeSet<AppId> = changes.iter().filter_map(|change| change.app).collect();
    let created = changes
        .iter()
        .filter(|change| change.action == AppAction::Create);
    let created: BTreeSet<AppId> = created.filter_map(|change| change.app).collect();
    let mut items = Vec::new();
    for need in all
        .needs
        .iter()
        .filter(|it| touched.contains(&it.app) && touched.contains(&it.on))
    {
        let is_first_sync = created.contains(&need.app)
            && (created.contains(&need.on) || all.tree.is_ancestor(need.on, need.app));
        if need.held != Held::Always && !(need.held == Held::FirstSync && is_first_sync) {
            let (app, on) = (all.name(need.app), all.name(need.on));
            items.push(format!("{app} needs {on} ({})", held(need.held)));
        }
    }
    if items.len() > MAX_RACES_LISTED {
        let hidden = items.len() - MAX_RACES_LISTED;
        items.splice(MAX_RACES_LISTED.., [format!("and {hidden} more")]);
    }
    (!items.is_empty()).then(|| Note {
        sentence: "Argo CD may sync these in either order:".to_owned(),
        items,
    })
}
