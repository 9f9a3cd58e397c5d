//! A claim may stay Pending until a pod uses it, so it goes in the wave of its first consumer.

use std::collections::BTreeMap;

use super::inference::Inference;
use crate::app::model::App;
use crate::graph::{ByNode, ItemId, Order};
use crate::rules::BuiltIn;

/// How many consumers are tried, should the first wait for the claim by way of other objects.
const TRIES: usize = 4;

/// Whether any claim has several consumers.
pub fn has_shared_claim(app: &App) -> bool {
    app.claims
        .applied
        .values()
        .any(|claim| claim.consumers.len() > 1)
}

/// The claims that nothing would bind.
pub fn unbound_claims(app: &App) -> Vec<ItemId> {
    let mut unbound = Vec::new();
    for (&id, claim) in &app.claims.applied {
        let may_be_for_an_operator =
            app.claims.may_have_other_pods && claim.idle_consumers.is_empty();
        if claim.consumers.is_empty() && !claim.binds_alone && !may_be_for_an_operator {
            unbound.push(id);
        }
    }
    unbound
}

/// Puts each claim in the wave of its first consumer. `waves` tell which of several consumers that
/// is.
pub fn tie_to_consumers(inference: &mut Inference, waves: Option<&ByNode<i64>>) {
    let app = inference.app;
    let mut untied: BTreeMap<ItemId, Vec<ItemId>> = BTreeMap::new();
    for (&id, claim) in &app.claims.applied {
        // A claim that hand-written waves put ahead of all its consumers stays there.
        let is_ahead = claim
            .consumers
            .iter()
            .all(|&consumer| app[id].tier < app[consumer].tier);
        if app[id].may_move() && !is_ahead {
            let mut consumers = claim.consumers.clone();
            if let Some(waves) = waves {
                consumers.sort_by_key(|consumer| waves[consumer.node()]);
            }
            untied.insert(id, consumers);
        }
    }
    let rule = &inference.rules[BuiltIn::ClaimConsumer];
    for choice in 0..TRIES {
        for (&claim, consumers) in &untied {
            let consumer = consumers.get(choice).map(|consumer| consumer.node());
            inference.propose(rule, claim, consumer, Order::NotBefore);
        }
        let dropped = inference.admit();
        untied = dropped
            .iter()
            .filter_map(|claim| untied.remove_entry(claim))
            .collect();
    }
}
