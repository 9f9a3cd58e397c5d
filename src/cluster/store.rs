//! The Applications that the watch has shown, and the order in which things happened to them.
//!
//! One watch delivers changes in the order in which they were made, so the count of its events is a
//! clock that needs no wall time. A new store knows of no refresh, and so asks for them again: to
//! lose one costs time, and never order.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::application::Application;
use crate::links::AppKey;

/// The number of a watch event. Zero is before all of them.
pub type Tick = u64;

pub struct Record {
    pub app: Application,
    /// Since when it has had its spec and revisions, with no sync under way.
    pub target_since: Tick,
    /// Since when it has been as ready as it is, for that spec and those revisions.
    pub ready_since: Tick,
    /// When the last refresh that has ended was asked for.
    pub refreshed: Tick,
    /// The same for a refresh that began with the refusal taken away. If the refusal is back, Argo
    /// CD has been through all its guards since.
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
    fn new(app: Application, now: Tick) -> Self {
        Self {
            app,
            target_since: now,
            ready_since: now,
            refreshed: 0,
            rechecked: 0,
            request: None,
        }
    }

    fn update(&mut self, app: Application, now: Tick) {
        let (old, new) = (&self.app, &app);
        let has_moved = old.spec != new.spec || old.sources != new.sources;
        if has_moved || new.has_operation {
            self.target_since = now;
        }
        if has_moved || old.unready().is_some() {
            self.ready_since = now;
        }
        if new.is_refreshing && !old.is_refreshing {
            let is_recheck = old.refused.is_some() && new.refused.is_none();
            self.request = Some(Request {
                at: now,
                is_recheck,
            });
        } else if !new.is_refreshing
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
    /// The namespaces in which an app has come or gone, or changed its profile.
    changed: BTreeSet<String>,
}

impl Store {
    pub fn apply(&mut self, app: Application) {
        self.now += 1;
        let known = self
            .records
            .get_mut(&app.key)
            .filter(|record| record.app.uid == app.uid);
        if known
            .as_ref()
            .is_none_or(|record| record.app.profile != app.profile)
        {
            self.changed.insert(app.key.namespace.clone());
        }
        match known {
            Some(record) => record.update(app, self.now),
            None => {
                _ = self
                    .records
                    .insert(app.key.clone(), Record::new(app, self.now))
            }
        }
    }

    pub fn remove(&mut self, key: &AppKey) {
        self.records.remove(key);
        self.changed.insert(key.namespace.clone());
    }

    /// After a sync could not be started, what made it safe may be long out of date.
    pub fn forget_recheck(&mut self, key: &AppKey) {
        if let Some(record) = self.records.get_mut(key) {
            record.rechecked = 0;
        }
    }

    pub fn get(&self, key: &AppKey) -> Option<&Record> {
        self.records.get(key)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values()
    }

    pub fn take_changed_namespaces(&mut self) -> BTreeSet<String> {
        mem::take(&mut self.changed)
    }
}
