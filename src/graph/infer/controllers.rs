//! An object turns healthy only once its controller runs. RBAC shows which workload that is.

use std::collections::HashMap;

use super::rbac::Rights;
use super::{IfBroken, Inference, rule};
use crate::app::{App, Id, Resource, pod};
use crate::argocd::health;
use crate::graph::group::Group;
use crate::yaml::Value;

/// An API group, a resource or `*`, and the namespace in which the right holds, if not in all.
type Right<'a> = (&'a str, &'a str, Option<&'a str>);

/// The right to create volumes, which is not one to update a status.
const VOLUMES: Right = ("", "create persistentvolumes", None);

/// `stored` are the objects whose volumes come from a StorageClass of this app.
pub fn add(inference: &mut Inference, rights: &Rights, stored: &[Id]) {
    let app = inference.app;
    let mut holders = holders(app, rights);
    if let Some(provisioners) = holders.get_mut(&VOLUMES) {
        stored.iter().for_each(|&id| {
            inference.follow(rule("provisioner"), id, provisioners, IfBroken::Harmless)
        });
    }
    let mut checked = HashMap::new();
    for (id, resource) in app
        .iter()
        .filter(|(_, one)| one.is_custom() || one.kind == "Ingress" || is_load_balancer(one))
    {
        let rule = rule(if resource.is_custom() {
            "controller"
        } else {
            "address-controller"
        });
        let (group, plural) = (
            resource.group.as_str(),
            app.kinds[resource.kind_id].plural.as_str(),
        );
        let places = [None]
            .into_iter()
            .chain(resource.namespace.as_deref().map(Some));
        for right in places.flat_map(|place| [(group, plural, place), (group, "*", place)]) {
            let Some(controllers) = holders.get_mut(&right) else {
                continue;
            };
            let is_checked =
                || health::is_checked(group, &resource.kind, &app.settings.order.health_checked);
            inference.follow(
                rule,
                id,
                controllers,
                IfBroken::warn_if(*checked.entry(resource.kind_id).or_insert_with(is_checked)),
            );
            // Its address may come from a pool that a custom resource sets up.
            inference
                .unsupplied
                .extend(is_load_balancer(resource).then_some(id));
        }
    }
}

fn is_load_balancer(resource: &Resource) -> bool {
    resource.is("", "Service")
        && resource.object.root().text_at("spec.type") == Some("LoadBalancer")
}

/// The workloads that hold each right.
fn holders<'a>(app: &'a App, rights: &Rights<'a>) -> HashMap<Right<'a>, Group> {
    let mut accounts: HashMap<(&str, &str), Vec<Id>> = HashMap::new();
    for (id, resource) in app.iter().filter(|(_, resource)| pod::serves(resource)) {
        let account = pod::template(resource)
            .map(pod::service_account)
            .unwrap_or_default();
        accounts
            .entry((resource.scope(), account))
            .or_default()
            .push(id);
    }
    let mut roles: HashMap<Id, Vec<(&str, &str)>> = HashMap::new();
    let mut holders: HashMap<Right, Vec<Id>> = HashMap::new();
    for (account, workloads) in accounts {
        for (binding, role) in rights
            .of(account)
            .iter()
            .filter_map(|grant| Some((grant.binding, grant.role?)))
        {
            for &(group, resource) in roles
                .entry(role)
                .or_insert_with(|| controlled(app[role].object.root()))
                .iter()
            {
                holders
                    .entry((group, resource, app[binding].namespace.as_deref()))
                    .or_default()
                    .extend(&workloads);
            }
        }
    }
    holders
        .into_iter()
        .map(|(right, workloads)| (right, Group::new(app, workloads)))
        .collect()
}

/// The resources whose status a role may update. A rule for every API group is an administrator's, and doesn't count.
fn controlled(role: Value<'_>) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for rule in role.all("rules") {
        let [groups, resources, verbs] = ["apiGroups", "resources", "verbs"].map(|key| {
            rule.all(key)
                .into_iter()
                .filter_map(Value::text)
                .collect::<Vec<_>>()
        });
        let may = |verb| verbs.contains(&verb) || verbs.contains(&"*");
        let statuses = resources.iter().filter_map(|&name| {
            name.strip_suffix("/status")
                .or((name == "*").then_some(name))
        });
        for resource in statuses.filter(|_| may("update") || may("patch")) {
            found.extend(
                groups
                    .iter()
                    .filter(|&&group| group != "*")
                    .map(|&group| (group, resource)),
            );
        }
        if may("create") && groups.contains(&"") && resources.contains(&"persistentvolumes") {
            found.push((VOLUMES.0, VOLUMES.1));
        }
    }
    found
}
