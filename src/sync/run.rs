//! Takes each app of a run from one stage to the next.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::entry::{Entry, Fault, Outcome, Pin, Stage, Wait};
use super::scope::{self, Entries, Request};
use super::turn::{self, Dependencies, Place};
use super::world::World;
use super::{parents, refresh};
use crate::argocd::application::AppKey;
use crate::cluster::commits::branch;
use crate::cluster::exchange::{Failure, SyncRequest};
use crate::cluster::live_app::LiveApp;
use crate::finding::Severity;

/// How long a parent or a set may take between two of the apps that it makes or changes.
const SIBLING_PAUSE: Duration = Duration::from_secs(3);
/// How long Argo CD's cache of a cluster may take to show what a sync has written.
const CACHE_LAG: Duration = Duration::from_secs(2);
/// How long an app may be Degraded or Missing. A new autoscaler is, until it has its first metrics.
const RECOVERY: Duration = Duration::from_secs(90);
/// How long nothing may move before the run takes it that nothing will.
const STANDSTILL: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_secs(3);
const MOST_STARTS: usize = 10;

pub enum Action {
    Refresh(AppKey),
    Sync(Box<SyncRequest>),
}

pub struct Run {
    pub request: Request,
    pub entries: Entries,
    /// Once the plan is made: the revision of each branch, for the apps that come later.
    branches: Option<HashMap<u64, String>>,
    /// The generation of the graphs for which the dependencies have been added.
    generation: usize,
    last_join: Option<Instant>,
    /// When an app of the run last had Applications or sets to apply.
    last_making: Option<Instant>,
    still_since: Option<Instant>,
}

impl Run {
    pub(super) fn new(request: Request, entries: Entries) -> Self {
        Self {
            request,
            entries,
            branches: None,
            generation: 0,
            last_join: None,
            last_making: None,
            still_since: None,
        }
    }

    /// A step before the plan, which only refreshes. It is repeated until `is_refreshed`.
    pub(super) fn prepare(&mut self, world: &World) -> Vec<Action> {
        self.widen(world);
        let mut to_refresh = refresh::advance(&mut self.entries, world);
        if self.is_refreshed() {
            // What a refresh has shown may bring in more apps.
            scope::add_dependencies(&mut self.entries, world, false);
            refresh::catch_up_dependencies(&mut self.entries, world);
            to_refresh = refresh::advance(&mut self.entries, world);
        }
        to_refresh.into_iter().map(Action::Refresh).collect()
    }

    pub(super) fn is_refreshed(&self) -> bool {
        self.entries.values().all(|entry| entry.refresh.is_none())
    }

    /// Fixes the revisions of the plan, and ends the apps that have nothing to do.
    pub(super) fn freeze(&mut self, world: &World) {
        let apps: Vec<&LiveApp> = self
            .entries
            .keys()
            .filter_map(|key| world.app(key))
            .collect();
        let mut branches = HashMap::new();
        for app in &apps {
            self.admit(app, world);
            if let Some(pin) = &self.entries[app.key()].pin {
                branches.extend(
                    app.spec
                        .synced_sources()
                        .iter()
                        .map(branch)
                        .zip(pin.revisions.clone()),
                );
            }
        }
        self.branches = Some(branches);
        for app in apps {
            let is_ready = turn::is_ready_already(app, &self.entries[app.key()], &self.request);
            if is_ready && parents::unapplied_by(&self.entries, world, app).is_none() {
                let stage = self.ready(app);
                self.entry(app.key()).move_to(stage, world.now);
            }
        }
    }

    /// A step after the plan.
    pub(super) fn step(&mut self, world: &World) -> Vec<Action> {
        self.widen(world);
        let mut to_refresh = refresh::advance(&mut self.entries, world);
        let mut actions = Vec::new();
        // An app that ends may let others start, whichever comes first by name.
        let mut has_ended = true;
        while std::mem::take(&mut has_ended) {
            let open = self.entries.iter().filter(|(_, entry)| !entry.has_ended());
            for key in open.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
                let stage = self.next_stage(&key, world);
                let entry = self.entry(&key);
                if entry.move_to(stage, world.now) {
                    has_ended |= matches!(entry.stage, Stage::Settling | Stage::Ended(_));
                    actions.extend(self.sync_request(&key, world).map(Action::Sync));
                }
            }
        }
        self.end_standstill(world);
        to_refresh.extend(refresh::advance(&mut self.entries, world));
        actions.extend(to_refresh.into_iter().map(Action::Refresh));
        actions
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        let may_grow =
            self.request.with_children && is_within(self.last_making, SIBLING_PAUSE, now);
        !may_grow && self.entries.values().all(Entry::has_ended)
    }

    pub fn has_succeeded(&self) -> bool {
        !self.entries.values().any(Entry::falls_short)
    }

    pub(super) fn note_refresh(
        &mut self,
        key: &AppKey,
        answer: Result<u64, Failure>,
        now: Instant,
    ) {
        let entry = self.entry(key);
        entry.least_version = entry.least_version.max(*answer.as_ref().unwrap_or(&0));
        let Some(refresh) = &mut entry.refresh else {
            return;
        };
        match answer {
            // An app that the user may see but not write is taken as it is.
            Ok(_) | Err(Failure::Forbidden(_) | Failure::Outdated) => refresh.is_answered = true,
            Err(_) => refresh.reminder = Some(now + RETRY_PAUSE),
        }
    }

    pub(super) fn note_start(&mut self, key: &AppKey, answer: Result<u64, Failure>, now: Instant) {
        let entry = self.entry(key);
        if entry.stage != Stage::Starting {
            return;
        }
        let stage = match answer {
            Ok(version) => {
                (entry.least_version, entry.started) = (version, Some(now));
                Stage::Syncing
            }
            Err(Failure::Forbidden(message) | Failure::Refused(message)) => {
                failed(Fault::Refused(message))
            }
            // What it has become decides anew.
            Err(Failure::Outdated) => {
                entry.not_before = now + RETRY_PAUSE / 10;
                Stage::Waiting(Wait::Comparison)
            }
            Err(failure) if entry.failed_starts == MOST_STARTS => {
                failed(Fault::Refused(failure.to_string()))
            }
            // The sync may have started all the same. Then it is seen during the pause, and followed.
            Err(_) => {
                entry.failed_starts += 1;
                entry.not_before = now + RETRY_PAUSE;
                Stage::Waiting(Wait::Comparison)
            }
        };
        entry.move_to(stage, now);
    }

    fn entry(&mut self, key: &AppKey) -> &mut Entry {
        self.entries.get_mut(key).expect("no app leaves a run")
    }

    /// Adds the children and the dependencies that have turned up.
    fn widen(&mut self, world: &World) {
        let is_late = self.branches.is_some();
        let count = self.entries.len();
        let has_children =
            self.request.with_children && scope::add_children(&mut self.entries, world, is_late);
        if has_children || self.generation != world.graphs.generation {
            self.generation = world.graphs.generation;
            scope::add_dependencies(&mut self.entries, world, is_late);
        }
        if is_late && self.entries.len() > count {
            self.last_join = Some(world.now);
        }
        let open = self
            .entries
            .iter()
            .filter(|(_, entry)| !entry.has_ended() && !entry.has_synced);
        if open
            .filter_map(|(key, _)| world.app(key))
            .any(parents::has_apps_to_apply)
        {
            self.last_making = Some(world.now);
        }
    }

    /// Takes in an app whose first refresh has ended.
    fn admit(&mut self, app: &LiveApp, world: &World) {
        self.pin(app);
        let entry = self.entry(app.key());
        let last = app.status.operation();
        entry.earlier_sync = last.map(|it| (it.started_at.clone(), it.is_running()));
        if entry.stage == Stage::Joined {
            entry.move_to(Stage::Waiting(Wait::Comparison), world.now);
        }
    }

    /// Fixes an app's revisions, unless they are fixed for its present spec. A branch that is in the
    /// plan stays at the plan's commit.
    fn pin(&mut self, app: &LiveApp) {
        let spec = app.spec.fingerprint();
        if self.entries[app.key()]
            .pin
            .as_ref()
            .is_some_and(|pin| pin.spec == spec)
        {
            return;
        }
        let mut revisions = app.wanted_revisions(false);
        for (revision, source) in revisions.iter_mut().zip(app.spec.synced_sources().iter()) {
            if let Some(planned) = self
                .branches
                .as_ref()
                .and_then(|it| it.get(&branch(source)))
            {
                revision.clone_from(planned);
            }
        }
        let is_known = app.why_status_is_stale().is_none();
        self.entry(app.key()).pin = is_known.then_some(Pin { spec, revisions });
    }

    fn sync_request(&self, key: &AppKey, world: &World) -> Option<Box<SyncRequest>> {
        let entry = self
            .entries
            .get(key)
            .filter(|it| it.stage == Stage::Starting)?;
        Some(Box::new(SyncRequest {
            app: world.app(key)?.application.clone(),
            revisions: entry.pin.clone()?.revisions,
            prune: self.request.prune,
        }))
    }

    fn next_stage(&mut self, key: &AppKey, world: &World) -> Stage {
        let Some(app) = world.app(key).filter(|app| !app.is_being_deleted()) else {
            return Stage::Ended(Outcome::Deleted);
        };
        let entry = &self.entries[key];
        if entry.stage == Stage::Joined && entry.refresh.is_none() {
            self.admit(app, world);
        }
        let entry = &self.entries[key];
        let stage = entry.stage.clone();
        if app.version() < entry.least_version {
            return stage;
        }
        if let Some((fault, patience)) = self.trouble(app, &stage, world) {
            let has_lasted = self.entry(key).has_lasted(patience, world.now);
            return if has_lasted { failed(fault) } else { stage };
        }
        self.entry(key).troubled_since = None;
        match stage {
            Stage::Waiting(_) => self.next_for_waiting(app, world),
            Stage::Syncing if !app.is_syncing() => self.after_sync(app),
            Stage::Settling if !app.is_syncing() => self.next_for_settling(app, world),
            stage => stage,
        }
    }

    /// What keeps an app from getting ready, and for how long that may still pass by itself.
    fn trouble(&self, app: &LiveApp, stage: &Stage, world: &World) -> Option<(Fault, Duration)> {
        let is_followed = matches!(stage, Stage::Syncing | Stage::Waiting(Wait::OtherSync));
        if is_followed
            && app
                .status
                .operation()
                .is_some_and(|it| it.is_blocked_by_window())
        {
            // At its first look, Argo CD takes a person's sync for an automated one, and may say this.
            return Some((Fault::BlockedByWindow, STANDSTILL));
        }
        let awaited = parents::awaited_children(world, app, stage);
        if let Some(fault) = parents::hopeless_child(&self.entries, &awaited) {
            return Some((fault, STANDSTILL));
        }
        if *stage != Stage::Settling || app.is_syncing() {
            return None;
        }
        match app.status.health.status.as_str() {
            _ if app.has_failed() => Some((Fault::SyncFailed, Duration::ZERO)),
            _ if app.status.is_unknown() => Some((Fault::NotCompared, RECOVERY)),
            "Healthy" | "Progressing" | "Suspended" => None,
            _ if parents::has_children_to_come(&self.entries, world, app) => None,
            health => Some((Fault::Unhealthy(health.to_owned()), RECOVERY)),
        }
    }

    fn next_for_waiting(&mut self, app: &LiveApp, world: &World) -> Stage {
        let (key, now) = (app.key(), world.now);
        if let Some(parent) = parents::unapplied_by(&self.entries, world, app) {
            self.entry(key).not_before = now + SIBLING_PAUSE;
            return match self.entries[parent].has_ended() {
                true => skipped(parent),
                false => Stage::Waiting(Wait::Parent(parent.clone())),
            };
        }
        if app.is_syncing() {
            return Stage::Waiting(Wait::OtherSync);
        }
        self.pin(app);
        let entry = &self.entries[key];
        if now < entry.not_before || (entry.is_late && self.is_growing(now)) {
            return Stage::Waiting(Wait::Comparison);
        }
        if self.has_other_sync_done_it(app) {
            return self.after_sync(app);
        }
        if turn::is_ready_already(app, entry, &self.request) {
            return self.ready(app);
        }
        if let Some(fault) = turn::refusal(app, entry, &self.request) {
            return failed(fault);
        }
        let member = world.member(app);
        if let Some(errors) = member
            .summary(Severity::Error)
            .filter(|_| member.waits(app))
        {
            return match is_within(self.last_making, STANDSTILL, now) {
                true => Stage::Waiting(Wait::Declaration),
                false => failed(Fault::BadDeclaration(errors)),
            };
        }
        match turn::dependencies(&self.entries, world, app) {
            Dependencies::Ready => self.next_for_unblocked(app, world),
            Dependencies::Failed(other) => skipped(other),
            Dependencies::Relapsed(other) => {
                self.entry(other).move_to(Stage::Settling, now);
                Stage::Waiting(Wait::Dependency(other.clone()))
            }
            Dependencies::Awaited(other) => {
                if !self.entries.contains_key(other) {
                    scope::add_dependencies(&mut self.entries, world, true);
                }
                Stage::Waiting(Wait::Dependency(other.clone()))
            }
        }
    }

    /// For an app that is not ready, and whose dependencies are.
    fn next_for_unblocked(&mut self, app: &LiveApp, world: &World) -> Stage {
        let entry = self.entry(app.key());
        if entry.pin.is_none() {
            // A dependency may have brought what it lacked, such as a CRD or its project.
            let has_waited = entry.stage == Stage::Waiting(Wait::Comparison);
            let is_final = has_waited && entry.is_refreshed_since(entry.since, world.now);
            return match is_final {
                true => failed(Fault::NotCompared),
                false => Stage::Waiting(Wait::Comparison),
            };
        }
        // A later commit may fail to render, which says nothing of the planned one.
        if !turn::needs_sync(app, &self.request) && !app.status.is_unknown() {
            return Stage::Settling;
        }
        if let Some(wait) = turn::last_wait(&self.entries, world, app, &self.request) {
            return Stage::Waiting(wait);
        }
        match turn::place_in_set(&self.entries, world, app) {
            Place::Free => Stage::Starting,
            Place::Taken => Stage::Waiting(Wait::Place),
            Place::Lost(other) => skipped(other),
        }
    }

    /// Whether more apps may be about to join, which a glob, a selector or inference may name.
    fn is_growing(&self, now: Instant) -> bool {
        is_within(self.last_join, SIBLING_PAUSE, now)
            || self
                .entries
                .values()
                .any(|entry| entry.stage == Stage::Joined)
    }

    /// Whether a sync that the run did not start stands for its own. One that began after the plan
    /// does at any revision, since to go back to the plan's would undo it.
    fn has_other_sync_done_it(&self, app: &LiveApp) -> bool {
        let entry = &self.entries[app.key()];
        let (Some(last), Some(pin)) = (entry.recent_sync(app), &entry.pin) else {
            return false;
        };
        let is_later = entry.earlier_sync != Some((last.started_at.clone(), true));
        last.is_of_everything()
            && last.has_sources_of(&app.spec)
            && (is_later || last.revisions().of(&app.spec) == pin.revisions)
    }

    fn after_sync(&mut self, app: &LiveApp) -> Stage {
        let Some(last) = app.status.operation().filter(|it| it.has_succeeded()) else {
            return failed(Fault::SyncFailed);
        };
        let entry = self.entry(app.key());
        entry.has_synced = true;
        if let Some(pin) = &mut entry.pin {
            pin.revisions = last.revisions().of(&app.spec).to_vec();
        }
        Stage::Settling
    }

    fn next_for_settling(&mut self, app: &LiveApp, world: &World) -> Stage {
        // An app that stays OutOfSync doesn't show whether its health is from before the sync.
        let entry = self.entry(app.key());
        let is_healthy =
            app.status.health.status == "Healthy" && app.why_status_is_stale().is_none();
        if app.is_ready()
            || (is_healthy && entry.is_refreshed_since(entry.since + CACHE_LAG, world.now))
        {
            return self.ready(app);
        }
        Stage::Settling
    }

    fn ready(&mut self, app: &LiveApp) -> Stage {
        let entry = self.entry(app.key());
        let has_moved = entry
            .pin
            .as_ref()
            .is_some_and(|pin| pin.revisions != app.revisions());
        entry.remark = if !app.status.is_out_of_sync() {
            None
        } else if has_moved {
            Some("it has a newer revision than the plan")
        } else if app.has_only_to_prune() {
            Some("it has objects left to prune")
        } else {
            Some("it still differs from its source")
        };
        Stage::Ended(if entry.has_synced {
            Outcome::Synced
        } else {
            Outcome::Ready
        })
    }

    /// Fails the apps that wait if nothing is under way but parents that wait for them.
    fn end_standstill(&mut self, world: &World) {
        let is_still = |(key, entry): (&AppKey, &Entry)| match &entry.stage {
            Stage::Ended(_) => true,
            Stage::Waiting(
                Wait::Dependency(_)
                | Wait::Parent(_)
                | Wait::Child(_)
                | Wait::Declaration
                | Wait::Place,
            ) => true,
            stage => world
                .app(key)
                .is_some_and(|app| !parents::awaited_children(world, app, stage).is_empty()),
        };
        if !self.entries.iter().all(is_still) {
            self.still_since = None;
            return;
        }
        if world.now < *self.still_since.get_or_insert(world.now) + STANDSTILL {
            return;
        }
        self.still_since = None;
        let (mut bad, mut stuck) = (Vec::new(), Vec::new());
        for (key, entry) in &self.entries {
            match (&entry.stage, world.app(key)) {
                (Stage::Waiting(Wait::Declaration), Some(app)) => {
                    let errors = world.member(app).summary(Severity::Error);
                    bad.push((
                        key.clone(),
                        Fault::BadDeclaration(errors.unwrap_or_default()),
                    ));
                }
                (
                    Stage::Waiting(
                        Wait::Dependency(other) | Wait::Parent(other) | Wait::Child(other),
                    ),
                    _,
                ) => {
                    stuck.push((key.clone(), Fault::Deadlock(other.clone())));
                }
                _ => {}
            }
        }
        for (key, fault) in if bad.is_empty() { stuck } else { bad } {
            self.entry(&key).move_to(failed(fault), world.now);
        }
    }
}

fn is_within(time: Option<Instant>, period: Duration, now: Instant) -> bool {
    time.is_some_and(|time| now < time + period)
}

fn failed(fault: Fault) -> Stage {
    Stage::Ended(Outcome::Failed(fault))
}

fn skipped(other: &AppKey) -> Stage {
    Stage::Ended(Outcome::Skipped(other.clone()))
}
