//! A section for each wave of a plan.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::rows::rows;
use super::section::Section;
use crate::app::plan::steps::{self, Step};
use crate::app::plan::time;
use crate::finding::words;
use crate::graph::ItemId;
use crate::report::names::wave_title;
use crate::report::needless::needless_waits;
use crate::report::view::View;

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
    let mut summary = format!("{objects}, {} s", time::of_step(step, &view.durations));
    if step_index > 0 {
        summary += "; ";
        summary += &wait_for(view, &steps[step_index - 1]);
    }
    if !steps::is_awaited(view.app, steps, step_index) {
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
