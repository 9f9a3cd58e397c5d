//! The cost of waves: Argo CD waits for all of a wave, even for objects that nothing depends on.

use std::collections::HashSet;

use super::reach::{Direction, is_dependency, reachable};
use super::view::View;
use crate::argocd::phase::Phase;
use crate::graph::{Graph, ItemId, NodeId, Order};

/// For each step, the objects that a new wave makes Argo CD wait for, although nothing depends on
/// them.
pub fn needless_waits(view: &View) -> Vec<Vec<ItemId>> {
    let needed = needed_nodes(view.graph);
    let mut waits = Vec::new();
    // The earliest place that the input gave anything in the steps seen so far, last to first.
    let mut earliest_written: Option<(Phase, i64)> = None;
    for step in view.plan.steps.iter().rev() {
        let earliest_in_later_steps = earliest_written;
        let mut needless = Vec::new();
        for task in &step.tasks {
            let id = task.id;
            if view.app.gate(id).is_some() {
                continue;
            }
            let resource = &view.app[id];
            let written = (step.phase, resource.wave);
            // The wait is new if something now follows the object that didn't in the input.
            // A hook is awaited in any case.
            let is_new =
                !resource.is_hook && earliest_in_later_steps.is_some_and(|later| later <= written);
            if is_new && view.holds_wave(id) && !needed.contains(&id.node()) {
                needless.push(id);
            }

            let is_in_own_wave = view.plan.waves[id] == step.wave;
            if is_in_own_wave && earliest_written.is_none_or(|earliest| written < earliest) {
                earliest_written = Some(written);
            }
        }
        waits.push(needless);
    }
    waits.reverse();
    waits
}

/// Each node that something is to wait for, or that such a node may not precede.
fn needed_nodes(graph: &Graph) -> HashSet<NodeId> {
    let mut awaited = Vec::new();
    for link in graph.links() {
        if link.order != Order::NotBefore && is_dependency(graph, &link) {
            awaited.push(link.earlier);
        }
    }
    reachable(graph, &awaited, Direction::Earlier)
}
