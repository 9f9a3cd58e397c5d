//! The revisions with which an app has been ready, for as long as that says something about it.

use super::clock::Tick;
use super::demand::{Event, thin_out};
use super::refresh::Refreshed;
use crate::argocd::application::OperationState;
use crate::cluster::commits::Commits;
use crate::cluster::live_app::{LiveApp, USERNAME};

const MOST_READINGS: usize = 8;

/// The app was seen to be ready.
pub struct Reading {
    pub commits: Commits,
    /// The last refresh before it.
    pub refreshed: Refreshed,
    /// Since when the app had been ready without a break.
    pub since: Tick,
    pub seen: Tick,
}

#[derive(Default)]
pub struct Readiness {
    /// The oldest first. They last while the app rolls out a newer revision, and go if it falls sick,
    /// gets another spec or is synced by hand.
    pub readings: Vec<Reading>,
    /// Since when it has been ready. `None` while it is not.
    since: Option<Tick>,
    /// The commits of a sync that the controller started although there were newer ones, and when
    /// that was last seen running. The status never calls such a sync's result Synced.
    older_sync: Option<(Commits, Tick)>,
}

impl Readiness {
    pub fn update(&mut self, event: &Event, is_ready: bool) {
        let (app, refreshes) = (event.new, event.refreshes);
        if event.has_new_spec {
            *self = Self::default();
        }
        if is_ready {
            self.older_sync = None;
            let since = *self.since.get_or_insert(event.now);
            self.add(Reading {
                commits: refreshes.commits.clone(),
                refreshed: refreshes.refreshed,
                since,
                seen: event.now,
            });
            return;
        }
        let was_ready = self.since.take().is_some();
        // A person's sync may be a rollback.
        let is_manual = app
            .operation
            .as_ref()
            .is_some_and(|it| !it.initiated_by.automated);
        if is_sick(app) || is_manual || (was_ready && !has_new_change(event)) {
            self.readings.clear();
        }
        self.follow_older_sync(event);
    }

    fn follow_older_sync(&mut self, event: &Event) {
        let app = event.new;
        if let Some(operation) = &app.operation {
            let is_new = event.old.is_some_and(|old| old.operation.is_none());
            if is_new {
                let commits = Commits::new(app, operation.sync.revisions.of(&app.spec));
                let is_ours = operation.initiated_by.username == USERNAME;
                self.older_sync = is_ours.then_some((commits, 0));
            }
            if let Some((_, running)) = &mut self.older_sync {
                *running = event.now;
            }
            return;
        }
        let is_healthy = |app: &LiveApp| app.status.health.status == "Healthy";
        let has_succeeded = app
            .status
            .operation()
            .is_some_and(OperationState::has_succeeded);
        if !has_succeeded || !is_healthy(app) || is_sick(app) {
            return;
        }
        // Until the next comparison, the health is that of the objects before the sync.
        let has_healed = event.old.is_some_and(|old| !is_healthy(old));
        let is_proven = |(commits, running): &mut (Commits, Tick)| {
            *commits != event.refreshes.commits
                && (has_healed || event.refreshes.refreshed.asked > *running)
        };
        if let Some((commits, _)) = self.older_sync.take_if(is_proven) {
            self.add(Reading {
                commits,
                refreshed: Refreshed::default(),
                since: event.now,
                seen: event.now,
            });
        }
    }

    fn add(&mut self, reading: Reading) {
        let is_known = self.readings.last().is_some_and(|last| {
            (&last.commits, last.refreshed, last.since)
                == (&reading.commits, reading.refreshed, reading.since)
        });
        if is_known {
            return;
        }
        if self.readings.len() == MOST_READINGS {
            thin_out(&mut self.readings);
        }
        // Most apps have only one, and there may be thousands.
        self.readings.reserve_exact(1);
        self.readings.push(reading);
    }
}

/// Whether an app that was ready has stopped being so for a newer revision, and not by itself.
fn has_new_change(event: &Event) -> bool {
    let app = event.new;
    match &app.operation {
        Some(operation) => operation.sync.revisions.of(&app.spec) != app.revisions(),
        None => event.has_moved && app.status.is_out_of_sync(),
    }
}

fn is_sick(app: &LiveApp) -> bool {
    app.is_being_deleted()
        || app.why_status_is_stale().is_some()
        || app.has_failed()
        || !["Healthy", "Progressing", "Missing"].contains(&app.status.health.status.as_str())
}
