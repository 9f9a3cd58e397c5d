//! The sheet of `plan --against`: only what changes.

use std::collections::BTreeMap;

use super::sheet::{Row, Section, Sheet, Tone, figure};
use crate::finding::words;
use crate::report::changes::{self, Action, Change};
use crate::report::{View, title};

const FIELDS_NAMED: usize = 3;

/// `old` is what the user called the old side, and `before` its plan if the app was there.
pub fn sheet(view: &View, changes: &[Change], old: &str, before: Option<&View>) -> Sheet {
    let ids = changes::by_key(view.app);
    let row = |change: &Change| {
        let (tone, remark) = match change.action {
            Action::Create => (Tone::Created, None),
            Action::Update => (Tone::Updated, None),
            Action::Move => (Tone::Moved, None),
            Action::Prune => (Tone::Pruned, None),
            Action::Keep => (
                Tone::Unmoved,
                Some("it leaves the app, but has `Prune=false`"),
            ),
            Action::Run => (
                Tone::Unmoved,
                Some(if change.resource.is_gate {
                    "gate"
                } else {
                    "hook"
                }),
            ),
        };
        let mut parts: Vec<String> = remark.into_iter().map(str::to_owned).collect();
        if !change.fields.is_empty() {
            parts.push(words::some_of(
                change.fields.iter().map(|field| format!("`{field}`")),
                FIELDS_NAMED,
            ));
        }
        parts.extend(change.old_wave.map(|wave| format!("was in wave {wave}")));
        if change.action == Action::Create || change.old_wave.is_some() {
            let why = ids
                .get(&changes::key(change.resource))
                .map(|&id| view.why(id));
            parts.extend(why.filter(|why| !why.is_empty()));
        }
        Row {
            tone,
            subject: title(change.resource),
            tag: change.action.name().to_owned(),
            detail: parts.join("; "),
        }
    };
    let section = |run: &[Change]| {
        let rows = run.iter().map(row).collect();
        Section {
            phase: run[0].phase,
            wave: run[0].wave,
            about: String::new(),
            rows,
            caution: None,
        }
    };
    let mut sheet = Sheet::summary(view);
    sheet.sections = changes
        .chunk_by(|one, other| (one.phase, one.wave) == (other.phase, other.wave))
        .map(section)
        .collect();
    sheet.remark(tally(changes, old));
    if let Some(before) = before {
        sheet.figures.insert(1, figure("Old plan", before.length()));
    }
    sheet
}

fn tally(changes: &[Change], old: &str) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    changes
        .iter()
        .for_each(|change| *counts.entry(change.action).or_default() += 1);
    let counted = counts
        .iter()
        .map(|(action, count)| format!("{count} to {}", action.name()));
    if counts.is_empty() {
        format!("No changes against `{old}`.")
    } else {
        format!("Against `{old}`: {}.", words::some_of(counted, usize::MAX))
    }
}
