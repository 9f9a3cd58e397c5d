//! The needs that nothing in an app meets, and that another app may.

use std::collections::HashSet;

use super::finder::{Finder, Policy};
use super::guesses::hosts;
use super::matches::Unmet;
use crate::app::model::App;
use crate::app::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::well_known::{CLAIM, CONFIG_MAP};
use crate::rules::{BuiltIn, IfBroken, Need, ObjectName, RuleSet, Scope, Target};

/// How many of the unknown hosts in one ConfigMap are looked for in other apps.
const MOST_HOSTS: usize = 256;

pub struct OpenNeed<Id = ItemId> {
    pub needer: Id,
    pub need: Need,
    /// For a host, the label of the ConfigMap that names it.
    pub config_map: Option<String>,
}

/// The needs that another app may meet. `unmet` is what the matcher found no provider for.
pub fn open_needs(app: &App, rules: &RuleSet, unmet: &[Unmet]) -> Vec<OpenNeed> {
    let mut needs = Vec::new();
    let mut add = |needer, need| {
        needs.push(OpenNeed {
            needer,
            need,
            config_map: None,
        });
    };
    for unmet in unmet.iter().filter(|it| may_be_met_outside(it.need(app))) {
        add(unmet.needer, unmet.need(app).clone());
    }
    for (id, resource) in app.catalog.iter() {
        for need in claims_from_outside(app, resource) {
            add(id, need);
        }
    }
    needs.extend(hosts_in_config_maps(app, rules));
    needs
}

/// The needs for the hosts that ConfigMaps name. Of the pods that share a ConfigMap, the earliest
/// stands for all.
fn hosts_in_config_maps(app: &App, rules: &RuleSet) -> Vec<OpenNeed> {
    let catalog = &app.catalog;
    let finder = Finder::new(catalog, &[], Policy::WITHIN_APP);
    let mut users: Vec<(ItemId, &Resource)> = catalog
        .iter()
        .filter(|(_, it)| it.is_applied() && it.pod.is_some())
        .collect();
    users.sort_by_key(|(_, user)| user.written_place());

    let mut seen = HashSet::new();
    let mut needs = Vec::new();
    for (needer, user) in users {
        let uses = user.pod.iter().flat_map(|pod| &pod.uses);
        for used in uses.filter(|used| used.kind == CONFIG_MAP) {
            let Some(config_map) = catalog
                .find(&CONFIG_MAP, user.scope(), &used.name)
                .filter(|&id| seen.insert(id))
            else {
                continue;
            };
            let hosts = hosts::named_in(&catalog[config_map]).into_iter();
            let unknown = hosts.filter(|host| hosts::service(&finder, host).is_none());
            needs.extend(unknown.take(MOST_HOSTS).map(|host| OpenNeed {
                needer,
                need: Need::new(
                    &rules[BuiltIn::ServiceHost],
                    Target::Host(host),
                    IfBroken::Harmless,
                ),
                config_map: Some(catalog[config_map].label.clone()),
            }));
        }
    }
    needs
}

/// A need for each claim that a pod mounts and its app lacks. Within an app, all the claims of a pod
/// are one need.
fn claims_from_outside(app: &App, resource: &Resource) -> Vec<Need> {
    let is_for_claims =
        |need: &&Need| matches!(need.target, Target::Claims) && need.rule.is(BuiltIn::PodUses);
    let Some(need) = resource.profile.needs.iter().find(is_for_claims) else {
        return Vec::new();
    };
    let mut needs = Vec::new();
    for used in resource.pod.iter().flat_map(|pod| &pod.uses) {
        let namespace = resource.scope();
        if used.kind == CLAIM && app.catalog.find(&CLAIM, namespace, &used.name).is_none() {
            let claim = ObjectName {
                kind: CLAIM,
                scope: Scope::Within(namespace.to_owned()),
                name: used.name.clone(),
            };
            needs.push(Need {
                target: Target::Object(claim),
                ..need.clone()
            });
        }
    }
    needs
}

/// Whether another app may meet a need. The other targets are about an object's neighbours in its
/// own app.
fn may_be_met_outside(need: &Need) -> bool {
    !matches!(
        need.target,
        Target::Backends(_) | Target::Rights(_) | Target::Claims | Target::EndOfTier
    )
}
