//! The loop: watch, decide, write. It keeps the apps, their graphs, and what has become of its
//! writes.

use std::collections::HashMap;
use std::pin::pin;
use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::decide::{Action, decide};
use super::metrics::{self, Metrics};
use super::store::{Graphs, Store};
use super::write::Write;
use crate::argocd::application::AppKey;
use crate::cluster::client::{Client, Error, Namespaces, WatchEvent};

const USUAL_PAUSE_LIMIT: Duration = Duration::from_millis(100);

pub struct Options {
    pub namespaces: Namespaces,
    /// References may leave an app's own namespace.
    pub cross_namespace: bool,
    pub listener: Option<TcpListener>,
}

/// Runs until it is dropped, which is safe at any moment.
pub async fn run(client: Client, options: Options) {
    let (publisher, metrics) = watch::channel(None);
    if let Some(listener) = options.listener {
        tokio::spawn(metrics::serve(listener, metrics));
    }
    let mut events = pin!(client.watch(&options.namespaces));
    let mut writes = FuturesUnordered::new();
    let mut state = State::new(options.cross_namespace);
    // When to decide next, and the earliest time for that.
    let mut due: Option<Instant> = None;
    let mut earliest = Instant::now();
    loop {
        tokio::select! {
            Some(event) = events.next() => {
                match event {
                    Ok(event) => state.observe(event),
                    Err(error) => tracing::warn!("can't watch Applications: {error}"),
                }
                due = Some(earliest);
            }
            Some((write, result)) = writes.next() => {
                state.finish(&write, result);
                due = Some(earliest);
            }
            () = sleep_until(due.unwrap_or(earliest)), if due.is_some() && state.is_listed => {
                let start = Instant::now();
                for write in state.next_writes(writes.len()) {
                    writes.push(send(&client, write));
                }
                publisher.send_replace(Some(state.metrics()));
                earliest = Instant::now() + pause_after(start.elapsed());
                due = state.next_timer();
            }
        }
    }
}

/// How long to collect events before the next decision. A decision looks at every app, so with more
/// apps the pause is longer. Even a slow decision leaves half the time to the watch.
fn pause_after(decision: Duration) -> Duration {
    (decision * 20).min(USUAL_PAUSE_LIMIT).max(decision)
}

async fn send(client: &Client, write: Write) -> (Write, Result<String, Error>) {
    let result = client
        .patch(&write.key, &write.resource_version, &write.patch)
        .await;
    if result.is_ok() {
        let app = write.key.to_string();
        tracing::debug!(app, action = ?write.action, "patched");
        for event in &write.events {
            if event.is_warning {
                tracing::warn!(app, "{}", event.message);
            } else {
                tracing::info!(app, "{}", event.message);
            }
            if let Err(error) = client
                .record(&write.key, &write.uid, &write.timestamp, event)
                .await
            {
                tracing::warn!(app, "can't record an Event: {error}");
            }
        }
    }
    (write, result)
}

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

struct State {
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
