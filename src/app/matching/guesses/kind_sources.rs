//! The object that brings a kind for which the app has no CRD.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::app::catalog::Catalog;
use crate::argocd::kinds::is_argocd;
use crate::graph::ItemId;
use crate::k8s::kind::Kind;
use crate::k8s::kinds::KindId;
use crate::k8s::well_known::{CONSTRAINT_TEMPLATE, CRD};
use crate::rules::{Manager, Package, Provision};

/// Packages that are looked at for one word. A word that more have tells nothing.
const MOST_PACKAGES: usize = 64;

type Packages<'a> = HashMap<(Manager, &'a str), Vec<(ItemId, &'a Package)>>;

pub fn find(catalog: &Catalog) -> HashMap<KindId, ItemId> {
    let packages = packages_by_word(catalog);
    let mut sources = HashMap::new();
    for (id, kind) in catalog.kinds.iter() {
        let is_used = !catalog.index.of_kind(id).is_empty();
        if !is_used
            || !kind.is_custom()
            || is_argocd(&kind.group, &kind.kind)
            || catalog.crd(id).is_some()
        {
            continue;
        }
        let source = template(catalog, kind)
            .or_else(|| catalog.producer(&CRD, "", &kind.resource()))
            .or_else(|| package(catalog, &packages, kind));
        if let Some(source) = source.filter(|&source| catalog[source].kind_id != id) {
            sources.insert(id, source);
        }
    }
    sources
}

fn template(catalog: &Catalog, kind: &Kind) -> Option<ItemId> {
    if kind.group != "constraints.gatekeeper.sh" {
        return None;
    }
    catalog.find(&CONSTRAINT_TEMPLATE, "", &kind.kind.to_lowercase())
}

fn packages_by_word(catalog: &Catalog) -> Packages<'_> {
    let mut packages = Packages::new();
    for (id, resource) in catalog.iter().filter(|(_, resource)| resource.is_applied()) {
        for provision in &resource.profile.provides {
            if let Provision::Package(package) = provision {
                for word in &package.words {
                    packages
                        .entry((package.manager, word))
                        .or_default()
                        .push((id, package));
                }
            }
        }
    }
    packages
}

/// The package that shares the most words with the group, and has the fewest others.
fn package(catalog: &Catalog, packages: &Packages, kind: &Kind) -> Option<ItemId> {
    let wanted = Package::for_group(&kind.group)?;
    let mut candidates = Vec::new();
    for word in &wanted.words {
        let with_word = packages.get(&(wanted.manager, word)).into_iter().flatten();
        for &(id, package) in with_word.take(MOST_PACKAGES) {
            let shared = package.words.intersection(&wanted.words).count();
            let others = package.words.len() - shared;
            candidates.push((Reverse(shared), others, catalog[id].written_place(), id));
        }
    }
    candidates.into_iter().min().map(|(.., id)| id)
}
