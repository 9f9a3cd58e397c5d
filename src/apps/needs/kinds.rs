//! The apps that bring a custom kind, and the one that runs its controller.

use std::cmp::Reverse;

use super::index::ClusterIndex;
use super::provider::{Means, Providers, best, of_kind, providers};
use crate::k8s::kind::Kind;
use crate::k8s::well_known::{CONSTRAINT_TEMPLATE, CRD};
use crate::rules::Package;

/// Packages that are looked at for one word. A word that more have tells nothing.
const MOST_PACKAGES: usize = 64;

/// For a kind whose CRD no app shows: the surest sort of source that there is, and why.
pub fn sources<'a>(cluster: &ClusterIndex<'a>, kind: &Kind) -> (Providers<'a>, String) {
    let group = &kind.group;
    let makers = makers_of_crd(cluster, kind);
    if !makers.is_empty() {
        return (makers, "that brings its kind".to_owned());
    }
    let known = cluster.known_to_bring(group);
    if !known.is_empty() {
        return (known.to_vec(), format!("that is known to bring `{group}`"));
    }
    let because = format!("its name suggests that it brings `{group}`");
    (named_like(cluster, group), because)
}

/// What has `installs-crds`, or has the CRD as its product or by the table.
fn makers_of_crd<'a>(cluster: &ClusterIndex<'a>, kind: &Kind) -> Providers<'a> {
    let mut found = Vec::new();
    let installers = cluster.installed.get(kind.group.as_str());
    for (provider, crd) in installers.into_iter().flatten() {
        if crd.defines(kind) {
            found.push(*provider);
        }
    }
    let resource = kind.resource();
    found.extend(providers(&of_kind(cluster.anywhere(&resource), &CRD)));
    found.extend(cluster.brought(CRD.kind(), &resource));
    if kind.group == "constraints.gatekeeper.sh" {
        let templates = cluster.anywhere(&kind.kind.to_lowercase());
        found.extend(providers(&of_kind(templates, &CONSTRAINT_TEMPLATE)));
    }
    found
}

/// The package that shares the most words with the group, and has the fewest others.
fn named_like<'a>(cluster: &ClusterIndex<'a>, group: &str) -> Providers<'a> {
    let Some(wanted) = Package::for_group(group) else {
        return Vec::new();
    };
    let mut ranked = Vec::new();
    for word in &wanted.words {
        let with_word = cluster.packages.get(word).into_iter().flatten();
        for (provider, package) in with_word.take(MOST_PACKAGES) {
            let shared = package.words.intersection(&wanted.words).count();
            let others = package.words.len() - shared;
            // Any application may be a chart. Unless it says that it is an operator, it comes
            // second, and all of its name must fit.
            let is_doubtful = matches!(provider.by, Means::Chart(name) if !is_operator(name));
            if package.manager == wanted.manager && !(is_doubtful && others > 0) {
                ranked.push(((Reverse(shared), is_doubtful, others), *provider));
            }
        }
    }
    best(ranked)
}

fn is_operator(chart: &str) -> bool {
    let mut words = chart.split('-');
    words.any(|word| matches!(word, "operator" | "controller" | "crd" | "crds"))
}

/// The roles that may update the kind's status, if they are all of one app.
///
/// A right to a whole group is as often that of a backup tool or a dashboard. And many a product
/// may update routes, with nothing to tell whether it does.
pub fn controller<'a>(cluster: &ClusterIndex<'a>, kind: &'a Kind) -> Providers<'a> {
    let Some(roles) = cluster.controllers.get(&(&kind.group, &kind.plural)) else {
        return Vec::new();
    };
    let is_one_app = roles.iter().all(|role| role.app == roles[0].app);
    if !is_one_app || kind.group == "gateway.networking.k8s.io" {
        return Vec::new();
    }
    roles.clone()
}
