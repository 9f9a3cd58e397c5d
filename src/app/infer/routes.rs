//! A route follows its backends out of caution: an Ingress turns healthy without them.
//!
//! Where a custom resource is declared to come after the route, that caution would put it after
//! the backends too, although it may be what supplies them. So the backends follow it first.

use std::collections::{HashMap, HashSet};

use super::inference::Inference;
use super::late;
use crate::app::matching::{Match, Matches, Providers};
use crate::graph::ItemId;
use crate::rules::{BuiltIn, IfBroken};

/// How many edges may be followed, and how many pairs made.
const ROUTE_EFFORT: usize = 200_000;

pub fn is_cautious(found: &Match) -> bool {
    found.rule.is(BuiltIn::RouteBackend) && found.if_broken == IfBroken::Harmless
}

pub fn add_for_routes(inference: &mut Inference, matches: &Matches, cautious: &[&Match]) {
    let unsupplied: HashSet<ItemId> = matches.unsupplied.iter().copied().collect();
    let rule = &inference.rules[BuiltIn::Supplier];
    let mut effort = ROUTE_EFFORT;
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
    let kept = without_hangs(inference, matches, cautious);
    inference.propose_matches(matches, kept);
    inference.admit();
}

/// A backend that may never turn healthy must go last, so a route that something waits for can't
/// follow it.
fn without_hangs<'m>(
    inference: &Inference,
    matches: &Matches,
    cautious: &[&'m Match],
) -> Vec<&'m Match> {
    let mut kept = cautious.to_vec();
    if matches.late.is_empty() {
        return kept;
    }
    let late: HashSet<ItemId> = matches.late.iter().copied().collect();
    let is_awaited = late::awaited(&inference.graph);
    let mut by_set = HashMap::new();
    kept.retain(|found| {
        let backends = matches.members(&found.providers);
        let any_is_late = || backends.iter().any(|backend| late.contains(backend));
        let has_late_backend = match found.providers {
            Providers::One(_) => any_is_late(),
            Providers::Set(set) => *by_set.entry(set).or_insert_with(any_is_late),
        };
        !(has_late_backend && is_awaited[found.needer.node()])
    });
    kept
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
