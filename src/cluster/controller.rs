//! The loop: watch, decide, write.

use std::collections::HashMap;
use std::pin::pin;
use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::application::AppKey;
use super::client::{Client, Error, Namespaces, WatchEvent};
use super::decide::{Step, decide};
use super::http;
use super::links::Links;
use super::metrics::Metrics;
use super::store::Store;
use super::write::Write;

const CONCURRENT_WRITES: usize = 16;
/// Of those, how many may be of conditions alone, which must not keep a sync waiting.
const CONCURRENT_NOTICES: usize = 8;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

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
        tokio::spawn(http::serve(listener, metrics));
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
                publisher.send_replace(Some(Metrics::new(&state.store, &state.links)));
                // Half the time is left to the watch, so that a burst of events is taken as one.
                earliest = Instant::now() + start.elapsed();
                due = state.next_retry();
            }
        }
    }
}

async fn send(client: &Client, write: Write) -> (Write, Result<(), Error>) {
    let result = client.write(&write).await;
    if result.is_ok() {
        let app = write.key.to_string();
        tracing::debug!(app, step = ?write.step, "patched");
        for event in &write.events {
            if event.is_warning {
                tracing::warn!(app, "{}", event.message);
            } else {
                tracing::info!(app, "{}", event.message);
            }
            if let Err(error) = client.record(&write, event).await {
                tracing::warn!(app, "can't record an Event: {error}");
            }
        }
    }
    (write, result)
}

/// The last write to an app.
enum Attempt {
    Sent,
    /// The app is past this version, so there is nothing to decide until the watch shows that.
    Outdates(String),
    Failed {
        retry_at: Instant,
    },
}

struct State {
    cross_namespace: bool,
    store: Store,
    links: Links,
    /// With only some of the apps known, a dependency could be overlooked.
    is_listed: bool,
    attempts: HashMap<AppKey, Attempt>,
    /// The last delay of each app whose writes fail.
    delays: HashMap<AppKey, Duration>,
}

impl State {
    fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            store: Store::default(),
            links: Links::new(cross_namespace),
            is_listed: false,
            attempts: HashMap::new(),
            delays: HashMap::new(),
        }
    }

    fn observe(&mut self, event: WatchEvent) {
        match event {
            WatchEvent::Restarted => *self = Self::new(self.cross_namespace),
            WatchEvent::Listed => {
                self.is_listed = true;
                tracing::info!("watching {} Applications", self.store.records().count());
            }
            WatchEvent::Applied(app) => self.store.apply(*app),
            WatchEvent::Deleted(app) => {
                self.store.remove(&app.key);
                self.delays.remove(&app.key);
            }
        }
    }

    fn next_writes(&mut self, under_way: usize) -> Vec<Write> {
        self.links.update(&mut self.store);
        let now = Instant::now();
        self.attempts.retain(|key, attempt| match attempt {
            Attempt::Sent => true,
            Attempt::Outdates(version) => self
                .store
                .get(key)
                .is_some_and(|record| record.app.resource_version == *version),
            Attempt::Failed { retry_at } => *retry_at > now,
        });
        let mut writes = Vec::new();
        for change in decide(&self.store, &self.links) {
            let limit = if change.step.is_some() {
                CONCURRENT_WRITES
            } else {
                CONCURRENT_NOTICES
            };
            if under_way + writes.len() >= limit {
                break;
            }
            if !self.attempts.contains_key(&change.app.key) {
                self.attempts.insert(change.app.key.clone(), Attempt::Sent);
                writes.push(Write::new(&change, SystemTime::now()));
            }
        }
        writes
    }

    fn finish(&mut self, write: &Write, result: Result<(), Error>) {
        let attempt = match result {
            Ok(()) | Err(Error::Outdated) => {
                // A recheck comes before each new try of a sync, so its success proves nothing.
                if write.step != Some(Step::Recheck) {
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

    fn next_retry(&self) -> Option<Instant> {
        let times = self.attempts.values().filter_map(|attempt| match attempt {
            Attempt::Failed { retry_at } => Some(*retry_at),
            _ => None,
        });
        times.min()
    }
}
