//! Keeps the graphs in step with the store.

use std::collections::BTreeMap;

use super::store::Store;
use crate::app_deps::{AppGraph, AppNode, graph_name};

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
