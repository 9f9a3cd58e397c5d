//! `plan -o json`. These types are a promise to scripts; `docs/commands.md` describes them.

use std::collections::HashSet;

use serde::Serialize;

use super::project;
use crate::app::{Id, Resource};
use crate::argocd::kinds::apply_rank;
use crate::report::{JSON_VERSION, View, changes, title, to_json};
use crate::schedule::order::{self, Step};
use crate::schedule::time;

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
    changes: Option<Vec<Change<'a>>>,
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    action: &'static str,
    #[serde(flatten)]
    identity: Identity<'a>,
    phase: &'static str,
    wave: i64,
    old_wave: Option<i64>,
    fields: &'a [String],
}

pub fn write(view: &View, changes: Option<&[changes::Change]>) -> String {
    let steps = &view.plan.steps;
    let wave = |(at, (step, needless)): (usize, (&Step, Vec<Id>))| Wave {
        phase: step.phase.name(),
        wave: step.wave,
        seconds: time::of_step(step, &view.durations),
        awaited: order::is_awaited(view.app, steps, at),
        objects: objects(view, step, &needless.into_iter().collect()),
    };
    let allowed = project::allowances(view.app).into_iter();
    to_json(&Plan {
        version: JSON_VERSION,
        waves: steps
            .iter()
            .zip(view.needless_waits())
            .enumerate()
            .map(wave)
            .collect(),
        seconds: view.length().seconds,
        hand_written: view.hand_written().map(|length| HandWritten {
            waves: length.waves,
            seconds: length.seconds,
        }),
        critical_path: CriticalPath {
            seconds: view.critical.seconds,
            objects: view
                .critical
                .ids
                .iter()
                .map(|&id| title(&view.app[id]))
                .collect(),
        },
        project_must_allow: allowed
            .map(|one| Allowed {
                group: one.group,
                kind: one.kind,
                namespace: one.namespace,
            })
            .collect(),
        changes: changes.map(|changes| changes.iter().map(change).collect()),
    })
}

fn change<'a>(one: &'a changes::Change) -> Change<'a> {
    Change {
        action: one.action.name(),
        identity: identity(one.resource),
        phase: one.phase.name(),
        wave: one.wave,
        old_wave: one.old_wave,
        fields: &one.fields,
    }
}

fn identity(one: &Resource) -> Identity<'_> {
    let namespace = one.namespace.as_deref();
    Identity {
        reference: title(one),
        group: &one.group,
        kind: &one.kind,
        namespace,
        name: &one.name,
    }
}

/// The objects of a step, with each gate's account and rights where Argo CD applies them.
fn objects<'a>(view: &View<'a>, step: &Step, needless: &HashSet<Id>) -> Vec<Object<'a>> {
    let app = view.app;
    let mut placed = Vec::new();
    for task in &step.tasks {
        let resource = &app[task.id];
        let object = Object {
            identity: identity(resource),
            hook: resource.is_hook,
            gate: resource.is_gate,
            written_wave: view.written_wave(task.id),
            seconds: view.durations[task.id],
            reason: view.why_task(*task),
            needless_wait: needless.contains(&task.id),
        };
        // What is pulled forward sorts with the object that pulled it, which may itself have been pulled.
        placed.push((
            task.pulled_by
                .is_none()
                .then_some((apply_rank(&resource.kind), resource.name.as_str())),
            object,
        ));
    }
    let mut next = None;
    for (place, _) in placed.iter_mut().rev() {
        *place = place.or(next);
        next = *place;
    }
    for gate in step
        .tasks
        .iter()
        .map(|task| &app[task.id])
        .filter(|resource| resource.is_gate)
    {
        for follower in &gate.followers {
            let (group, kind, name) =
                (follower.group(), follower.kind(), follower.name_or_prefix());
            let namespace = project::namespace(app, follower);
            let object = Object {
                identity: Identity {
                    reference: format!("{kind}/{name}"),
                    group,
                    kind,
                    namespace,
                    name,
                },
                hook: true,
                gate: true,
                written_wave: None,
                seconds: 0,
                reason: format!("part of the gate {}", title(gate)),
                needless_wait: false,
            };
            placed.push((Some((apply_rank(kind), name)), object));
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, object)| object).collect()
}
