//! What a gate needs besides its target: whatever brings about the condition that it waits for.

use std::collections::{HashMap, HashSet};

use super::controllers::Controllers;
use super::matches::{Matches, Providers};
use crate::app::gates::Gate;
use crate::app::model::App;
use crate::graph::ItemId;
use crate::k8s::kind;
use crate::rules::BuiltIn;

/// How many needs may be followed, over all gates.
const EFFORT: usize = 200_000;

/// Finds the prerequisites of each gate. Hand-written waves may put an object ahead of its
/// controller with no harm while no wave waits for it, but a gate does wait.
pub fn add<'a>(app: &'a App, controllers: &mut Controllers<'a>, matches: &mut Matches) {
    if app.gates.is_empty() {
        return;
    }
    let mut providers_of: HashMap<ItemId, Vec<Providers>> = HashMap::new();
    for found in &matches.met {
        // These two rules point against the true need, only to keep a pair in one wave.
        if !found.rule.is(BuiltIn::WebhookPatch) && !found.rule.is(BuiltIn::LateCa) {
            providers_of
                .entry(found.needer)
                .or_default()
                .push(found.providers);
        }
    }
    let mut effort = EFFORT;
    for gate in &app.gates {
        let mut makers = controllers_of_target(gate, controllers, matches);
        let mut open = gate
            .demand
            .as_ref()
            .map(|demand| demand.prerequisites.clone())
            .unwrap_or_default();
        let mut seen: HashSet<ItemId> = open.iter().copied().collect();
        while effort > 0
            && let Some(id) = open.pop()
        {
            for providers in providers_of.get(&id).into_iter().flatten() {
                let providers = matches.members(providers);
                effort = effort.saturating_sub(providers.len());
                for &provider in providers.iter().filter(|&&provider| seen.insert(provider)) {
                    open.push(provider);
                    // The target itself follows those of its own tier or an earlier one.
                    if app[provider].tier > app[id].tier {
                        makers.push(provider);
                    }
                }
            }
        }
        makers.retain(|&maker| app[maker].phases.overlaps(gate.job.phases));
        matches.for_gates.insert(gate.id, makers);
    }
}

/// The controllers of a gate's target. They may be in the app even though the target is not.
fn controllers_of_target<'a>(
    gate: &'a Gate,
    controllers: &mut Controllers<'a>,
    matches: &mut Matches,
) -> Vec<ItemId> {
    let Some(demand) = &gate.demand else {
        return Vec::new();
    };
    let Some((plural, group)) = demand.target.resource.split_once('.') else {
        return Vec::new();
    };
    if !kind::is_custom(group) {
        return Vec::new();
    }
    let sets = controllers.of(group, plural, demand.target.namespace.as_deref(), matches);
    matches
        .union(sets)
        .map(|set| matches.sets[set].clone())
        .unwrap_or_default()
}
