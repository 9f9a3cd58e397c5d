//! Adds the edges that rules ask for, as far as they close no loop with an "after" edge in it.

use std::collections::{BinaryHeap, HashMap};

use super::{Inference, Wish};
use crate::finding::Code;
use crate::graph::earliest::Components;
use crate::graph::{Graph, Node, Order, Reason};

/// Edges that may be followed to tell which wishes can hold. Past this, a wish that is in doubt is dropped.
const EFFORT: usize = 30_000_000;

impl Inference<'_> {
    /// Takes the wishes by rule and then by object, and returns those that had to be dropped.
    pub(super) fn admit(&mut self) -> Vec<Wish> {
        let mut wishes = std::mem::take(&mut self.wishes);
        wishes.sort_by_key(|wish| (wish.rule.rank, wish.later));
        wishes.dedup_by_key(|wish| (wish.rule.rank, wish.later, wish.earlier));
        if wishes.is_empty() {
            return wishes;
        }
        // Nearly always they all hold, and one pass over the graph shows that.
        let mark = self.graph.mark();
        wishes.iter().for_each(|wish| add(self.graph, wish));
        let knots = Components::of(self.graph);
        let mut is_knot = vec![false; knots.nodes.len()];
        for link in self
            .graph
            .links()
            .filter(|link| link.edge.order == Order::After && knots.holds(link))
        {
            is_knot[knots.of[link.later]] = true;
        }
        if !is_knot.contains(&true) {
            return Vec::new();
        }
        self.graph.rewind(mark);

        let mut levels = Levels::new(self.graph, &knots);
        let mut dropped = Vec::new();
        for wish in wishes {
            let in_doubt =
                knots.of[wish.earlier] == knots.of[wish.later] && is_knot[knots.of[wish.later]];
            let mut fits =
                |gap| !in_doubt || levels.make_room(self.graph, wish.earlier, wish.later, gap);
            if fits(i64::from(wish.order == Order::After)) {
                add(self.graph, &wish);
            } else if wish.order == Order::After && fits(0) {
                add(
                    self.graph,
                    &Wish {
                        order: Order::NotBefore,
                        ..wish
                    },
                );
                self.doubt(Code::RuleWeakened, wish.rule, wish.later, wish.earlier);
            } else {
                self.doubt(Code::RuleDropped, wish.rule, wish.later, wish.earlier);
                dropped.push(wish);
            }
        }
        dropped
    }
}

fn add(graph: &mut Graph, wish: &Wish) {
    graph.add(
        wish.earlier,
        wish.later,
        wish.order,
        Reason::Inferred(wish.rule),
    );
}

/// Waves that satisfy every edge so far within each knot. A new edge can hold if it leaves such waves to be found.
struct Levels<'a> {
    knots: &'a Components,
    of: Vec<i64>,
    effort: usize,
}

impl<'a> Levels<'a> {
    fn new(graph: &Graph, knots: &'a Components) -> Self {
        let components = Components::of(graph);
        let mut levels: Vec<i64> = Vec::new();
        for component in 0..components.nodes.len() {
            levels.push(
                components
                    .before(graph, component)
                    .map(|(earlier, gap)| levels[earlier] + gap)
                    .max()
                    .unwrap_or(0),
            );
        }
        Self {
            knots,
            of: components
                .of
                .iter()
                .map(|&component| levels[component])
                .collect(),
            effort: 0,
        }
    }

    /// Pushes `later` and what follows it back far enough for a new edge, unless that would push `earlier` too.
    fn make_room(&mut self, graph: &Graph, earlier: Node, later: Node, gap: i64) -> bool {
        let mut raised: HashMap<Node, i64> = HashMap::new();
        // The largest push first, so that each node is raised once.
        let mut pushes = BinaryHeap::from([(self.of[earlier] + gap - self.of[later], later)]);
        while let Some((push, node)) = pushes.pop().filter(|&(push, _)| push > 0) {
            if node == earlier || self.effort > EFFORT {
                return false;
            }
            if raised.contains_key(&node) {
                continue;
            }
            let level = self.of[node] + push;
            raised.insert(node, level);
            for link in graph
                .after(node)
                .inspect(|_| self.effort += 1)
                .filter(|link| self.knots.holds(link))
            {
                pushes.push((
                    level + link.gap().unwrap_or(0) - self.of[link.later],
                    link.later,
                ));
            }
        }
        raised
            .into_iter()
            .for_each(|(node, level)| self.of[node] = level);
        true
    }
}
