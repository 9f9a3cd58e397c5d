//! A plan in words, which the text and the Markdown both lay out.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::project;
use crate::app::{App, Id};
use crate::argocd::kinds;
use crate::argocd::phase::Phase;
use crate::finding::words;
use crate::report::view::Length;
use crate::report::{View, title};
use crate::schedule::order::{self, Step};
use crate::schedule::time;

/// A plan of so many objects is shown whole.
const UNFOLDED: usize = 40;
/// The least number of rows that fold into one: of objects that didn't move, and of those that did for one reason.
const FOLD_UNMOVED: usize = 3;
const FOLD_MOVED: usize = 9;
/// Objects named in one sentence.
const NAMED: usize = 4;
/// Bytes of a reason past which it is not repeated in the next row.
const LONG_REASON: usize = 60;
const PATH_SHOWN: usize = 12;

pub struct Sheet {
    pub sections: Vec<Section>,
    /// Sentences about the whole, each with the items of its list.
    pub remarks: Vec<(String, Vec<String>)>,
    /// Each is a name, a number of waves or objects, and a time.
    pub figures: Vec<[String; 3]>,
    pub critical_path: Vec<String>,
}

/// One wave.
pub struct Section {
    pub phase: Phase,
    pub wave: i64,
    /// How long it takes, and what it waits for.
    pub about: String,
    pub rows: Vec<Row>,
    pub caution: Option<String>,
}

#[derive(Clone)]
pub struct Row {
    pub tone: Tone,
    pub subject: String,
    /// A time, or what is done to the object.
    pub tag: String,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Unmoved,
    Moved,
    /// The row stands for many objects.
    Folded,
    Created,
    Updated,
    Pruned,
}

impl Sheet {
    pub fn of(view: &View) -> Self {
        let critical: HashSet<Id> = view.critical.ids.iter().copied().collect();
        let section = |(at, (step, needless)): (usize, (&Step, Vec<Id>))| Section {
            phase: step.phase,
            wave: step.wave,
            about: about(view, at),
            rows: without_repeats(rows(view, step, &critical)),
            caution: (!needless.is_empty()).then(|| {
                let them = if needless.len() == 1 { "it" } else { "them" };
                format!(
                    "a new wave makes Argo CD wait for {}, although nothing depends on {them}",
                    slow(view, needless)
                )
            }),
        };
        let mut sheet = Self::summary(view);
        sheet.sections = view
            .plan
            .steps
            .iter()
            .zip(view.needless_waits())
            .enumerate()
            .map(section)
            .collect();
        let left_out: Vec<String> = view
            .app
            .resources
            .iter()
            .filter(|one| !one.is_applied())
            .map(title)
            .collect();
        if !left_out.is_empty() {
            sheet.remark(format!(
                "A successful sync does not apply {}.",
                words::some_of(left_out.iter(), NAMED)
            ));
        }
        if sheet
            .sections
            .iter()
            .flat_map(|section| &section.rows)
            .any(|row| row.tone == Tone::Folded)
        {
            sheet.remark("Some rows are folded; `-o json` lists every object.".to_owned());
        }
        let mut guessed = view
            .app
            .iter()
            .filter(|&(id, one)| one.declared.takes.is_none() && view.durations[id] > 0);
        if guessed.any(|(_, one)| one.is_applied()) {
            sheet.remark(
                "A time with ~ is the default for its kind; `argocd-dag/takes` gives the real one."
                    .to_owned(),
            );
        }
        sheet
    }

    /// The end of a plan, with no waves before it.
    pub fn summary(view: &View) -> Self {
        let mut figures = vec![figure("This plan", view.length())];
        figures.extend(
            view.hand_written()
                .map(|length| figure("Hand-written waves", length)),
        );
        let mut critical_path: Vec<String> = view
            .critical
            .ids
            .iter()
            .map(|&id| title(&view.app[id]))
            .collect();
        let objects = critical_path.len();
        figures.push([
            "Critical path".to_owned(),
            words::count(objects, "object"),
            clock(view.critical.seconds),
        ]);
        if objects > PATH_SHOWN {
            critical_path.splice(
                PATH_SHOWN / 2..objects - PATH_SHOWN / 2,
                [format!("({} more)", objects - PATH_SHOWN)],
            );
        }
        let allowed = Some(project::lines(view.app)).filter(|lines| !lines.is_empty());
        let remarks =
            allowed.map(|lines| ("For the gates, the AppProject must allow".to_owned(), lines));
        Self {
            sections: Vec::new(),
            remarks: remarks.into_iter().collect(),
            figures,
            critical_path,
        }
    }

    pub fn remark(&mut self, sentence: String) {
        self.remarks.push((sentence, Vec::new()));
    }
}

pub fn figure(name: &str, length: Length) -> [String; 3] {
    [
        name.to_owned(),
        words::count(length.waves, "wave"),
        clock(length.seconds),
    ]
}

/// `45 s`, `688 s (11m 28s)`
fn clock(seconds: u64) -> String {
    let long = humantime::format_duration(std::time::Duration::from_secs(seconds));
    if seconds < 120 {
        format!("{seconds} s")
    } else {
        format!("{seconds} s ({long})")
    }
}

fn about(view: &View, at: usize) -> String {
    let steps = &view.plan.steps;
    let objects = words::count(steps[at].tasks.len(), "object");
    let mut about = format!(
        "{objects}, {} s",
        time::of_step(&steps[at], &view.durations)
    );
    if let Some(previous) = at.checked_sub(1).map(|at| &steps[at]) {
        let ids: Vec<Id> = previous
            .tasks
            .iter()
            .map(|task| task.id)
            .filter(|&id| view.durations[id] > 0)
            .collect();
        about += &match ids.is_empty() {
            true => "; waits only for Argo CD's pause".to_owned(),
            false => format!("; waits for {}", slow(view, ids)),
        };
    }
    if !order::is_awaited(view.app, steps, at) {
        about += "; the sync ends once it is applied";
    }
    about
}

/// The slowest of some objects, and a count of the rest.
fn slow(view: &View, mut ids: Vec<Id>) -> String {
    ids.sort_by_key(|&id| Reverse(view.durations[id]));
    words::some_of(
        ids.iter().map(|&id| title(&view.app[id])),
        if ids.len() > 3 { 2 } else { 3 },
    )
}

fn rows(view: &View, step: &Step, critical: &HashSet<Id>) -> Vec<Row> {
    let app = view.app;
    let row = |task: &order::Task| {
        let (id, moves) = (
            task.id,
            view.plan.moves(app, task.id) || app[task.id].is_gate,
        );
        let sort = if app[id].is_gate {
            Some("gate")
        } else {
            app[id].is_hook.then_some("hook")
        };
        let was = view
            .written_wave(id)
            .filter(|_| moves)
            .map(|wave| format!("was in wave {wave}"));
        let parts = [
            sort.map(str::to_owned),
            Some(view.why_task(*task)).filter(|why| !why.is_empty()),
            was,
        ];
        let detail = parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let tone = if moves || task.pulled_by.is_some() {
            Tone::Moved
        } else {
            Tone::Unmoved
        };
        (
            id,
            Row {
                tone,
                subject: title(&app[id]),
                tag: takes(view, id),
                detail,
            },
        )
    };
    let rows: Vec<(Id, Row)> = step.tasks.iter().map(row).collect();
    if app.resources.len() <= UNFOLDED {
        return rows.into_iter().map(|(_, row)| row).collect();
    }
    let alike = |(one, first): &(Id, Row), (other, second): &(Id, Row)| {
        let is_plain = |id: &Id| !critical.contains(id) && !app[*id].is_gate;
        let same = first.tone == second.tone
            && (first.tone == Tone::Unmoved || first.detail == second.detail);
        same && is_plain(one) && is_plain(other)
    };
    let mut shown = Vec::new();
    for run in rows.chunk_by(alike) {
        let moved = run[0].1.tone == Tone::Moved;
        if run.len() < if moved { FOLD_MOVED } else { FOLD_UNMOVED } {
            shown.extend(run.iter().map(|(_, row)| row.clone()));
            continue;
        }
        let ids: Vec<Id> = run.iter().map(|(id, _)| *id).collect();
        let slowest = ids
            .iter()
            .copied()
            .max_by_key(|&id| view.durations[id])
            .unwrap_or(ids[0]);
        let why = if moved {
            run[0].1.detail.as_str()
        } else {
            "not moved"
        };
        let (subject, detail) = (
            words::count(ids.len(), "object"),
            format!("{}; {why}", by_kind(app, &ids)),
        );
        shown.push(Row {
            tone: Tone::Folded,
            subject,
            tag: takes(view, slowest),
            detail,
        });
    }
    shown
}

fn without_repeats(mut rows: Vec<Row>) -> Vec<Row> {
    for at in (1..rows.len()).rev() {
        if rows[at].detail.len() > LONG_REASON && rows[at].detail == rows[at - 1].detail {
            "likewise".clone_into(&mut rows[at].detail);
        }
    }
    rows
}

fn takes(view: &View, id: Id) -> String {
    match (view.app[id].declared.takes, view.durations[id]) {
        (None, 0) => String::new(),
        (None, seconds) => format!("~{seconds} s"),
        (Some(_), seconds) => format!("{seconds} s"),
    }
}

/// `33 configmaps, 8 services and 12 others`
fn by_kind(app: &App, ids: &[Id]) -> String {
    let mut names: Vec<&str> = ids.iter().map(|&id| app[id].kind.as_str()).collect();
    names.sort_unstable();
    let mut runs: Vec<&[&str]> = names.chunk_by(|one, other| one == other).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    let counted = |run: &&[&str]| match run.len() {
        1 => format!("1 {}", run[0].to_lowercase()),
        many => format!("{many} {}", kinds::plural(run[0])),
    };
    let mut parts: Vec<String> = runs.iter().take(NAMED).map(counted).collect();
    let others: usize = runs.iter().skip(NAMED).map(|run| run.len()).sum();
    parts.extend((others > 0).then(|| words::count(others, "other")));
    words::some_of(parts.iter(), NAMED + 1)
}
