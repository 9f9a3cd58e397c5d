//! Objects whose place is not decided by what they name.
//!
//! A claim may stay Pending until a pod uses it, so it goes in the wave of its first consumer. A
//! gate must not hold back what makes its target. What may never turn healthy goes last, unless
//! something depends on it, and so does the app's own Application.

use std::collections::BTreeMap;

use super::inference::Inference;
use crate::argocd::phase::Phase;
use crate::graph::earliest::earliest;
use crate::graph::{ByNode, Graph, ItemId, NodeId, Order, Role};
use crate::rules::BuiltIn;
use crate::settings::Bystanders;
use crate::waves::app::App;
use crate::waves::gates::Gate;
use crate::waves::matching::Matches;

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

/// One tier of one phase.
#[derive(Default)]
struct Tier {
    late: Vec<(ItemId, BuiltIn)>,
    members: Vec<ItemId>,
}

pub fn put_last(inference: &mut Inference, never_healthy: &[ItemId]) {
    add_own_application(inference);
    let app = inference.app;
    let mut late: BTreeMap<ItemId, BuiltIn> = BTreeMap::new();
    if app.settings.order.bystanders == Bystanders::Last {
        let bystanders = app
            .catalog
            .iter()
            .filter(|(_, resource)| resource.can_hold_wave());
        late.extend(bystanders.map(|(id, _)| (id, BuiltIn::Bystander)));
    }
    late.extend(never_healthy.iter().map(|&id| (id, BuiltIn::NeverHealthy)));
    late.retain(|&id, _| app[id].may_move());
    if !late.is_empty() {
        put_at_end_of_tiers(inference, late);
    }
}

/// Puts the app's own Application last. That overrides hand-written waves, so an app that declares
/// nothing only gets a warning.
fn add_own_application(inference: &mut Inference) {
    let app = inference.app;
    let Some(id) = app.own_application() else {
        return;
    };
    if !app[id].may_move() || !app.is_ordered() {
        return;
    }
    let members = app
        .items()
        .filter(|(_, other)| other.phases.overlaps(app[id].phases));
    let barrier = inference
        .graph
        .add_hub(Role::Barrier, members.map(|(other, _)| other));
    inference.propose(
        &inference.rules[BuiltIn::OwnApplication],
        id,
        [barrier],
        Order::NotBefore,
    );
    inference.admit();
}

/// For each node, whether a later wave waits for it.
pub fn awaited(graph: &Graph) -> ByNode<bool> {
    let links = graph.links().filter(|link| link.order == Order::After);
    graph.ancestors(links.map(|link| link.earlier), |_| true)
}

fn put_at_end_of_tiers(inference: &mut Inference, mut late: BTreeMap<ItemId, BuiltIn>) {
    let (app, graph) = (inference.app, &inference.graph);
    let is_needed = awaited(graph);
    late.retain(|id, _| !is_needed[id.node()]);

    let tier_of = earliest(graph).tiers;
    let mut tiers: BTreeMap<(Phase, i64), Tier> = BTreeMap::new();
    for (id, rule) in late {
        for phase in app[id].phases.iter() {
            tiers
                .entry((phase, tier_of[id.node()]))
                .or_default()
                .late
                .push((id, rule));
        }
    }
    for (id, resource) in app.items() {
        for phase in resource.phases.iter() {
            if let Some(tier) = tiers.get_mut(&(phase, tier_of[id.node()])) {
                tier.members.push(id);
            }
        }
    }
    for tier in tiers.into_values() {
        let barrier = inference.graph.add_hub(Role::Barrier, tier.members);
        for (id, rule) in tier.late {
            inference.propose(&inference.rules[rule], id, [barrier], Order::NotBefore);
        }
    }
    inference.admit();
}
