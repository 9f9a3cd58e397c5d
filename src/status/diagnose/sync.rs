//! Where a sync has stopped or failed, what its gates wait for, and what is queued behind that.

use std::collections::HashSet;

use super::diagnosis::{Blocker, Position, Problem, Queued, Reason, Wait, Wave};
use super::inspect::{Verdict, inspect};
use super::webhook;
use crate::argocd::application::{AppKey, OperationState, ResourceResult};
use crate::argocd::windows::Starter;
use crate::cluster::collection::PODS;
use crate::cluster::live_app::LiveApp;
use crate::finding::ObjectKey;
use crate::status::lookup::{Found, Lookup};
use crate::status::snapshot::{Awaited, is_gate};

/// What an app's running or failed sync waits for. It is never empty.
pub fn waits<'a>(
    lookup: &mut Lookup<'a>,
    app: &'a LiveApp,
    operation: &'a OperationState,
) -> Vec<Wait> {
    if let Some(problem) = stoppage(lookup, app, operation) {
        return vec![problem.at(Position::Whole)];
    }
    let is_active = operation.is_running() && !operation.awaits_retry();
    let failed = operation.tasks().iter().filter(|task| task.has_failed());
    let mut tasks: Vec<&ResourceResult> = failed.collect();
    if is_active {
        for task in operation.tasks().iter().filter(|task| task.is_running()) {
            // What has no health check shows as running for a moment after it is applied.
            if task.is_hook() || task.id.is_custom() || lookup.is_checked(&task.id) {
                tasks.push(task);
            }
        }
    }
    let mut waits = Vec::new();
    for &task in &tasks {
        let at_gate = match task.was_refused() {
            true => None,
            false => follow_gate(lookup, app, operation, task),
        };
        let gate = at_gate.is_some().then(|| task.id.clone());
        let Some(mut on) = at_gate.or_else(|| blocker(lookup, app, task)) else {
            continue;
        };
        if let Blocker::Problem(problem) = &mut on {
            problem.since = match is_active {
                true => problem.since.max(operation.started_at.time()),
                false => operation
                    .finished_at
                    .time()
                    .filter(|_| !operation.is_running()),
            };
            problem.since = problem.since.or(operation.started_at.time());
        }
        waits.push(Wait {
            position: position(app, operation, task),
            gate,
            webhook: None,
            on,
        });
    }
    if let (true, Some(task)) = (waits.is_empty(), tasks.first()) {
        let message = "it looks done, but the sync still waits for it";
        let problem = Problem::delay(Reason::Overlooked, message).about(&task.id);
        let position = position(app, operation, task);
        waits.push(problem.since(operation.started_at.time()).at(position));
    } else if waits.is_empty() {
        let problem = match is_active {
            true => Problem::delay(Reason::Syncing, &operation.message),
            false => Problem::fault(Reason::SyncFailed, &operation.message),
        };
        let since = operation.finished_at.time().or(operation.started_at.time());
        waits.push(problem.since(since).at(Position::Whole));
    }
    waits
}

/// What stops the sync whatever its tasks say.
fn stoppage(lookup: &mut Lookup, app: &LiveApp, operation: &OperationState) -> Option<Problem> {
    let message = operation.message.as_str();
    let problem = if operation.phase == "Terminating" {
        Problem::delay(Reason::Syncing, "the sync is being ended")
    } else if message.starts_with("Operation terminated") {
        return Some(
            Problem::fault(Reason::SyncTerminated, message).since(operation.finished_at.time()),
        );
    } else if !operation.is_running() {
        return None;
    } else if operation.is_blocked_by_window() {
        let starter = match operation.operation.initiated_by.automated {
            true => Starter::AutoSync,
            false => Starter::Person,
        };
        let window = closed_window(lookup, app, starter);
        Problem::fault(Reason::SyncWindow, window.as_deref().unwrap_or(message))
    } else {
        let id = named_in(
            app,
            message.strip_prefix("waiting for pruning confirmation of ")?,
        )?;
        Problem::fault(Reason::PruneNotConfirmed, "it has `Prune=confirm`").about(id)
    };
    Some(problem.since(operation.started_at.time()))
}

/// The window that keeps the app from syncing now, if its project can be seen and has one.
pub fn closed_window(lookup: &mut Lookup, app: &LiveApp, starter: Starter) -> Option<String> {
    lookup
        .windows(app)?
        .why_closed(app, starter, lookup.snapshot.time?)
}

/// The pruned object that the sync waits to be gone. Its task already counts as done.
pub fn awaited_deletion<'a>(app: &'a LiveApp, operation: &OperationState) -> Option<&'a ObjectKey> {
    let rest = operation.message.strip_prefix("waiting for deletion of ")?;
    named_in(app, rest.strip_prefix("hook ").unwrap_or(rest))
}

/// The object that a message such as `group/Kind/name and 2 more resources` names.
fn named_in<'a>(app: &'a LiveApp, text: &str) -> Option<&'a ObjectKey> {
    let parts: Vec<&str> = text.split(' ').next()?.splitn(3, '/').collect();
    let mut ids = app.status.resources.iter().map(|resource| &resource.id);
    ids.find(|id| parts == [&id.group, &id.kind, &id.name])
}

fn position(app: &LiveApp, operation: &OperationState, task: &ResourceResult) -> Position {
    let wave = Wave {
        phase: task.sync_phase.clone(),
        number: app.status.resource(&task.id).map(|resource| resource.wave),
    };
    if operation.awaits_retry() {
        Position::Retrying(wave)
    } else if task.has_failed() {
        Position::Failed(wave)
    } else {
        Position::Syncing(wave)
    }
}

/// What keeps a task from finishing. `None` for one that is done, although Argo CD has yet to see
/// it.
fn blocker(lookup: &mut Lookup, app: &LiveApp, task: &ResourceResult) -> Option<Blocker> {
    if task.was_refused() {
        let message = match task.id.is_secret() {
            true => webhook::failed_call(&task.message)
                .unwrap_or("the message may quote its values, so it is left to `argocd app get`"),
            false => &task.message,
        };
        let problem = Problem::fault(Reason::ApplyFailed, message);
        return Some(problem.about(&task.id).into());
    }
    let verdict = match AppKey::of_application(&task.id).filter(|_| lookup.is_local(app)) {
        Some(key) => match lookup.app(&key).present() {
            Some(child) if child.is_settled() => Verdict::Healthy,
            Some(_) => return Some(Blocker::App(key)),
            None => Verdict::Unknown(None),
        },
        None => inspect(lookup, app, &task.id),
    };
    let problem = match verdict {
        _ if task.has_failed() => failure(task, verdict.problem()),
        Verdict::Unhealthy(problem) => *problem,
        Verdict::Healthy => return None,
        Verdict::Absent => Problem::delay(Reason::Overlooked, "it is gone, but is still awaited"),
        Verdict::Unknown(gist) => {
            let known = app.status.resource(&task.id).map(|it| it.health_message());
            let message = match known.filter(|it| !it.is_empty()).or(gist.as_deref()) {
                None if task.is_hook() => "the hook has not finished",
                None => "it is not healthy yet",
                Some(message) => message,
            };
            Problem::delay(Reason::Reported("Progressing".to_owned()), message)
        }
    };
    Some(problem.about(&task.id).into())
}

/// A pod's reason is better than Argo CD's, but `Error` says less than that a hook failed.
fn failure(task: &ResourceResult, found: Option<Problem>) -> Problem {
    let reason = match task.is_hook() {
        true => Reason::HookFailed,
        false => Reason::SyncFailed,
    };
    match found.filter(|problem| problem.is_fault) {
        Some(problem) if problem.reason == Reason::Reported("Error".to_owned()) => {
            Problem { reason, ..problem }
        }
        Some(problem) if problem.source.is_some() || !task.is_hook() => problem,
        _ => Problem::fault(reason, &task.message),
    }
}

/// What is out of sync and has not been applied. Argo CD doesn't list the hooks that are to come.
pub fn queued(app: &LiveApp, operation: &OperationState) -> Vec<Queued> {
    let done: HashSet<_> = operation.tasks().iter().map(|task| &task.id).collect();
    let mut queued = Vec::new();
    for resource in &app.status.resources {
        let id = &resource.id;
        let request = &operation.operation.sync;
        let is_selected = |it: &ObjectKey| it.kind == id.kind && it.name == id.name;
        let is_part = request.resources.is_empty() || request.resources.iter().any(is_selected);
        let is_left = resource.requires_pruning && !request.prune;
        let is_due = resource.is_out_of_sync() && !resource.is_hook && !is_left;
        if is_part && is_due && !done.contains(id) {
            queued.push(Queued {
                id: id.clone(),
                wave: resource.wave,
                is_prune: resource.requires_pruning,
            });
        }
    }
    queued.sort_by_key(|queued| (queued.is_prune, queued.wave));
    queued
}

/// From this length on, a gate's name may hold only the start of its target's.
const FULL_NAME: usize = 62;

/// Follows a gate to its target. `None` if the task is no gate. Of a gate that has failed, only the
/// name is left to go by.
pub fn follow_gate(
    lookup: &mut Lookup,
    app: &LiveApp,
    operation: &OperationState,
    task: &ResourceResult,
) -> Option<Blocker> {
    let named = Awaited::of_task(task)?;
    let exact = match task.has_failed() {
        true => None,
        false => read_back(lookup, app, &task.id),
    };
    let is_exact = exact.is_some();
    if !is_exact && !is_gate(task, operation) {
        return None;
    }
    if !task.has_failed()
        && let Some(problem) = inspect(lookup, app, &task.id).problem()
        && problem.is_fault
    {
        return Some(problem.into());
    }
    let mut awaited = exact.unwrap_or(named);
    if !is_exact && AppKey::of_application(&awaited.id).is_some() {
        awaited.id = app_named(lookup, app, task, &awaited.id.name).to_object_key();
    }
    let blocker = match AppKey::of_application(&awaited.id) {
        Some(key) if lookup.is_local(app) => for_app(lookup, task, &key),
        _ if is_exact && awaited.condition != "delete" => for_object(lookup, app, &awaited.id),
        _ => None,
    };
    Some(blocker.unwrap_or_else(|| unexplained(task, &awaited).into()))
}

fn read_back(lookup: &mut Lookup, app: &LiveApp, job: &ObjectKey) -> Option<Awaited> {
    let holder = match lookup.object(app, job).present() {
        Some(job) => job,
        None => *lookup.owned(app, PODS, job, "").first()?,
    };
    let mut awaited = holder.awaited.clone()?;
    // Without `--namespace`, kubectl takes its pod's own.
    if awaited.id.namespace.is_none() && !awaited.id.has_cluster_scoped_kind() {
        awaited.id.namespace.clone_from(&job.namespace);
    }
    Some(awaited)
}

/// The app that a gate's name stands for: the only one that fits, or else the one beside `app`.
fn app_named(lookup: &Lookup, app: &LiveApp, task: &ResourceResult, stem: &str) -> AppKey {
    let beside = AppKey::new(&app.key().namespace, stem);
    if lookup.snapshot.apps.contains_key(&beside) {
        return beside;
    }
    let may_be_cut = task.id.name.len() >= FULL_NAME;
    let mut fitting = lookup.snapshot.apps.keys().filter(|key| {
        let is_long_enough = key.name.len() == stem.len() || may_be_cut;
        is_long_enough && key.name.replace('.', "-").starts_with(stem)
    });
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => only.clone(),
        _ => beside,
    }
}

fn for_app(lookup: &mut Lookup, task: &ResourceResult, key: &AppKey) -> Option<Blocker> {
    let id = key.to_object_key();
    let problem = match lookup.app(key) {
        Found::Present(other) if !other.is_settled() => return Some(Blocker::App(key.clone())),
        Found::Present(_) if task.has_failed() => Problem::fault(
            Reason::GateFailed,
            format!("the gate gave up, but {} is settled now", key.name),
        ),
        Found::Present(_) => return None,
        found => {
            if let Some(parent) = lookup
                .snapshot
                .apps
                .values()
                .find(|app| will_create(app, &id))
            {
                return Some(Blocker::App(parent.key().clone()));
            }
            if matches!(found, Found::Unseen) {
                return None;
            }
            not_found(&id)
        }
    };
    Some(problem.about(&id).into())
}

fn for_object(lookup: &mut Lookup, app: &LiveApp, id: &ObjectKey) -> Option<Blocker> {
    // Argo CD's API shows an object only through the app that has it.
    let owner = lookup.app_with(app, id).unwrap_or(app);
    let found = lookup.object(owner, id);
    if let Found::Present(_) = found {
        return Some(inspect(lookup, owner, id).problem()?.into());
    }
    let destination = app.spec.destination.cluster();
    let maker = lookup.snapshot.apps.values().find(|other| {
        other.key() != app.key()
            && other.spec.destination.cluster() == destination
            && will_create(other, id)
    });
    match (maker, found) {
        (Some(maker), _) => Some(Blocker::App(maker.key().clone())),
        (None, Found::Absent) => Some(not_found(id).about(id).into()),
        (None, _) => Some(inspect(lookup, owner, id).problem()?.into()),
    }
}

fn will_create(app: &LiveApp, id: &ObjectKey) -> bool {
    app.status.resources.iter().any(|resource| {
        resource.id.is_same_object(id) && resource.is_out_of_sync() && !resource.requires_pruning
    })
}

fn not_found(id: &ObjectKey) -> Problem {
    let message = match id.scope() {
        "" => "it does not exist".to_owned(),
        namespace => format!("it does not exist in the namespace {namespace}"),
    };
    Problem::fault(Reason::NotFound, message)
}

fn unexplained(task: &ResourceResult, awaited: &Awaited) -> Problem {
    let message = match awaited.condition.as_str() {
        _ if task.has_failed() => format!("the gate gave up: {}", task.message),
        "" => "the gate has not passed".to_owned(),
        "create" => "the gate waits until it exists".to_owned(),
        "delete" => "the gate waits until it is gone".to_owned(),
        condition => format!("the gate waits for `{condition}`"),
    };
    let problem = match task.has_failed() {
        true => Problem::fault(Reason::GateFailed, message),
        false => Problem::delay(Reason::GateWaiting, message),
    };
    problem.about(&awaited.id)
}
