//! The objects of a phase, in the groups that Argo CD applies one after another.

use std::collections::BTreeMap;

use crate::app::App;
use crate::app::plan::Plan;
use crate::argocd::phase::Phase;
use crate::graph::ItemId;

/// Which order of an app is meant. The two differ only where the app already declares something,
/// and that splits a tier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Granularity {
    /// What the hand-written numbers say.
    Tiers,
    /// The waves of the plan.
    Waves,
}

/// The objects of a phase, by their numbers. A Namespace or CRD counts where Argo CD pulls it to.
/// Gates are left out.
pub fn tiers(
    app: &App,
    plan: &Plan,
    phase: Phase,
    granularity: Granularity,
) -> BTreeMap<i64, Vec<ItemId>> {
    let mut tiers: BTreeMap<i64, Vec<ItemId>> = BTreeMap::new();
    for step in plan.steps.iter().filter(|step| step.phase == phase) {
        for task in &step.tasks {
            if app.gate(task.id).is_some() || !app[task.id].phases.contains(phase) {
                continue;
            }
            let number = match granularity {
                Granularity::Tiers => plan.layout.tiers[task.pulled_by.unwrap_or(task.id).node()],
                Granularity::Waves => step.wave,
            };
            tiers.entry(number).or_default().push(task.id);
        }
    }
    tiers
}
