//! How long a sync takes, in seconds.

use std::collections::HashMap;

use super::order::Step;
use crate::app::{App, Id, Resource, pod};
use crate::argocd::phase::Phase;
use crate::argocd::{WAVE_PAUSE, health};
use crate::graph::earliest::Components;
use crate::graph::{Graph, Role};

/// How long each resource takes to become healthy: its `takes`, or else a default for its kind.
pub fn durations(app: &App) -> Vec<u64> {
    let mut checked = HashMap::new();
    let mut default = |one: &Resource| match one.kind.as_str() {
        _ if one.is_gate => 5,
        "Application" | "StatefulSet" => 60,
        "PersistentVolumeClaim" | "Ingress" | "APIService" => 5,
        "Service" if one.object.root().text_at("spec.type") == Some("LoadBalancer") => 5,
        _ if pod::starts_pods(one) => 30,
        _ if one.is_custom() => {
            let is_checked =
                || health::is_checked(&one.group, &one.kind, &app.settings.order.health_checked);
            if *checked.entry(one.kind_id).or_insert_with(is_checked) {
                30
            } else {
                0
            }
        }
        _ => 0,
    };
    app.resources
        .iter()
        .map(|one| one.declared.takes.unwrap_or_else(|| default(one)))
        .collect()
}

/// A wave lasts as long as its slowest object.
pub fn of_step(step: &Step, durations: &[u64]) -> u64 {
    step.tasks
        .iter()
        .map(|task| durations[task.id])
        .max()
        .unwrap_or(0)
}

/// Until all is healthy, with Argo CD's pauses.
pub fn estimate(steps: &[Step], durations: &[u64]) -> u64 {
    steps
        .iter()
        .map(|step| of_step(step, durations) + WAVE_PAUSE)
        .sum::<u64>()
        .saturating_sub(WAVE_PAUSE)
}

/// The chain of dependencies that takes longest, which no schedule can beat.
pub struct CriticalPath {
    pub seconds: u64,
    /// First to last. Each starts once the one before is healthy, or one that it may not precede is.
    pub ids: Vec<Id>,
}

/// Hand-written waves play no part, but each phase waits for the one before. The graph must have no loops.
pub fn critical_path(graph: &Graph, app: &App, durations: &[u64]) -> CriticalPath {
    let components = Components::of(graph);
    let mut path = CriticalPath {
        seconds: 0,
        ids: Vec::new(),
    };
    for phase in Phase::ALL {
        // For each component: when it can start and when it is healthy, each with the resource that ends then.
        type Moment = (u64, Option<Id>);
        let (mut starts, mut ends): (Vec<Moment>, Vec<Moment>) = (Vec::new(), Vec::new());
        for (component, nodes) in components.nodes.iter().enumerate() {
            let needs = || components.before(graph, component);
            let start = needs()
                .map(|(earlier, gap)| {
                    if gap > 0 {
                        ends[earlier]
                    } else {
                        starts[earlier]
                    }
                })
                .max();
            let start = start.unwrap_or_default();
            let own = nodes.iter().filter(|&&node| {
                app.resources
                    .get(node)
                    .is_some_and(|one| one.phases.contains(phase))
            });
            let own = own.map(|&id| (start.0 + durations[id], Some(id)));
            // A hub is healthy once its members are.
            let is_hub = nodes.iter().all(|&node| graph.role(node) != Role::Resource);
            let end = own
                .chain(needs().filter(|_| is_hub).map(|(earlier, _)| ends[earlier]))
                .max();
            starts.push(start);
            ends.push(end.unwrap_or(start));
        }
        let (seconds, last) = ends.iter().copied().max().unwrap_or_default();
        let chain: Vec<Id> =
            std::iter::successors(last, |&id| starts[components.of[id]].1).collect();
        path.seconds += seconds;
        path.ids.extend(chain.into_iter().rev());
    }
    path
}
