//! One graph, with the record of each of its apps.

use std::collections::HashMap;

use super::record::Record;
use super::store::Store;
use crate::app_deps::{AppGraph, Member, Visit};
use crate::cluster::live_app::LiveApp;
use crate::graph::ByItem;

pub struct View<'a> {
    graph: &'a AppGraph,
    records: ByItem<Option<&'a Record>>,
    /// For each destination cluster, an app that Argo CD has not looked at yet.
    newcomers: HashMap<&'a str, &'a Record>,
    /// For each destination cluster, an app that [`is_unrendered`].
    unrendered: HashMap<&'a str, &'a Record>,
}

impl<'a> View<'a> {
    pub fn new(graph: &'a AppGraph, store: &'a Store) -> Self {
        let records: ByItem<_> = graph
            .members()
            .map(|member| store.get(&member.key))
            .collect();
        let (mut newcomers, mut unrendered) = (HashMap::new(), HashMap::new());
        for &record in records.iter().flatten() {
            let app = &record.app;
            let list = if app.status.sync.status.is_empty() {
                &mut newcomers
            } else if is_unrendered(app) {
                &mut unrendered
            } else {
                continue;
            };
            if !app.skips_reconcile() && !app.is_being_deleted() {
                list.entry(app.spec.destination.cluster()).or_insert(record);
            }
        }
        Self {
            graph,
            records,
            newcomers,
            unrendered,
        }
    }

    pub fn record(&self, member: &Member) -> Option<&'a Record> {
        self.records[member.id]
    }

    /// What an app depends on, nearest first. It leaves out what lies behind an app that is held and
    /// has not been ready, since that one is in the way and looks after the rest itself.
    pub fn dependencies(&self, app: &Member) -> Vec<&'a Record> {
        let mut dependencies = Vec::new();
        self.graph.walk_dependencies(app, |member| {
            let record = self.record(member);
            dependencies.extend(record);
            let was_never_ready = |it: &Record| it.readiness_for(app).readings.is_empty();
            if record.is_some_and(|it| it.demand.is_held && was_never_ready(it)) {
                Visit::NoFurther
            } else {
                Visit::Through
            }
        });
        dependencies
    }

    /// An app whose objects are not known, and that may turn out to bring what this one infers.
    ///
    /// One that fails to render may stay so for long. It holds only the first sync of an app that
    /// uses a CRD which no other brings.
    pub fn unlisted_provider(
        &self,
        member: &Member,
        record: &Record,
        lacks_crd: bool,
    ) -> Option<&'a Record> {
        let cluster = record.app.spec.destination.cluster();
        let may_lack_it = lacks_crd && record.app.status.operation().is_none();
        let newcomer = self.newcomers.get(cluster).filter(|_| member.infers);
        newcomer
            .or_else(|| self.unrendered.get(cluster).filter(|_| may_lack_it))
            .copied()
    }

    /// An app, and all that depend on it at any distance.
    pub fn with_dependents(&self, app: &Member) -> impl Iterator<Item = &'a Record> {
        let members = self.graph.with_dependents(app);
        members.filter_map(|member| self.record(member))
    }

    pub fn remaining_dependent(&self, app: &Member) -> Option<&'a Record> {
        let application_of = |other: &Member| Some(&self.record(other)?.app.application);
        self.record(self.graph.remaining_dependent(app, application_of)?)
    }
}

/// Whether an app has no objects and fails to render.
pub fn is_unrendered(app: &LiveApp) -> bool {
    app.status.is_unknown() && app.status.operation().is_none()
}
