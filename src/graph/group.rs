//! A set of objects that many others may follow, at the cost of few edges.
//!
//! Any part of the set is covered by a logarithmic number of hubs, each for a half, a quarter, … of it, which are
//! made on demand and shared. So "all of them but myself" costs about as little as "all of them".

use std::collections::HashMap;
use std::ops::Range;

use super::{Graph, Node, Role};
use crate::app::{App, Id};
use crate::argocd::phase::Phases;

/// So few get an edge each, which reads better in a picture and can be dropped one by one.
pub const FEW: usize = 8;

pub struct Group {
    /// Sorted by phases, then by tier.
    pub members: Vec<Id>,
    /// The stretches of `members` that share their phases.
    pub runs: Vec<(Phases, Range<usize>)>,
    hubs: HashMap<Range<usize>, Node>,
}

fn key(app: &App, id: Id) -> (Phases, Option<i64>, Id) {
    (app[id].phases, app[id].tier, id)
}

impl Group {
    pub fn new(app: &App, mut members: Vec<Id>) -> Self {
        members.sort_unstable_by_key(|&id| key(app, id));
        members.dedup();
        let mut from = 0;
        let run = |run: &[Id]| {
            from += run.len();
            (app[run[0]].phases, from - run.len()..from)
        };
        let runs = members
            .chunk_by(|&one, &other| app[one].phases == app[other].phases)
            .map(run)
            .collect();
        Self {
            members,
            runs,
            hubs: HashMap::new(),
        }
    }

    /// Where these objects stand among the members, in order.
    pub fn positions(&self, app: &App, ids: impl IntoIterator<Item = Id>) -> Vec<usize> {
        let position = |id| {
            self.members
                .binary_search_by_key(&key(app, id), |&member| key(app, member))
                .ok()
        };
        let mut positions: Vec<usize> = ids.into_iter().filter_map(position).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Nodes that together stand for the wanted members, but for those at the positions in `except`.
    pub fn cover(
        &mut self,
        graph: &mut Graph,
        wanted: Range<usize>,
        except: &[usize],
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        let mut parts: Vec<_> = self.runs.iter().map(|run| run.1.clone()).collect();
        while let Some(part) = parts.pop() {
            let shared = part.start.max(wanted.start)..part.end.min(wanted.end);
            let excepted = except
                .get(except.partition_point(|&at| at < part.start))
                .is_some_and(|&at| at < part.end);
            if shared.len() <= FEW {
                nodes.extend(
                    shared
                        .filter(|at| except.binary_search(at).is_err())
                        .map(|at| self.members[at]),
                );
            } else if shared == part && !excepted {
                let members = self.members[shared].iter().copied();
                nodes.push(
                    *self
                        .hubs
                        .entry(part)
                        .or_insert_with(|| graph.add_hub(Role::Group, members)),
                );
            } else {
                let middle = part.start.midpoint(part.end);
                parts.extend([middle..part.end, part.start..middle]);
            }
        }
        nodes
    }
}
