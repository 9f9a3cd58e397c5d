//! The rights that roles and bindings give. They show which workload is whose controller.

use crate::k8s::rbac::{Binding, PolicyRule};
use crate::k8s::well_known::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::provision::{Provision, StatusRights};

pub fn read_rbac(facts: ObjectFacts, profile: &mut Profile) {
    let root = facts.object.root();
    if facts.is(&ROLE_BINDING) || facts.is(&CLUSTER_ROLE_BINDING) {
        profile
            .provides
            .push(Provision::Binding(Binding::read(root, facts.namespace)));
    }
    if facts.is(&ROLE) || facts.is(&CLUSTER_ROLE) {
        for rule in root.all("rules") {
            let rule = PolicyRule::read(rule, "verbs");
            if let Some(rights) = status_rights(&rule) {
                profile.provides.push(Provision::StatusRights(rights));
            }
            if rule
                .resources
                .iter()
                .any(|resource| resource == "installplans")
                && (rule.covers("patch") || rule.covers("update"))
            {
                profile.provides.push(Provision::ApprovalRights);
            }
            if creates_volumes(&rule) {
                profile.provides.push(Provision::VolumeRights);
            }
        }
    }
}

fn status_rights(rule: &PolicyRule) -> Option<StatusRights> {
    if !rule.covers("update") && !rule.covers("patch") {
        return None;
    }
    let resources = rule
        .resources
        .iter()
        .filter_map(|resource| match resource.as_str() {
            "*" => Some("*"),
            other => other.strip_suffix("/status"),
        });
    let rights = StatusRights {
        // A rule for every API group is an administrator's, and doesn't count.
        groups: rule
            .groups
            .iter()
            .filter(|&group| group != "*")
            .cloned()
            .collect(),
        resources: resources.map(str::to_owned).collect(),
    };
    (!rights.groups.is_empty() && !rights.resources.is_empty()).then_some(rights)
}

fn creates_volumes(rule: &PolicyRule) -> bool {
    rule.covers("create")
        && rule.groups.iter().any(String::is_empty)
        && rule
            .resources
            .iter()
            .any(|resource| resource == "persistentvolumes")
}
