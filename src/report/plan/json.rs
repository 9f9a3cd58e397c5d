//! `plan -o json`. These types are a promise to scripts; `docs/reference/json.md` describes them.

use std::collections::HashSet;

use serde::Serialize;

use super::report;
use crate::argocd::kinds::apply_rank;
use crate::diff;
use crate::graph::ItemId;
use crate::view::plan::{View, needless_waits};
use crate::view::reasons::why_in_step;
use crate::view::text::{JSON_VERSION, to_json};
use crate::waves::gates::Gate;
use crate::waves::plan::{self, Step, Task};
use crate::waves::{App, Resource};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Plan<'a> {
    version: u32,
    waves: Vec<Wave<'a>>,
    seconds: u64,
    hand_written: Option<HandWritten>,
    critical_path: CriticalPath,
    project_must_allow: Vec<Allowed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Change>>,
}

#[derive(Serialize)]
struct Wave<'a> {
    phase: &'static str,
    wave: i64,
    seconds: u64,
    awaited: bool,
    objects: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Identity<'a> {
    #[serde(rename = "ref")]
    reference: String,
    group: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Object<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    hook: bool,
    gate: bool,
    written_wave: Option<i64>,
    seconds: u64,
    reason: String,
    needless_wait: bool,
}

#[derive(Serialize)]
struct HandWritten {
    waves: usize,
    seconds: u64,
}

#[derive(Serialize)]
struct CriticalPath {
    seconds: u64,
    objects: Vec<String>,
}

#[derive(Serialize)]
struct Allowed<'a> {
    group: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
}

/// One change. It borrows nothing, so that the two renders can be dropped before the text is made.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    action: &'static str,
    #[serde(rename = "ref")]
    reference: String,
    group: String,
    kind: String,
    namespace: Option<String>,
    name: String,
    phase: &'static str,
    wave: i64,
    old_wave: Option<i64>,
    fields: Vec<String>,
}

pub fn write(view: &View, changes: Option<Vec<Change>>) -> String {
    let hand_written = view.hand_written_estimate().map(|estimate| HandWritten {
        waves: estimate.waves,
        seconds: estimate.seconds,
    });
    to_json(&Plan {
        version: JSON_VERSION,
        waves: waves(view),
        seconds: view.estimate().seconds,
        hand_written,
        critical_path: CriticalPath {
            seconds: view.critical_path.seconds,
            objects: view.critical_path_titles(),
        },
        project_must_allow: allowed(view.app),
        changes,
    })
}

fn waves<'a>(view: &View<'a>) -> Vec<Wave<'a>> {
    let steps = &view.plan.steps;
    let needless = needless_waits(view);
    let mut waves = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let needless: HashSet<ItemId> = needless[index].iter().copied().collect();
        waves.push(Wave {
            phase: step.phase.name(),
            wave: step.wave,
            seconds: plan::of_step(step, &view.durations),
            awaited: plan::is_awaited(view.app, steps, index),
            objects: objects(view, step, &needless),
        });
    }
    waves
}

/// What Argo CD sorts the objects of a wave by.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey<'a> {
    kind_rank: usize,
    name: &'a str,
}

impl<'a> SortKey<'a> {
    fn of(identity: &Identity<'a>) -> Self {
        Self {
            kind_rank: apply_rank(identity.kind),
            name: identity.name,
        }
    }
}

/// The objects of a step, with each gate's account and rights where Argo CD applies them.
fn objects<'a>(view: &View<'a>, step: &Step, needless: &HashSet<ItemId>) -> Vec<Object<'a>> {
    let mut keyed = Vec::new();
    // What is pulled forward sorts with the object that pulled it, which may itself have been
    // pulled. That object follows it, so the keys are handed on from the last task to the first.
    let mut key = SortKey::default();
    for &task in step.tasks.iter().rev() {
        let object = task_object(view, task, needless);
        if task.pulled_by.is_none() {
            key = SortKey::of(&object.identity);
        }
        keyed.push((key, object));
    }
    keyed.reverse();

    for gate in step.ids().filter_map(|id| view.app.gate(id)) {
        for object in access_objects(view.app, gate) {
            keyed.push((SortKey::of(&object.identity), object));
        }
    }
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, object)| object).collect()
}

fn task_object<'a>(view: &View<'a>, task: Task, needless: &HashSet<ItemId>) -> Object<'a> {
    let resource = &view.app[task.id];
    Object {
        identity: identity(resource),
        hook: resource.is_hook,
        gate: view.app.gate(task.id).is_some(),
        written_wave: view.written_wave(task.id),
        seconds: view.durations[task.id],
        reason: why_in_step(view, task).unwrap_or_default(),
        needless_wait: needless.contains(&task.id),
    }
}

/// A gate's account and rights.
fn access_objects<'a>(app: &'a App, gate: &'a Gate) -> Vec<Object<'a>> {
    let mut objects = Vec::new();
    for object in &gate.access {
        let kind = object.kind();
        let name = object.name_or_prefix();
        objects.push(Object {
            identity: Identity {
                reference: format!("{kind}/{name}"),
                group: object.group(),
                kind,
                namespace: app.namespace_of(object),
                name,
            },
            hook: true,
            gate: true,
            written_wave: None,
            seconds: 0,
            reason: format!("part of the gate {}", gate.job.title()),
            needless_wait: false,
        });
    }
    objects
}

fn allowed(app: &App) -> Vec<Allowed<'_>> {
    let mut allowed = Vec::new();
    for allowance in report::allowances(app) {
        allowed.push(Allowed {
            group: allowance.group,
            kind: allowance.kind,
            namespace: allowance.namespace,
        });
    }
    allowed
}

impl From<diff::Change<'_>> for Change {
    fn from(change: diff::Change) -> Self {
        let key = change.object.key.clone();
        Self {
            action: change.action.name(),
            reference: change.object.title.clone(),
            group: key.group,
            kind: key.kind,
            namespace: key.namespace,
            name: key.name,
            phase: change.phase.name(),
            wave: change.wave,
            old_wave: change.old_wave,
            fields: change.fields,
        }
    }
}

fn identity(resource: &Resource) -> Identity<'_> {
    Identity {
        reference: resource.title(),
        group: &resource.group,
        kind: &resource.kind,
        namespace: resource.namespace.as_deref(),
        name: &resource.name,
    }
}
