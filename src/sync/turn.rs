//! Whether an app needs a sync, and whether its turn has come.

use super::entry::{Entry, Fault, Outcome, Role, Wait};
use super::parents;
use super::scope::{Entries, Request};
use super::world::World;
use crate::app_deps::Visit;
use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;

/// Whether a sync would apply something, or try again what has failed.
pub fn needs_sync(app: &LiveApp, request: &Request) -> bool {
    app.has_failed() || (app.status.is_out_of_sync() && (request.prune || !app.has_only_to_prune()))
}

/// Whether the run has nothing to do for an app, and nothing to wait for.
pub fn is_ready_already(app: &LiveApp, entry: &Entry, request: &Request) -> bool {
    let is_known_healthy = app.is_known_healthy();
    let has_only_leftovers =
        is_known_healthy && !app.is_being_deleted() && !needs_sync(app, request);
    let is_passed =
        entry.role == Role::LenientDependency && !app.has_change_on_its_way(is_known_healthy);
    app.is_ready() || has_only_leftovers || is_passed
}

/// Why the run won't sync an app that is not ready, whatever the others do.
pub fn refusal(app: &LiveApp, entry: &Entry, request: &Request) -> Option<Fault> {
    if request.only && entry.role < Role::Chosen {
        Some(Fault::LeftOut)
    } else if app.skips_reconcile() {
        Some(Fault::NotCompared)
    } else if app.is_rolled_back() && entry.role != Role::Named && needs_sync(app, request) {
        Some(Fault::RolledBack)
    } else {
        None
    }
}

pub enum Dependencies<'a> {
    Ready,
    Awaited(&'a AppKey),
    /// It was ready earlier in the run, and is not now.
    Relapsed(&'a AppKey),
    Failed(&'a AppKey),
}

/// The nearest of an app's dependencies that is in its way.
pub fn dependencies<'a>(entries: &Entries, world: &World<'a>, app: &LiveApp) -> Dependencies<'a> {
    let is_lenient = world.member(app).waits_only_for_changes();
    let mut found = Dependencies::Ready;
    world.walk_dependencies(app, |other| {
        let is_well = other.status.health.status == "Healthy" && other.operation.is_none();
        found = match entries.get(other.key()).map(Entry::outcome) {
            Some(Some(outcome)) if !outcome.is_ready() => Dependencies::Failed(other.key()),
            Some(Some(_)) if is_well || is_lenient => return Visit::Through,
            Some(Some(_)) => Dependencies::Relapsed(other.key()),
            Some(None) | None => Dependencies::Awaited(other.key()),
        };
        Visit::Stop
    });
    found
}

/// What else an app waits for, once its dependencies are ready and it is known to need a sync.
pub fn last_wait(
    entries: &Entries,
    world: &World,
    app: &LiveApp,
    request: &Request,
) -> Option<Wait> {
    if let Some(child) = parents::child_to_mend(entries, world, app) {
        return Some(Wait::Child(child.clone()));
    }
    let member = world.member(app);
    let mut soak_end = None;
    if let Some(soak) = member.soak {
        world.walk_dependencies(app, |other| {
            soak_end = soak_end.max(other.soak_end(soak));
            Visit::Through
        });
    }
    if let Some(end) = soak_end.filter(|&end| end > world.wall) {
        return Some(Wait::Soak(end));
    }
    let is_full = request
        .at_once
        .is_some_and(|limit| rolling_out(entries, world) >= limit);
    is_full.then_some(Wait::Place)
}

/// A parent takes no place while it may be waiting for its children, which need one.
fn rolling_out(entries: &Entries, world: &World) -> usize {
    let rolling = entries.iter().filter(|(_, entry)| entry.is_rolling_out());
    let apps = rolling.filter_map(|(key, _)| world.app(key));
    apps.filter(|app| !parents::has_children_to_come(entries, world, app))
        .count()
}

pub enum Place<'a> {
    Free,
    Taken,
    /// Each is kept by an app that has failed, such as this one.
    Lost(&'a AppKey),
}

/// Whether the `at-once` of an app's set lets it start. As in the controller, an app that fails keeps
/// its place, so that a bad change stops at the first few.
pub fn place_in_set<'a>(entries: &Entries, world: &World<'a>, app: &LiveApp) -> Place<'a> {
    let member = world.member(app);
    let Some(at_once) = member.at_once.filter(|_| member.waits(app)) else {
        return Place::Free;
    };
    let (mut size, mut busy, mut failed) = (0, 0, Vec::new());
    for other in world.snapshot.apps.values() {
        if other.key().namespace != app.key().namespace || other.set_name() != app.set_name() {
            continue;
        }
        size += 1;
        match entries.get(other.key()) {
            Some(entry) if entry.is_rolling_out() => busy += 1,
            Some(entry)
                if entry.started.is_some()
                    && matches!(entry.outcome(), Some(Outcome::Failed(_))) =>
            {
                failed.push(other.key());
            }
            _ => {}
        }
    }
    match at_once.of(size) {
        limit if failed.len() >= limit => Place::Lost(failed[0]),
        limit if failed.len() + busy >= limit => Place::Taken,
        _ => Place::Free,
    }
}
