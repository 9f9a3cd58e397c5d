//! The waves that make the estimated time of each tier least.

use std::collections::HashMap;

use super::components::{ComponentId, Components};
use super::earliest::{self, Layout};
use super::ids::ByItem;
use super::search::{self, Budget, Unit};
use super::store::Graph;
use crate::argocd::phase::{Phase, Phases};

/// Chooses the waves with the least estimated time. `durations` are in seconds. The graph must have
/// no cycle.
pub fn fastest(graph: &Graph, durations: &ByItem<u64>) -> Layout {
    let components = Components::new(graph);
    let mut planner = Planner {
        graph,
        components: &components,
        durations,
        budget: Budget::default(),
    };
    earliest::lay_out(graph, &components, |tier| planner.delays(tier))
}

struct Planner<'a> {
    graph: &'a Graph,
    components: &'a Components,
    durations: &'a ByItem<u64>,
    budget: Budget,
}

impl Planner<'_> {
    /// How many waves into a tier each of its components goes. Each phase is a problem of its own.
    fn delays(&mut self, tier: &[ComponentId]) -> Vec<i64> {
        let phases: Vec<Phases> = tier
            .iter()
            .map(|&component| earliest::phases(self.graph, self.components, component))
            .collect();
        let mut delays = vec![0; tier.len()];
        for phase in Phase::ALL {
            // A hook of several phases would tie their problems together, so its phases stay as
            // early as they can be.
            if phases
                .iter()
                .any(|phases| phases.contains(phase) && *phases != phase.into())
            {
                continue;
            }
            let positions: Vec<usize> = (0..tier.len())
                .filter(|&position| phases[position].contains(phase) || self.is_hub(tier[position]))
                .collect();
            let members: Vec<ComponentId> =
                positions.iter().map(|&position| tier[position]).collect();
            let waves = search::schedule(&self.units(&members), &mut self.budget);
            for (position, wave) in positions.into_iter().zip(waves) {
                if !self.is_hub(tier[position]) {
                    delays[position] = wave;
                }
            }
        }
        delays
    }

    fn is_hub(&self, component: ComponentId) -> bool {
        self.components
            .items(self.graph, component)
            .next()
            .is_none()
    }

    /// One unit for each member, with the edges among them.
    fn units(&self, members: &[ComponentId]) -> Vec<Unit> {
        let unit_of: HashMap<ComponentId, usize> = members.iter().copied().zip(0..).collect();
        let mut units = Vec::new();
        for &component in members {
            let mut needs = Vec::new();
            for earlier in self.components.predecessors(self.graph, component) {
                if let Some(&unit) = unit_of.get(&earlier.component) {
                    needs.push((unit, earlier.gap > 0));
                }
            }
            let items = self.components.items(self.graph, component);
            units.push(Unit {
                takes: items.map(|item| self.durations[item]).max(),
                needs,
            });
        }
        units
    }
}
