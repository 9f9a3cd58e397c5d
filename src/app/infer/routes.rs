//! A route follows its backends out of caution: an Ingress turns healthy without them.
//!
//! Where a custom resource is declared to come after the route, that caution would put it after
//! the backends too, although it may be what supplies them. So the backends follow it first.

use std::collections::HashSet;

use super::inference::Inference;
use crate::app::matching::{Match, Matches};
use crate::graph::ItemId;
use crate::rules::{BuiltIn, IfBroken};

/// Edges that may be followed, and pairs that may be made.
const EFFORT: usize = 200_000;

pub fn is_cautious(found: &Match) -> bool {
    found.rule.is(BuiltIn::RouteBackend) && found.if_broken == IfBroken::Harmless
}

pub fn add(inference: &mut Inference, matches: &Matches, cautious: &[&Match]) {
    let unsupplied: HashSet<ItemId> = matches.unsupplied.iter().copied().collect();
    let rule = &inference.rules[BuiltIn::Supplier];
    let mut effort = EFFORT;
    for found in cautious {
        let backends = matches.members(&found.providers);
        for supplier in suppliers_after(inference, found.needer, &mut effort) {
            effort = effort.saturating_sub(backends.len());
            if effort == 0 {
                break;
            }
            for &backend in backends
                .iter()
                .filter(|backend| unsupplied.contains(backend))
            {
                inference.follow_one(rule, backend, supplier, IfBroken::Harmless);
            }
        }
    }
    inference.admit();
    inference.propose_matches(matches, cautious.iter().copied());
    inference.admit();
}

/// The search ends at a Job. One that waits for a route is there to call it, so it can't finish
/// without the backends, and what comes after it can't be what they need.
fn suppliers_after(inference: &Inference, route: ItemId, effort: &mut usize) -> Vec<ItemId> {
    let (app, graph) = (inference.app, &inference.graph);
    let mut suppliers = Vec::new();
    let mut seen = HashSet::from([route.node()]);
    let mut stack = vec![route.node()];
    while let Some(node) = stack.pop() {
        for link in graph.after(node) {
            *effort = effort.saturating_sub(1);
            if *effort == 0 {
                return suppliers;
            }
            if !seen.insert(link.later) {
                continue;
            }
            let item = graph.item(link.later);
            suppliers.extend(item.filter(|&id| app[id].may_supply()));
            if item.is_none_or(|id| app[id].pod.as_ref().is_none_or(|pod| pod.serves)) {
                stack.push(link.later);
            }
        }
    }
    suppliers
}
