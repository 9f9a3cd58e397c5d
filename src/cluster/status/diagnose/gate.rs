//! Follows a gate to what it waits for.

use super::inspect::inspect;
use super::problem::{Blocker, Problem, Reason};
use crate::argocd::application::{AppKey, OperationState, ResourceResult};
use crate::cluster::live_app::LiveApp;
use crate::cluster::status::lookup::{Found, Lookup};
use crate::cluster::status::snapshot::{Awaited, PODS, is_gate};
use crate::finding::ObjectKey;

/// From this length on, a gate's name may hold only the start of its target's.
const FULL_NAME: usize = 62;

/// Follows a gate to its target. `None` if the task is no gate. Of a gate that has failed, only the
/// name is left to go by.
pub fn follow(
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
            format!("the gate gave up, and {} has settled since", key.name),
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
    let found = lookup.object(app, id);
    if let Found::Present(_) = found {
        return Some(inspect(lookup, app, id).problem()?.into());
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
        (None, _) => Some(inspect(lookup, app, id).problem()?.into()),
    }
}

fn will_create(app: &LiveApp, id: &ObjectKey) -> bool {
    app.status.resources.iter().any(|resource| {
        let other = &resource.id;
        (&other.name, &other.namespace) == (&id.name, &id.namespace)
            && resource.is_out_of_sync()
            && !resource.requires_pruning
            && other.resource() == id.resource()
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
