//! The sync options that an ordered sync needs.

use crate::app::{App, Id, index, pod};
use crate::argocd::{self, PRUNE_LAST, SYNC_OPTIONS, kinds};
use crate::graph::{Graph, Reason};
use crate::k8s::manifest::Object;
use crate::schedule::Plan;
use crate::settings::Infer;

const SKIP_DRY_RUN: &str = "SkipDryRunOnMissingResource=true";

/// The option that each resource needs, if any.
pub fn needed(app: &App, graph: &Graph, plan: &Plan) -> Vec<Option<&'static str>> {
    if !app.is_ordered() {
        return vec![None; app.resources.len()];
    }
    let mut options: Vec<_> = (0..app.resources.len())
        .map(|id| lacks_type(app, graph, plan, id).then_some(SKIP_DRY_RUN))
        .collect();
    // A later sync would prune these ahead of the pod that still uses them, and for a claim wait for ever.
    if app.settings.order.infer != Infer::None
        && app
            .iter()
            .any(|(id, one)| plan.moves(app, id) && !one.is_gate)
    {
        let claims = (0..app.resources.len()).flat_map(|id| pod::claims(app, id));
        let hashed = app
            .iter()
            .filter(|(_, one)| index::unhashed(one).is_some())
            .map(|(id, _)| id);
        claims
            .chain(hashed)
            .filter(|&id| !app[id].is_hook)
            .for_each(|id| options[id] = Some(PRUNE_LAST));
    }
    options
}

/// Whether its kind may be unknown until an earlier wave has run. Argo CD would fail the sync before the first.
fn lacks_type(app: &App, graph: &Graph, plan: &Plan, id: Id) -> bool {
    let one = &app[id];
    let follows_template = || {
        let template = |reason: &Reason| matches!(reason, Reason::Inferred(rule) if rule.name == "constraint-template");
        let mut links = graph.before(id).filter(|link| template(&link.edge.reason));
        links.any(|link| {
            graph
                .members(link.earlier)
                .any(|other| plan.waves[other] < plan.waves[id])
        })
    };
    one.is_custom()
        && !kinds::is_argocd(&one.group, &one.kind)
        && (one.declared.needs() || !app.settings.gates.wait_for.is_empty() || follows_template())
        && app.crd(one.kind_id).is_none()
}

/// The object's options with one more, unless it already says something of that option.
pub fn merged(object: &Object, option: &str) -> Option<String> {
    let name = |option: &str| option.split('=').next().map(str::to_owned);
    let own: Vec<&str> = argocd::comma_list(object, SYNC_OPTIONS).collect();
    own.iter()
        .all(|other| name(other) != name(option))
        .then(|| [&own[..], &[option]].concat().join(","))
}
