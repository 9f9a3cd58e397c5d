//! The apps that a change touches, in order, and the needs among them that Argo CD won't keep.

use std::collections::HashMap;

use super::plan::{MAX_NAMED, figure, folded};
use super::words::held;
use crate::declare::rollout::Hold;
use crate::diff::{AppAction, AppChange, ChartChange};
use crate::finding::words;
use crate::repo::{AllApps, AppId, AppNeed, Held};
use crate::report::plan::PlanReport;
use crate::report::plan::report::{Figure, Note, format_seconds, is_metadata, list_fields};
use crate::report::plan::sections::{Row, RowKind, Section};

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
        notes: races(all, changes),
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
            "The change since `{old_name}` touches {} out of {total}.",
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
    for ChartChange {
        name,
        old_version,
        new_version,
    } in &change.charts
    {
        parts.push(format!("chart {name} {old_version} → {new_version}"));
    }
    match change.application_fields.as_slice() {
        [] if change.has_new_spec => parts.push("its Application changes".to_owned()),
        [] => {}
        fields => parts.push(format!(
            "its Application changes in {}",
            list_fields(fields)
        )),
    }
    parts.extend(object_parts(change));
    if change.may_differ_unseen {
        parts.push("a part of it that could not be read may change".to_owned());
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

fn object_parts(change: &AppChange) -> Vec<String> {
    let mut parts = Vec::new();
    if change.action != AppAction::Update {
        for (titles, ending) in [
            (&change.created, ""),
            (&change.pruned, ""),
            (&change.kept, " left in the cluster"),
        ] {
            if !titles.is_empty() {
                parts.push(words::count(titles.len(), "object") + ending);
            }
        }
        return parts;
    }
    for (verb, titles) in [
        ("creates", &change.created),
        ("updates", &with_fields(change)),
        ("prunes", &change.pruned),
        ("no longer manages", &change.kept),
    ] {
        if !titles.is_empty() {
            parts.push(format!(
                "{verb} {}",
                words::some_of(titles.iter(), MAX_NAMED)
            ));
        }
    }
    parts
}

/// The updated objects with their fields. Those that change only in their metadata come last.
fn with_fields(change: &AppChange) -> Vec<String> {
    let fields_of = |title: &String| change.fields.get(title).map_or(&[][..], Vec::as_slice);
    let mut titles = Vec::from_iter(&change.updated);
    titles.sort_by_key(|title| fields_of(title).iter().all(|field| is_metadata(field)));
    let describe = |title: &String| match fields_of(title) {
        [] => title.clone(),
        fields => format!("{title} (in {})", list_fields(fields)),
    };
    titles.into_iter().map(describe).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Kept,
    Either,
    Wrong,
}

/// The needs between touched apps that Argo CD won't keep in order for this change.
fn races(all: &AllApps, changes: &[AppChange]) -> Vec<Note> {
    let with_work = changes.iter().filter(|change| change.has_own_work);
    let by_app: HashMap<AppId, &AppChange> =
        with_work.filter_map(|it| Some((it.app?, it))).collect();
    let mut notes = Vec::new();
    for (sort, sentence) in [
        (Order::Wrong, "Argo CD will sync these in the wrong order:"),
        (Order::Either, "Argo CD may sync these in either order:"),
    ] {
        let mut items = Vec::new();
        for need in all.needs.iter().filter(|need| need.is_hard()) {
            if let (Some(app), Some(on)) = (by_app.get(&need.app), by_app.get(&need.on))
                && order(all, need, app, on) == sort
            {
                items.push(format!(
                    "{} needs {} ({})",
                    app.name,
                    on.name,
                    held(need.held)
                ));
            }
        }
        if items.len() > MAX_RACES_LISTED {
            let hidden = items.len() - MAX_RACES_LISTED;
            items.splice(MAX_RACES_LISTED.., [format!("and {hidden} more")]);
        }
        if !items.is_empty() {
            let sentence = sentence.to_owned();
            notes.push(Note { sentence, items });
        }
    }
    notes
}

/// A parent's waves order what comes through the parent as they do a first sync.
fn order(all: &AllApps, need: &AppNeed, app: &AppChange, on: &AppChange) -> Order {
    let tree = &all.tree;
    let is_created = app.action == AppAction::Create;
    let are_in_waves = (app.comes_through_parent || tree.is_ancestor(need.app, need.on))
        && (on.comes_through_parent || tree.is_ancestor(need.on, need.app));
    let is_held_once = all.terms[need.app].hold == Some(Hold::FirstSync);
    match need.held {
        Held::Always => Order::Kept,
        Held::Updates if !is_created => Order::Kept,
        Held::FirstSync if is_held_once && is_created => Order::Kept,
        Held::FirstSync if !is_held_once && are_in_waves => Order::Kept,
        Held::Reversed if are_in_waves => Order::Wrong,
        _ => Order::Either,
    }
}
