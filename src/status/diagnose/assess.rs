//! What one unsettled app waits for, including what the controller holds it for.

use std::mem;
use std::time::{Duration, SystemTime};

use super::dependencies::{Dependencies, MOST_FOLLOWED, named_in_condition};
use super::diagnosis::{Blocker, Position, Problem, Queued, Reason, State, Wait, Wave};
use super::{deletion, sync, unhealthy, webhook};
use crate::argocd::application::{OperationState, Unready};
use crate::argocd::windows::Starter;
use crate::cluster::conditions::{ConditionType, WaitReason, is_refusal};
use crate::cluster::live_app::LiveApp;
use crate::finding::words;
use crate::status::lookup::{Lookup, Obstacle, Requests};
use crate::status::snapshot::Snapshot;

/// With one of these conditions Argo CD can't tell what to apply.
const BLINDING: [&str; 3] = ["InvalidSpecError", "ComparisonError", "UnknownError"];
/// How soon after a sync Argo CD has usually compared the app again.
const USUAL_COMPARISON: Duration = Duration::from_secs(10);

pub struct Assessment {
    pub state: State,
    /// What the app waits for. It is never empty.
    pub waits: Vec<Wait>,
    pub queued: Vec<Queued>,
    pub requests: Requests,
}

pub fn assess<'a>(
    lookup: &mut Lookup<'a>,
    dependencies: &mut Dependencies<'a>,
    app: &'a LiveApp,
) -> Assessment {
    let failed = app.status.operation().filter(|_| app.has_failed());
    let blinding = BLINDING.iter().find_map(|kind| app.status.condition(kind));
    let (mut queued, mut has_failed) = (Vec::new(), false);
    let waits = if app.skips_reconcile() {
        let message = "it has the annotation `argocd.argoproj.io/skip-reconcile`";
        whole(Problem::fault(Reason::ReconcileSkipped, message))
    } else if let Some(operation) = app.status.running_operation() {
        queued = sync::queued(app, operation);
        running(lookup, app, operation)
    } else if app.is_being_deleted() {
        deletion::waits(lookup, dependencies, app)
    } else if app.operation.is_some() {
        let message = "a sync was asked for, and Argo CD has not started it";
        whole(Problem::delay(Reason::SyncNotStarted, message))
    } else if let Some(condition) = blinding {
        whole(Problem::of_condition(condition))
    } else if app.is_held() {
        held_waits(lookup, dependencies, app)
    } else if let Some(operation) = failed {
        (queued, has_failed) = (sync::queued(app, operation), true);
        sync::waits(lookup, app, operation)
    } else {
        idle(lookup, app)
    };

    let waits = waits
        .into_iter()
        .flat_map(|wait| webhook::follow(lookup, app, wait));
    let waits = essential(waits.collect());
    let is_stuck = waits.iter().filter_map(Wait::problem).any(|it| it.is_fault);
    let state = if has_failed {
        State::Failed
    } else if is_stuck {
        State::Stuck
    } else if waits
        .iter()
        .any(|it| it.app().is_some() || it.gate.is_some())
    {
        State::Waiting
    } else {
        State::Progressing
    };
    let mut requests = mem::take(&mut lookup.requests);
    // Files are seldom complete, which matters only while the cause is open.
    if waits.iter().filter_map(Wait::problem).all(is_explained) {
        requests.gaps.retain(|it| it.obstacle != Obstacle::NotSaved);
    }
    Assessment {
        state,
        waits,
        queued,
        requests,
    }
}

/// The assessment of an app that has settled, but not at the commit that is awaited.
pub fn at_other_revision(app: &LiveApp, commit: &str) -> Assessment {
    let (own, awaited) = (
        words::revisions(app.revisions()),
        words::revisions(&[commit]),
    );
    let message = format!("it is at {own}, and has not been seen at {awaited}");
    Assessment {
        state: State::Progressing,
        waits: whole(Problem::delay(Reason::OtherRevision, message)),
        queued: Vec::new(),
        requests: Requests::default(),
    }
}

fn is_explained(problem: &Problem) -> bool {
    let says_it_all = !matches!(
        problem.reason,
        Reason::Reported(_) | Reason::HookFailed | Reason::SyncFailed
    );
    problem.is_fault && (says_it_all || problem.source.is_some())
}

fn whole(problem: Problem) -> Vec<Wait> {
    vec![problem.at(Position::Whole)]
}

/// Reduces the waits to those worth showing. Objects that are merely slow count as one problem, and
/// are left out beside a fault.
fn essential(waits: Vec<Wait>) -> Vec<Wait> {
    let has_fault = waits.iter().filter_map(Wait::problem).any(|it| it.is_fault);
    let is_slow =
        |wait: &Wait| wait.gate.is_none() && wait.problem().is_some_and(|it| !it.is_fault);
    let (mut slow, mut kept): (Vec<_>, Vec<_>) = waits.into_iter().partition(is_slow);
    slow.sort_by_key(|wait| wait.problem().is_some_and(|it| it.source.is_none()));
    let mut slow = slow.into_iter();
    if let Some(mut first) = slow.next().filter(|_| !has_fault) {
        if let Blocker::Problem(problem) = &mut first.on {
            let others = slow.filter_map(|wait| wait.problem()?.object.clone());
            problem.others.extend(others);
        }
        kept.push(first);
    }
    kept
}

fn running<'a>(
    lookup: &mut Lookup<'a>,
    app: &'a LiveApp,
    operation: &'a OperationState,
) -> Vec<Wait> {
    let Some(id) = sync::awaited_deletion(app, operation) else {
        return sync::waits(lookup, app, operation);
    };
    let mut blocker = deletion::remaining(lookup, app, id).unwrap_or_else(|| {
        let reason = Reason::Reported("Terminating".to_owned());
        let problem = Problem::delay(reason, "the sync waits until it is gone");
        problem.about(id).into()
    });
    if let Blocker::Problem(problem) = &mut blocker {
        problem.since = operation.started_at.time();
    }
    let wave = Wave {
        phase: "Sync".to_owned(),
        number: None,
    };
    vec![blocker.at(Position::Syncing(wave))]
}

/// The waits of an app with no sync under way or held, and whose last sync did not fail.
fn idle<'a>(lookup: &mut Lookup<'a>, app: &'a LiveApp) -> Vec<Wait> {
    if app.why_not_ready() == Some(Unready::NotComparedSinceSync) {
        return whole(not_compared_since_sync(app));
    }
    if app.why_status_is_stale().is_some() || app.is_ready() {
        let (message, since) = match app.status.sync.status.as_str() {
            "" => (
                "Argo CD has not looked at it yet",
                app.metadata.creation_timestamp.time(),
            ),
            "Unknown" => ("its sync status is Unknown, with no reason", None),
            _ if app.is_compared() => ("Argo CD is refreshing it", None),
            _ => ("Argo CD has not compared it with its new spec yet", None),
        };
        return whole(Problem::delay(Reason::NotCompared, message).since(since));
    }
    let mut waits = Vec::new();
    let is_synced = app.status.is_synced();
    if app.status.health.status != "Healthy" && (is_synced || app.status.health.status != "Missing")
    {
        waits = unhealthy::waits(lookup, app);
    }
    if !is_synced {
        waits.push(out_of_sync(lookup, app).at(Position::Whole));
    }
    waits
}

fn out_of_sync(lookup: &mut Lookup, app: &LiveApp) -> Problem {
    if let Some(last) = app.status.operation().filter(|_| app.is_rolled_back()) {
        let revisions = words::revisions(last.revisions().of(&app.spec));
        let message = format!("it was rolled back to {revisions}, and a sync would undo that");
        return Problem::fault(Reason::RolledBack, message).since(last.finished_at.time());
    }
    if let Some(error) = app
        .status
        .condition("SyncError")
        .filter(|it| !is_refusal(it))
    {
        return Problem::of_condition(error);
    }
    if awaits_comparison(app, lookup.snapshot.time) {
        return not_compared_since_sync(app);
    }
    if !app.spec.sync_policy.is_automated() {
        return Problem::fault(
            Reason::AutoSyncOff,
            "it is OutOfSync until someone syncs it",
        );
    }
    let differing = || app.status.resources.iter().filter(|it| it.is_out_of_sync());
    let names: Vec<String> = differing().map(|it| it.id.to_string()).collect();
    let names = words::some_of(names.iter(), 4);
    let has_only_leftovers = !names.is_empty() && differing().all(|it| it.requires_pruning);
    if !app.spec.sync_policy.prunes() && has_only_leftovers {
        let message = format!("auto-sync may not prune, and these are left: {names}");
        return Problem::fault(Reason::NotPruned, message);
    }
    if let Some(message) = sync::closed_window(lookup, app, Starter::AutoSync) {
        return Problem::fault(Reason::SyncWindow, message);
    }
    match app.status.operation() {
        Some(last) if !names.is_empty() && app.newer_revision().is_none() => {
            let message = format!("this revision was synced, and these differ from it: {names}");
            Problem::fault(Reason::OutOfSync, message).since(last.finished_at.time())
        }
        _ => Problem::delay(Reason::OutOfSync, "auto-sync has not started"),
    }
}

/// The times are whole seconds, so a comparison in the second of a sync's end may be from before it.
fn awaits_comparison(app: &LiveApp, now: Option<SystemTime>) -> bool {
    let is_recent = |end: &SystemTime| now.is_some_and(|now| now < *end + USUAL_COMPARISON);
    let recent_end = sync_end(app).filter(is_recent);
    app.status.predates_last_sync()
        || recent_end.is_some_and(|end| app.status.reconciled_at.time() == Some(end))
}

fn not_compared_since_sync(app: &LiveApp) -> Problem {
    let message = "Argo CD has not compared it since its sync ended";
    Problem::delay(Reason::NotCompared, message).since(sync_end(app))
}

fn sync_end(app: &LiveApp) -> Option<SystemTime> {
    app.status.operation()?.finished_at.time()
}

/// What a held app waits for. It is never empty.
pub fn held_waits<'a>(
    lookup: &mut Lookup<'a>,
    dependencies: &mut Dependencies<'a>,
    app: &'a LiveApp,
) -> Vec<Wait> {
    if let Some(error) = app.condition_type(ConditionType::Error) {
        return vec![Problem::of_condition(error).at(Position::Held)];
    }
    let mut others = dependencies.unsettled(app);
    if app.is_waiting_for(WaitReason::AwaitingTurn) {
        others = rolling_out_beside(lookup.snapshot, app);
    }
    // The controller may name a parent, or an app of another namespace.
    if let Some(named) = named_in_condition(lookup, app)
        && !others.iter().any(|other| other.key() == named.key())
    {
        others.push(named);
    }
    if others.is_empty() {
        let refusal = app.refusal();
        let condition_type = app.condition_type(ConditionType::Wait);
        let message = condition_type.map_or(
            "its sync is held, and the controller gives no reason",
            |it| &it.message,
        );
        let since = condition_type.or(refusal).and_then(|it| it.since.time());
        let problem = Problem::delay(Reason::Held, message).since(since);
        return vec![problem.at(Position::Held)];
    }
    let wait = |other: &LiveApp| Blocker::App(other.key().clone()).at(Position::Held);
    others.into_iter().map(wait).collect()
}

/// The other apps of its set that take up the places of `at-once`.
fn rolling_out_beside<'a>(snapshot: &'a Snapshot, app: &LiveApp) -> Vec<&'a LiveApp> {
    let takes_place = |other: &&LiveApp| {
        other.key() != app.key()
            && other.key().namespace == app.key().namespace
            && other.set_name() == app.set_name()
            && other.is_rolling_out(other.is_known_healthy())
    };
    let apps = snapshot.apps.values();
    apps.filter(takes_place).take(MOST_FOLLOWED).collect()
}
