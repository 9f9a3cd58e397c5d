//! A plan in words, which the text and the Markdown both lay out.

use super::figures::{self, Figure};
use super::section::{RowKind, Section};
use super::{project, waves};
use crate::finding::words;
use crate::report::view::View;

/// How many objects one sentence names.
const MAX_OBJECTS_NAMED: usize = 4;

pub struct PlanReport {
    pub(in crate::report) sections: Vec<Section>,
    pub(in crate::report) notes: Vec<Note>,
    pub(in crate::report) figures: Vec<Figure>,
    pub(in crate::report) critical_path: Vec<String>,
}

/// A sentence about the whole plan, which may lead into a list.
pub struct Note {
    pub sentence: String,
    pub items: Vec<String>,
}

impl PlanReport {
    /// The whole plan, wave by wave.
    pub fn of(view: &View) -> Self {
        let mut report = Self::new(view, waves::sections(view));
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
        let allowances = project::allowance_lines(view.app);
        if !allowances.is_empty() {
            notes.push(Note {
                sentence: "For the gates, the AppProject must allow".to_owned(),
                items: allowances,
            });
        }
        Self {
            sections,
            notes,
            figures: figures::figures(view),
            critical_path: figures::critical_path(view),
        }
    }

    pub(in crate::report) fn add_note(&mut self, sentence: &str) {
        self.notes.push(Note {
            sentence: sentence.to_owned(),
            items: Vec::new(),
        });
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
