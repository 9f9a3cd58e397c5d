//! Objects that a wave waits for but that can't turn healthy there, such as a claim that no pod
//! binds.

use crate::argocd::IGNORE_HEALTH;
use crate::finding::{Code, Finding, Severity};
use crate::graph::{ByItem, Graph, ItemId, Order};
use crate::k8s::pod::ClassName;
use crate::rules::Provision;
use crate::waves::app::App;
use crate::waves::claims::Claim;
use crate::waves::plan::Plan;
use crate::waves::resource::Resource;

const GO_LAST: &str = "let it go in the last wave: no hook, later wave or dependent may follow it";

pub fn report_never_healthy(
    app: &App,
    graph: &Graph,
    plan: &Plan,
    is_awaited: &ByItem<bool>,
    findings: &mut Vec<Finding>,
) {
    let own_application = app.own_application();
    let approver = first_approver(app, plan);
    for (id, resource) in app.catalog.iter() {
        if !is_awaited[id] || resource.declared.opts_out || !resource.can_hold_wave() {
            continue;
        }
        let hazard = |problem: &str, help: String| {
            let (label, wave) = (&resource.label, plan.waves[id]);
            let message = format!("{label} {problem}, and the sync waits for it in wave {wave}");
            let finding = Finding::warning(Code::WaveHazard, message).at(resource.wave_span());
            finding.help(help).about(resource.key(), None)
        };
        if resource.profile.is_suspended && resource.has_health_check {
            findings.push(hazard(
                "is paused or suspended",
                format!("resume it, or {GO_LAST}"),
            ));
        } else if resource.profile.awaits_approval {
            if approver.is_none_or(|approver| place(app, plan, approver) > place(app, plan, id)) {
                let help = format!(
                    "put what approves it in its wave, approve automatically, or {GO_LAST}"
                );
                findings.push(hazard("is Progressing until its manual approval", help));
            }
        } else if Some(id) == own_application {
            let help = format!(
                "use the health check of `argocd-dag docs install`, which knows this case, or \
                 {GO_LAST}"
            );
            findings.push(hazard(
                "is this app itself, which is not healthy while it syncs",
                help,
            ));
        } else if ignores_health_in_vain(graph, id, resource) {
            let problem = "has `ignore-healthcheck`, which changes only the app's health";
            findings.push(hazard(
                problem,
                format!("if it may stay unhealthy, {GO_LAST}"),
            ));
        }
    }
}

fn place(app: &App, plan: &Plan, id: ItemId) -> impl Ord {
    (app[id].phases.first(), plan.waves[id])
}

/// A Job that speaks of install plans, or else a role that may approve them.
fn first_approver(app: &App, plan: &Plan) -> Option<ItemId> {
    let (mut jobs, mut roles) = (Vec::new(), Vec::new());
    for (id, resource) in app
        .catalog
        .iter()
        .filter(|(_, resource)| resource.is_applied())
    {
        let profile = &resource.profile;
        if profile
            .command_words()
            .iter()
            .any(|word| word.to_lowercase().starts_with("installplan"))
        {
            jobs.push(id);
        }
        if profile
            .provides
            .iter()
            .any(|provision| matches!(provision, Provision::ApprovalRights))
        {
            roles.push(id);
        }
    }
    let approvers = if jobs.is_empty() { roles } else { jobs };
    approvers.into_iter().min_by_key(|&id| place(app, plan, id))
}

/// Whoever declares a dependency on it wants the wait.
fn ignores_health_in_vain(graph: &Graph, id: ItemId, resource: &Resource) -> bool {
    resource.object.annotation(IGNORE_HEALTH) == Some("true")
        && !graph
            .after(id.node())
            .any(|link| link.order == Order::After)
}

/// Reports each gate that waits for its own app to be Synced and Healthy, which can't happen until
/// the gate has passed.
pub fn report_own_gates(app: &App, findings: &mut Vec<Finding>) {
    for demand in app.gates.iter().filter_map(|gate| gate.demand.as_ref()) {
        let target = &demand.target;
        let is_own = target.resource == "applications.argoproj.io"
            && app.is_own_name(
                target.namespace.as_deref().unwrap_or_default(),
                &target.name,
            );
        if !is_own || target.conditions == ["create"] {
            continue;
        }
        let message = format!(
            "the gate for `{}` can never pass: that is this app itself",
            demand.text
        );
        let mut finding = Finding::warning(Code::BadGate, message)
            .at_item(demand.span.clone(), &demand.text)
            .help("remove the wait; within an app, `argocd-dag/depends-on` orders objects");
        for waiter in &demand.waiters {
            finding = finding.about(app[waiter.id].key(), demand.text.clone());
        }
        findings.push(finding);
    }
}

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
