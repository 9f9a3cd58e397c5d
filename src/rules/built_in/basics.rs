//! What any object needs: its Namespace, its CRD and its controller.

use super::lookup::BuiltInRules;
use crate::argocd::IGNORE_HEALTH;
use crate::k8s::well_known::NAMESPACE;
use crate::rules::need::{IfBroken, Need, ObjectName, Target};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::provision::Provision;
use crate::rules::rule::BuiltIn;

pub fn read_any_object(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let mut need = |rule, target, if_broken| {
        profile
            .needs
            .push(Need::new(&rules[rule], target, if_broken));
    };
    // Argo CD pulls a Namespace or a CRD forward, so a late one does no harm.
    if !facts.namespace.is_empty() {
        let namespace = ObjectName::new(NAMESPACE, "", facts.namespace);
        need(
            BuiltIn::Namespace,
            Target::Object(namespace),
            IfBroken::Harmless,
        );
    }
    let if_awaited = IfBroken::warn_if(facts.has_health_check);
    if facts.kind.is_custom() {
        need(BuiltIn::Crd, Target::Definition, IfBroken::Harmless);
        need(BuiltIn::Controller, Target::Controller, if_awaited);
    } else if facts.kind.kind == "Ingress" || profile.is_load_balancer {
        need(BuiltIn::AddressController, Target::Controller, if_awaited);
    }
    if profile.is_suspended || may_stay_unhealthy(facts) {
        need(BuiltIn::NeverHealthy, Target::EndOfTier, IfBroken::Harmless);
    }
    if may_supply(facts) {
        profile.provides.push(Provision::Unknown);
    }
}

fn may_stay_unhealthy(facts: ObjectFacts) -> bool {
    facts.is_autoscaler()
        || facts.kind.kind == "CronJob"
        || facts.object.annotation(IGNORE_HEALTH) == Some("true")
}

fn may_supply(facts: ObjectFacts) -> bool {
    let kind = &facts.kind.kind;
    facts.kind.is_custom()
        && kind != "AppProject"
        && !kind.ends_with("Route")
        && !facts.is_autoscaler()
        && facts.pod.is_none()
}
