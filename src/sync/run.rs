//! A run as a whole: the apps that take part, their revisions, and the steps that move them on.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::entry::{Entry, Fault, Pin, Role, Stage, Wait};
use super::scope::{self, Entries, Request};
use super::turn::{self, Places};
use super::world::World;
use super::{parents, refresh};
use crate::argocd::application::AppKey;
use crate::cluster::commits::branch;
use crate::cluster::exchange::{Failure, SyncRequest};
use crate::cluster::live_app::LiveApp;

const RETRY_PAUSE: Duration = Duration::from_secs(3);
/// After a conflict, the watch has the newer version in a moment.
const CONFLICT_PAUSE: Duration = Duration::from_millis(300);
const MOST_FAILED_STARTS: usize = 10;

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
    /// Until when the siblings of the last app that has joined may follow.
    pub(super) joining_until: Option<Instant>,
    /// Until when a parent or a set of the run may still be making apps.
    pub(super) making_until: Option<Instant>,
    pub(super) still_since: Option<Instant>,
    pub(super) places: Places,
}

impl Run {
    pub(super) fn new(request: Request, entries: Entries) -> Self {
        Self {
            request,
            entries,
            branches: None,
            generation: 0,
            joining_until: None,
            making_until: None,
            still_since: None,
            places: Places::default(),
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
            self.pin(app);
            let entry = self.entry(app.key());
            entry.move_to(Stage::Waiting(Wait::Comparison), world.now);
            let revisions = entry.pin.iter().flat_map(|pin| pin.revisions.clone());
            branches.extend(app.spec.synced_sources().iter().map(branch).zip(revisions));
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
        self.reopen_changed_children(world);
        let mut to_refresh = refresh::advance(&mut self.entries, world);
        let mut actions = Vec::new();
        // An app that ends may let others start, whichever comes first by name.
        let mut has_ended = true;
        while std::mem::take(&mut has_ended) {
            self.places = Places::default();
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
        let may_grow = self.request.with_children && Some(now) < self.making_until;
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
                Stage::failed(Fault::Refused(message))
            }
            Err(Failure::Outdated) => {
                entry.not_before = now + CONFLICT_PAUSE;
                Stage::Waiting(Wait::Comparison)
            }
            Err(failure) if entry.failed_starts == MOST_FAILED_STARTS => {
                Stage::failed(Fault::Refused(failure.to_string()))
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

    pub(super) fn entry(&mut self, key: &AppKey) -> &mut Entry {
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
            self.joining_until = Some(world.now + parents::SIBLING_PAUSE);
        }
        let open = self
            .entries
            .iter()
            .filter(|(_, entry)| !entry.has_ended() && !entry.has_synced);
        let pauses = open.filter_map(|(key, _)| parents::pause_after_sync(world.app(key)?));
        self.making_until = self
            .making_until
            .max(pauses.max().map(|pause| world.now + pause));
    }

    /// A set may give a child its new spec only after that child has passed for ready.
    fn reopen_changed_children(&mut self, world: &World) {
        let mut changed = Vec::new();
        for (key, entry) in self
            .entries
            .iter()
            .filter(|(_, it)| it.role >= Role::Chosen)
        {
            if entry.is_ready()
                && world.app(key).is_some_and(|app| entry.has_new_spec(app))
                && world
                    .parents
                    .ancestors(key)
                    .iter()
                    .any(|it| self.entries.contains_key(it.app.key()))
            {
                changed.push(key.clone());
            }
        }
        for key in changed {
            self.entry(&key)
                .move_to(Stage::Waiting(Wait::Comparison), world.now);
        }
    }

    /// Fixes an app's revisions, unless they are fixed for its present spec. A branch that is in the
    /// plan stays at the plan's commit.
    pub(super) fn pin(&mut self, app: &LiveApp) {
        let (is_due, is_known) = (
            turn::needs_sync(app, &self.request),
            app.why_status_is_stale().is_none(),
        );
        let entry = self
            .entries
            .get_mut(app.key())
            .expect("no app leaves a run");
        if !entry.has_new_spec(app)
            && let Some(pin) = &mut entry.pin
        {
            // The status says nothing of the pinned revisions once it has moved on from them.
            if is_known && pin.revisions == app.revisions() {
                pin.is_due = is_due;
            }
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
        let spec = app.spec.fingerprint();
        entry.pin = is_known.then_some(Pin {
            spec,
            revisions,
            is_due,
        });
        entry.has_synced = false;
        entry.note_last_sync(app);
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
}
