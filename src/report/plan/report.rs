//! A plan in words, whole or only what `--against` changes, with its totals and what an AppProject
//! must allow for its gates. The text and the Markdown both lay it out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::sections::{self, Row, RowKind, Section};
use crate::diff::{Action, Change};
use crate::finding::{ObjectKey, words};
use crate::graph::ItemId;
use crate::view::plan::{Estimate, View};
use crate::view::reasons::{wave_title, why_in_wave};
use crate::waves::App;
use crate::waves::gates::Gate;

/// How many objects one sentence names.
const MAX_OBJECTS_NAMED: usize = 4;

pub struct PlanReport {
    pub sections: Vec<Section>,
    pub notes: Vec<Note>,
    pub figures: Vec<Figure>,
    pub critical_path: Vec<String>,
}

/// A sentence about the whole plan, which may lead into a list.
pub struct Note {
    pub sentence: String,
    pub items: Vec<String>,
}

impl PlanReport {
    /// The whole plan, wave by wave.
    pub fn of(view: &View) -> Self {
        let mut report = Self::new(view, sections::sections(view));
        let not_applied = not_applied(view);
        if !not_applied.is_empty() {
            let objects = words::some_of(not_applied.iter(), MAX_OBJECTS_NAMED);
            report.add_note(&format!("A successful sync does not apply {objects}."));
        }
        if report.has_folded_rows() {
            report.add_note("Some rows are folded; `-o json` lists every object.");
        }
        if has_default_times(view) {
            report.add_note(
                "A time with ~ is the default for its kind; `argocd-dag/takes` gives the real one.",
            );
        }
        report
    }

    /// Some sections, and what ends every report: the figures, and what the gates need.
    pub(super) fn new(view: &View, sections: Vec<Section>) -> Self {
        let mut notes = Vec::new();
        let allowances = allowance_lines(view.app);
        if !allowances.is_empty() {
            notes.push(Note {
                sentence: "For the gates, the AppProject must allow".to_owned(),
                items: allowances,
            });
        }
        Self {
            sections,
            notes,
            figures: figures(view),
            critical_path: critical_path(view),
        }
    }

    pub fn add_note(&mut self, sentence: &str) {
        self.notes.push(Note {
            sentence: sentence.to_owned(),
            items: Vec::new(),
        });
    }

    pub fn add_notes(&mut self, sentences: impl IntoIterator<Item = String>) {
        for sentence in sentences {
            self.add_note(&sentence);
        }
    }

    fn has_folded_rows(&self) -> bool {
        let mut rows = self.sections.iter().flat_map(|section| &section.rows);
        rows.any(|row| row.kind == RowKind::Folded)
    }
}

fn not_applied(view: &View) -> Vec<String> {
    let mut titles = Vec::new();
    for (id, resource) in view.app.items() {
        if !resource.is_applied() {
            titles.push(view.title(id));
        }
    }
    titles
}

fn has_default_times(view: &View) -> bool {
    view.app.items().any(|(id, resource)| {
        resource.is_applied() && resource.declared.takes.is_none() && view.durations[id] > 0
    })
}

/// Objects of the critical path beyond which its middle is left out.
const MAX_PATH_SHOWN: usize = 12;

pub struct Figure {
    pub name: &'static str,
    /// A number of waves or objects.
    pub size: String,
    pub time: String,
}

impl Figure {
    pub fn of_schedule(name: &'static str, estimate: Estimate) -> Self {
        Self {
            name,
            size: words::count(estimate.waves, "wave"),
            time: format_seconds(estimate.seconds),
        }
    }
}

/// The plan's own figure comes first.
pub fn figures(view: &View) -> Vec<Figure> {
    let mut figures = vec![Figure::of_schedule("This plan", view.estimate())];
    if let Some(estimate) = view.hand_written_estimate() {
        figures.push(Figure::of_schedule("Hand-written waves", estimate));
    }
    figures.push(Figure {
        name: "Critical path",
        size: words::count(view.critical_path.ids.len(), "object"),
        time: format_seconds(view.critical_path.seconds),
    });
    figures
}

pub fn critical_path(view: &View) -> Vec<String> {
    shortened(view.critical_path_titles())
}

/// The titles along a path, or along both ends of a long one.
pub fn shortened(mut titles: Vec<String>) -> Vec<String> {
    if titles.len() > MAX_PATH_SHOWN {
        let middle = MAX_PATH_SHOWN / 2..titles.len() - MAX_PATH_SHOWN / 2;
        let placeholder = format!("({} more)", middle.len());
        titles.splice(middle, [placeholder]);
    }
    titles
}

/// `45 s`, `688 s (11m 28s)`
pub fn format_seconds(seconds: u64) -> String {
    if seconds < 120 {
        return format!("{seconds} s");
    }
    let in_units = humantime::format_duration(Duration::from_secs(seconds));
    format!("{seconds} s ({in_units})")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowance<'a> {
    /// `None` for a cluster-scoped kind. Empty for the app's destination where that is not known.
    pub namespace: Option<&'a str>,
    pub group: &'a str,
    pub kind: &'a str,
}

impl Allowance<'_> {
    /// `batch/Job`, or `ServiceAccount` in the core group.
    fn group_kind(&self) -> String {
        let joined = format!("{}/{}", self.group, self.kind);
        joined.trim_start_matches('/').to_owned()
    }
}

/// What the AppProject must allow for the app's gates, since one refused hook fails the whole sync.
/// Each thing is listed once, sorted by namespace.
pub fn allowances(app: &App) -> Vec<Allowance<'_>> {
    let mut allowances = BTreeSet::new();
    for object in app.gates.iter().flat_map(Gate::objects) {
        allowances.insert(Allowance {
            namespace: app.namespace_of(object),
            group: object.group(),
            kind: object.kind(),
        });
    }
    allowances.into_iter().collect()
}

/// One line for each namespace.
fn allowance_lines(app: &App) -> Vec<String> {
    let mut lines = Vec::new();
    for in_namespace in allowances(app).chunk_by(|a, b| a.namespace == b.namespace) {
        let kinds: Vec<String> = in_namespace.iter().map(Allowance::group_kind).collect();
        let kinds = kinds.join(", ");
        lines.push(match in_namespace[0].namespace {
            None => format!("in `clusterResourceWhitelist`: {kinds}"),
            Some("") => format!("in the app's namespace: {kinds}"),
            Some(namespace) => format!("in the namespace `{namespace}`: {kinds}"),
        });
    }
    lines
}

const MAX_FIELDS_NAMED: usize = 3;

/// The first few paths. Those in `metadata` come last, since a chart's labels change with its version.
pub fn list_fields(fields: &[String]) -> String {
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|field| is_metadata(field));
    words::some_of(
        fields.iter().map(|field| format!("`{field}`")),
        MAX_FIELDS_NAMED,
    )
}

pub fn is_metadata(field: &str) -> bool {
    field.starts_with("metadata.") || field.contains(".metadata.labels.")
}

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
        details.push(list_fields(&change.fields));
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
