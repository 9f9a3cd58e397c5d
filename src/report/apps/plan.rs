//! The apps in the steps of a first sync.

use std::collections::BTreeMap;

use super::words::{ALL_HELD, fault, time, totals};
use crate::finding::{Severity, words};
use crate::repo::{AllApps, AppId, Estimate, Held, Reach};
use crate::report::plan::PlanReport;
use crate::report::plan::report::{Figure, format_seconds, shortened};
use crate::report::plan::sections::{Row, RowKind, Section};

/// The apps of one step beyond which the rest are folded.
const MAX_ROWS: usize = 100;
/// How many apps or objects one part of a row names.
pub const MAX_NAMED: usize = 3;

pub fn plan_report(all: &AllApps) -> PlanReport {
    let mut steps: BTreeMap<usize, Vec<AppId>> = BTreeMap::new();
    for (app, &step) in all.schedule.steps.iter_enumerated() {
        steps.entry(step).or_default().push(app);
    }
    let mut report = PlanReport {
        sections: steps
            .into_iter()
            .map(|(step, apps)| section(all, step, apps))
            .collect(),
        notes: Vec::new(),
        figures: vec![
            figure("First sync as it is", &all.schedule.as_it_is),
            figure("With only the true needs", &all.schedule.with_true_needs),
        ],
        critical_path: path(all, &all.schedule.with_true_needs),
    };
    report.add_note(&totals(&all.needs));
    let rests_on_waves = all.needs.iter().any(|need| need.held == Held::FirstSync);
    if rests_on_waves && !all.tree.checks_applications() {
        report.add_note("A parent's waves hold a first sync only if Argo CD has a health check for Applications.");
    }
    let unread = all
        .tree
        .apps
        .iter()
        .filter(|app| !app.render.gaps.is_empty());
    if let unread @ 1.. = unread.count() {
        let apps = words::count(unread, "app");
        report.add_note(&format!(
            "{apps} couldn't be read in full, so some needs may be missing."
        ));
    }
    let findings = all.findings.iter();
    let unshown =
        findings.filter(|it| it.reach == Reach::WithinApp || it.finding.severity == Severity::Note);
    if let unshown @ 1.. = unshown.count() {
        let more = words::count(unshown, "more finding");
        report.add_note(&format!(
            "`check --all-apps` has {more}, and `explain APP --all-apps` the reasons."
        ));
    }
    report
}

pub fn figure(name: &'static str, estimate: &Estimate) -> Figure {
    Figure {
        name,
        size: format!(
            "{} in a row",
            words::count(estimate.critical_path.len(), "app")
        ),
        time: format_seconds(estimate.seconds),
    }
}

fn path(all: &AllApps, estimate: &Estimate) -> Vec<String> {
    let apps = estimate.critical_path.iter();
    shortened(apps.map(|&app| all.name(app).to_owned()).collect())
}

fn section(all: &AllApps, step: usize, mut apps: Vec<AppId>) -> Section {
    apps.sort_by_key(|&app| all.name(app));
    let rows = apps.iter().map(|&app| row(all, app));
    Section {
        title: format!("Step {step}"),
        summary: words::count(apps.len(), "app"),
        rows: folded(rows),
        warning: None,
    }
}

pub fn folded(rows: impl ExactSizeIterator<Item = Row>) -> Vec<Row> {
    let hidden = rows.len().saturating_sub(MAX_ROWS);
    let mut shown: Vec<Row> = rows.take(MAX_ROWS).collect();
    if hidden > 0 {
        shown.push(Row {
            kind: RowKind::Folded,
            title: words::count(hidden, "more app"),
            tag: String::new(),
            detail: "`-o json` lists them".to_owned(),
        });
    }
    shown
}

fn row(all: &AllApps, app: AppId) -> Row {
    let mut parts = Vec::from_iter(fault(&all.tree.apps[app]).map(str::to_owned));
    for held in ALL_HELD {
        let needs = all
            .needs_of(app)
            .iter()
            .filter(|need| need.is_hard() && need.held == held);
        let names: Vec<&str> = needs.map(|need| all.name(need.on)).collect();
        let lead_in = match held {
            _ if names.is_empty() => continue,
            Held::Reversed => "needs but goes before",
            Held::No => "needs but doesn't wait for",
            Held::Updates => "on updates after",
            Held::FirstSync => "after",
            Held::Always => "always after",
        };
        parts.push(format!(
            "{lead_in} {}",
            words::some_of(names.iter(), MAX_NAMED)
        ));
    }
    let (hard, soft): (Vec<_>, Vec<_>) = all.needs_of(app).iter().partition(|it| it.is_hard());
    if !soft.is_empty() {
        let names = soft.iter().map(|need| all.name(need.on));
        parts.push(format!("uses {}", words::some_of(names, MAX_NAMED)));
    }
    let is_reversed = hard.iter().any(|need| need.held == Held::Reversed);
    Row {
        kind: if is_reversed {
            RowKind::Updated
        } else {
            RowKind::Unmoved
        },
        title: all.name(app).to_owned(),
        tag: time(all, app),
        detail: parts.join("; "),
    }
}
