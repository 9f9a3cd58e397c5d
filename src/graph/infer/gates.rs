//! A gate must not hold back the operator or resource that makes what it waits for.

use super::{Inference, rule};
use crate::graph::earliest::earliest;
use crate::graph::{Node, Order, Reason};

pub fn add(inference: &mut Inference) {
    let app = inference.app;
    // A gate that an earlier render placed has been through this.
    let mut gates = app
        .gates
        .iter()
        .filter(|gate| app[gate.id].tier.is_none())
        .peekable();
    if gates.peek().is_none() {
        return;
    }
    let waves = earliest(inference.graph, app).waves;
    let makes = |reason: &Reason| matches!(reason, Reason::Inferred(rule) if rule.strict || rule.name == "supplier");
    for gate in gates {
        let waiters = gate.waiters.iter().map(|waiter| waiter.value);
        let first = waiters.clone().map(|waiter| waves[waiter]).min();
        let links = waiters
            .filter(|&waiter| Some(waves[waiter]) == first)
            .flat_map(|waiter| inference.graph.before(waiter));
        let makers: Vec<Node> = links
            .filter(|link| makes(&link.edge.reason))
            .map(|link| link.earlier)
            .collect();
        inference.wish(rule("gate-supplier"), gate.id, makers, Order::NotBefore);
    }
    inference.admit();
}
