//! A section for each wave of a plan, with a row for each object, or in a large app for each run of
//! similar objects.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::finding::words;
use crate::graph::ItemId;
use crate::k8s::kind;
use crate::view::plan::{View, needless_waits};
use crate::view::reasons::{wave_title, why_in_step};
use crate::waves::App;
use crate::waves::plan::{self, Step, Task};

pub struct Section {
    /// `Sync wave 2`
    pub title: String,
    /// How long the wave takes, and what it waits for.
    pub summary: String,
    pub rows: Vec<Row>,
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Row {
    pub kind: RowKind,
    /// An object's title, or the number of objects in a folded row.
    pub title: String,
    /// A time, or what is done to the object.
    pub tag: String,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Unmoved,
    Moved,
    /// The row stands for many objects.
    Folded,
    Created,
    Updated,
    Pruned,
}

pub fn sections(view: &View) -> Vec<Section> {
    let critical: HashSet<ItemId> = view.critical_path.ids.iter().copied().collect();
    let needless = needless_waits(view);
    let mut sections = Vec::new();
    for (index, step) in view.plan.steps.iter().enumerate() {
        sections.push(Section {
            title: wave_title(step.phase, step.wave),
            summary: summary(view, index),
            rows: rows(view, step, &critical),
            warning: needless_wait_warning(view, &needless[index]),
        });
    }
    sections
}

/// `3 objects, 30 s; waits for StatefulSet/db`
fn summary(view: &View, step_index: usize) -> String {
    let steps = &view.plan.steps;
    let step = &steps[step_index];
    let objects = words::count(step.tasks.len(), "object");
    let mut summary = format!("{objects}, {} s", plan::of_step(step, &view.durations));
    if step_index > 0 {
        summary += "; ";
        summary += &wait_for(view, &steps[step_index - 1]);
    }
    if !plan::is_awaited(view.app, steps, step_index) {
        summary += "; the sync ends once it is applied";
    }
    summary
}

fn wait_for(view: &View, previous: &Step) -> String {
    let mut slow: Vec<ItemId> = previous.tasks.iter().map(|task| task.id).collect();
    slow.retain(|&id| view.holds_wave(id));
    if slow.is_empty() {
        return "waits only for Argo CD's pause".to_owned();
    }
    format!("waits for {}", name_slowest(view, &slow))
}

fn needless_wait_warning(view: &View, needless: &[ItemId]) -> Option<String> {
    let pronoun = match needless.len() {
        0 => return None,
        1 => "it",
        _ => "them",
    };
    let objects = name_slowest(view, needless);
    Some(format!(
        "a new wave makes Argo CD wait for {objects}, although nothing depends on {pronoun}"
    ))
}

/// The slowest of some objects, and a count of the rest.
fn name_slowest(view: &View, ids: &[ItemId]) -> String {
    let mut ids = ids.to_vec();
    ids.sort_by_key(|&id| Reverse(view.durations[id]));
    // The list has three items at most, and the count is one of them.
    let named = if ids.len() > 3 { 2 } else { 3 };
    words::some_of(ids.iter().map(|&id| view.title(id)), named)
}

/// A plan with no more objects than this is shown whole.
const MAX_OBJECTS_UNFOLDED: usize = 40;
/// The least number of rows that fold into one, for objects that didn't move.
const MIN_UNMOVED_TO_FOLD: usize = 3;
/// The least number of rows that fold into one, for objects that moved for one reason.
const MIN_MOVED_TO_FOLD: usize = 9;
/// How many kinds a folded row names.
const MAX_KINDS_NAMED: usize = 4;
/// Bytes of a reason past which it is not repeated in the next row.
const MAX_REPEATED_DETAIL: usize = 60;

struct ObjectRow {
    id: ItemId,
    row: Row,
    /// Gates and the objects on the critical path always have rows of their own.
    may_fold: bool,
}

pub fn rows(view: &View, step: &Step, critical: &HashSet<ItemId>) -> Vec<Row> {
    let mut objects = Vec::new();
    for &task in &step.tasks {
        objects.push(object_row(view, task, critical));
    }
    let is_large_app = view.app.item_count() > MAX_OBJECTS_UNFOLDED;
    let mut rows = Vec::new();
    for run in objects.chunk_by(are_similar) {
        if is_large_app && is_worth_folding(run) {
            rows.push(folded_row(view, run));
        } else {
            rows.extend(run.iter().map(|object| object.row.clone()));
        }
    }
    shorten_repeated_details(&mut rows);
    rows
}

fn object_row(view: &View, task: Task, critical: &HashSet<ItemId>) -> ObjectRow {
    let id = task.id;
    let is_gate = view.app.gate(id).is_some();
    let has_new_wave = is_gate || view.plan.moves(view.app, id);

    let mut details = Vec::new();
    if is_gate {
        details.push("gate".to_owned());
    } else if view.app[id].is_hook {
        details.push("hook".to_owned());
    }
    if let Some(why) = why_in_step(view, task) {
        details.push(why);
    }
    if has_new_wave && let Some(wave) = view.written_wave(id) {
        details.push(format!("was in wave {wave}"));
    }

    let kind = if has_new_wave || task.pulled_by.is_some() {
        RowKind::Moved
    } else {
        RowKind::Unmoved
    };
    ObjectRow {
        id,
        row: Row {
            kind,
            title: view.title(id),
            tag: duration(view, id),
            detail: details.join("; "),
        },
        may_fold: !is_gate && !critical.contains(&id),
    }
}

/// Whether neither object moved, or both did for the same reason.
fn are_similar(first: &ObjectRow, second: &ObjectRow) -> bool {
    if !first.may_fold || !second.may_fold || first.row.kind != second.row.kind {
        return false;
    }
    first.row.kind == RowKind::Unmoved || first.row.detail == second.row.detail
}

fn is_worth_folding(run: &[ObjectRow]) -> bool {
    match run[0].row.kind {
        RowKind::Moved => run.len() >= MIN_MOVED_TO_FOLD,
        _ => run.len() >= MIN_UNMOVED_TO_FOLD,
    }
}

fn folded_row(view: &View, run: &[ObjectRow]) -> Row {
    let first = &run[0];
    let why = match first.row.kind {
        RowKind::Moved => &first.row.detail,
        _ => "not moved",
    };
    let slowest = run.iter().max_by_key(|object| view.durations[object.id]);
    Row {
        kind: RowKind::Folded,
        title: words::count(run.len(), "object"),
        tag: slowest.unwrap_or(first).row.tag.clone(),
        detail: format!("{}; {why}", count_by_kind(view.app, run)),
    }
}

/// `33 configmaps, 8 services and 12 others`
fn count_by_kind(app: &App, run: &[ObjectRow]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for object in run {
        *counts.entry(&app[object.id].kind).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));

    let mut parts = Vec::new();
    let mut others = 0;
    for (kind, count) in counts {
        if parts.len() == MAX_KINDS_NAMED {
            others += count;
        } else if count == 1 {
            parts.push(format!("1 {}", kind.to_lowercase()));
        } else {
            parts.push(format!("{count} {}", kind::plural(kind)));
        }
    }
    if others > 0 {
        parts.push(words::count(others, "other"));
    }
    words::some_of(parts.iter(), parts.len())
}

fn shorten_repeated_details(rows: &mut [Row]) {
    // From the last, so that each row is compared with one that is still as it was.
    for index in (1..rows.len()).rev() {
        let detail = &rows[index].detail;
        if detail.len() > MAX_REPEATED_DETAIL && *detail == rows[index - 1].detail {
            rows[index].detail = "likewise".to_owned();
        }
    }
}

/// `45 s` where the user gave the time, and `~30 s` where it is the default for the kind.
fn duration(view: &View, id: ItemId) -> String {
    let seconds = view.durations[id];
    if view.app[id].declared.takes.is_some() {
        format!("{seconds} s")
    } else if seconds > 0 {
        format!("~{seconds} s")
    } else {
        String::new()
    }
}
