//! Takes one app of a run from a stage to the next.

use std::time::{Duration, Instant};

use super::entry::{Entry, Fault, Outcome, Stage, Wait};
use super::run::Run;
use super::turn::{self, Dependencies};
use super::world::World;
use super::{parents, scope};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::{CACHE_LAG, LiveApp, PROGRESS_DEADLINE};
use crate::finding::Severity;

/// How long an app may be Degraded or Missing. A new autoscaler is, until it has its first metrics.
const RECOVERY: Duration = Duration::from_secs(90);
/// How long nothing may move before the run takes it that nothing will.
const STANDSTILL: Duration = Duration::from_secs(20);

impl Run {
    pub(super) fn next_stage(&mut self, key: &AppKey, world: &World) -> Stage {
        let Some(app) = world.app(key).filter(|app| !app.is_being_deleted()) else {
            return Stage::Ended(Outcome::Deleted);
        };
        let entry = &self.entries[key];
        let stage = entry.stage.clone();
        if app.version() < entry.least_version
            || (stage == Stage::Joined && entry.refresh.is_some())
        {
            return stage;
        }
        if matches!(stage, Stage::Joined | Stage::Waiting(_)) {
            self.pin(app);
        } else if stage == Stage::Settling && entry.has_new_spec(app) {
            // An app that manages itself has applied its own new spec, and has yet to sync that.
            return Stage::Waiting(Wait::Comparison);
        }
        if let Some((fault, patience)) = self.trouble(app, &stage, world) {
            let has_lasted = self.entry(key).has_lasted(patience, world.now);
            return if has_lasted {
                Stage::failed(fault)
            } else {
                stage
            };
        }
        self.entry(key).troubled_since = None;
        match stage {
            Stage::Joined | Stage::Waiting(_) => self.next_for_waiting(app, world),
            Stage::Syncing if !app.is_syncing() => self.after_sync(app),
            Stage::Settling if !app.is_syncing() => self.next_for_settling(app, world),
            stage => stage,
        }
    }

    /// What keeps an app from getting ready, and for how long that may still pass by itself.
    fn trouble(&self, app: &LiveApp, stage: &Stage, world: &World) -> Option<(Fault, Duration)> {
        let entry = &self.entries[app.key()];
        if matches!(stage, Stage::Waiting(_) | Stage::Settling) && entry.is_overridden(app) {
            // It may be a newer revision, which the next comparison shows.
            return Some((Fault::Overridden, STANDSTILL));
        }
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
        let awaited = parents::awaited(world, app, stage);
        if let Some(fault) = awaited.hopeless_child(&self.entries)
            && !(*stage == Stage::Settling && awaited.are_all_done(&self.entries))
        {
            // The parent's health may also be that of its own objects, which take their time.
            let patience = if awaited.is_all {
                STANDSTILL
            } else {
                PROGRESS_DEADLINE
            };
            return Some((fault, patience));
        }
        if *stage != Stage::Settling || app.is_syncing() {
            return None;
        }
        let fault = match app.status.health.status.as_str() {
            _ if app.has_failed() => return Some((Fault::SyncFailed, Duration::ZERO)),
            _ if app.status.is_unknown() => Fault::NotCompared,
            "Healthy" | "Progressing" | "Suspended" => return None,
            _ if parents::has_children_to_come(&self.entries, world, app) => return None,
            "Missing" if entry.has_moved(app) => Fault::Obscured,
            health => Fault::Unhealthy(health.to_owned()),
        };
        Some((fault, RECOVERY))
    }

    fn next_for_waiting(&mut self, app: &LiveApp, world: &World) -> Stage {
        let (key, now) = (app.key(), world.now);
        if let Some(parent) = parents::unapplied_by(&self.entries, world, app) {
            self.entry(key).not_before = now + parents::pause_before_child(app);
            return match self.entries[parent].has_ended() {
                true => Stage::skipped(parent),
                false => Stage::Waiting(Wait::Parent(parent.clone())),
            };
        }
        if app.is_syncing() {
            return Stage::Waiting(Wait::OtherSync);
        }
        let entry = &self.entries[key];
        if now < entry.not_before || (entry.is_late && self.is_growing(now)) {
            return Stage::Waiting(Wait::Comparison);
        }
        if let Some(last) = entry.other_sync(app) {
            // One that failed before the app's turn may well succeed in it.
            let is_early = turn::dependencies(&self.entries, world, app) != Dependencies::Ready;
            if last.has_succeeded() || !is_early {
                return self.after_sync(app);
            }
            self.entry(key).pass_over_last_sync(app);
        }
        let entry = &self.entries[key];
        if turn::is_ready_already(app, entry, &self.request) {
            return self.ready(app);
        }
        if let Some(fault) = turn::refusal(app, entry, &self.request) {
            return Stage::failed(fault);
        }
        let member = world.member(app);
        if let Some(errors) = member
            .summary(Severity::Error)
            .filter(|_| member.waits(app))
        {
            return match self.making_until.is_some_and(|end| now < end + STANDSTILL) {
                true => Stage::Waiting(Wait::Declaration),
                false => Stage::failed(Fault::BadDeclaration(errors)),
            };
        }
        let other = match turn::dependencies(&self.entries, world, app) {
            Dependencies::Ready => return self.next_for_unblocked(app, world),
            Dependencies::Failed(other) => return Stage::skipped(other),
            Dependencies::Awaited(other) => other,
        };
        match self.entries.get_mut(other) {
            // It was ready earlier in the run, and is not now.
            Some(entry) if entry.has_ended() => _ = entry.move_to(Stage::Settling, now),
            Some(_) => {}
            None => scope::add_dependencies(&mut self.entries, world, true),
        }
        Stage::Waiting(Wait::Dependency(other.clone()))
    }

    /// For an app that is not ready, and whose dependencies are.
    fn next_for_unblocked(&mut self, app: &LiveApp, world: &World) -> Stage {
        let entry = self.entry(app.key());
        if entry.pin.is_none() {
            // A dependency may have brought what it lacked, such as a CRD or its project.
            let has_waited = entry.stage == Stage::Waiting(Wait::Comparison);
            return match has_waited && entry.is_refreshed_since(entry.since, world.now) {
                true => Stage::failed(Fault::NotCompared),
                false => Stage::Waiting(Wait::Comparison),
            };
        }
        if !entry.is_due() {
            return Stage::Settling;
        }
        if let Some(child) = parents::child_to_mend(&self.entries, world, app) {
            return Stage::Waiting(Wait::Child(child.clone()));
        }
        if let Some(end) = turn::soak_end(world, app).filter(|&end| end > world.wall) {
            return Stage::Waiting(Wait::Soak(end));
        }
        self.places
            .ask(&self.entries, world, app, self.request.at_once)
    }

    /// Whether more apps may be about to join, which a glob, a selector or inference may name.
    fn is_growing(&self, now: Instant) -> bool {
        Some(now) < self.joining_until
            || self
                .entries
                .values()
                .any(|entry| entry.stage == Stage::Joined)
    }

    fn after_sync(&mut self, app: &LiveApp) -> Stage {
        let Some(last) = app.status.operation().filter(|it| it.has_succeeded()) else {
            return Stage::failed(Fault::SyncFailed);
        };
        let entry = self.entry(app.key());
        entry.has_synced = true;
        if let Some(pin) = &mut entry.pin {
            (pin.revisions, pin.is_due) = (last.revisions().of(&app.spec).to_vec(), false);
        }
        Stage::Settling
    }

    fn next_for_settling(&mut self, app: &LiveApp, world: &World) -> Stage {
        // The health check never calls a child Healthy that stays OutOfSync.
        let is_healthy = app.status.health.status == "Healthy"
            || parents::awaited(world, app, &Stage::Settling).are_all_done(&self.entries);
        // An app that stays OutOfSync doesn't show whether its health is from before the sync.
        let entry = self.entry(app.key());
        let has_shown_sync = app.status.is_synced()
            || app.has_only_to_prune()
            || app.has_changed_health_since_sync();
        let lag = if has_shown_sync {
            Duration::ZERO
        } else {
            CACHE_LAG
        };
        let is_current = is_healthy && app.why_status_is_stale().is_none();
        if app.is_ready() || (is_current && entry.is_refreshed_since(entry.since + lag, world.now))
        {
            return self.ready(app);
        }
        Stage::Settling
    }

    pub(super) fn ready(&mut self, app: &LiveApp) -> Stage {
        let entry = self.entry(app.key());
        entry.health_at_end.clone_from(&app.status.health.status);
        entry.remark = if entry.stage == Stage::Settling && entry.health_at_end != "Healthy" {
            Some("a child of it stays OutOfSync")
        } else if !app.status.is_out_of_sync() {
            None
        } else if entry.has_moved(app) {
            Some("it has a newer revision than the plan")
        } else if app.has_only_to_prune() {
            Some("it has objects left to prune")
        } else {
            Some("it still differs from its source")
        };
        match entry.has_synced || entry.started.is_some() {
            true => Stage::Ended(Outcome::Synced),
            false => Stage::Ended(Outcome::Ready),
        }
    }

    /// Fails the apps that wait if nothing is under way but parents that wait for them.
    pub(super) fn end_standstill(&mut self, world: &World) {
        let is_still = |(key, entry): (&AppKey, &Entry)| match &entry.stage {
            Stage::Ended(_) | Stage::Waiting(Wait::Declaration | Wait::Place) => true,
            Stage::Waiting(wait) if wait.app().is_some() => true,
            stage => world
                .app(key)
                .is_some_and(|app| parents::awaited(world, app, stage).are_all_in(&self.entries)),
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
            let (Stage::Waiting(wait), Some(app)) = (&entry.stage, world.app(key)) else {
                continue;
            };
            if *wait == Wait::Declaration {
                let errors = world.member(app).summary(Severity::Error);
                bad.push((
                    key.clone(),
                    Fault::BadDeclaration(errors.unwrap_or_default()),
                ));
            }
            stuck.extend(
                wait.app()
                    .map(|other| (key.clone(), Fault::Deadlock(other.clone()))),
            );
        }
        for (key, fault) in if bad.is_empty() { stuck } else { bad } {
            self.entry(&key).move_to(Stage::failed(fault), world.now);
        }
    }
}
