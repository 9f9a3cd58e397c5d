//! What a step of a run goes by: the apps as they are now, their graphs, and the time.

use std::collections::BTreeMap;
use std::time::{Instant, SystemTime};

use super::files::{Files, has_applied_file};
use crate::app_deps::{AppGraph, AppNode, Member, Visit, graph_name};
use crate::argocd::application::{AppKey, Parents};
use crate::cluster::live_app::LiveApp;
use crate::status::snapshot::Snapshot;

/// The controller's graphs. They are built again only when a declaration may have changed.
#[derive(Default)]
pub struct Graphs {
    cross_namespace: bool,
    by_name: BTreeMap<String, AppGraph>,
    /// What they were built from: the nodes, the generation of the files, and whether each ConfigMap
    /// has been applied.
    nodes: Vec<AppNode>,
    files: (usize, Vec<bool>),
    /// It rises each time.
    pub generation: usize,
}

impl Graphs {
    pub fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            ..Self::default()
        }
    }

    pub fn update(&mut self, snapshot: &Snapshot, files: &Files) {
        let nodes = || snapshot.apps.values().map(|app| &app.node);
        let writers = snapshot.apps.values().filter(|app| app.node.writes_file);
        let state_of_files = (files.generation, writers.map(has_applied_file).collect());
        if self.files == state_of_files && nodes().eq(&self.nodes) {
            return;
        }
        (self.nodes, self.files) = (nodes().cloned().collect(), state_of_files);
        self.generation += 1;

        let mut groups: BTreeMap<&str, (Vec<&AppNode>, Vec<_>)> = BTreeMap::new();
        for nodes in self
            .nodes
            .chunk_by(|one, other| one.key.namespace == other.key.namespace)
        {
            let namespace = &nodes[0].key.namespace;
            let group = groups
                .entry(graph_name(namespace, self.cross_namespace))
                .or_default();
            group.0.extend(nodes);
            group
                .1
                .extend(files.of_namespace(namespace, snapshot.writer_of_apps_file(namespace)));
        }
        self.by_name.clear();
        for (name, (nodes, files)) in groups {
            let graph = AppGraph::new(&nodes, &Vec::from_iter(&files), self.cross_namespace);
            self.by_name.insert(name.to_owned(), graph);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &AppGraph> {
        self.by_name.values()
    }
}

pub struct World<'a> {
    pub snapshot: &'a Snapshot,
    pub graphs: &'a Graphs,
    pub parents: Parents<'a>,
    pub now: Instant,
    pub wall: SystemTime,
}

impl<'a> World<'a> {
    /// The graphs must be up to date with the snapshot.
    pub fn new(snapshot: &'a Snapshot, graphs: &'a Graphs, now: Instant, wall: SystemTime) -> Self {
        Self {
            snapshot,
            graphs,
            parents: snapshot.parents(),
            now,
            wall,
        }
    }

    pub fn app(&self, key: &AppKey) -> Option<&'a LiveApp> {
        self.snapshot.apps.get(key)
    }

    pub fn graph(&self, app: &LiveApp) -> &'a AppGraph {
        &self.graphs.by_name[graph_name(&app.key().namespace, self.graphs.cross_namespace)]
    }

    pub fn member(&self, app: &LiveApp) -> &'a Member {
        let member = self.graph(app).member(app.key());
        member.expect("each app of the snapshot is in its graph")
    }

    /// Visits what an app's next sync waits for, the nearest first. With some values of `hold` that is
    /// nothing.
    pub fn walk_dependencies(&self, app: &LiveApp, mut visit: impl FnMut(&'a LiveApp) -> Visit) {
        let (member, apps) = (self.member(app), &self.snapshot.apps);
        if member.waits(app) {
            self.graph(app)
                .walk_dependencies(member, |other| visit(&apps[&other.key]));
        }
    }
}
