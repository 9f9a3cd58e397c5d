//! Objects that may never turn healthy go in the last wave of their tier, unless something depends on them.

use std::collections::{BTreeMap, HashSet};

use super::{Inference, rule};
use crate::app::{Id, Resource};
use crate::argocd::phase::Phase;
use crate::graph::earliest::earliest;
use crate::graph::{Order, Role};
use crate::yaml::Value;

pub fn is_autoscaler(resource: &Resource) -> bool {
    matches!(
        resource.kind.as_str(),
        "HorizontalPodAutoscaler" | "VerticalPodAutoscaler" | "ScaledObject" | "ScaledJob"
    )
}

/// Argo CD calls it Suspended, and waits for ever.
pub fn is_suspended(resource: &Resource) -> bool {
    let is_set = |path| resource.object.root().at(path).and_then(Value::as_bool) == Some(true);
    (is_set("spec.paused") || is_set("spec.suspend")) && resource.kind != "CronJob"
}

fn may_stay_unhealthy(resource: &Resource) -> bool {
    is_autoscaler(resource)
        || resource.kind == "CronJob"
        || is_suspended(resource)
        || resource
            .object
            .annotation("argocd.argoproj.io/ignore-healthcheck")
            == Some("true")
}

pub fn add(inference: &mut Inference) {
    let (app, graph) = (inference.app, &*inference.graph);
    let doubtful: HashSet<Id> = inference.doubtful.iter().copied().collect();
    let late = app.iter().filter(|&(id, one)| {
        inference.may_move(id) && (doubtful.contains(&id) || may_stay_unhealthy(one))
    });
    let mut late: Vec<Id> = late.map(|(id, _)| id).collect();
    if late.is_empty() {
        return;
    }
    let awaited = graph
        .links()
        .filter(|link| link.edge.order == Order::After)
        .map(|link| link.earlier);
    let needed = graph.ancestors(awaited, |_| true);
    late.retain(|&id| !needed[id]);

    let tiers = &earliest(graph, app).tiers;
    let places = |id: Id| app[id].phases.iter().map(move |phase| (phase, tiers[id]));
    let mut stages: BTreeMap<(Phase, i64), (Vec<Id>, Vec<Id>)> = BTreeMap::new();
    late.iter()
        .for_each(|&id| places(id).for_each(|place| stages.entry(place).or_default().0.push(id)));
    for (id, place) in
        (0..app.resources.len()).flat_map(|id| places(id).map(move |place| (id, place)))
    {
        stages
            .entry(place)
            .and_modify(|(_, members)| members.push(id));
    }
    for (late, members) in stages.into_values() {
        let barrier = inference.graph.add_hub(Role::Barrier, members);
        late.into_iter()
            .for_each(|id| inference.wish(rule("never-healthy"), id, [barrier], Order::NotBefore));
    }
    inference.admit();
}
