//! What the graph of the app as it is knows, besides its numbers.

use std::collections::HashMap;

use super::relation::Relation;
use crate::app::App;
use crate::declare::key::Key;
use crate::graph::{Graph, ItemId, Order, Role};
use crate::rules::BuiltIn;

/// These rules move an object as a precaution, and don't say that it needs the other.
const PRECAUTIONS: [BuiltIn; 6] = [
    BuiltIn::ClaimConsumer,
    BuiltIn::Supplier,
    BuiltIn::GateSupplier,
    BuiltIn::LateCa,
    BuiltIn::NeverHealthy,
    BuiltIn::Bystander,
];

/// The needs that rules and references show.
pub struct Evidence<'a> {
    /// By the earlier and the later object. Each ends the sentence "… waits for it, because".
    reasons: HashMap<(ItemId, ItemId), &'a str>,
}

impl<'a> Evidence<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        let mut reasons = HashMap::new();
        for link in graph.links() {
            let (Some(rule), Some(later)) = (link.reason.rule(), graph.item(link.later)) else {
                continue;
            };
            let is_precaution = PRECAUTIONS.iter().any(|&other| rule.is(other));
            if is_precaution || graph.role(link.earlier) == Role::Barrier {
                continue;
            }
            for earlier in graph.members(link.earlier) {
                // The certain rules come first.
                reasons.entry((earlier, later)).or_insert(&*rule.because);
            }
        }
        Self { reasons }
    }

    pub fn get(&self, earlier: ItemId, later: ItemId) -> Option<&'a str> {
        self.reasons.get(&(earlier, later)).copied()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (ItemId, ItemId)> {
        self.reasons.keys().copied()
    }
}

/// The waits that the app declares already.
pub fn declared(app: &App, graph: &Graph) -> Relation {
    let mut declared = Relation::new(app.catalog.len());
    let is_object = |id: &ItemId| app.gate(*id).is_none();
    for link in graph.links().filter(|link| link.reason.origin().is_some()) {
        let Some(later) = graph.item(link.later).filter(is_object) else {
            continue;
        };
        for earlier in graph.members(link.earlier).into_iter().filter(is_object) {
            // This is all that `depends-on` gives for a claim that the object mounts.
            let is_own_claim = link.order == Order::NotBefore
                && graph.role(link.earlier) == Role::Item
                && app.claims.mounted_by(later).contains(&earlier)
                && link
                    .reason
                    .origin()
                    .is_some_and(|it| it.key == Key::DependsOn);
            if link.order == Order::After || is_own_claim {
                declared.add(earlier, later);
            }
        }
    }
    declared
}
