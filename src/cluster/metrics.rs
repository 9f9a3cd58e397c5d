//! What the controller reports to Prometheus.

use std::time::SystemTime;

use super::conditions::ConditionType;
use super::graphs::Graphs;
use super::store::Store;
use crate::argocd::application::AppKey;

#[derive(Default)]
pub struct Metrics {
    /// Each app that waits, and since when.
    held: Vec<(AppKey, SystemTime)>,
    cycles: usize,
}

impl Metrics {
    /// Collects the metrics. The times are those of the conditions, so they outlast a restart.
    pub fn new(store: &Store, graphs: &Graphs) -> Self {
        let mut held = Vec::new();
        for record in store.records() {
            if let Some(condition) = record.app.condition_type(ConditionType::Wait)
                && let Some(since) = condition.since.time()
            {
                held.push((record.app.key().clone(), since));
            }
        }
        Self {
            held,
            cycles: graphs.graphs().map(|graph| graph.cycle_count).sum(),
        }
    }

    pub fn text(&self, now: SystemTime) -> String {
        let mut text = header("held_applications", "Applications that wait.");
        text += &format!("argocd_dag_held_applications {}\n", self.held.len());
        text += &header("held_seconds", "How long an Application has been waiting.");
        // The names of Kubernetes objects need no escaping.
        for (AppKey { namespace, name }, since) in &self.held {
            let seconds = now.duration_since(*since).unwrap_or_default().as_secs();
            let labels = format!("namespace=\"{namespace}\",name=\"{name}\"");
            text += &format!("argocd_dag_held_seconds{{{labels}}} {seconds}\n");
        }
        text += &header("cycles", "Dependency cycles between Applications.");
        text + &format!("argocd_dag_cycles {}\n", self.cycles)
    }
}

fn header(name: &str, help: &str) -> String {
    format!("# HELP argocd_dag_{name} {help}\n# TYPE argocd_dag_{name} gauge\n")
}
