//! What the apps of each cluster provide, by what a need would ask for.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::packages::{Brought, Packages, patterns_for};
use super::provider::{Means, Named, Provider, Providers};
use crate::apps::contents::{ObjectSummary, Offer};
use crate::apps::tree::{AppId, RepoApp, Tree};
use crate::declare::wait::CrdName;
use crate::k8s::kind::Kind;
use crate::rules::Package;
use crate::source::GapKind;

/// Objects of one name that are looked at in any namespace. A name that more bear tells nothing.
const MOST_NAMESAKES: usize = 64;

#[derive(Default)]
pub struct ClusterIndex<'a> {
    /// By namespace and name.
    named: HashMap<(Option<&'a str>, &'a str), Vec<Named<'a>>>,
    anywhere: HashMap<&'a str, Vec<Named<'a>>>,
    /// By kind and namespace.
    pub of_kind: HashMap<(&'a str, &'a str), Vec<Named<'a>>>,
    /// The CRDs, by group and kind.
    pub kinds: HashMap<(&'a str, &'a str), Providers<'a>>,
    /// From `installs-crds`, by group.
    pub installed: HashMap<&'a str, Vec<(Provider<'a>, &'a CrdName)>>,
    /// From the table: by a group or its pattern, and by kind and name.
    groups: HashMap<&'a str, Providers<'a>>,
    brought: HashMap<(&'a str, &'a str), Providers<'a>>,
    /// Those that the table doesn't know, by each word of their names.
    pub packages: HashMap<String, Vec<(Provider<'a>, Package)>>,
    /// By group and plural.
    pub controllers: HashMap<(&'a str, &'a str), Providers<'a>>,
    pub created_namespaces: HashMap<&'a str, Providers<'a>>,
    pub default_classes: Providers<'a>,
    pub address_pools: Providers<'a>,
    /// The kinds whose CRD some app has, and whether each is cluster-scoped.
    scopes: HashMap<(&'a str, &'a str), bool>,
    /// Argo CD's own namespace is there before any app.
    pub argocd_namespaces: HashSet<&'a str>,
}

pub struct Index<'a> {
    clusters: HashMap<&'a str, ClusterIndex<'a>>,
    /// For each app, the API groups that the table says it brings.
    pub groups_of: HashMap<AppId, BTreeSet<&'a str>>,
}

impl<'a> Index<'a> {
    pub fn new(tree: &'a Tree, packages: &'a Packages) -> Self {
        let mut clusters: HashMap<&str, ClusterIndex> = HashMap::new();
        // The scope of an object may depend on a CRD in any app.
        for (id, app) in tree.apps.iter_enumerated() {
            let cluster = clusters.entry(&app.cluster).or_default();
            cluster.add_offers(id, app, packages);
            if let Some(spec) = &app.spec {
                let home = clusters.entry(&spec.home).or_default();
                home.argocd_namespaces.insert(&spec.key.namespace);
            }
        }
        for (id, app) in tree.apps.iter_enumerated() {
            let cluster = clusters.entry(&app.cluster).or_default();
            cluster.add_objects(id, app);
        }
        let mut groups_of: HashMap<AppId, BTreeSet<&str>> = HashMap::new();
        for (group, providers) in clusters.values().flat_map(|cluster| &cluster.groups) {
            for provider in providers {
                groups_of.entry(provider.app).or_default().insert(group);
            }
        }
        Self {
            clusters,
            groups_of,
        }
    }

    /// A destination or a home of one of the apps.
    pub fn cluster(&self, name: &str) -> &ClusterIndex<'a> {
        &self.clusters[name]
    }
}

impl<'a> ClusterIndex<'a> {
    pub fn within(&self, namespace: Option<&'a str>, name: &'a str) -> &[Named<'a>] {
        self.named
            .get(&(namespace, name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn anywhere(&self, name: &str) -> &[Named<'a>] {
        match self.anywhere.get(name) {
            Some(all) if all.len() <= MOST_NAMESAKES => all,
            _ => &[],
        }
    }

    /// The packages that the table lists for a group.
    pub fn known_to_bring(&self, group: &str) -> &[Provider<'a>] {
        let patterns = patterns_for(group);
        let mut known = patterns
            .iter()
            .filter_map(|it| self.groups.get(it.as_str()));
        known.next().map_or(&[], Vec::as_slice)
    }

    /// Those that it lists for a cluster-scoped object.
    pub fn brought(&self, kind: &str, name: &str) -> Providers<'a> {
        self.brought.get(&(kind, name)).cloned().unwrap_or_default()
    }

    /// Where an object is, now that the CRDs of all apps are known.
    pub fn namespace_of(&self, object: &'a ObjectSummary) -> Option<&'a str> {
        if self.is_cluster_scoped(&object.kind) == Some(true) {
            return None;
        }
        object.namespace.as_deref()
    }

    /// `None` if nothing shows it.
    fn is_cluster_scoped(&self, kind: &'a Kind) -> Option<bool> {
        if kind.is_certain {
            return Some(kind.cluster);
        }
        self.scopes.get(&(&kind.group, &kind.kind)).copied()
    }

    fn add_offers(&mut self, app: AppId, found: &'a RepoApp, packages: &'a Packages) {
        for (id, offer) in &found.contents().offers {
            let by = Means::Object(*id);
            self.add_offer(Provider { app, by }, offer, packages);
        }
        for gap in &found.render.gaps {
            let name = match &gap.kind {
                GapKind::Chart { name, .. } => name.as_str(),
                GapKind::Base { url } => project_name(url),
                _ => continue,
            };
            let by = Means::Chart(name);
            let by_name = Some(Package::olm(name));
            self.add_package(Provider { app, by }, name, by_name, packages);
        }
        if let Some(namespace) = found.created_namespace() {
            let by = Means::CreatedNamespace(namespace);
            let creators = self.created_namespaces.entry(namespace).or_default();
            creators.push(Provider { app, by });
        }
    }

    fn add_offer(&mut self, provider: Provider<'a>, offer: &'a Offer, packages: &'a Packages) {
        match offer {
            Offer::Kind(kind) => {
                let key = (kind.group.as_str(), kind.kind.as_str());
                self.kinds.entry(key).or_default().push(provider);
                self.scopes.insert(key, kind.cluster);
            }
            Offer::InstalledCrd(crd) => {
                let installers = self.installed.entry(&crd.group).or_default();
                installers.push((provider, crd));
            }
            Offer::Package(name, package) => {
                self.add_package(provider, name, Some(package.clone()), packages);
            }
            // Its manifests were read, so its name alone is no reason to expect more.
            Offer::Chart(name) => self.add_package(provider, name, None, packages),
            Offer::StatusRights(rights) => {
                for group in &rights.groups {
                    for resource in &rights.resources {
                        let controllers = self.controllers.entry((group, resource)).or_default();
                        controllers.push(provider);
                    }
                }
            }
            Offer::DefaultStorageClass => self.default_classes.push(provider),
            Offer::Addresses => self.address_pools.push(provider),
        }
    }

    fn add_package(
        &mut self,
        provider: Provider<'a>,
        name: &str,
        by_name: Option<Package>,
        packages: &'a Packages,
    ) {
        let Some(brought) = packages.brought_by(name) else {
            for package in by_name.iter() {
                for word in &package.words {
                    let with_word = self.packages.entry(word.clone()).or_default();
                    with_word.push((provider, package.clone()));
                }
            }
            return;
        };
        for item in brought {
            let providers = match item {
                Brought::Group(group) => self.groups.entry(group).or_default(),
                Brought::Object { kind, name } => self.brought.entry((kind, name)).or_default(),
            };
            providers.push(provider);
        }
    }

    fn add_objects(&mut self, app: AppId, found: &'a RepoApp) {
        let named = |id, kind, is_product| Named {
            provider: Provider {
                app,
                by: Means::Object(id),
            },
            kind,
            is_product,
            is_scope_guessed: false,
        };
        for (id, object) in found.contents().objects.iter_enumerated() {
            let (entry, namespace) = (named(id, &object.kind, false), self.namespace_of(object));
            self.add_name(namespace, &object.name, entry);
            let Some(namespace) = namespace else { continue };
            let of_kind = self.of_kind.entry((&object.kind.kind, namespace));
            of_kind.or_default().push(entry);
            // Kustomize writes a namespace even into a ClusterIssuer and its like.
            let may_have_none = !object.names_namespace || object.kind.cluster;
            if may_have_none && self.is_cluster_scoped(&object.kind).is_none() {
                let guessed = Named {
                    is_scope_guessed: !object.kind.cluster,
                    ..entry
                };
                let entries = self.named.entry((None, &object.name)).or_default();
                entries.push(guessed);
            }
        }
        for product in &found.contents().products {
            let entry = named(product.maker, &product.kind, true);
            self.add_name(product.namespace.as_deref(), &product.name, entry);
        }
    }

    fn add_name(&mut self, namespace: Option<&'a str>, name: &'a str, entry: Named<'a>) {
        self.named.entry((namespace, name)).or_default().push(entry);
        self.anywhere.entry(name).or_default().push(entry);
    }
}

/// `cert-manager` of `https://github.com/cert-manager/cert-manager/releases/…`.
fn project_name(url: &str) -> &str {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest);
    // After `git@host:` the owner is still in the first part.
    let position = if path.starts_with("git@") && !url.contains("://") {
        1
    } else {
        2
    };
    let name = path.split(['/', '?']).nth(position).unwrap_or(path);
    name.trim_end_matches(".git")
}
