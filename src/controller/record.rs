//! One Application, with all that the watch has shown of its past.

use super::clock::{Backoff, Now, Tick};
use super::demand::{Demand, Event, Want};
use super::readiness::Readiness;
use super::refresh::Refreshes;
use crate::cluster::live_app::LiveApp;

pub struct Record {
    pub app: LiveApp,
    pub refreshes: Refreshes,
    pub demand: Demand,
    pub readiness: Readiness,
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
        let (mut demand, mut readiness) = (Demand::default(), Readiness::default());
        demand.update(&event);
        readiness.update(&event);
        Self {
            demand,
            readiness,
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
        self.readiness.update(&event);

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

    /// Whether this app's status takes in every commit up to those that another wants.
    pub fn is_fresh_for(&self, want: &Want) -> bool {
        let commits = &self.refreshes.commits;
        commits.are_among(&want.commits) || want.is_taken_in_by(self.refreshes.refreshed, commits)
    }
}

fn is_unguarded(app: &LiveApp) -> bool {
    app.is_deletion_unguarded && app.spec.sync_policy.confirms_deletion()
}

/// Whether Argo CD has started a sync that `deploy/controller/policy.yaml` refuses to an app with
/// dependencies. It errs toward no.
fn starts_sync_to_refuse(old: &LiveApp, new: &LiveApp) -> bool {
    let Some(operation) = new.operation.as_ref().filter(|_| old.operation.is_none()) else {
        return false;
    };
    let revisions = operation.sync.revisions.of(&new.spec);
    let last = old.status.operation();
    let is_partial = !operation.sync.resources.is_empty();
    let is_self_heal = if old.status.is_synced() && old.is_compared() {
        is_partial || revisions == old.revisions()
    } else {
        is_partial && last.is_some_and(|last| last.revisions().of(&old.spec) == revisions)
    };
    let by = &operation.initiated_by;
    by.automated && by.username.is_empty() && !is_self_heal
}
