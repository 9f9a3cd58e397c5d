//! What goes at the end, unless something depends on it: objects that may never turn healthy, the
//! app's own Application, and on request every bystander.

use std::collections::BTreeMap;

use super::inference::Inference;
use crate::argocd::phase::Phase;
use crate::graph::earliest::earliest;
use crate::graph::{ByNode, Graph, ItemId, Order, Role};
use crate::rules::BuiltIn;
use crate::settings::Bystanders;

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
