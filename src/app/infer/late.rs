//! Objects that may never turn healthy go in the last wave of their tier, unless something depends
//! on them.

use std::collections::BTreeMap;

use super::inference::Inference;
use crate::argocd::phase::Phase;
use crate::graph::earliest::earliest;
use crate::graph::{ItemId, Order, Role};
use crate::rules::BuiltIn;

/// One tier of one phase.
#[derive(Default)]
struct Tier {
    late: Vec<ItemId>,
    members: Vec<ItemId>,
}

pub fn add(inference: &mut Inference, late: &[ItemId]) {
    let (app, graph) = (inference.app, &inference.graph);
    let mut late: Vec<ItemId> = late
        .iter()
        .copied()
        .filter(|&id| app[id].may_move())
        .collect();
    if late.is_empty() {
        return;
    }
    late.sort_unstable();
    late.dedup();
    let awaited = graph
        .links()
        .filter(|link| link.order == Order::After)
        .map(|link| link.earlier);
    let is_needed = graph.ancestors(awaited, |_| true);
    late.retain(|id| !is_needed[id.node()]);

    let tier_of = earliest(graph).tiers;
    let mut tiers: BTreeMap<(Phase, i64), Tier> = BTreeMap::new();
    for id in late {
        for phase in app[id].phases.iter() {
            tiers
                .entry((phase, tier_of[id.node()]))
                .or_default()
                .late
                .push(id);
        }
    }
    for (id, resource) in app.items() {
        for phase in resource.phases.iter() {
            if let Some(tier) = tiers.get_mut(&(phase, tier_of[id.node()])) {
                tier.members.push(id);
            }
        }
    }
    let rule = &inference.rules[BuiltIn::NeverHealthy];
    for tier in tiers.into_values() {
        let barrier = inference.graph.add_hub(Role::Barrier, tier.members);
        for id in tier.late {
            inference.propose(rule, id, [barrier], Order::NotBefore);
        }
    }
    inference.admit();
}
