//! The graph of a group of apps, with the present state of each app in it.

use std::collections::HashMap;

use crate::app_deps::{AppGraph, Member, Visit};
use crate::cluster::store::{Record, Store};
use crate::graph::ByItem;

pub struct View<'a> {
    graph: &'a AppGraph,
    records: ByItem<Option<&'a Record>>,
    /// For each destination cluster, an app whose resources Argo CD has not listed yet.
    pub newcomers: HashMap<&'a str, &'a Record>,
}

impl<'a> View<'a> {
    pub fn new(graph: &'a AppGraph, store: &'a Store) -> Self {
        let records: ByItem<_> = graph
            .members()
            .map(|member| store.get(&member.key))
            .collect();
        let mut newcomers = HashMap::new();
        for &record in records.iter().flatten() {
            let app = &record.app;
            if app.status.sync.status.is_empty()
                && !app.skips_reconcile()
                && !app.is_being_deleted()
            {
                newcomers
                    .entry(app.spec.destination.cluster())
                    .or_insert(record);
            }
        }
        Self {
            graph,
            records,
            newcomers,
        }
    }

    pub fn record(&self, member: &Member) -> Option<&'a Record> {
        self.records[member.id]
    }

    /// What an app depends on, nearest first. It leaves out what lies behind an app that is held,
    /// since that one is in the way and looks after the rest itself.
    pub fn dependencies(&self, app: &Member) -> Vec<&'a Record> {
        let mut dependencies = Vec::new();
        self.graph.walk_dependencies(app, |member| {
            let record = self.record(member);
            dependencies.extend(record);
            if record.is_some_and(|record| record.app.wants_sync()) {
                Visit::NoFurther
            } else {
                Visit::Through
            }
        });
        dependencies
    }

    /// An app, and all that depend on it at any distance.
    pub fn with_dependents(&self, app: &Member) -> impl Iterator<Item = &'a Record> {
        let members = self.graph.with_dependents(app);
        members.filter_map(|member| self.record(member))
    }

    /// An app that still needs one which is being deleted. The apps of a cycle can only go together.
    pub fn remaining_dependent(&self, app: &Member) -> Option<&'a Record> {
        let remains = |other: &Member| {
            self.record(other).is_some_and(|record| {
                !self.graph.share_cycle(app, other) || !record.app.is_being_deleted()
            })
        };
        self.record(self.graph.find_dependent(app, remains)?)
    }
}
