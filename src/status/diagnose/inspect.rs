//! Follows an object down to the pod or the Event that says what is wrong with it, and finds the
//! objects that make an app unhealthy.

use super::diagnosis::{Blocker, Position, Problem, Reason, Wait};
use crate::argocd::application::{AppKey, ResourceStatus};
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, words};
use crate::status::lookup::{Found, Lookup};
use crate::status::snapshot::{EVENTS, Health, Object, PODS, Stage, Symptom};

/// The built-in kinds that own pods.
const WORKLOADS: [&str; 5] = [
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "Job",
];
/// What an operator runs its pods through.
const OPERANDS: [&str; 2] = ["statefulsets.apps", "deployments.apps"];
/// The Event of a failing probe, which a slow start has too.
const PROBE: &str = "Unhealthy";

pub enum Verdict {
    Healthy,
    Absent,
    /// The object could not be seen or understood. The text is what its status says, if anything.
    Unknown(Option<String>),
    Unhealthy(Box<Problem>),
}

impl Verdict {
    pub fn problem(self) -> Option<Problem> {
        match self {
            Self::Unhealthy(problem) => Some(*problem),
            Self::Healthy | Self::Absent | Self::Unknown(_) => None,
        }
    }
}

/// Judges an object's health. A problem is reported for `id`, even if the reason comes from a pod
/// below it.
pub fn inspect(lookup: &mut Lookup, app: &LiveApp, id: &ObjectKey) -> Verdict {
    let object = match lookup.object(app, id) {
        Found::Absent => return Verdict::Absent,
        found => found.present(),
    };
    if object.is_some_and(|object| matches!(object.health, Health::Healthy)) {
        return Verdict::Healthy;
    }
    // A gate may name its target by the plural.
    let id = object.map_or(id, |object| &object.id);
    let Some(mut problem) = explain(lookup, app, id, object) else {
        return Verdict::Unknown(match object.map(|object| &object.health) {
            Some(Health::Unknown(gist)) if !gist.is_empty() => Some(format!("it says: {gist}")),
            _ => None,
        });
    };
    problem.source = problem.source.filter(|source| source != id);
    Verdict::Unhealthy(Box::new(problem.about(id)))
}

fn explain(
    lookup: &mut Lookup,
    app: &LiveApp,
    id: &ObjectKey,
    object: Option<&Object>,
) -> Option<Problem> {
    let own = object.and_then(|object| Some((object, object.symptom()?)));
    if let Some((object, symptom)) = own
        && (symptom.stage == Stage::Running || id.kind == "Pod")
    {
        return Some(with_events(lookup, app, object, symptom));
    }
    let uid = object.map_or("", |object| &object.uid);
    if let Some(mut problem) = below(lookup, app, id, uid) {
        problem.is_fault |= own.is_some_and(|(_, symptom)| symptom.is_fault());
        return Some(problem);
    }
    match own {
        Some((object, symptom)) => Some(with_events(lookup, app, object, symptom)),
        // Files may have the Event of a Job that can make no pod, and not the Job.
        None if object.is_none() && id.kind == "Job" => {
            let events = lookup.owned(app, EVENTS, id, "");
            let mut symptoms = events.iter().filter_map(|event| event.symptom());
            Some(reported(symptoms.find(|it| it.reason == "FailedCreate")?))
        }
        None => None,
    }
}

/// The worst problem of what the object owns.
fn below(lookup: &mut Lookup, app: &LiveApp, id: &ObjectKey, uid: &str) -> Option<Problem> {
    let mut suspects = Vec::new();
    if id.is_custom() || WORKLOADS.contains(&id.kind.as_str()) {
        suspects = current_pods(lookup.owned(app, PODS, id, uid), id);
    }
    if id.is_custom() && id.kind != "Rollout" {
        for resource in OPERANDS {
            suspects.extend(lookup.owned(app, resource, id, uid));
        }
    } else if id.kind == "CronJob" {
        suspects.extend(lookup.owned(app, "jobs.batch", id, uid).first());
    }
    suspects.retain(|suspect| suspect.symptom().is_some());
    suspects.sort_by_key(|suspect| {
        let is_fault = suspect.symptom().is_some_and(Symptom::is_fault);
        (suspect.is_deleting, !is_fault)
    });
    let mut first = None;
    for suspect in suspects {
        let problem = explain(lookup, app, &suspect.id, Some(suspect))?;
        if problem.is_fault {
            return Some(problem);
        }
        first.get_or_insert(problem);
    }
    first
}

/// Leaves out the pods of an earlier template, and those that failed and were replaced.
fn current_pods<'a>(mut pods: Vec<&'a Object>, owner: &ObjectKey) -> Vec<&'a Object> {
    let Some(&newest) = pods.first() else {
        return pods;
    };
    let replica_set = |pod: &'a Object| pod.owner.as_ref().map(|owner| &owner.replica_set);
    let runs_once = owner.kind == "Job" || owner.kind == "Workflow";
    pods.retain(|&pod| {
        let is_last_attempt = runs_once && pod.id == newest.id;
        replica_set(pod) == replica_set(newest) && (!pod.has_failed || is_last_attempt)
    });
    pods
}

/// Only an Event tells of a volume that can't be mounted, or of a pod that can't be made.
fn with_events(lookup: &mut Lookup, app: &LiveApp, object: &Object, symptom: &Symptom) -> Problem {
    let mut problem = reported(symptom);
    let is_unready = symptom.reason == "NotReady";
    if symptom.stage == Stage::Pending || is_unready {
        let events = lookup.owned(app, EVENTS, &object.id, &object.uid);
        let mut warnings = events.iter().filter_map(|event| event.symptom());
        // An Event outlasts its cause. A pod that is not scheduled says so itself.
        let warning = warnings.find(|warning| match symptom.stage {
            Stage::Running => warning.reason == PROBE,
            Stage::Pending | Stage::Fault => warning.reason != "FailedScheduling",
        });
        if let Some(warning) = warning {
            problem = reported(warning);
            problem.is_fault = warning.reason != PROBE;
            problem.container.clone_from(&symptom.container);
        }
    }
    problem.source = Some(object.id.clone());
    problem.since(object.timing.applied.or(object.created))
}

fn reported(symptom: &Symptom) -> Problem {
    Problem {
        is_fault: symptom.is_fault(),
        container: symptom.container.clone(),
        ..Problem::fault(Reason::Reported(symptom.reason.clone()), &symptom.message)
    }
}

/// What keeps an app unhealthy while no sync is under way. It is never empty.
pub fn unhealthy_waits<'a>(lookup: &mut Lookup<'a>, app: &'a LiveApp) -> Vec<Wait> {
    let health = match app.status.health.status.as_str() {
        "" => "Unknown",
        health => health,
    };
    let is_inline = app
        .status
        .resources
        .iter()
        .any(|it| !it.health().is_empty());
    let (mut likely, mut unlikely) = (Vec::new(), Vec::new());
    for resource in app
        .status
        .resources
        .iter()
        .filter(|resource| !resource.is_hook)
    {
        if is_inline {
            if !["", "Healthy", "Missing"].contains(&resource.health()) {
                likely.push(resource);
            }
        } else if AppKey::of_application(&resource.id).is_some() || lookup.is_checked(&resource.id)
        {
            likely.push(resource);
        } else if resource.id.is_custom() {
            // The operator may have given Argo CD a check for it.
            unlikely.push(resource);
        }
    }

    let (mut blockers, mut unknown) = (Vec::new(), Vec::new());
    for resources in [likely, unlikely] {
        for resource in resources {
            match judge(lookup, app, resource) {
                Judgement::Blocks(blocker) => blockers.push(blocker),
                Judgement::Unknown(gist) => unknown.push((&resource.id, gist)),
                Judgement::Healthy => {}
            }
        }
        if !blockers.is_empty() {
            break;
        }
    }
    if blockers.is_empty() {
        blockers.push(by_elimination(health, &unknown).into());
    }

    let is_fault = |blocker: &Blocker| matches!(blocker, Blocker::Problem(it) if it.is_fault);
    let lacks_fault = health == "Degraded" && !blockers.iter().any(is_fault);
    let mut waits = Vec::new();
    for mut blocker in blockers {
        if let Blocker::Problem(problem) = &mut blocker {
            problem.is_fault |= lacks_fault;
            problem.since = app
                .status
                .health
                .last_transition_time
                .time()
                .or(problem.since);
        }
        waits.push(blocker.at(Position::Unhealthy(health.to_owned())));
    }
    waits
}

/// `unknown` are the objects that were not seen to be healthy.
fn by_elimination(health: &str, unknown: &[(&ObjectKey, Option<String>)]) -> Problem {
    let reason = Reason::Reported(health.to_owned());
    if let [(only, Some(gist))] = unknown {
        return Problem::delay(reason, gist).about(only);
    }
    let mut message = "Argo CD doesn't say which object it is".to_owned();
    if !unknown.is_empty() {
        let names = unknown.iter().map(|(id, _)| id.to_string());
        message += &format!("; look at {}", words::some_of(names, 4));
    }
    Problem::delay(reason, message)
}

enum Judgement {
    Healthy,
    Unknown(Option<String>),
    Blocks(Blocker),
}

fn judge(lookup: &mut Lookup, app: &LiveApp, resource: &ResourceStatus) -> Judgement {
    let verdict = match AppKey::of_application(&resource.id).filter(|_| lookup.is_local(app)) {
        Some(key) => match lookup.app(&key).present() {
            // An app that manages itself is no part of its own health.
            Some(child) if child.is_settled() || key == *app.key() => Verdict::Healthy,
            Some(_) => return Judgement::Blocks(Blocker::App(key)),
            None => Verdict::Unknown(None),
        },
        None => inspect(lookup, app, &resource.id),
    };
    match verdict {
        Verdict::Unhealthy(mut problem) => {
            problem.is_fault |= resource.health() == "Degraded";
            Judgement::Blocks(Blocker::Problem(problem))
        }
        _ if !resource.health().is_empty() => {
            let reason = Reason::Reported(resource.health().to_owned());
            let mut problem = Problem::delay(reason, resource.health_message());
            problem.is_fault = resource.health() == "Degraded";
            Judgement::Blocks(problem.about(&resource.id).into())
        }
        // Argo CD leaves a missing object out of the health.
        Verdict::Healthy | Verdict::Absent => Judgement::Healthy,
        Verdict::Unknown(gist) => Judgement::Unknown(gist),
    }
}
