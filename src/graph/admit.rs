//! Adds the edges that rules ask for, as far as they close no cycle.

use std::collections::{BinaryHeap, HashMap};
use std::sync::Arc;

use super::cycle::Components;
use super::store::{ByNode, Graph, ItemId, NodeId, Order, Reason};
use crate::rules::Rule;

/// How many edges may be followed to tell which candidates can hold. Past this, one that is in
/// doubt is dropped.
const EFFORT: usize = 30_000_000;

/// An edge that a rule asks for.
#[derive(Clone)]
pub struct Candidate {
    pub earlier: NodeId,
    pub later: ItemId,
    pub order: Order,
    pub rule: Arc<Rule>,
}

/// What became of a candidate that could not hold as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It holds as "not before".
    Weakened,
    Dropped,
}

/// Adds the candidates in order of rule and then of item, and returns those that it refused. The
/// graph must have no cycle, and gets none.
pub fn admit(graph: &mut Graph, mut candidates: Vec<Candidate>) -> Vec<(Candidate, Refusal)> {
    if candidates.is_empty() {
        return Vec::new();
    }
    candidates.sort_by_key(|candidate| (candidate.rule.rank, candidate.later));
    candidates.dedup_by_key(|candidate| (candidate.rule.rank, candidate.later, candidate.earlier));

    // Nearly always they all hold, and one pass over the graph shows that.
    let checkpoint = graph.checkpoint();
    for candidate in &candidates {
        add(graph, candidate, candidate.order);
    }
    let components = Components::new(graph);
    let mut has_cycle = components.table(false);
    for link in components.contradictions(graph) {
        has_cycle[components.of(link.later)] = true;
    }
    if !has_cycle.contains(&true) {
        return Vec::new();
    }
    graph.rewind(checkpoint);

    // Only those within a component that has a cycle are tried one by one.
    let mut levels = Levels::new(graph, &components);
    let mut refused = Vec::new();
    for candidate in candidates {
        let component = components.of(candidate.later.node());
        let is_in_doubt = has_cycle[component] && components.of(candidate.earlier) == component;
        if !is_in_doubt || levels.make_room(graph, &candidate, candidate.order) {
            add(graph, &candidate, candidate.order);
        } else if candidate.order == Order::After
            && levels.make_room(graph, &candidate, Order::NotBefore)
        {
            add(graph, &candidate, Order::NotBefore);
            refused.push((candidate, Refusal::Weakened));
        } else {
            refused.push((candidate, Refusal::Dropped));
        }
    }
    refused
}

fn add(graph: &mut Graph, candidate: &Candidate, order: Order) {
    let reason = Reason::Inferred(Arc::clone(&candidate.rule));
    graph.add(candidate.earlier, candidate.later.node(), order, reason);
}

/// Waves that satisfy every edge so far, within each of the components that the graph would have
/// with all the candidates. A new edge can hold if it leaves such waves to be found.
struct Levels<'a> {
    components: &'a Components,
    level_of: ByNode<i64>,
    effort: usize,
}

impl<'a> Levels<'a> {
    fn new(graph: &Graph, components: &'a Components) -> Self {
        let present = Components::new(graph);
        let mut levels = present.table(0);
        for component in present.ids() {
            for earlier in present.predecessors(graph, component) {
                levels[component] = levels[component].max(levels[earlier.component] + earlier.gap);
            }
        }
        Self {
            components,
            level_of: present.spread(&levels),
            effort: 0,
        }
    }

    /// Raises the later end, and what follows it, far enough for a new edge. It fails if that would
    /// raise the earlier end too.
    fn make_room(&mut self, graph: &Graph, candidate: &Candidate, order: Order) -> bool {
        let (earlier, later) = (candidate.earlier, candidate.later.node());
        let first_rise = self.level_of[earlier] + order.gap().unwrap_or(0) - self.level_of[later];
        let mut raised: HashMap<NodeId, i64> = HashMap::new();
        // The largest rise first, so that each node is raised once.
        let mut rises = BinaryHeap::from([(first_rise, later)]);
        while let Some((rise, node)) = rises.pop()
            && rise > 0
        {
            if node == earlier || self.effort > EFFORT {
                return false;
            }
            if raised.contains_key(&node) {
                continue;
            }
            let level = self.level_of[node] + rise;
            raised.insert(node, level);
            for link in graph.after(node) {
                self.effort += 1;
                if self.components.contains(&link) {
                    let needed = level + link.order.gap().unwrap_or(0);
                    rises.push((needed - self.level_of[link.later], link.later));
                }
            }
        }
        for (node, level) in raised {
            self.level_of[node] = level;
        }
        true
    }
}
