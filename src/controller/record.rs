//! One Application, with all that the watch has shown of its past.

use std::time::Instant;

use super::clock::{Backoff, Now, Tick};
use super::demand::{Demand, Event, Want};
use super::readiness::Readiness;
use super::refresh::Refreshes;
use super::soak::LastClean;
use crate::app_deps::Member;
use crate::argocd::application::{Operation, OperationState, Unready};
use crate::cluster::conditions::{ConditionType, WaitState};
use crate::cluster::live_app::LiveApp;

pub struct Record {
    pub app: LiveApp,
    pub refreshes: Refreshes,
    pub demand: Demand,
    readiness: Readiness,
    /// The same for `hold: changes`, under which it is enough to have no change on its way.
    steadiness: Readiness,
    /// Whether it has been healthy since its last sync that changed something.
    pub has_been_healthy: bool,
    pub last_clean: LastClean,
    /// What its conditions say that it waits for.
    pub shown_wait: Option<Box<WaitState>>,
    /// When it was first seen, began or ceased to wait, or last got a new notice or new neighbours.
    pub displayed_since: Instant,
    /// Since when its conditions have shown that it has a turn.
    pub turn_since: Option<Instant>,
    /// The refreshes since its sync status or its readiness last changed, or the approvals of its
    /// deletion.
    pub backoff: Backoff,
    /// Something has removed the approval of its deletion.
    pub has_lost_approval: bool,
    /// Since when it has had `Delete=confirm` with no object marked for that.
    pub unguarded_since: Option<Tick>,
    /// Whether the policy let through the last automated sync that it should have refused. `None` if
    /// the watch has seen none since the app's declarations last changed.
    pub has_synced_unheld: Option<bool>,
}

impl Record {
    pub fn new(app: LiveApp, now: Now) -> Self {
        let refreshes = Refreshes::new(&app);
        let event = Event {
            now: now.tick,
            old: None,
            new: &app,
            refreshes: &refreshes,
            has_new_spec: false,
            has_moved: false,
            answer: None,
        };
        let has_been_healthy = app.is_known_healthy();
        let shown_wait = app.wait_state().map(Box::new);
        let (mut demand, mut last_clean) = (Demand::default(), LastClean::default());
        last_clean.update(&app, false);
        let (mut readiness, mut steadiness) = (Readiness::default(), Readiness::default());
        demand.update(&event);
        readiness.update(&event, app.is_ready());
        steadiness.update(&event, !app.has_change_on_its_way(has_been_healthy));
        Self {
            demand,
            readiness,
            steadiness,
            has_been_healthy,
            last_clean,
            turn_since: has_turn(shown_wait.as_deref()).then_some(now.time),
            shown_wait,
            displayed_since: now.time,
            refreshes,
            backoff: Backoff::new(now.time),
            has_lost_approval: false,
            unguarded_since: is_unguarded(&app).then_some(now.tick),
            has_synced_unheld: app.is_refused().then_some(false),
            app,
        }
    }

    pub fn update(&mut self, new: LiveApp, now: Now) {
        let old = &self.app;
        let progress = self.refreshes.update(old, &new, now.tick);
        let event = Event {
            now: now.tick,
            old: Some(old),
            new: &new,
            refreshes: &self.refreshes,
            has_new_spec: old.spec.fingerprint() != new.spec.fingerprint(),
            has_moved: progress.has_moved,
            answer: progress.answer,
        };
        self.demand.update(&event);
        self.readiness.update(&event, new.is_ready());
        self.has_been_healthy &= !starts_change(old, &new);
        self.has_been_healthy |= new.is_known_healthy();
        let has_change = self.has_change_on_its_way(&new);
        self.steadiness.update(&event, !has_change);
        self.last_clean.update(&new, event.has_new_spec);
        self.shown_wait = new.wait_state().map(Box::new);
        let turn_since = self.turn_since.unwrap_or(now.time);
        self.turn_since = has_turn(self.shown_wait.as_deref()).then_some(turn_since);
        if !displays_the_same(old, &new) {
            self.displayed_since = now.time;
        }

        if new.is_being_deleted() {
            if old.is_deletion_approved() && !new.is_deletion_approved() {
                if !self.has_lost_approval {
                    self.backoff = Backoff::new(now.time);
                }
                self.has_lost_approval = true;
                self.backoff.note_try(now.time);
            }
        } else if old.status.sync.status != new.status.sync.status
            || old.is_ready() != new.is_ready()
        {
            self.backoff = Backoff::new(now.time);
        } else if old.is_refreshing() && !new.is_refreshing() {
            self.backoff.note_try(now.time);
        }
        let unguarded_since = self.unguarded_since.unwrap_or(now.tick);
        self.unguarded_since = is_unguarded(&new).then_some(unguarded_since);
        if new.is_refused() || old.node.annotations != new.node.annotations {
            self.has_synced_unheld = Some(false);
        } else if starts_sync_to_refuse(old, &new) {
            self.has_synced_unheld = Some(true);
        }
        self.app = new;
    }

    /// The revisions with which it has been as ready as a dependent asks.
    pub fn readiness_for(&self, dependent: &Member) -> &Readiness {
        match dependent.waits_only_for_changes() {
            true => &self.steadiness,
            false => &self.readiness,
        }
    }

    /// `None` if it is as ready as a dependent asks. Otherwise it ends the sentence "Waits for db,
    /// which …".
    pub fn why_not_ready_for(&self, dependent: &Member) -> Option<String> {
        let why = self.app.why_not_ready()?;
        if !dependent.waits_only_for_changes() {
            return Some(why.to_string());
        }
        if !self.has_change_on_its_way(&self.app) {
            return None;
        }
        let is_sick = self.app.status.is_synced() && matches!(why, Unready::Status(_));
        Some(match is_sick {
            true => format!("{why} and has not been seen healthy since its last change"),
            false => why.to_string(),
        })
    }

    fn has_change_on_its_way(&self, app: &LiveApp) -> bool {
        let is_rewound = self.refreshes.is_left_rewound && !app.has_nothing_to_apply();
        is_rewound || app.has_change_on_its_way(self.has_been_healthy)
    }

    /// Whether this app's status takes in every commit up to those that another wants.
    pub fn is_fresh_for(&self, want: &Want) -> bool {
        let commits = &self.refreshes.commits;
        commits.are_among(&want.commits) || want.is_taken_in_by(self.refreshes.refreshed, commits)
    }
}

fn is_unguarded(app: &LiveApp) -> bool {
    app.is_deletion_unguarded && app.spec.sync_policy.confirms_deletion()
}

fn has_turn(wait: Option<&WaitState>) -> bool {
    wait.is_some_and(|state| state.has_turn)
}

fn displays_the_same(old: &LiveApp, new: &LiveApp) -> bool {
    let [old_graph, new_graph] = [old, new].map(|it| it.condition_type(ConditionType::Graph));
    let [old_wait, new_wait] = [old, new].map(|it| it.condition_type(ConditionType::Wait));
    old.notice == new.notice
        && old_graph.map(|it| &it.message) == new_graph.map(|it| &it.message)
        && old_wait.is_some() == new_wait.is_some()
}

/// Whether a sync has been asked for that may change the app, and doesn't just mend drift or repeat
/// the last one.
fn starts_change(old: &LiveApp, new: &LiveApp) -> bool {
    let Some(operation) = new.operation.as_ref().filter(|_| old.operation.is_none()) else {
        return false;
    };
    let is_repeated = old.is_compared()
        && old.has_applied_all()
        && operation.sync.revisions.of(&new.spec) == old.revisions();
    let mends_drift = operation.initiated_by.automated && is_self_heal(old, operation);
    !operation.sync.dry_run && !is_repeated && !mends_drift
}

/// Whether Argo CD has started a sync that `deploy/controller/policy.yaml` refuses to an app with
/// dependencies. It errs toward no.
fn starts_sync_to_refuse(old: &LiveApp, new: &LiveApp) -> bool {
    let Some(operation) = new.operation.as_ref().filter(|_| old.operation.is_none()) else {
        return false;
    };
    let by = &operation.initiated_by;
    by.automated && by.username.is_empty() && !is_self_heal(old, operation)
}

/// Whether the policy takes an automated sync of the app for a self-heal.
fn is_self_heal(app: &LiveApp, operation: &Operation) -> bool {
    let revisions = operation.sync.revisions.of(&app.spec);
    let last = app.status.operation();
    let is_partial =
        !operation.sync.resources.is_empty() && last.is_none_or(OperationState::is_of_everything);
    if app.status.is_synced() && app.is_compared() {
        return is_partial || revisions == app.revisions();
    }
    is_partial && last.is_some_and(|last| last.revisions().of(&app.spec) == revisions)
}
