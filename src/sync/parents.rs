//! Parents and children in a run.
//!
//! With a health check for Applications, a parent's waves wait until its children are ready. So a
//! child can't wait for its parent's sync to end, but only until that has applied the child's spec.

use super::entry::{Entry, Fault, Outcome, Stage, Wait};
use super::scope::Entries;
use super::world::World;
use crate::argocd::application::{AppKey, Application, Parent};
use crate::argocd::kinds::{self, APPLICATION, APPLICATION_SET};
use crate::cluster::live_app::LiveApp;
use crate::finding::ObjectKey;

/// The nearest ancestor in the run that has yet to apply the spec of the app below it.
pub fn unapplied_by<'a>(
    entries: &Entries,
    world: &World<'a>,
    app: &'a LiveApp,
) -> Option<&'a AppKey> {
    let mut child = &app.application;
    for parent in world.parents.ancestors(app.key()) {
        let key = parent.app.key();
        if !has_applied(entries.get(key)?, world.app(key)?, &parent, child) {
            return Some(key);
        }
        child = parent.app;
    }
    None
}

fn has_applied(entry: &Entry, app: &LiveApp, parent: &Parent, child: &Application) -> bool {
    if entry.has_synced || entry.outcome().is_some_and(Outcome::is_ready) {
        return true;
    }
    let id = match child.set_name().filter(|_| parent.is_through_set) {
        Some(set) => AppKey::new(&child.key().namespace, set).to_set_key(),
        None => child.key().to_object_key(),
    };
    // A newer commit may keep the child OutOfSync, although the sync has come past it.
    let tasks = entry.recent_sync(app).map_or(&[][..], |it| it.tasks());
    let is_passed = tasks
        .iter()
        .any(|task| task.id == id && !task.was_refused());
    let is_listed_as_synced =
        parent.has_applied && entry.stage != Stage::Joined && app.is_compared();
    is_listed_as_synced || is_passed
}

/// The apps that an app makes, directly or through a set.
pub fn children<'a>(world: &World<'a>, parent: &LiveApp) -> Vec<&'a LiveApp> {
    if !parent.status.resources.iter().any(|it| makes_apps(&it.id)) {
        return Vec::new();
    }
    let is_child = |app: &&LiveApp| {
        let ancestors = world.parents.ancestors(app.key());
        ancestors
            .first()
            .is_some_and(|it| it.app.key() == parent.key())
    };
    world.snapshot.apps.values().filter(is_child).collect()
}

/// Whether the app's sync is to make or change an Application or a set.
pub fn has_apps_to_apply(app: &LiveApp) -> bool {
    let mut resources = app.status.wanted_resources();
    resources.any(|it| makes_apps(&it.id) && it.is_out_of_sync())
}

fn makes_apps(id: &ObjectKey) -> bool {
    id.is(&APPLICATION) || id.is(&APPLICATION_SET)
}

/// A child that the health check calls Degraded, and that the run is about to sync. Until then it
/// would fail its parent's sync.
pub fn child_to_mend<'a>(
    entries: &Entries,
    world: &World<'a>,
    parent: &LiveApp,
) -> Option<&'a AppKey> {
    let is_to_mend = |child: &&LiveApp| {
        let has_failed = child.status.operation().is_some_and(|it| it.has_failed());
        let is_due = entries
            .get(child.key())
            .is_some_and(|entry| !entry.has_ended());
        (has_failed || child.status.health.status == "Degraded")
            && !child.is_ready()
            && is_due
            && unapplied_by(entries, world, child).is_none()
    };
    Some(children(world, parent).into_iter().find(is_to_mend)?.key())
}

/// Whether any child of the app has yet to end.
pub fn has_children_to_come(entries: &Entries, world: &World, parent: &LiveApp) -> bool {
    let is_due = |child: &&LiveApp| entries.get(child.key()).is_some_and(|it| !it.has_ended());
    children(world, parent).iter().any(is_due)
}

/// The children that keep a parent from getting on, if nothing else does.
pub fn awaited_children<'a>(
    world: &World<'a>,
    parent: &LiveApp,
    stage: &Stage,
) -> Vec<&'a LiveApp> {
    let may_take_time =
        |id: &ObjectKey| !makes_apps(id) && kinds::is_checked(&id.group, &id.kind, &[]);
    let mut awaited = children(world, parent);
    awaited.retain(|child| !child.is_ready());
    if awaited.is_empty() {
        return awaited;
    }
    match (stage, parent.status.running_operation()) {
        (Stage::Syncing | Stage::Waiting(Wait::OtherSync), Some(operation)) => {
            let mut running = operation.tasks().iter().filter(|task| task.is_running());
            let is_busy = running.any(|task| task.is_hook() || may_take_time(&task.id));
            let in_wave = parent.awaited_children();
            awaited.retain(|child| !is_busy && in_wave.contains(child.key()));
        }
        (Stage::Settling, None) if parent.status.health.status != "Healthy" => {
            let is_busy = parent
                .status
                .resources
                .iter()
                .any(|it| may_take_time(&it.id));
            awaited.retain(|child| !is_busy && world.parents.direct(child.key()).is_some());
        }
        _ => awaited.clear(),
    }
    awaited
}

/// Why a parent will wait for ever, if one of the children that it waits for is never synced.
pub fn hopeless_child(entries: &Entries, awaited: &[&LiveApp]) -> Option<Fault> {
    awaited
        .iter()
        .find_map(|child| match entries.get(child.key()) {
            Some(entry) => (entry.has_ended() && entry.falls_short())
                .then(|| Fault::ChildFailed(child.key().clone())),
            None => {
                let is_manual = !child.spec.sync_policy.is_automated() && child.operation.is_none();
                (is_manual && child.status.is_out_of_sync())
                    .then(|| Fault::ChildLeftOut(child.key().clone()))
            }
        })
}
