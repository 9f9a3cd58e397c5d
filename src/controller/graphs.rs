//! The graphs between the Applications of a store.

use std::collections::BTreeMap;

use super::neighbours::Published;
use super::store::Store;
use crate::app_deps::{AppGraph, AppNode, graph_name};

pub struct Graphs {
    cross_namespace: bool,
    /// Each graph by its `graph_name`.
    graphs: BTreeMap<String, (AppGraph, Published)>,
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
                let files = store.files.of_apps(&apps);
                let files: Vec<_> = files.iter().map(AsRef::as_ref).collect();
                let graph = AppGraph::new(&apps, &files, self.cross_namespace);
                let published = Published::new(&graph);
                self.graphs.insert(name, (graph, published));
            }
        }
    }

    pub fn graphs(&self) -> impl Iterator<Item = &AppGraph> {
        self.with_published().map(|(graph, _)| graph)
    }

    pub fn with_published(&self) -> impl Iterator<Item = &(AppGraph, Published)> {
        self.graphs.values()
    }
}
