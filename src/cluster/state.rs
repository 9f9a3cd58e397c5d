//! What the loop keeps: the apps, their graphs, and what has become of its writes.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::client::{Error, WatchEvent};
use super::decide::{Action, decide};
use super::graphs::Graphs;
use super::metrics::Metrics;
use super::store::Store;
use super::write::Write;
use crate::argocd::application::AppKey;

const CONCURRENT_WRITES: usize = 16;
/// How many of the concurrent writes may change only conditions, so that they never keep a sync
/// waiting.
const CONCURRENT_CONDITION_WRITES: usize = 8;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// The pauses before each reminder. After the last, Argo CD's own polling takes over.
const REMINDER_SECONDS: [u64; 3] = [2, 8, 32];

/// The last write to an app.
enum Attempt {
    Sent,
    /// The app is past this version, so there is nothing to decide until the watch shows that.
    Outdates(String),
    Failed {
        retry_at: Instant,
    },
}

/// Argo CD puts the answer to its own patch into its cache, where it can overwrite a write of ours
/// that came just after. It then misses our request until the app changes again. So an app that
/// nobody has written to since our request is written to once more.
struct Reminder {
    /// The version of the app that our write produced.
    resource_version: String,
    due: Instant,
    /// How many reminders came before this one.
    count: usize,
}

pub struct State {
    cross_namespace: bool,
    store: Store,
    graphs: Graphs,
    /// Whether the first list is complete. With only some of the apps known, a dependency could be
    /// overlooked.
    pub is_listed: bool,
    attempts: HashMap<AppKey, Attempt>,
    /// The last delay of each app whose writes fail.
    delays: HashMap<AppKey, Duration>,
    reminders: HashMap<AppKey, Reminder>,
}

impl State {
    pub fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            store: Store::default(),
            graphs: Graphs::new(cross_namespace),
            is_listed: false,
            attempts: HashMap::new(),
            delays: HashMap::new(),
            reminders: HashMap::new(),
        }
    }

    pub fn observe(&mut self, event: WatchEvent) {
        match event {
            WatchEvent::Restarted => *self = Self::new(self.cross_namespace),
            WatchEvent::Listed => {
                self.is_listed = true;
                tracing::info!("watching {} Applications", self.store.records().count());
            }
            WatchEvent::Applied(app) => self.store.apply(*app),
            WatchEvent::Deleted(app) => {
                self.store.remove(app.key());
                self.delays.remove(app.key());
            }
        }
    }

    pub fn next_writes(&mut self, under_way: usize) -> Vec<Write> {
        self.graphs.update(&mut self.store);
        let now = Instant::now();
        self.attempts.retain(|key, attempt| match attempt {
            Attempt::Sent => true,
            Attempt::Outdates(version) => self
                .store
                .get(key)
                .is_some_and(|record| record.app.metadata.resource_version == *version),
            Attempt::Failed { retry_at } => *retry_at > now,
        });
        let mut writes = Vec::new();
        for change in decide(&self.store, &self.graphs) {
            let limit = if change.action.is_some() {
                CONCURRENT_WRITES
            } else {
                CONCURRENT_CONDITION_WRITES
            };
            if under_way + writes.len() >= limit {
                break;
            }
            if !self.attempts.contains_key(change.app.key()) {
                self.attempts
                    .insert(change.app.key().clone(), Attempt::Sent);
                writes.push(Write::new(&change, SystemTime::now()));
            }
        }
        for (key, reminder) in self.reminders.extract_if(|_, reminder| reminder.due <= now) {
            if let Some(record) = self.store.get(&key)
                && record.app.metadata.resource_version == reminder.resource_version
                && !self.attempts.contains_key(&key)
            {
                self.attempts.insert(key, Attempt::Sent);
                writes.push(Write::reminder(
                    &record.app,
                    reminder.count + 1,
                    SystemTime::now(),
                ));
            }
        }
        writes
    }

    pub fn finish(&mut self, write: &Write, result: Result<String, Error>) {
        if let Ok(version) = &result {
            self.plan_reminder(write, version);
        }
        let attempt = match result {
            Ok(_) | Err(Error::Outdated) => {
                // A recheck comes before each new try of a sync, so its success proves nothing.
                if write.action != Some(Action::Recheck) {
                    self.delays.remove(&write.key);
                }
                Attempt::Outdates(write.resource_version.clone())
            }
            Err(error) => {
                tracing::warn!(app = write.key.to_string(), "can't write: {error}");
                self.store.forget_recheck(&write.key);
                let last = self.delays.get(&write.key);
                let delay = last.map_or(FIRST_RETRY, |&last| LONGEST_RETRY.min(last * 2));
                self.delays.insert(write.key.clone(), delay);
                Attempt::Failed {
                    retry_at: Instant::now() + delay,
                }
            }
        };
        self.attempts.insert(write.key.clone(), attempt);
    }

    fn plan_reminder(&mut self, write: &Write, version: &str) {
        if write.action.is_none() && write.reminders == 0 {
            // Conditions that directly follow a request can be lost along with it.
            if let Some(reminder) = self.reminders.get_mut(&write.key)
                && reminder.resource_version == write.resource_version
            {
                reminder.resource_version = version.to_owned();
            }
            return;
        }
        if let Some(&seconds) = REMINDER_SECONDS.get(write.reminders) {
            let reminder = Reminder {
                resource_version: version.to_owned(),
                due: Instant::now() + Duration::from_secs(seconds),
                count: write.reminders,
            };
            self.reminders.insert(write.key.clone(), reminder);
        }
    }

    /// When there is next something to do, if nothing happens until then.
    pub fn next_timer(&self) -> Option<Instant> {
        let times = self.attempts.values().filter_map(|attempt| match attempt {
            Attempt::Failed { retry_at } => Some(*retry_at),
            _ => None,
        });
        times
            .chain(self.reminders.values().map(|reminder| reminder.due))
            .min()
    }

    pub fn metrics(&self) -> Metrics {
        Metrics::new(&self.store, &self.graphs)
    }
}
