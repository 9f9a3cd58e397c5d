//! The loop: watch, decide, write.

use std::collections::HashSet;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{MissedTickBehavior, interval, sleep, sleep_until};

use super::change::Action;
use super::clock::{Moment, Tick};
use super::decide::decide;
use super::graphs::Graphs;
use super::health::{self, Check, Health};
use super::metrics::{self, AppMetrics, Metrics};
use super::pending::Pending;
use super::store::{SetRefresh, Store};
use super::write::Write;
use crate::app_deps::summary;
use crate::argocd::application::AppKey;
use crate::cluster::client::{Client, Error, FileVersions, Namespaces, WatchEvent};

const SET_RETRY: Duration = Duration::from_secs(10);
const USUAL_PAUSE_LIMIT: Duration = Duration::from_millis(100);

pub struct Options {
    pub namespaces: Namespaces,
    /// References may leave an app's own namespace.
    pub cross_namespace: bool,
    pub listener: Option<TcpListener>,
}

/// Runs until it is dropped, which is safe at any moment.
pub async fn run(client: Client, options: Options) {
    let mut state = State::new(options.cross_namespace);
    let mut health = Health::default();
    let (publisher, metrics) = watch::channel(state.metrics(&health));
    if let Some(listener) = options.listener {
        tokio::spawn(metrics::serve(listener, metrics));
    }
    let mut events = pin!(client.watch(&options.namespaces));
    let mut files = pin!(client.watch_files(&options.namespaces));
    let mut check_times = interval(health::CHECK_INTERVAL);
    check_times.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut checks = FuturesUnordered::new();
    let mut writes = FuturesUnordered::new();
    let mut set_refreshes = FuturesUnordered::new();
    // When to decide next, and the earliest time for that.
    let mut due: Option<Instant> = None;
    let mut earliest = Instant::now();
    loop {
        tokio::select! {
            Some(event) = events.next() => match event {
                Ok(event) => {
                    // A list that keeps failing begins again each time.
                    if !matches!(event, WatchEvent::Restarted) {
                        health.note_event();
                    }
                    if matches!(event, WatchEvent::Listed) {
                        check_times.reset_immediately();
                    }
                    state.observe(event);
                }
                Err(error) => health.note_watch_error(&error),
            },
            Some(files) = files.next() => state.observe_files(files),
            Some((write, result)) = writes.next() => state.finish(&write, result),
            Some((set, asked, result)) = set_refreshes.next() => state.finish_set(set, asked, result),
            Some(check) = checks.next() => {
                state.note_check(&check);
                health.note_check(check);
            }
            _ = check_times.tick(), if checks.is_empty() => {
                checks.push(health::check(&client, &options.namespaces, state.sample()));
                continue;
            }
            () = sleep_until(due.unwrap_or(earliest).into()), if due.is_some() => {
                let start = Instant::now();
                let work = state.next_work(writes.len());
                for write in work.writes {
                    let file_version = state.store.files.version(&write.key.namespace);
                    writes.push(send(&client, write, file_version.map(str::to_owned)));
                }
                for (set, asked) in work.sets {
                    set_refreshes.push(refresh_set(&client, set, asked));
                }
                publisher.send_replace(state.metrics(&health));
                earliest = Instant::now() + pause_after(start.elapsed());
                due = work.next_time.map(|time| time.max(earliest));
                continue;
            }
        }
        due = Some(earliest);
    }
}

/// How long to collect events before the next decision. A decision looks at every app, so with more
/// apps the pause is longer. Even a slow decision leaves half the time to the watch.
fn pause_after(decision: Duration) -> Duration {
    (decision * 20).min(USUAL_PAUSE_LIMIT).max(decision)
}

/// `file_version` is that of the ConfigMap which the write was decided on.
async fn send(
    client: &Client,
    write: Write,
    file_version: Option<String>,
) -> (Write, Result<String, Error>) {
    if matches!(write.action, Some(Action::Sync | Action::ApproveDeletion)) {
        let check = client.require_file(&write.key.namespace, file_version.as_deref());
        if let Err(error) = check.await {
            return (write, Err(error));
        }
    }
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

async fn refresh_set(
    client: &Client,
    set: AppKey,
    asked: Tick,
) -> (AppKey, Tick, Result<(), Error>) {
    let result = client.refresh_set(&set).await;
    if let Err(error) = &result {
        tracing::warn!(
            set = set.to_string(),
            "can't refresh the ApplicationSet: {error}"
        );
        sleep(SET_RETRY).await;
    }
    (set, asked, result)
}

#[derive(Default)]
struct Work {
    writes: Vec<Write>,
    /// The sets to refresh, each with the time of the request.
    sets: Vec<(AppKey, Tick)>,
    /// When there is next something to do, if nothing happens until then.
    next_time: Option<Instant>,
}

struct State {
    cross_namespace: bool,
    store: Store,
    graphs: Graphs,
    /// Whether the list of all the apps is complete. With only some of them known, a dependency could
    /// be overlooked.
    is_listed: bool,
    /// Whether the first list of the ConfigMaps has come, or has been refused.
    are_files_listed: bool,
    /// What the log last said of entries that are for no app.
    stray_entries: Option<String>,
    pending: Pending,
    /// The sets whose refresh is under way.
    asked_sets: HashSet<AppKey>,
}

impl State {
    fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            store: Store::default(),
            graphs: Graphs::new(cross_namespace),
            is_listed: false,
            are_files_listed: false,
            stray_entries: None,
            pending: Pending::default(),
            asked_sets: HashSet::new(),
        }
    }

    fn observe(&mut self, event: WatchEvent) {
        match event {
            WatchEvent::Restarted => {
                self.store.clear();
                self.graphs = Graphs::new(self.cross_namespace);
                self.pending = Pending::default();
                self.is_listed = false;
            }
            WatchEvent::Listed => {
                self.is_listed = true;
                self.graphs.update(&mut self.store);
                tracing::info!("watching {} Applications", self.store.records().count());
            }
            WatchEvent::Applied(app) => {
                if self.is_listed && self.store.get(app.key()).is_none() {
                    self.pending.note_new_app(app.key());
                }
                self.store.apply(*app, Instant::now());
            }
            WatchEvent::Deleted(app) => self.store.remove(app.key()),
        }
    }

    fn observe_files(&mut self, files: Result<FileVersions, Error>) {
        match files {
            Ok(files) => {
                self.store.replace_files(files);
                self.are_files_listed = true;
            }
            Err(Error::Forbidden(_)) if self.store.files.is_forbidden => {}
            Err(error) => {
                tracing::warn!("can't watch ConfigMap/argocd-dag-apps: {error}");
                if matches!(error, Error::Forbidden(_)) && !self.are_files_listed {
                    self.store.forbid_files();
                    self.are_files_listed = true;
                }
            }
        }
    }

    fn log_stray_entries(&mut self) {
        let text = summary(self.graphs.graphs().flat_map(|graph| &graph.stray_entries));
        if let Some(text) = text.as_ref().filter(|_| text != self.stray_entries) {
            tracing::warn!("{text}");
        }
        self.stray_entries = text;
    }

    fn next_work(&mut self, under_way: usize) -> Work {
        if !self.is_listed || !self.are_files_listed {
            return Work::default();
        }
        self.graphs.update(&mut self.store);
        self.log_stray_entries();
        let decision = decide(&self.store, &self.graphs, Moment::now());
        let writes = self
            .pending
            .next_writes(&self.store, &decision.changes, under_way);
        let times = [decision.next_time, self.pending.next_timer()];
        let (blocked, sets_to_refresh) = (decision.blocked, decision.sets_to_refresh);
        for key in &blocked {
            self.store.block(key);
        }
        let mut sets = Vec::new();
        for set in sets_to_refresh {
            if self.asked_sets.insert(set.clone()) {
                sets.push((set, self.store.tick()));
            }
        }
        Work {
            writes,
            sets,
            next_time: times.into_iter().flatten().min(),
        }
    }

    fn finish(&mut self, write: &Write, result: Result<String, Error>) {
        if !matches!(result, Ok(_) | Err(Error::Outdated)) {
            self.store.block(&write.key);
        }
        self.pending.finish(write, result);
    }

    fn finish_set(&mut self, set: AppKey, asked: Tick, result: Result<(), Error>) {
        self.asked_sets.remove(&set);
        if result.is_ok() {
            let answered = self.store.tick();
            self.store.sets.insert(set, SetRefresh { asked, answered });
        }
    }

    /// An app by which to tell Argo CD's release, unless that is known to be new enough.
    fn sample(&self) -> Option<AppKey> {
        if self.store.is_argocd_too_old == Some(false) {
            return None;
        }
        let mut members = self.graphs.graphs().flat_map(|graph| graph.members());
        Some(members.find(|member| member.is_ordered)?.key.clone())
    }

    fn note_check(&mut self, check: &Check) {
        self.store.is_argocd_too_old = check.is_argocd_too_old.or(self.store.is_argocd_too_old);
    }

    fn metrics(&self, health: &Health) -> Metrics {
        let unlisted = match (self.is_listed, self.are_files_listed) {
            (false, _) => Some("the Applications are not listed yet"),
            (true, false) => Some("ConfigMap/argocd-dag-apps is not listed yet"),
            (true, true) => None,
        };
        let failing = self
            .pending
            .is_failing()
            .then_some("its writes fail; see its log");
        Metrics {
            watch_fault: health.why_not_watching().or(unlisted).map(str::to_owned),
            write_fault: health.why_not_writing().or(failing).map(str::to_owned),
            apps: self
                .is_listed
                .then(|| AppMetrics::new(&self.store, &self.graphs)),
        }
    }
}
