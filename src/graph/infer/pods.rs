//! What a pod can't start without.

use std::collections::HashMap;

use super::rbac::Rights;
use super::{IfBroken, Inference, rule};
use crate::app::pod;
use crate::graph::group::Group;

/// Kubernetes and OpenShift put these in every namespace.
const ALWAYS_THERE: [&str; 2] = ["kube-root-ca.crt", "openshift-service-ca.crt"];

pub fn add(inference: &mut Inference, rights: &Rights) {
    let app = inference.app;
    let (uses, granted, produced) = (
        rule("pod-uses"),
        rule("pod-rights"),
        rule("secret-producer"),
    );
    let mut grants: HashMap<(&str, &str), Group> = HashMap::new();
    for (id, resource) in app.iter().filter(|(_, resource)| !resource.is_gate) {
        let Some(template) = pod::template(resource) else {
            continue;
        };
        let broken = IfBroken::warn_if(pod::starts_pods(resource));
        for used in pod::uses(resource)
            .into_iter()
            .filter(|used| !used.optional && used.kind != "PersistentVolumeClaim")
        {
            let object = app.find(used.group, used.kind, resource.scope(), used.name);
            let producer = (used.kind == "Secret")
                .then(|| app.producer(resource.scope(), used.name))
                .flatten();
            inference.follow_one(uses, id, object, broken);
            inference.follow_one(produced, id, producer, broken);
            let is_config =
                matches!(used.kind, "Secret" | "ConfigMap") && !ALWAYS_THERE.contains(&used.name);
            if is_config && object.or(producer).is_none() {
                inference.unsupplied.push(id);
            }
        }
        inference.follow(uses, id, &mut Group::new(app, pod::claims(app, id)), broken);

        let account = (resource.scope(), pod::service_account(template));
        let group = grants.entry(account).or_insert_with(|| {
            let grants = rights
                .of(account)
                .iter()
                .flat_map(|grant| [Some(grant.binding), grant.role]);
            Group::new(app, grants.flatten().collect())
        });
        inference.follow(granted, id, group, broken);
    }
}
