//! The Applications that the watch has shown, the order in which things happened to them, and the
//! graphs between them.
//!
//! One watch delivers changes in the order in which they were made, so the count of its events is a
//! clock that needs no wall time. A new store knows of no refresh, and so asks for them again: to
//! lose one costs time, and never order.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::app_deps::{AppGraph, AppNode, graph_name};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;

/// The number of a watch event. Zero is before all of them.
pub type Tick = u64;

pub struct Record {
    pub app: LiveApp,
    /// Since when it has had its spec and revisions, with no sync under way.
    pub target_since: Tick,
    /// Since when it has been as ready as it is, for that spec and those revisions.
    pub ready_since: Tick,
    /// When the last refresh that has ended was asked for.
    pub refreshed: Tick,
    /// When the last ended refresh was asked for that began with the refusal taken away. If the
    /// refusal is back, Argo CD has been through all its guards since.
    pub rechecked: Tick,
    request: Option<Request>,
}

/// A refresh that was seen to be asked for, by anyone, and has not ended.
#[derive(Clone, Copy)]
struct Request {
    at: Tick,
    is_recheck: bool,
}

impl Record {
    fn new(app: LiveApp, now: Tick) -> Self {
        Self {
            app,
            target_since: now,
            ready_since: now,
            refreshed: 0,
            rechecked: 0,
            request: None,
        }
    }

    fn update(&mut self, app: LiveApp, now: Tick) {
        let (old, new) = (&self.app, &app);
        let has_moved =
            old.spec.fingerprint() != new.spec.fingerprint() || old.revisions != new.revisions;
        if has_moved || new.operation.is_some() {
            self.target_since = now;
        }
        if has_moved || !old.is_ready() {
            self.ready_since = now;
        }
        if new.is_refreshing() && !old.is_refreshing() {
            let is_recheck = old.is_refused() && !new.is_refused();
            self.request = Some(Request {
                at: now,
                is_recheck,
            });
        } else if !new.is_refreshing()
            && let Some(request) = self.request.take()
        {
            self.refreshed = request.at;
            if request.is_recheck {
                self.rechecked = request.at;
            }
        }
        if !new.wants_sync() {
            self.rechecked = 0;
        }
        self.app = app;
    }
}

#[derive(Default)]
pub struct Store {
    records: BTreeMap<AppKey, Record>,
    now: Tick,
    /// The namespaces in which an app has come or gone, or has changed its node in the graph.
    changed: BTreeSet<String>,
}

impl Store {
    pub fn apply(&mut self, app: LiveApp) {
        self.now += 1;
        let known = self
            .records
            .get_mut(app.key())
            .filter(|record| record.app.metadata.uid == app.metadata.uid);
        if known
            .as_ref()
            .is_none_or(|record| record.app.node != app.node)
        {
            self.changed.insert(app.key().namespace.clone());
        }
        match known {
            Some(record) => record.update(app, self.now),
            None => {
                _ = self
                    .records
                    .insert(app.key().clone(), Record::new(app, self.now))
            }
        }
    }

    pub fn remove(&mut self, key: &AppKey) {
        self.records.remove(key);
        self.changed.insert(key.namespace.clone());
    }

    /// Discards an app's recheck after its sync could not be started, since that recheck may be
    /// long out of date by the next try.
    pub fn forget_recheck(&mut self, key: &AppKey) {
        if let Some(record) = self.records.get_mut(key) {
            record.rechecked = 0;
        }
    }

    pub fn get(&self, key: &AppKey) -> Option<&Record> {
        self.records.get(key)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.values()
    }

    pub fn take_changed_namespaces(&mut self) -> BTreeSet<String> {
        mem::take(&mut self.changed)
    }
}

pub struct Graphs {
    cross_namespace: bool,
    /// Each graph by its `graph_name`.
    graphs: BTreeMap<String, AppGraph>,
}

impl Graphs {
    pub fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            graphs: BTreeMap::new(),
        }
    }

    /// Works out again the graphs in which something has changed since the last call.
    pub fn update(&mut self, store: &mut Store) {
        let mut changed: BTreeMap<String, Vec<&AppNode>> = BTreeMap::new();
        for namespace in store.take_changed_namespaces() {
            changed.insert(
                graph_name(&namespace, self.cross_namespace).to_owned(),
                Vec::new(),
            );
        }
        if changed.is_empty() {
            return;
        }
        for record in store.records() {
            if let Some(apps) = changed.get_mut(graph_name(
                &record.app.key().namespace,
                self.cross_namespace,
            )) {
                apps.push(&record.app.node);
            }
        }
        for (name, apps) in changed {
            self.graphs.remove(&name);
            if !apps.is_empty() {
                self.graphs
                    .insert(name, AppGraph::new(&apps, self.cross_namespace));
            }
        }
    }

    pub fn graphs(&self) -> impl Iterator<Item = &AppGraph> {
        self.graphs.values()
    }
}
