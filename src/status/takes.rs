//! How long Applications and their objects took, as far as their times prove it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use super::lookup::{Found, Lookup, Obstacle, cluster_of_objects};
use super::selection::{Selection, SelectionError};
use super::snapshot::{Health, Object, Snapshot, Wanted, is_gate};
use crate::argocd::application::AppKey;
use crate::cluster::collection::PODS;
use crate::cluster::live_app::{LiveApp, PROGRESS_DEADLINE};
use crate::finding::ObjectKey;

/// How long after a sync an object may turn healthy and still count. Any later is more likely the
/// end of an outage.
const LONGEST_TAIL: Duration = PROGRESS_DEADLINE;

#[derive(Default)]
pub struct Takes {
    /// The durations, by the reference that names each object or app.
    pub measured: BTreeMap<String, Measured>,
    pub left_out: BTreeMap<Unmeasured, Vec<String>>,
}

pub struct Measured {
    pub seconds: u64,
    pub includes_gate: bool,
}

/// Each message follows "Left out Job/migrate: …".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Unmeasured {
    #[error("not settled")]
    Unsettled,
    #[error("not healthy")]
    Unhealthy,
    #[error("the last sync was partial or retried, or there was none")]
    NoCleanSync,
    #[error("the last sync rolled nothing out")]
    NoRollout,
    #[error("the health has changed since the sync")]
    Disturbed,
    #[error("no time of turning healthy is recorded")]
    NoEnd,
    #[error("no time of applying is recorded; save with `--show-managed-fields`")]
    NoStart,
    #[error("gone from the cluster")]
    Gone,
    #[error("not in the files")]
    NotSaved,
    #[error("in another cluster")]
    OtherCluster,
    #[error("not readable: {0}")]
    Unreadable(String),
}

/// Measures the objects of an app if exactly one is named, and otherwise the apps.
pub fn measure(
    snapshot: &Snapshot,
    selection: &Selection,
) -> Result<(Takes, Wanted), SelectionError> {
    let chosen = selection.resolve(snapshot)?;
    let mut lookup = Lookup::new(snapshot, cluster_of_objects(snapshot, &chosen));
    let mut takes = Takes::default();
    let results = match chosen[..] {
        [app] if !selection.names.is_empty() => of_objects(&mut lookup, app),
        _ => of_apps(snapshot, &chosen),
    };
    for (reference, result) in results {
        match result {
            Ok(measured) => _ = takes.measured.insert(reference, measured),
            Err(why) => takes.left_out.entry(why).or_default().push(reference),
        }
    }
    Ok((takes, lookup.requests.wanted))
}

type Results = Vec<(String, Result<Measured, Unmeasured>)>;

/// An entry that names no object of an app fails that app's render. So unless one file can have
/// all the apps, those that it may lack are optional.
fn of_apps(snapshot: &Snapshot, chosen: &[&LiveApp]) -> Results {
    let parents = snapshot.parents();
    let distinct: BTreeSet<_> = chosen
        .iter()
        .filter_map(|it| parents.direct(it.key()))
        .collect();
    let ids: Vec<_> = chosen.iter().map(|it| it.key().to_object_key()).collect();
    let mut results = Vec::new();
    for (app, mut reference) in chosen.iter().zip(references(&ids)) {
        let result = of_app(app);
        let is_sure = distinct.len() == usize::from(parents.direct(app.key()).is_some());
        if result.is_ok() && !is_sure {
            reference.push('?');
        }
        results.push((reference, result));
    }
    results
}

fn of_app(app: &LiveApp) -> Result<Measured, Unmeasured> {
    if !app.is_settled() {
        return Err(Unmeasured::Unsettled);
    }
    of_last_sync(app)
}

/// How long an app's last sync took. It takes both times: the end of the operation leaves out the
/// last wave, and the health leaves out PostSync hooks.
pub fn of_last_sync(app: &LiveApp) -> Result<Measured, Unmeasured> {
    if app.status.health.status != "Healthy" {
        return Err(Unmeasured::Unhealthy);
    }
    let operation = app.status.operation().filter(|it| {
        let request = &it.operation.sync;
        it.phase == "Succeeded"
            && it.retry_count == 0
            && request.resources.is_empty()
            && !request.dry_run
    });
    let operation = operation.ok_or(Unmeasured::NoCleanSync)?;
    let period = operation
        .started_at
        .time()
        .zip(operation.finished_at.time());
    let (started, finished) = period.ok_or(Unmeasured::NoCleanSync)?;
    let healthy = app
        .status
        .health
        .last_transition_time
        .time()
        .ok_or(Unmeasured::NoEnd)?;
    if healthy < started {
        return Err(Unmeasured::NoRollout);
    }
    if healthy > finished + LONGEST_TAIL {
        return Err(Unmeasured::Disturbed);
    }
    Ok(Measured {
        includes_gate: operation
            .tasks()
            .iter()
            .any(|task| is_gate(task, operation)),
        ..between(started, healthy.max(finished))?
    })
}

fn of_objects<'a>(lookup: &mut Lookup<'a>, app: &'a LiveApp) -> Results {
    let resources = app.status.resources.iter();
    let wanted = resources.filter(|it| !it.is_hook && !it.requires_pruning);
    let hooks = app.status.operation().into_iter().flat_map(|operation| {
        let tasks = operation.tasks().iter();
        tasks.filter(move |task| task.is_hook() && !is_gate(task, operation))
    });
    let all: BTreeSet<_> = wanted
        .map(|it| &it.id)
        .chain(hooks.map(|it| &it.id))
        .collect();

    let (mut ids, mut results) = (Vec::new(), Vec::new());
    for id in all {
        // A Service is healthy at once or has no time, and so is not worth a word.
        if AppKey::of_application(id).is_none()
            && (!lookup.is_checked(id) || id.resource() == "services")
        {
            continue;
        }
        let mut written = id.clone();
        results.push(
            match AppKey::of_application(id).filter(|_| lookup.is_local(app)) {
                Some(key) => {
                    let found = lookup.app(&key);
                    seen(lookup, found).and_then(of_app)
                }
                None => {
                    let found = lookup.object(app, id);
                    seen(lookup, found).and_then(|object| {
                        written.name = object.stem.clone().unwrap_or_else(|| id.name.clone());
                        of_object(lookup, app, object)
                    })
                }
            },
        );
        lookup.requests.gaps.clear();
        ids.push(written);
    }
    references(&ids).into_iter().zip(results).collect()
}

fn seen<T>(lookup: &mut Lookup, found: Found<T>) -> Result<T, Unmeasured> {
    match found {
        Found::Present(found) => Ok(found),
        Found::Absent => Err(Unmeasured::Gone),
        Found::Unseen => Err(obstacle(lookup).unwrap_or(Unmeasured::NotSaved)),
    }
}

fn obstacle(lookup: &mut Lookup) -> Option<Unmeasured> {
    let gap = lookup.requests.gaps.pop_first()?;
    Some(match gap.obstacle {
        Obstacle::OtherCluster(_) => Unmeasured::OtherCluster,
        Obstacle::NotSaved if gap.resource == PODS => {
            Unmeasured::Unreadable("the files have no pods".to_owned())
        }
        Obstacle::NotSaved => Unmeasured::NotSaved,
        Obstacle::Forbidden => Unmeasured::Unreadable(format!("no right to list {}", gap.resource)),
        Obstacle::Failed(message) => Unmeasured::Unreadable(message),
    })
}

fn of_object(lookup: &mut Lookup, app: &LiveApp, object: &Object) -> Result<Measured, Unmeasured> {
    if let Health::Unhealthy(_) = object.health {
        return Err(Unmeasured::Unhealthy);
    }
    let mut timing = object.timing;
    // These kinds have no condition, so the time comes from their pods.
    if object.id.group == "apps" && ["StatefulSet", "DaemonSet"].contains(&object.id.kind.as_str())
    {
        let pods = lookup.owned(app, PODS, &object.id, &object.uid);
        if let Some(why) = obstacle(lookup) {
            return Err(why);
        }
        if pods.iter().any(|pod| pod.created < timing.applied) {
            return Err(Unmeasured::NoRollout);
        }
        timing.healthy = pods.iter().filter_map(|pod| pod.timing.healthy).max();
    }
    let healthy = timing.healthy.ok_or(Unmeasured::NoEnd)?;
    let applied = timing.applied.ok_or(Unmeasured::NoStart)?;
    // A Job's times are its own. Anything else may have been restarted or have failed since.
    if !timing.is_final && healthy > deadline(app, &object.id, applied) {
        return Err(Unmeasured::Disturbed);
    }
    between(applied, healthy)
}

/// When an object must have been healthy, if that came of the sync that applied it.
fn deadline(app: &LiveApp, id: &ObjectKey, applied: SystemTime) -> SystemTime {
    let history = app.status.history.iter();
    let mut syncs =
        history.filter_map(|sync| sync.deploy_started_at.time().zip(sync.deployed_at.time()));
    let Some((_, end)) = syncs.find(|(start, end)| (start..=end).contains(&&applied)) else {
        return applied + LONGEST_TAIL;
    };
    let wave = app.status.resource(id).map_or(0, |resource| resource.wave);
    let was_awaited = app
        .status
        .resources
        .iter()
        .any(|it| it.wave > wave && !it.is_hook);
    if was_awaited { end } else { end + LONGEST_TAIL }
}

fn between(start: SystemTime, end: SystemTime) -> Result<Measured, Unmeasured> {
    let duration = end.duration_since(start);
    Ok(Measured {
        seconds: duration.map_err(|_| Unmeasured::NoRollout)?.as_secs(),
        includes_gate: false,
    })
}

/// `Kind/name`, or in full where that would mean several.
fn references(ids: &[ObjectKey]) -> Vec<String> {
    let mut alike: HashMap<_, BTreeSet<_>> = HashMap::new();
    for id in ids {
        alike.entry((&id.kind, &id.name)).or_default().insert(id);
    }
    let reference = |id: &ObjectKey| match alike[&(&id.kind, &id.name)].len() {
        1 => id.to_string(),
        _ if id.namespace.is_none() => format!("{}/{id}", id.group),
        _ => format!("{}/{}/{}/{}", id.group, id.kind, id.scope(), id.name),
    };
    ids.iter().map(reference).collect()
}
