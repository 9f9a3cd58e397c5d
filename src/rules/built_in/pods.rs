//! What a pod can't start without, and what it offers once it runs.

use std::sync::Arc;

use super::lookup::BuiltInRules;
use crate::k8s::labels;
use crate::k8s::pod::{PodSpec, Use};
use crate::k8s::rbac::Account;
use crate::k8s::well_known::{CLAIM, CONFIG_MAP, SECRET};
use crate::rules::need::{IfBroken, IfUnmet, Need, ObjectName, Target};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::provision::Provision;
use crate::rules::rule::BuiltIn;
use crate::yaml::Value;

/// Kubernetes and OpenShift put these in every namespace.
const ALWAYS_THERE: [&str; 2] = ["kube-root-ca.crt", "openshift-service-ca.crt"];

pub fn read_pods(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let Some(pod) = facts.pod else {
        return;
    };
    let if_broken = IfBroken::warn_if(pod.starts);
    for used in &pod.uses {
        if !used.optional && used.kind != CLAIM {
            profile
                .needs
                .push(need_of(rules, used, facts.namespace, if_broken));
        }
    }
    if pod.uses.iter().any(|used| used.kind == CLAIM) || !facts.volumes.template_names.is_empty() {
        profile.needs.push(Need::new(
            &rules[BuiltIn::PodUses],
            Target::Claims,
            if_broken,
        ));
    }
    let account = Account {
        namespace: facts.namespace.to_owned(),
        name: pod.service_account.clone(),
    };
    profile.needs.push(Need::new(
        &rules[BuiltIn::PodRights],
        Target::Rights(account),
        if_broken,
    ));

    let template = pod.template(facts.object);
    if pod.serves {
        profile.provides.push(running_pods(pod, template));
    }
}

fn need_of(rules: &BuiltInRules, used: &Use, namespace: &str, if_broken: IfBroken) -> Need {
    let object = ObjectName::new(used.kind.clone(), namespace, &used.name);
    let target = if used.kind == SECRET {
        Target::ObjectOrProducer(object, Arc::clone(&rules[BuiltIn::SecretProducer]))
    } else {
        Target::Object(object)
    };
    let mut need = Need::new(&rules[BuiltIn::PodUses], target, if_broken);
    let is_config = used.kind == SECRET || used.kind == CONFIG_MAP;
    if is_config && !ALWAYS_THERE.contains(&used.name.as_str()) {
        need.if_unmet = IfUnmet::SeekSupplier;
    }
    need
}

fn running_pods(pod: &PodSpec, template: Value) -> Provision {
    let labels = labels::pairs(template.at("metadata.labels")).into_iter();
    Provision::Pods {
        service_account: pod.service_account.clone(),
        labels: labels
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect(),
    }
}
