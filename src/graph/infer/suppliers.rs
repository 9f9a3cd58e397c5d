//! What needs something that the render doesn't show is not before the custom resources that may supply it.
//!
//! Those that wait for it are left out. To list them for each object would take quadratic time, so the objects are
//! split in two: where no custom resource waits for one, or none of these objects is ahead of a custom resource, a
//! shared hub is safe. Only the rest are paired one by one.

use super::{IfBroken, Inference, late, rule};
use crate::app::{Id, pod};
use crate::graph::group::Group;
use crate::graph::{Link, Role};

/// Nodes that may be visited, and pairs that may be made, for the rest.
const EFFORT: usize = 2_000_000;
const PAIRS: usize = 20_000;

pub fn add(inference: &mut Inference) {
    let app = inference.app;
    let mut needy: Vec<Id> = inference
        .unsupplied
        .iter()
        .copied()
        .filter(|&id| inference.may_move(id))
        .collect();
    needy.sort_unstable();
    needy.dedup();
    let may_supply = |&id: &Id| {
        let one = &app[id];
        let is_route = one.kind.ends_with("Route");
        one.is_custom()
            && one.kind != "AppProject"
            && !is_route
            && !late::is_autoscaler(one)
            && pod::template(one).is_none()
    };
    let suppliers: Vec<Id> = (0..app.resources.len()).filter(may_supply).collect();
    if needy.is_empty() || suppliers.is_empty() {
        return;
    }
    let graph = &*inference.graph;
    // To be last is not to wait for each object in particular.
    let waits = |link: &Link| graph.role(link.later) != Role::Barrier;
    let after_needy = graph.descendants(needy.iter().copied(), waits);
    let before_supplier = graph.ancestors(suppliers.iter().copied(), waits);
    let barriers = (0..graph.len()).filter(|&node| graph.role(node) == Role::Barrier);
    let last = graph.descendants(barriers, waits);

    let (bound, free): (Vec<Id>, Vec<Id>) = suppliers.into_iter().partition(|&id| after_needy[id]);
    let (mut effort, mut pairs) = (0, Vec::new());
    for &id in needy.iter().filter(|&&id| before_supplier[id]) {
        effort += graph.len();
        if effort > EFFORT || pairs.len() > PAIRS {
            break;
        }
        let waiting = graph.descendants([id], waits);
        pairs.extend(
            bound
                .iter()
                .filter(|&&other| !waiting[other])
                .map(|&other| (id, other)),
        );
    }
    // An edge from a `last` object may have to be dropped, and must not take others with it.
    let [mut free, mut bound] = [free, bound].map(|ids| {
        let (lasts, others) = ids.into_iter().partition(|&id| last[id]);
        [lasts, others].map(|ids| Group::new(app, ids))
    });
    let rule = rule("supplier");
    for &id in &needy {
        for group in free
            .iter_mut()
            .chain(bound.iter_mut().filter(|_| !before_supplier[id]))
        {
            inference.follow(rule, id, group, IfBroken::Harmless);
        }
    }
    pairs
        .into_iter()
        .for_each(|(id, other)| inference.follow_one(rule, id, Some(other), IfBroken::Harmless));
    inference.admit();
}
