//! The graph of a scope, with the present state of each app in it.

use std::collections::{HashMap, VecDeque};

use crate::cluster::store::{Record, Store};
use crate::graph::{ByItem, ItemId};
use crate::links::Scope;

pub struct View<'a> {
    pub scope: &'a Scope,
    pub records: ByItem<Option<&'a Record>>,
    /// For each destination, an app whose resources Argo CD has not listed yet.
    pub newcomers: HashMap<&'a str, &'a Record>,
}

impl<'a> View<'a> {
    pub fn new(scope: &'a Scope, store: &'a Store) -> Self {
        let members = scope.members.iter();
        let records: ByItem<_> = members
            .map(|member| store.get(&member.as_ref()?.key))
            .collect();
        let mut newcomers = HashMap::new();
        for &record in records.iter().flatten() {
            let app = &record.app;
            if app.sync.is_empty() && !app.skips_reconcile && app.deletion.is_none() {
                newcomers
                    .entry(app.profile.destination.as_str())
                    .or_insert(record);
            }
        }
        Self {
            scope,
            records,
            newcomers,
        }
    }

    /// What an app depends on, nearest first. It leaves out what lies behind an app that is held,
    /// since that one is in the way and looks after the rest itself.
    pub fn dependencies(&self, id: ItemId) -> Vec<&'a Record> {
        let graph = &self.scope.graph;
        let mut seen = graph.by_node(false);
        seen[id.node()] = true;
        let mut queue = VecDeque::from([id.node()]);
        let mut dependencies = Vec::new();
        while let Some(node) = queue.pop_front() {
            for link in graph.before(node) {
                if std::mem::replace(&mut seen[link.earlier], true) {
                    continue;
                }
                let record = graph.item(link.earlier).and_then(|item| self.records[item]);
                dependencies.extend(record);
                if record.is_none_or(|record| !record.app.wants_sync()) {
                    queue.push_back(link.earlier);
                }
            }
        }
        dependencies
    }

    /// An app, and all that depend on it at any distance.
    pub fn with_dependents(&self, id: ItemId) -> Vec<&'a Record> {
        let later = self.scope.graph.descendants([id.node()], |_| true);
        let records = self
            .records
            .iter_enumerated()
            .filter(|(item, _)| later[item.node()]);
        records.filter_map(|(_, &record)| record).collect()
    }
}
