//! The chain of dependencies that takes longest, which no schedule can beat.

use super::components::Components;
use super::ids::{ByItem, ItemId};
use super::store::Graph;
use crate::argocd::phase::Phase;

#[derive(Default)]
pub struct CriticalPath {
    pub seconds: u64,
    /// The items on the path, first to last. Each starts once the one before is healthy, or once
    /// one that it may not precede is.
    pub ids: Vec<ItemId>,
}

/// A time, and the item that turns healthy then.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Finish {
    seconds: u64,
    item: Option<ItemId>,
}

/// The slowest chain. Hand-written waves play no part, but each phase waits for the one before. The
/// graph must have no cycle.
pub fn critical_path(graph: &Graph, durations: &ByItem<u64>) -> CriticalPath {
    let components = Components::new(graph);
    let mut path = CriticalPath::default();
    for phase in Phase::ALL {
        let part = within_phase(graph, &components, durations, phase);
        path.seconds += part.seconds;
        path.ids.extend(part.ids);
    }
    path
}

fn within_phase(
    graph: &Graph,
    components: &Components,
    durations: &ByItem<u64>,
    phase: Phase,
) -> CriticalPath {
    // When each component can start, and when it is healthy.
    let mut starts = components.table(Finish::default());
    let mut ends = components.table(Finish::default());
    for component in components.ids() {
        let mut start = Finish::default();
        let mut predecessors_end = None;
        for earlier in components.predecessors(graph, component) {
            let moments = if earlier.gap > 0 { &ends } else { &starts };
            start = start.max(moments[earlier.component]);
            predecessors_end = predecessors_end.max(Some(ends[earlier.component]));
        }
        // A hub is healthy once its members are.
        let is_hub = components.items(graph, component).next().is_none();
        let mut end = if is_hub { predecessors_end } else { None };
        for item in components.items(graph, component) {
            if graph.items()[item].phases.contains(phase) {
                let seconds = start.seconds + durations[item];
                end = end.max(Some(Finish {
                    seconds,
                    item: Some(item),
                }));
            }
        }
        starts[component] = start;
        ends[component] = end.unwrap_or(start);
    }

    let finish = ends.iter().copied().max().unwrap_or_default();
    let mut ids = Vec::new();
    let mut next = finish.item;
    while let Some(item) = next {
        ids.push(item);
        next = starts[components.of(item.node())].item;
    }
    ids.reverse();
    CriticalPath {
        seconds: finish.seconds,
        ids,
    }
}
