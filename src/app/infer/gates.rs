//! A gate must not hold back the operator or resource that makes what it waits for.

use super::inference::Inference;
use crate::app::gates::Gate;
use crate::app::matching::Matches;
use crate::graph::earliest::earliest;
use crate::graph::{ByNode, Graph, NodeId, Order};
use crate::rules::BuiltIn;

const GUESSED_MAKERS: [BuiltIn; 4] = [
    BuiltIn::Supplier,
    BuiltIn::JobSecret,
    BuiltIn::LikelyProduct,
    BuiltIn::KindSource,
];

pub fn add_gate_prerequisites(inference: &mut Inference, matches: &Matches) {
    // A gate from an earlier render has been placed already.
    let new_gates: Vec<&Gate> = inference
        .app
        .gates
        .iter()
        .filter(|gate| gate.tier.is_none())
        .collect();
    if new_gates.is_empty() {
        return;
    }
    let waves = earliest(&inference.graph).waves;
    let rule = &inference.rules[BuiltIn::GateSupplier];
    for gate in new_gates {
        let mut makers = makers(&inference.graph, &waves, gate);
        makers.extend(matches.for_gates[&gate.id].iter().map(|maker| maker.node()));
        inference.propose(rule, gate.id, makers, Order::NotBefore);
    }
    inference.admit();
}

/// What the first waiters of a gate follow by a strict rule, or as a supplier.
fn makers(graph: &Graph, waves: &ByNode<i64>, gate: &Gate) -> Vec<NodeId> {
    let waiters = || gate.waiters().iter().map(|waiter| waiter.id.node());
    let first_wave = waiters().map(|waiter| waves[waiter]).min();
    let mut makers = Vec::new();
    for waiter in waiters().filter(|&waiter| Some(waves[waiter]) == first_wave) {
        for link in graph.before(waiter) {
            if link.reason.rule().is_some_and(|rule| {
                rule.strict || GUESSED_MAKERS.iter().any(|&maker| rule.is(maker))
            }) {
                makers.push(link.earlier);
            }
        }
    }
    makers
}
