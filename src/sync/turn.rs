//! Whether an app needs a sync, and whether its turn has come.

use std::collections::HashMap;
use std::time::SystemTime;

use super::entry::{Entry, Fault, Outcome, Role, Stage, Wait};
use super::parents;
use super::scope::{Entries, Request};
use super::world::World;
use crate::app_deps::Visit;
use crate::argocd::application::AppKey;
use crate::cluster::live_app::{LiveApp, PROGRESS_DEADLINE};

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
    // A later commit may take back the planned change, which the dependents are still to get.
    let is_reverted =
        entry.is_due() && entry.has_moved(app) && !app.spec.sync_policy.is_automated();
    ((app.is_ready() || has_only_leftovers) && !is_reverted) || is_passed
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

#[derive(PartialEq)]
pub enum Dependencies<'a> {
    Ready,
    Awaited(&'a AppKey),
    Failed(&'a AppKey),
}

/// The nearest of an app's dependencies that is in its way.
pub fn dependencies<'a>(entries: &Entries, world: &World<'a>, app: &LiveApp) -> Dependencies<'a> {
    let is_lenient = world.member(app).waits_only_for_changes();
    let mut found = Dependencies::Ready;
    world.walk_dependencies(app, |other| {
        let is_still_ready = |entry: &Entry| {
            let has_fallen_sick = ![&entry.health_at_end, "Healthy"]
                .contains(&other.status.health.status.as_str())
                || other.is_syncing()
                || other.has_failed();
            !other.is_being_deleted()
                && !entry.is_overridden(other)
                && (is_lenient || !has_fallen_sick)
        };
        found = match entries
            .get(other.key())
            .map(|entry| (entry, entry.outcome()))
        {
            Some((_, Some(outcome))) if !outcome.is_ready() => Dependencies::Failed(other.key()),
            Some((entry, Some(_))) if is_still_ready(entry) => return Visit::Through,
            _ => Dependencies::Awaited(other.key()),
        };
        Visit::Stop
    });
    found
}

/// When the app's dependencies will have been ready for as long as its `soak` says.
pub fn soak_end(world: &World, app: &LiveApp) -> Option<SystemTime> {
    let (soak, mut end) = (world.member(app).soak?, None);
    world.walk_dependencies(app, |other| {
        end = end.max(other.soak_end(soak));
        Visit::Through
    });
    end
}

/// The places of `--at-once`, and of each set's `at-once`. They are counted once for each pass over
/// the apps, when the first app asks for one.
#[derive(Default)]
pub struct Places {
    taken: Option<usize>,
    sets: HashMap<AppKey, SetPlaces>,
}

#[derive(Default)]
struct SetPlaces {
    app_count: usize,
    taken: usize,
    /// As in the controller, an app that fails keeps its place, so that a bad change stops there.
    failed: Vec<AppKey>,
}

impl Places {
    /// The stage of an app that waits for nothing else. If that is `Starting`, it has taken a place.
    pub fn ask(
        &mut self,
        entries: &Entries,
        world: &World,
        app: &LiveApp,
        limit: Option<usize>,
    ) -> Stage {
        if let Some(limit) = limit {
            let count = || {
                entries
                    .iter()
                    .filter(|(key, entry)| takes_place(entries, world, key, entry))
                    .count()
            };
            if *self.taken.get_or_insert_with(count) >= limit {
                return Stage::Waiting(Wait::Place);
            }
        }
        let member = world.member(app);
        if let Some(name) = app.set_name() {
            let set = AppKey::new(&app.key().namespace, name);
            let places = self
                .sets
                .entry(set)
                .or_insert_with_key(|set| SetPlaces::count(entries, world, set));
            match member
                .at_once
                .filter(|_| member.waits(app))
                .map(|it| it.of(places.app_count))
            {
                Some(limit) if places.failed.len() >= limit => {
                    return Stage::skipped(&places.failed[0]);
                }
                Some(limit) if places.failed.len() + places.taken >= limit => {
                    return Stage::Waiting(Wait::Place);
                }
                _ => places.taken += 1,
            }
        }
        self.taken = self.taken.map(|taken| taken + 1);
        Stage::Starting
    }
}

impl SetPlaces {
    fn count(entries: &Entries, world: &World, set: &AppKey) -> Self {
        let mut places = Self::default();
        let is_member = |app: &&LiveApp| {
            app.key().namespace == set.namespace && app.set_name() == Some(&set.name)
        };
        for app in world.snapshot.apps.values().filter(is_member) {
            places.app_count += 1;
            let Some(entry) = entries.get(app.key()) else {
                continue;
            };
            places.taken += usize::from(takes_place(entries, world, app.key(), entry));
            if entry.started.is_some() && matches!(entry.outcome(), Some(Outcome::Failed(_))) {
                places.failed.push(app.key().clone());
            }
        }
        places
    }
}

/// An app takes no place while it may be waiting for others that need one: a parent for its children,
/// or a sync that was started out of turn for its dependencies.
fn takes_place(entries: &Entries, world: &World, key: &AppKey, entry: &Entry) -> bool {
    let Some(app) = world.app(key).filter(|_| !entry.has_ended()) else {
        return false;
    };
    // An earlier run may have left it rolling out. One that has long been stuck must not hold the rest.
    let is_recent = app
        .status
        .last_sync_end()
        .is_some_and(|end| world.wall < end + PROGRESS_DEADLINE);
    let is_left_rolling = is_recent && !entry.is_due() && app.status.health.status == "Progressing";
    let may_have_started = entry.failed_starts > 0 && world.now <= entry.not_before;
    let is_under_way =
        entry.is_rolling_out() || app.is_syncing() || entry.other_sync(app).is_some();
    if !is_under_way && !may_have_started && !is_left_rolling {
        return false;
    }
    let mut is_early = false;
    if entry.started.is_none() {
        world.walk_dependencies(app, |other| {
            is_early |= entries
                .get(other.key())
                .is_some_and(|it| it.is_due() && !it.has_ended());
            Visit::Through
        });
    }
    !is_early && !parents::has_children_to_come(entries, world, app)
}
