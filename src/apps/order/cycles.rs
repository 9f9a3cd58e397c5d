//! Loops of declarations and gates, which no sync gets out of.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};

use petgraph::visit::EdgeRef;

use super::reach::Ranks;
use super::timeline::{Milestone, Timeline, Wait};
use crate::apps::tree::AppId;

/// One loop of each strongly connected component. Each app in it waits for the next, and the last for the first.
pub fn declared_cycles(timeline: &Timeline) -> Vec<Vec<AppId>> {
    let ranks = Ranks::new(timeline, |_, wait| is_declared(wait));
    let mut reported = BTreeSet::new();
    let mut cycles = Vec::new();
    for edge in timeline.graph.edge_references() {
        let rank = ranks.of(edge.source());
        let is_written = matches!(edge.weight(), Wait::Gate | Wait::Declaration);
        if is_written && rank == ranks.of(edge.target()) && reported.insert(rank) {
            cycles.push(way_back(timeline, &ranks, edge.target(), edge.source()));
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
fn way_back(timeline: &Timeline, ranks: &Ranks, from: Milestone, to: Milestone) -> Vec<AppId> {
    let graph = &timeline.graph;
    let mut came_from: HashMap<Milestone, Milestone> = HashMap::from([(from, from)]);
    let mut queue = VecDeque::from([from]);
    while !came_from.contains_key(&to)
        && let Some(milestone) = queue.pop_front()
    {
        for edge in graph.edges(milestone) {
            if is_declared(*edge.weight())
                && ranks.of(edge.target()) == ranks.of(from)
                && let Entry::Vacant(entry) = came_from.entry(edge.target())
            {
                entry.insert(milestone);
                queue.push_back(edge.target());
            }
        }
    }
    let mut apps = vec![graph[from]];
    let mut milestone = to;
    while milestone != from {
        apps.push(graph[milestone]);
        milestone = came_from[&milestone];
    }
    apps.dedup();
    if apps.len() > 1 && apps.last() == apps.first() {
        apps.pop();
    }
    apps
}
