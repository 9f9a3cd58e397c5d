//! What the apps declare, resolved as the controller resolves it.

use std::collections::HashMap;

use crate::app_deps::{AppGraph, Visit};
use crate::cluster::live_app::LiveApp;
use crate::cluster::status::snapshot::Snapshot;

/// How many dependencies of one app are followed, the nearest first. A selector can name thousands.
const MOST_FOLLOWED: usize = 20;

/// The graph of a namespace is built when it is first asked about.
pub struct Dependencies<'a> {
    snapshot: &'a Snapshot,
    graphs: HashMap<&'a str, AppGraph>,
}

impl<'a> Dependencies<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            graphs: HashMap::new(),
        }
    }

    /// The unsettled apps that hold this one, at any distance. One that is held itself stands for
    /// all that it waits for.
    pub fn unsettled(&mut self, app: &'a LiveApp) -> Vec<&'a LiveApp> {
        let mut found = Vec::new();
        self.walk(app, |other| {
            found.extend(Some(other).filter(|other| !other.is_settled()));
            if found.len() == MOST_FOLLOWED {
                Visit::Stop
            } else if other.wants_sync() {
                Visit::NoFurther
            } else {
                Visit::Through
            }
        });
        found
    }

    pub fn direct(&mut self, app: &'a LiveApp) -> Vec<&'a LiveApp> {
        let mut found = Vec::new();
        self.walk(app, |other| {
            found.push(other);
            Visit::NoFurther
        });
        found
    }

    fn walk(&mut self, app: &'a LiveApp, mut visit: impl FnMut(&'a LiveApp) -> Visit) {
        let (apps, namespace) = (&self.snapshot.apps, app.key().namespace.as_str());
        let graph = self.graphs.entry(namespace).or_insert_with(|| {
            let nodes = apps.values().map(|app| &app.node);
            let nodes: Vec<_> = nodes
                .filter(|node| node.key.namespace == namespace)
                .collect();
            AppGraph::new(&nodes, false)
        });
        if let Some(member) = graph.member(app.key()) {
            graph.walk_dependencies(member, |other| visit(&apps[&other.key]));
        }
    }
}
