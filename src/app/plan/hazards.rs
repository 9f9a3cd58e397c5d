//! Warnings about objects that a wave waits for, but that can't turn healthy there.

use super::model::Plan;
use super::steps;
use crate::app::claims::Claim;
use crate::app::model::App;
use crate::app::resource::Resource;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;

pub fn report(app: &App, plan: &Plan, findings: &mut Vec<Finding>) {
    let is_awaited = steps::awaited_items(app, &plan.steps);
    for (&id, claim) in &app.claims.applied {
        if !app[id].declared.opts_out && !claim.binds_alone {
            findings.extend(unbound_claim(app, plan, id, claim, is_awaited[id]));
        }
    }
    for (id, resource) in app.catalog.iter() {
        if resource.profile.is_suspended
            && resource.has_health_check
            && is_awaited[id]
            && !resource.declared.opts_out
        {
            findings.push(suspended(resource, plan.waves[id]));
        }
    }
}

fn unbound_claim(
    app: &App,
    plan: &Plan,
    id: ItemId,
    claim: &Claim,
    is_awaited: bool,
) -> Option<Finding> {
    let (resource, wave) = (&app[id], plan.waves[id]);
    let first = claim
        .consumers
        .iter()
        .copied()
        .min_by_key(|&consumer| plan.waves[consumer]);
    let has_pod_in_time = first.is_some_and(|first| plan.waves[first] <= wave);
    let had_pod_earlier = claim
        .idle_consumers
        .iter()
        .any(|&consumer| app[consumer].phases.first() < resource.phases.first());
    let was_put_last = first.is_none() && plan.moves(app, id) && !resource.asks_for_order();
    if has_pod_in_time || had_pod_earlier || !(is_awaited || was_put_last) {
        return None;
    }

    let why = match (first, claim.idle_consumers.first()) {
        (Some(first), _) => format!(
            "its first consumer, {}, comes only in wave {}",
            app[first].label, plan.waves[first]
        ),
        (None, Some(&idle)) => format!("{} starts no pod with it in this phase", app[idle].label),
        (None, None) => "no pod of this app mounts it".to_owned(),
    };
    let first = first.map(|first| app[first].label.clone());
    let help = match &first {
        Some(first) => format!(
            "give it `argocd-dag/same-wave-as: {first}`, and let nothing before that depend on it"
        ),
        None => "give it `argocd-dag/same-wave-as` whatever uses it, or else \
                 `argocd-dag/last: \"true\"`"
            .to_owned(),
    };
    let label = &resource.label;
    let message = if is_awaited {
        format!("{label} may stay Pending in wave {wave} and hold up the sync: {why}")
    } else {
        format!("{label} goes in the last wave, since it may stay Pending: {why}")
    };
    let finding = Finding::warning(Code::UnboundClaim, message)
        .at(resource.wave_span())
        .help(help)
        .help("if its StorageClass binds at once, give it `argocd-dag/infer: \"false\"`");
    Some(finding.about(resource.key(), first))
}

fn suspended(resource: &Resource, wave: i64) -> Finding {
    let label = &resource.label;
    let message =
        format!("{label} is paused or suspended, and the sync waits for it in wave {wave}");
    Finding::warning(Code::WaveHazard, message)
        .at(resource.wave_span())
        .help("resume it, or let it go in the last wave: no hook, later wave or dependent may follow it")
        .about(resource.key(), None)
}
