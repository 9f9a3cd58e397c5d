//! Claims that a wave waits for, but that no pod binds there.

use crate::app::claims::Claim;
use crate::app::model::App;
use crate::app::plan::Plan;
use crate::app::resource::Resource;
use crate::finding::{Code, Finding, Severity};
use crate::graph::{ByItem, ItemId};
use crate::k8s::volumes::ClassName;

/// Parts of the names that clouds and local drivers give to classes that wait for a pod.
const WAITING_CLASSES: [&str; 11] = [
    "gp2", "gp3", "ebs", "-rwo", "managed-", "local", "hostpath", "lvm", "hcloud", "oci-bv",
    "thin-csi",
];

pub fn report_unbound_claims(
    app: &App,
    plan: &Plan,
    is_awaited: &ByItem<bool>,
    findings: &mut Vec<Finding>,
) {
    for (&id, claim) in &app.claims.applied {
        if !app[id].declared.opts_out && !claim.binds_alone {
            findings.extend(unbound(app, plan, id, claim, is_awaited[id]));
        }
    }
}

fn unbound(app: &App, plan: &Plan, id: ItemId, claim: &Claim, is_awaited: bool) -> Option<Finding> {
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
    let label = &resource.label;
    let message = if is_awaited {
        format!("{label} may stay Pending in wave {wave} and hold up the sync: {why}")
    } else {
        format!("{label} goes in the last wave, since it may stay Pending: {why}")
    };
    let first = first.map(|first| app[first].label.clone());
    let finding = Finding::new(severity(app, resource, claim), Code::UnboundClaim, message)
        .at(resource.wave_span())
        .help(fix(resource, first.as_deref()))
        .help("if its StorageClass binds at once, give it `argocd-dag/infer: \"false\"`");
    Some(finding.about(resource.key(), first))
}

/// A class of another app may bind at once, and a child app or an operator may mount the claim.
fn severity(app: &App, resource: &Resource, claim: &Claim) -> Severity {
    let class = resource
        .volumes
        .classes
        .first()
        .unwrap_or(&ClassName::Default);
    let is_mounted_here = !claim.consumers.is_empty() || !claim.idle_consumers.is_empty();
    let waits_for_a_pod = match class {
        _ if app.claims.storage_class(&app.catalog, class).is_some() => true,
        // The default class waits for a pod on every large cloud, and on most small clusters.
        ClassName::Default => true,
        ClassName::Named(name) => WAITING_CLASSES.iter().any(|part| name.contains(part)),
    };
    let may_be_mounted_elsewhere = !is_mounted_here && app.claims.may_have_other_pods;
    if waits_for_a_pod && !may_be_mounted_elsewhere {
        Severity::Warning
    } else {
        Severity::Note
    }
}

fn fix(claim: &Resource, first_consumer: Option<&str>) -> String {
    match first_consumer {
        Some(first) => format!(
            "give it `argocd-dag/same-wave-as: {first}`, and let nothing before that depend on it"
        ),
        None if claim.is_hook => {
            "it is a hook; remove its hook annotation, so that it goes with its pods".to_owned()
        }
        None => "give it `argocd-dag/same-wave-as` whatever uses it, or else \
                 `argocd-dag/last: \"true\"`"
            .to_owned(),
    }
}
