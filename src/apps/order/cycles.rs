//! Loops of declarations and gates, which no sync gets out of.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};

use petgraph::visit::EdgeRef;

use super::events::{Events, Moment, Wait};
use super::reach::Ranks;
use crate::apps::tree::AppId;

/// One loop of each strongly connected component. Each app in it waits for the next, and the last for the first.
pub fn declared_cycles(events: &Events) -> Vec<Vec<AppId>> {
    let ranks = Ranks::new(events, |_, wait| is_declared(wait));
    let mut reported = BTreeSet::new();
    let mut cycles = Vec::new();
    for edge in events.graph.edge_references() {
        let rank = ranks.of(edge.source());
        let is_written = matches!(edge.weight(), Wait::Gate | Wait::Declaration);
        if is_written && rank == ranks.of(edge.target()) && reported.insert(rank) {
            cycles.push(way_back(events, &ranks, edge.target(), edge.source()));
        }
    }
    cycles
}

/// Whether a wait is declared. The waits of parents are not, and hold only if Argo CD has a health
/// check for Applications.
fn is_declared(wait: Wait) -> bool {
    matches!(
        wait,
        Wait::Wave(_) | Wait::Creation | Wait::Gate | Wait::Declaration
    )
}

/// The apps on the shortest path between two milestones of one loop, starting from the later one.
fn way_back(events: &Events, ranks: &Ranks, from: Moment, to: Moment) -> Vec<AppId> {
    let graph = &events.graph;
    let mut came_from: HashMap<Moment, Moment> = HashMap::from([(from, from)]);
    let mut queue = VecDeque::from([from]);
    while !came_from.contains_key(&to)
        && let Some(moment) = queue.pop_front()
    {
        for edge in graph.edges(moment) {
            if is_declared(*edge.weight())
                && ranks.of(edge.target()) == ranks.of(from)
                && let Entry::Vacant(entry) = came_from.entry(edge.target())
            {
                entry.insert(moment);
                queue.push_back(edge.target());
            }
        }
    }
    let mut apps = vec![graph[from]];
    let mut moment = to;
    while moment != from {
        apps.push(graph[moment]);
        moment = came_from[&moment];
    }
    apps.dedup();
    if apps.len() > 1 && apps.last() == apps.first() {
        apps.pop();
    }
    apps
}
