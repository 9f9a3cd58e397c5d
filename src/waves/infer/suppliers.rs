//! Edges to the custom resources that may supply what the render doesn't show.
//!
//! A supplier that itself waits for the object is left out. To list those for each object would
//! take quadratic time, so a shared hub is used wherever it is safe: for suppliers that wait for no
//! such object, and for objects that no supplier waits for. Only the rest are paired one by one.
//!
//! A route follows its backends out of caution. Where a custom resource is declared to come after
//! the route, that would put it after the backends too, although it may be what supplies them. So
//! the backends follow it first.

use std::collections::{HashMap, HashSet};

use super::inference::Inference;
use super::placement;
use crate::graph::group::Group;
use crate::graph::{ByNode, Graph, ItemId, Link, Role};
use crate::rules::{BuiltIn, IfBroken};
use crate::waves::matching::{Match, Matches, Providers};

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

/// How many edges may be followed, and how many pairs made.
const ROUTE_EFFORT: usize = 200_000;

pub fn is_cautious(found: &Match) -> bool {
    found.rule.is(BuiltIn::RouteBackend) && found.if_broken == IfBroken::Harmless
}

pub fn add_for_routes(inference: &mut Inference, matches: &Matches, cautious: &[&Match]) {
    let unsupplied: HashSet<ItemId> = matches.unsupplied.iter().copied().collect();
    let rule = &inference.rules[BuiltIn::Supplier];
    let mut effort = ROUTE_EFFORT;
    for found in cautious {
        let backends = matches.members(&found.providers);
        for supplier in suppliers_after(inference, found.needer, &mut effort) {
            effort = effort.saturating_sub(backends.len());
            if effort == 0 {
                break;
            }
            for &backend in backends
                .iter()
                .filter(|backend| unsupplied.contains(backend))
            {
                inference.follow_one(rule, backend, supplier, IfBroken::Harmless);
            }
        }
    }
    inference.admit();
    let kept = without_hangs(inference, matches, cautious);
    inference.propose_matches(matches, kept);
    inference.admit();
}

/// A backend that may never turn healthy must go last, so a route that something waits for can't
/// follow it.
fn without_hangs<'m>(
    inference: &Inference,
    matches: &Matches,
    cautious: &[&'m Match],
) -> Vec<&'m Match> {
    let mut kept = cautious.to_vec();
    if matches.late.is_empty() {
        return kept;
    }
    let late: HashSet<ItemId> = matches.late.iter().copied().collect();
    let is_awaited = placement::awaited(&inference.graph);
    let mut by_set = HashMap::new();
    kept.retain(|found| {
        let backends = matches.members(&found.providers);
        let any_is_late = || backends.iter().any(|backend| late.contains(backend));
        let has_late_backend = match found.providers {
            Providers::One(_) => any_is_late(),
            Providers::Set(set) => *by_set.entry(set).or_insert_with(any_is_late),
        };
        !(has_late_backend && is_awaited[found.needer.node()])
    });
    kept
}

/// The search ends at a Job. One that waits for a route is there to call it, so it can't finish
/// without the backends, and what comes after it can't be what they need.
fn suppliers_after(inference: &Inference, route: ItemId, effort: &mut usize) -> Vec<ItemId> {
    let (app, graph) = (inference.app, &inference.graph);
    let mut suppliers = Vec::new();
    let mut seen = HashSet::from([route.node()]);
    let mut stack = vec![route.node()];
    while let Some(node) = stack.pop() {
        for link in graph.after(node) {
            *effort = effort.saturating_sub(1);
            if *effort == 0 {
                return suppliers;
            }
            if !seen.insert(link.later) {
                continue;
            }
            let item = graph.item(link.later);
            suppliers.extend(item.filter(|&id| app[id].may_supply()));
            if item.is_none_or(|id| app[id].pod.as_ref().is_none_or(|pod| pod.serves)) {
                stack.push(link.later);
            }
        }
    }
    suppliers
}
