//! The report of `plan --against`: only what changes.

use std::collections::{BTreeMap, HashMap};

use super::figures::Figure;
use super::report::PlanReport;
use super::section::{Row, RowKind, Section};
use crate::diff::{Action, Change};
use crate::finding::{ObjectKey, words};
use crate::graph::ItemId;
use crate::report::names::wave_title;
use crate::report::reasons::why_in_wave;
use crate::report::view::{Estimate, View};

const MAX_FIELDS_NAMED: usize = 3;

/// `old_name` is what the user called the old side, and `old` its size if the app was there.
pub fn changes_report(
    view: &View,
    changes: &[Change],
    old_name: &str,
    old: Option<Estimate>,
) -> PlanReport {
    // The changes are about the output, read again, whose ids need not be those of the plan.
    let ids = view.app.ids_by_live_key();
    let mut sections = Vec::new();
    for wave in changes.chunk_by(|a, b| a.phase == b.phase && a.wave == b.wave) {
        sections.push(Section {
            title: wave_title(wave[0].phase, wave[0].wave),
            summary: String::new(),
            rows: wave.iter().map(|change| row(view, &ids, change)).collect(),
            warning: None,
        });
    }

    let mut report = PlanReport::new(view, sections);
    report.add_note(&totals(changes, old_name));
    if let Some(old) = old {
        // Directly after the new plan's own.
        let figure = Figure::of_schedule("Old plan", old);
        report.figures.insert(1, figure);
    }
    report
}

fn row(view: &View, ids: &HashMap<ObjectKey, ItemId>, change: &Change) -> Row {
    let mut details = Vec::new();
    match change.action {
        Action::Keep => details.push("it leaves the app, but has `Prune=false`".to_owned()),
        Action::Run if change.object.is_gate => details.push("gate".to_owned()),
        Action::Run => details.push("hook".to_owned()),
        _ => {}
    }
    if !change.fields.is_empty() {
        let fields = change.fields.iter().map(|field| format!("`{field}`"));
        details.push(words::some_of(fields, MAX_FIELDS_NAMED));
    }
    if let Some(wave) = change.old_wave {
        details.push(format!("was in wave {wave}"));
    }
    let is_new_in_wave = change.action == Action::Create || change.old_wave.is_some();
    if is_new_in_wave
        && let Some(&id) = ids.get(&change.object.key)
        && let Some(why) = why_in_wave(view, id)
    {
        details.push(why);
    }

    let kind = match change.action {
        Action::Create => RowKind::Created,
        Action::Update => RowKind::Updated,
        Action::Move => RowKind::Moved,
        Action::Prune => RowKind::Pruned,
        Action::Keep | Action::Run => RowKind::Unmoved,
    };
    Row {
        kind,
        title: change.object.title.clone(),
        tag: change.action.name().to_owned(),
        detail: details.join("; "),
    }
}

fn totals(changes: &[Change], old_name: &str) -> String {
    if changes.is_empty() {
        return format!("No changes against `{old_name}`.");
    }
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    for change in changes {
        *counts.entry(change.action).or_default() += 1;
    }
    let parts = counts
        .iter()
        .map(|(action, count)| format!("{count} to {}", action.name()));
    let list = words::some_of(parts, counts.len());
    format!("Against `{old_name}`: {list}.")
}
