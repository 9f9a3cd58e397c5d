//! A set of items that many others may follow, at the cost of few edges.
//!
//! Any part of the set is covered by a logarithmic number of hubs, each for a half, a quarter, … of
//! it, which are made on demand and shared. So "all of them but myself" costs about as little as
//! "all of them".

use std::collections::HashMap;
use std::ops::Range;

use super::store::{Graph, ItemId, NodeId, Role};
use crate::argocd::phase::Phases;

/// Up to this many members get an edge each and no hub. That reads better in a picture, and they
/// can be dropped one by one.
pub const FEW: usize = 8;

pub struct Group {
    /// Sorted by phases, then by tier.
    members: Vec<ItemId>,
    runs: Vec<Run>,
    hubs: HashMap<Range<usize>, NodeId>,
}

/// The members that share their phases.
#[derive(Clone)]
pub struct Run {
    pub phases: Phases,
    pub positions: Range<usize>,
}

fn sort_key(graph: &Graph, id: ItemId) -> (Phases, Option<i64>, ItemId) {
    let item = graph.items()[id];
    (item.phases, item.tier, id)
}

impl Group {
    pub fn new(graph: &Graph, mut members: Vec<ItemId>) -> Self {
        members.sort_unstable_by_key(|&id| sort_key(graph, id));
        members.dedup();
        let phases = |id: ItemId| graph.items()[id].phases;
        let mut runs = Vec::new();
        let mut start = 0;
        for run in members.chunk_by(|&left, &right| phases(left) == phases(right)) {
            runs.push(Run {
                phases: phases(run[0]),
                positions: start..start + run.len(),
            });
            start += run.len();
        }
        Self {
            members,
            runs,
            hubs: HashMap::new(),
        }
    }

    pub fn members(&self) -> &[ItemId] {
        &self.members
    }

    pub fn runs(&self) -> Vec<Run> {
        self.runs.clone()
    }

    /// Where these items stand among the members, in order.
    pub fn positions(&self, graph: &Graph, ids: impl IntoIterator<Item = ItemId>) -> Vec<usize> {
        let key = |&id: &ItemId| sort_key(graph, id);
        let mut positions: Vec<usize> = ids
            .into_iter()
            .filter_map(|id| self.members.binary_search_by_key(&key(&id), key).ok())
            .collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Nodes that together stand for the members at the wanted positions, but for those in
    /// `except`, which is sorted.
    pub fn cover(
        &mut self,
        graph: &mut Graph,
        wanted: Range<usize>,
        except: &[usize],
    ) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        let mut parts: Vec<_> = self.runs.iter().map(|run| run.positions.clone()).collect();
        while let Some(part) = parts.pop() {
            let overlap = part.start.max(wanted.start)..part.end.min(wanted.end);
            if overlap.len() <= FEW {
                let positions = overlap.filter(|position| except.binary_search(position).is_err());
                nodes.extend(positions.map(|position| self.members[position].node()));
            } else if overlap == part && !any_within(except, &part) {
                let members = self.members[overlap].iter().copied();
                let hub = self.hubs.entry(part);
                nodes.push(*hub.or_insert_with(|| graph.add_hub(Role::Group, members)));
            } else {
                let middle = part.start.midpoint(part.end);
                parts.push(middle..part.end);
                parts.push(part.start..middle);
            }
        }
        nodes
    }
}

fn any_within(sorted: &[usize], range: &Range<usize>) -> bool {
    let first = sorted.partition_point(|&position| position < range.start);
    sorted
        .get(first)
        .is_some_and(|&position| position < range.end)
}
