//! The waves of a plan: the earliest, or the fastest, with each gate just ahead of its first waiter.

use std::collections::HashMap;

use super::fastest::{self, Budget, EFFORT, Unit};
use super::{order, time};
use crate::app::App;
use crate::argocd::phase::{Phase, Phases};
use crate::graph::Graph;
use crate::graph::earliest::{Components, Layout, earliest, lay_out};
use crate::settings::Schedule;

pub fn choose(graph: &Graph, app: &App) -> Layout {
    let earliest = with_late_gates(app, earliest(graph, app));
    if app.settings.order.schedule == Schedule::Earliest {
        return earliest;
    }
    let (components, durations) = (Components::of(graph), time::durations(app));
    let mut budget = Budget {
        search: EFFORT,
        guess: EFFORT,
    };
    let delays = |tier: &[usize]| delays(graph, app, &components, &durations, tier, &mut budget);
    let fastest = with_late_gates(app, lay_out(graph, app, &components, delays));
    let estimate = |layout: &Layout| time::estimate(&order::steps(app, &layout.waves), &durations);
    if estimate(&fastest) < estimate(&earliest) {
        fastest
    } else {
        earliest
    }
}

/// An early gate would hold back objects that may be the very ones to bring about what it waits for.
fn with_late_gates(app: &App, mut layout: Layout) -> Layout {
    for gate in app.gates.iter().filter(|gate| gate.whole_app.is_none()) {
        if let Some(first) = gate
            .waiters
            .iter()
            .map(|waiter| layout.waves[waiter.value])
            .min()
        {
            layout.waves[gate.id] = first.saturating_sub(1);
        }
    }
    layout
}

/// How many waves into a tier each of its components goes. Each phase is a problem of its own.
fn delays(
    graph: &Graph,
    app: &App,
    components: &Components,
    durations: &[u64],
    tier: &[usize],
    budget: &mut Budget,
) -> Vec<i64> {
    let ids = |component: usize| {
        components.nodes[component]
            .iter()
            .copied()
            .filter(|&node| node < app.resources.len())
    };
    let phases: Vec<Phases> = tier
        .iter()
        .map(|&component| {
            ids(component)
                .flat_map(|id| app[id].phases.iter())
                .collect()
        })
        .collect();
    let mut delays = vec![0; tier.len()];
    for phase in Phase::ALL {
        // A hook of several phases would tie their problems together, so its phases stay as early as they can be.
        if phases
            .iter()
            .any(|phases| phases.contains(phase) && *phases != phase.into())
        {
            continue;
        }
        let is_hub = |at: usize| ids(tier[at]).next().is_none();
        let members: Vec<usize> = (0..tier.len())
            .filter(|&at| phases[at].contains(phase) || is_hub(at))
            .collect();
        let position: HashMap<usize, usize> = members
            .iter()
            .enumerate()
            .map(|(unit, &at)| (tier[at], unit))
            .collect();
        let unit = |&at: &usize| Unit {
            takes: ids(tier[at]).map(|id| durations[id]).max(),
            needs: components
                .before(graph, tier[at])
                .filter_map(|(other, gap)| Some((*position.get(&other)?, gap > 0)))
                .collect(),
        };
        let waves = fastest::schedule(&members.iter().map(unit).collect::<Vec<_>>(), budget);
        members
            .iter()
            .zip(waves)
            .filter(|(at, _)| !is_hub(**at))
            .for_each(|(&at, wave)| delays[at] = wave);
    }
    delays
}
