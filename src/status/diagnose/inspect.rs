//! Follows an object down to the pod or the Event that says what is wrong with it.

use std::time::Duration;

use super::diagnosis::{Problem, Reason};
use crate::cluster::collection::{EVENTS, PODS};
use crate::cluster::live_app::LiveApp;
use crate::finding::ObjectKey;
use crate::status::lookup::{Found, Lookup};
use crate::status::snapshot::{Health, Object, Sharing, Stage, Symptom};

/// The built-in kinds that own pods.
pub const WORKLOADS: [&str; 5] = [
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
/// How long a finalizer may take before waiting is unlikely to help.
const USUAL_FINALIZING: Duration = Duration::from_secs(300);
/// The finalizers with which Kubernetes waits for what an object owns, and for a claim's pods.
const OWNS_OBJECTS: &str = "foregroundDeletion";
const IS_MOUNTED: &str = "kubernetes.io/pvc-protection";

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
    problem = problem.about(id);
    problem
        .source
        .take_if(|source| Some(&*source) == problem.object.as_ref());
    Verdict::Unhealthy(Box::new(problem))
}

fn explain(
    lookup: &mut Lookup,
    app: &LiveApp,
    id: &ObjectKey,
    object: Option<&Object>,
) -> Option<Problem> {
    let own = object.and_then(|object| Some((object, object.symptom()?)));
    if let Some((object, symptom)) = own {
        if object.is_deleting() {
            return Some(held_deletion(lookup, app, object, symptom));
        }
        if symptom.stage == Stage::Running || id.kind == "Pod" {
            let of_volume = without_volume(lookup, app, object, symptom);
            return Some(of_volume.unwrap_or_else(|| with_events(lookup, app, object, symptom)));
        }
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
        (suspect.is_deleting(), !is_fault)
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
    // Times are in whole seconds. Of two pods that are as new, one that is not ready is the later.
    let newest = pods
        .iter()
        .rev()
        .max_by_key(|pod| (pod.created, pod.symptom().is_some() && !pod.has_failed));
    let Some(&newest) = newest else {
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

/// Follows a deletion to the object whose finalizer holds it.
fn held_deletion(
    lookup: &mut Lookup,
    app: &LiveApp,
    object: &Object,
    symptom: &Symptom,
) -> Problem {
    let (id, mut problem) = (&object.id, with_events(lookup, app, object, symptom));
    let Some(deletion) = &object.deletion else {
        return problem;
    };
    let has = |finalizer: &str| deletion.finalizers.iter().any(|it| it == finalizer);
    let mut inner = Vec::new();
    for resource in deletion.remaining.iter().filter(|_| id.kind == "Namespace") {
        inner.extend(lookup.all(app, resource, &id.name));
    }
    if has(OWNS_OBJECTS) && id.kind != "Pod" {
        inner.extend(lookup.owned(app, PODS, id, &object.uid));
    }
    for other in inner.into_iter().filter(|it| it.id.kind != "Namespace") {
        if let (Some(deletion), Some(symptom)) = (&other.deletion, other.symptom())
            && !deletion.finalizers.is_empty()
        {
            return held_deletion(lookup, app, other, symptom);
        }
    }
    if has(IS_MOUNTED) {
        let pods = lookup.all(app, PODS, id.scope());
        if let Some(pod) = pods.iter().find(|pod| pod.claims.contains(&id.name)) {
            problem.message += &format!("; {} mounts it", pod.id);
        }
    }
    let is_overdue = deletion
        .since
        .is_some_and(|it| Some(it + USUAL_FINALIZING) < lookup.snapshot.time);
    problem.is_fault =
        is_overdue && !(deletion.finalizers.is_empty() && deletion.remaining.is_empty());
    problem
}

/// The problem of a pod that can't start for one of its claims: the claim has no volume, or another
/// pod holds that. An Event says so too, but only for an hour.
fn without_volume(
    lookup: &mut Lookup,
    app: &LiveApp,
    pod: &Object,
    symptom: &Symptom,
) -> Option<Problem> {
    if symptom.stage != Stage::Pending && symptom.reason != "Unschedulable" {
        return None;
    }
    for name in &pod.claims {
        let id = ObjectKey::new("", "PersistentVolumeClaim", pod.id.scope(), name);
        let Some(claim) = lookup.object(app, &id).present() else {
            continue;
        };
        if let Some(unbound) = inspect(lookup, app, &id).problem() {
            // A claim may also wait for its pod, which then has a reason of its own.
            let blames_claim = symptom
                .message
                .to_lowercase()
                .contains("persistentvolumeclaim");
            if unbound.is_fault || blames_claim || symptom.stage == Stage::Pending {
                return Some(unbound);
            }
        } else if let Some(holder) = holder_of(lookup, app, claim, pod) {
            let message = format!(
                "it waits for {id}, which {} holds on the node {}",
                holder.id, holder.node
            );
            return Some(Problem {
                // One that is on its way out lets go by itself.
                is_fault: !holder.is_deleting(),
                source: Some(pod.id.clone()),
                ..Problem::fault(Reason::VolumeInUse, message).since(pod.created)
            });
        }
    }
    None
}

/// Another pod that has started with the claim, and keeps this one from mounting it.
fn holder_of<'a>(
    lookup: &mut Lookup<'a>,
    app: &LiveApp,
    claim: &Object,
    pod: &Object,
) -> Option<&'a Object> {
    let excludes = |other: &Object| match claim.sharing {
        Sharing::Anyone => false,
        Sharing::OneNode => !pod.node.is_empty() && other.node != pod.node,
        Sharing::OnePod => true,
    };
    let mut pods = lookup.all(app, PODS, pod.id.scope()).into_iter();
    pods.find(|other| {
        let has_started =
            !other.node.is_empty() && other.symptom().is_none_or(|it| it.stage != Stage::Pending);
        has_started
            && other.id != pod.id
            && other.claims.contains(&claim.id.name)
            && excludes(other)
    })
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
