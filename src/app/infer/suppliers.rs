//! What needs something that the render doesn't show is not before the custom resources that may
//! supply it.
//!
//! Those that wait for it are left out. To list them for each object would take quadratic time, so
//! a shared hub is used wherever it is safe: for suppliers that wait for no such object, and for
//! objects that no supplier waits for. Only the rest are paired one by one.

use super::inference::Inference;
use crate::graph::group::Group;
use crate::graph::{ByNode, Graph, ItemId, Link, Role};
use crate::rules::{BuiltIn, IfBroken};

/// How many nodes may be visited, and pairs made, where no hub can be shared.
const EFFORT: usize = 2_000_000;
const PAIRS: usize = 20_000;

pub fn add(inference: &mut Inference, unsupplied: &[ItemId]) {
    let (app, graph) = (inference.app, &inference.graph);
    let mut needers: Vec<ItemId> = unsupplied
        .iter()
        .copied()
        .filter(|&id| app[id].may_move())
        .collect();
    needers.sort_unstable();
    needers.dedup();
    let suppliers = app
        .catalog
        .iter()
        .filter(|(_, resource)| resource.may_supply());
    let suppliers: Vec<ItemId> = suppliers.map(|(id, _)| id).collect();
    if needers.is_empty() || suppliers.is_empty() {
        return;
    }

    let waits = |link: &Link| is_wait(graph, link);
    let follows_needer = graph.descendants(needers.iter().map(|id| id.node()), waits);
    let precedes_supplier = graph.ancestors(suppliers.iter().map(|id| id.node()), waits);
    let barriers = graph
        .nodes()
        .filter(|&node| graph.role(node) == Role::Barrier);
    let is_last = graph.descendants(barriers, waits);

    let (waiting, free): (Vec<ItemId>, Vec<ItemId>) = suppliers
        .into_iter()
        .partition(|id| follows_needer[id.node()]);
    let awaited_needers = needers
        .iter()
        .copied()
        .filter(|id| precedes_supplier[id.node()]);
    let pairs = pair_up(graph, awaited_needers, &waiting);
    let mut free = split_off_lasts(graph, free, &is_last);
    let mut waiting = split_off_lasts(graph, waiting, &is_last);

    let rule = &inference.rules[BuiltIn::Supplier];
    for id in needers {
        for group in &mut free {
            inference.follow(rule, id, group, IfBroken::Harmless);
        }
        if !precedes_supplier[id.node()] {
            for group in &mut waiting {
                inference.follow(rule, id, group, IfBroken::Harmless);
            }
        }
    }
    for (id, supplier) in pairs {
        inference.follow_one(rule, id, supplier, IfBroken::Harmless);
    }
    inference.admit();
}

/// An object that merely goes last doesn't wait for any object in particular.
fn is_wait(graph: &Graph, link: &Link) -> bool {
    graph.role(link.later) != Role::Barrier
}

/// A resource that only names an object may still be what supplies it. The two then share a wave.
fn is_guess(link: &Link) -> bool {
    link.reason.rule().is_some_and(|rule| rule.guess)
}

/// Each needer, with each of the suppliers that doesn't wait for it.
fn pair_up(
    graph: &Graph,
    needers: impl Iterator<Item = ItemId>,
    suppliers: &[ItemId],
) -> Vec<(ItemId, ItemId)> {
    let mut effort = 0;
    let mut pairs = Vec::new();
    for needer in needers {
        effort += graph.node_count();
        if effort > EFFORT || pairs.len() > PAIRS {
            break;
        }
        let waits_for_it = graph.descendants([needer.node()], |link| {
            is_wait(graph, link) && !is_guess(link)
        });
        for &supplier in suppliers {
            if !waits_for_it[supplier.node()] {
                pairs.push((needer, supplier));
            }
        }
    }
    pairs
}

/// An edge from a `last` object may have to be dropped, and must not take others with it.
fn split_off_lasts(graph: &Graph, ids: Vec<ItemId>, is_last: &ByNode<bool>) -> [Group; 2] {
    let (lasts, others) = ids.into_iter().partition(|id| is_last[id.node()]);
    [Group::new(graph, lasts), Group::new(graph, others)]
}
