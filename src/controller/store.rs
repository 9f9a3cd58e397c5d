//! The Applications that the watch has shown.
//!
//! A new store knows of no refresh, and so asks for them again: to lose one costs time, and never
//! order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::time::Instant;

use super::clock::{Now, Tick};
use super::files::Files;
use super::record::Record;
use super::stripped::Stripped;
use crate::argocd::application::AppKey;
use crate::cluster::client::FileVersions;
use crate::cluster::live_app::LiveApp;

/// An ApplicationSet has run its generators and made its apps.
#[derive(Clone, Copy)]
pub struct SetRefresh {
    pub asked: Tick,
    pub answered: Tick,
}

#[derive(Default)]
pub struct Store {
    /// The records are large, and a tree leaves room for twice as many as it has.
    records: BTreeMap<AppKey, Box<Record>>,
    now: Tick,
    /// The namespaces in which an app has come or gone, or has changed its node in the graph.
    changed: BTreeSet<String>,
    pub files: Files,
    pub sets: HashMap<AppKey, SetRefresh>,
    pub stripped: Stripped,
    /// Whether Argo CD is older than any release that is supported. `None` until that is known.
    pub is_argocd_too_old: Option<bool>,
}

impl Store {
    pub fn apply(&mut self, mut app: LiveApp, time: Instant) {
        let now = Now {
            tick: self.tick(),
            time,
        };
        let known = self
            .records
            .get_mut(app.key())
            .filter(|record| record.app.metadata.uid == app.metadata.uid);
        let Some(record) = known else {
            self.changed.insert(app.key().namespace.clone());
            let record = Box::new(Record::new(app, now));
            self.records.insert(record.app.key().clone(), record);
            return;
        };
        // After a failed render the status lists only the objects that exist already.
        if app.status.is_unknown() {
            app.node.provides.add(&record.app.node.provides);
        }
        if record.app.node != app.node {
            self.changed.insert(app.key().namespace.clone());
        }
        self.stripped.observe(&record.app, &app, time);
        record.update(app, now);
    }

    /// Moves the clock on, for an event of the watch or one beside it.
    pub fn tick(&mut self) -> Tick {
        self.now += 1;
        self.now
    }

    /// Forgets every app. The clock goes on, since a set's refresh may be under way.
    pub fn clear(&mut self) {
        *self = Self {
            now: self.now,
            files: mem::take(&mut self.files),
            stripped: mem::take(&mut self.stripped),
            ..Self::default()
        };
    }

    pub fn replace_files(&mut self, versions: FileVersions) {
        if self.files.is_forbidden {
            self.change_all_namespaces();
        }
        for namespace in self.files.replace(versions) {
            // What an app did before it declared anything says nothing about the policy.
            let records = self.records.values_mut();
            for record in records.filter(|it| it.app.key().namespace == namespace) {
                if record.has_synced_unheld == Some(true) {
                    record.has_synced_unheld = Some(false);
                }
            }
            self.changed.insert(namespace);
        }
    }

    pub fn forbid_files(&mut self) {
        self.files.is_forbidden = true;
        self.change_all_namespaces();
    }

    fn change_all_namespaces(&mut self) {
        let namespaces = self.records.keys().map(|key| key.namespace.clone());
        self.changed.extend(namespaces);
    }

    pub fn remove(&mut self, key: &AppKey) {
        self.records.remove(key);
        self.changed.insert(key.namespace.clone());
    }

    /// Notes that an app can't sync now. Whatever a refresh has said of it so far may be long out of
    /// date by the time that it can.
    pub fn block(&mut self, key: &AppKey) {
        if let Some(record) = self.records.get_mut(key) {
            record.demand.unblocked = self.now + 1;
        }
    }

    pub fn get(&self, key: &AppKey) -> Option<&Record> {
        self.records.get(key).map(AsRef::as_ref)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.values().map(AsRef::as_ref)
    }

    pub fn take_changed_namespaces(&mut self) -> BTreeSet<String> {
        mem::take(&mut self.changed)
    }
}
