//! Objects that a wave waits for, but that can't turn healthy there.

use crate::app::model::App;
use crate::app::plan::Plan;
use crate::app::resource::Resource;
use crate::argocd::IGNORE_HEALTH;
use crate::finding::{Code, Finding};
use crate::graph::{ByItem, Graph, ItemId, Order};
use crate::rules::Provision;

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
