//! A run for a person.

use std::time::Instant;

use super::phrases::{Names, remark, result, seconds};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;
use crate::finding::words;
use crate::report::status::{self, Wording};
use crate::status::snapshot::Snapshot;
use crate::sync::{Entry, Outcome, Plan, Row, Run, Stage, Wait, Work};
use crate::view::text::{Cell, FAINT, GREEN, NORMAL, RED, STRONG, YELLOW, align, line};

/// How many apps a terminal shows as they go. More would not fit, and could not be redrawn.
const MOST_SHOWN: usize = 15;
const RESULTS: [&str; 7] = [
    "synced", "ready", "failed", "skipped", "deleted", "running", "waiting",
];

pub fn plan(plan: &Plan, names: &Names) -> String {
    let rows: Vec<_> = plan.rows.iter().map(|row| cells(row, names)).collect();
    let lines = align(&rows);
    let mut text: String = lines.iter().map(|line| line.trim_start()).collect();
    if !plan.ready.is_empty() {
        let verb = if plan.ready.len() == 1 { "is" } else { "are" };
        text += &line(
            GREEN,
            &format!("{} {verb} ready already.", names.some(&plan.ready)),
        );
    }
    for note in &plan.notes {
        text += &line(YELLOW, &format!("{note}."));
    }
    text
}

fn cells(row: &Row, names: &Names) -> [Cell; 5] {
    let (from, to) = (words::revisions(&row.from), words::revisions(&row.to));
    let revisions = match row.work {
        Work::Sync if from.is_empty() => format!("new -> {to}"),
        Work::Sync if from != to => format!("{from} -> {to}"),
        Work::Sync => format!("{to} again"),
        _ => String::new(),
    };
    let time = row.seconds.filter(|_| row.work == Work::Sync);
    let after = (!row.after.is_empty()).then(|| format!("after {}", names.some(&row.after)));
    let remarks = after
        .into_iter()
        .chain([remark(&row.work)])
        .filter(|it| !it.is_empty());
    let is_refused = matches!(row.work, Work::Refused(_));
    [
        Cell::new(FAINT, format!("Step {}", row.step)),
        Cell::new(STRONG, names.one(&row.key)),
        Cell::new(NORMAL, revisions),
        Cell::new(
            NORMAL,
            time.map(|it| format!("~{it} s")).unwrap_or_default(),
        ),
        Cell::new(
            if is_refused { RED } else { NORMAL },
            remarks.collect::<Vec<_>>().join("; "),
        ),
    ]
}

/// A line for the log, if an app's stage is worth one.
pub fn event(key: &AppKey, entry: &Entry, names: &Names) -> Option<String> {
    let (name, detail) = (names.one(key), names.detail(entry));
    let revisions = entry
        .pin
        .as_ref()
        .map(|pin| words::revisions(&pin.revisions));
    let time = entry
        .duration()
        .map(|it| format!(" in {}", seconds(it)))
        .unwrap_or_default();
    let (style, text) = match &entry.stage {
        Stage::Syncing => (NORMAL, format!("{name} is syncing to {}", revisions?)),
        Stage::Waiting(Wait::OtherSync | Wait::Soak(_)) => (NORMAL, format!("{name}: {detail}")),
        Stage::Ended(Outcome::Ready | Outcome::Synced) if detail.is_empty() => {
            (GREEN, format!("{name} is ready{time}"))
        }
        Stage::Ended(Outcome::Ready | Outcome::Synced) => {
            (YELLOW, format!("{name} is ready{time}, but {detail}"))
        }
        Stage::Ended(Outcome::Failed(_)) => (RED, format!("{name} failed: {detail}")),
        Stage::Ended(Outcome::Skipped(_)) => (YELLOW, format!("{name} is skipped: {detail}")),
        Stage::Ended(Outcome::Deleted) => (YELLOW, format!("{name} is being deleted")),
        Stage::Joined | Stage::Waiting(_) | Stage::Starting | Stage::Settling => return None,
    };
    Some(line(style, &text))
}

/// The apps that have not ended, those under way first, for a terminal to redraw.
pub fn progress(run: &Run, snapshot: &Snapshot, names: &Names, now: Instant) -> String {
    let mut open: Vec<_> = run
        .entries
        .iter()
        .filter(|(_, it)| !it.has_ended())
        .collect();
    open.sort_by_key(|(_, entry)| result(entry) != "running");
    let mut rows = Vec::new();
    for (key, entry) in open.iter().take(MOST_SHOWN) {
        let is_running = result(entry) == "running";
        let doing = snapshot.apps.get(key).filter(|_| is_running).map(doing);
        let time = now.duration_since(entry.started.unwrap_or(entry.since));
        rows.push([
            Cell::new(if is_running { STRONG } else { FAINT }, names.one(key)),
            Cell::new(
                FAINT,
                if is_running {
                    seconds(time)
                } else {
                    String::new()
                },
            ),
            Cell::new(
                if is_running { NORMAL } else { FAINT },
                doing.unwrap_or_else(|| names.detail(entry)),
            ),
        ]);
    }
    align(&rows).concat() + &counts(run)
}

/// What Argo CD says that an app is at.
fn doing(app: &LiveApp) -> String {
    match app.status.running_operation() {
        Some(operation) if !operation.message.is_empty() => status::shorten(&operation.message),
        _ if app.is_syncing() => "syncing".to_owned(),
        _ => app.status.health.status.clone(),
    }
}

/// `3 synced, 1 failed and 2 skipped`
fn counts(run: &Run) -> String {
    let mut parts = Vec::new();
    for word in RESULTS {
        let count = run.entries.values().filter(|it| result(it) == word).count();
        let word = if word == "ready" {
            "needed no sync"
        } else {
            word
        };
        parts.extend((count > 0).then(|| format!("{count} {word}")));
    }
    let apps = words::count(run.entries.len(), "app");
    format!("{apps}: {}.", words::some_of(parts.iter(), parts.len()))
}

/// How the run has ended, and with `causes` why.
pub fn summary(run: &Run, names: &Names, causes: Option<&Wording>) -> String {
    let mut text = line(
        if run.has_succeeded() { GREEN } else { STRONG },
        &counts(run),
    );
    let mut rows = Vec::new();
    for word in ["failed", "running"] {
        for (key, entry) in run.entries.iter().filter(|(_, it)| result(it) == word) {
            let style = if word == "failed" { RED } else { YELLOW };
            rows.push([
                Cell::new(style, word),
                Cell::new(
                    NORMAL,
                    format!("{}: {}", names.one(key), names.detail(entry)),
                ),
            ]);
        }
    }
    for word in ["skipped", "waiting", "deleted"] {
        let keys: Vec<_> = run
            .entries
            .iter()
            .filter(|(_, it)| result(it) == word)
            .map(|(key, _)| key)
            .collect();
        if !keys.is_empty() {
            rows.push([Cell::new(YELLOW, word), Cell::new(NORMAL, names.some(keys))]);
        }
    }
    text += &align(&rows).concat();
    text + &causes.map(status::text::causes).unwrap_or_default()
}
