//! The providers of one need among the apps of a cluster.

use std::cmp::Reverse;

use super::index::{ClusterIndex, Means, Named, Provider, Providers};
use super::packages::patterns_for;
use crate::apps::contents::ObjectSummary;
use crate::apps::tree::AppId;
use crate::argocd::kinds::is_argocd;
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::volumes::ClassName;
use crate::k8s::well_known::{CONSTRAINT_TEMPLATE, CRD, NAMESPACE, SERVICE_ACCOUNT, STORAGE_CLASS};
use crate::rules::{
    FieldReference, Fit, IfBroken, KindHint, Need, ObjectName, Package, Scope, Target,
};

/// A cluster has these from its start, even if an app carries one to label it.
const NAMESPACES_ALWAYS_THERE: [&str; 15] = [
    "default",
    "kube-node-lease",
    "kube-public",
    "kube-system",
    "openshift",
    "openshift-config",
    "openshift-console",
    "openshift-image-registry",
    "openshift-ingress",
    "openshift-ingress-operator",
    "openshift-machine-api",
    "openshift-marketplace",
    "openshift-monitoring",
    "openshift-operators",
    "openshift-user-workload-monitoring",
];

/// Where more apps have the same thing, the first of them are weighed.
const MOST_CHOICES: usize = 8;
/// Packages that are looked at for one word. A word that more have tells nothing.
const MOST_PACKAGES: usize = 64;

pub struct Lookup<'i, 'a> {
    pub cluster: &'i ClusterIndex<'a>,
    /// The app that needs.
    pub app: AppId,
}

pub struct Found<'a> {
    /// One for each app, and at least one. None of them is in the app that needs.
    pub providers: Providers<'a>,
    pub rule: &'a str,
    pub because: String,
}

impl<'a> Lookup<'_, 'a> {
    pub fn find(&self, object: &'a ObjectSummary, need: &'a Need) -> Option<Found<'a>> {
        let by_rule = |providers| self.outside(providers, &need.rule.name, &need.rule.because);
        match &need.target {
            Target::Object(name) if name.kind == NAMESPACE => {
                self.cluster.namespace_of(object)?;
                by_rule(self.namespace(&name.name))
            }
            Target::Object(name) => by_rule(self.object(name)),
            Target::ObjectOrProducer(name, producer_rule) => {
                let named = self.named(name);
                if named.iter().any(|named| !named.is_product) {
                    return by_rule(providers(&named));
                }
                let (rule, because) = (&producer_rule.name, &producer_rule.because);
                self.outside(providers(&named), rule, because)
            }
            Target::Host(host) => {
                let because = format!("it calls `{}.{}`", host.name, host.scope.namespace());
                self.outside(self.object(host), &need.rule.name, &because)
            }
            Target::Every { kind, namespace } => {
                let all = self.cluster.of_kind.get(&(kind.kind(), namespace))?;
                by_rule(providers(&of_kind(all, kind)))
            }
            Target::Definition => self.definition(&object.kind, need),
            // Only what a wave waits for needs its controller to get on.
            Target::Controller if need.if_broken == IfBroken::Warn && object.kind.is_custom() => {
                let because =
                    "that role may update its status, so the app is taken for its controller";
                self.outside(self.controller(&object.kind), &need.rule.name, because)
            }
            Target::StorageClass(ClassName::Named(name)) => {
                by_rule(self.cluster_scoped(&STORAGE_CLASS, name))
            }
            Target::StorageClass(ClassName::Default) => {
                let because = "it names no class, and that is the default one";
                self.outside(
                    self.cluster.default_classes.clone(),
                    &need.rule.name,
                    because,
                )
            }
            Target::AddressPool => by_rule(self.cluster.address_pools.clone()),
            Target::Reference(reference) => {
                let because = format!("its `{}` names `{}`", reference.field, reference.name);
                self.outside(self.referents(object, reference), &need.rule.name, &because)
            }
            _ => None,
        }
    }

    /// `None` if nothing provides it, or the app itself does.
    fn outside(
        &self,
        mut providers: Providers<'a>,
        rule: &'a str,
        because: &str,
    ) -> Option<Found<'a>> {
        if providers.is_empty() || providers.iter().any(|it| it.app == self.app) {
            return None;
        }
        providers.sort_unstable();
        providers.dedup_by_key(|provider| provider.app);
        providers.truncate(MOST_CHOICES);
        Some(Found {
            providers,
            rule,
            because: because.to_owned(),
        })
    }

    /// For an app of which some objects were not read. They need its destination like any other.
    pub fn destination(&self, namespace: &'a str) -> Option<Found<'a>> {
        let because = "that is its destination";
        self.outside(self.namespace(namespace), "namespace", because)
    }

    fn namespace(&self, name: &'a str) -> Providers<'a> {
        if NAMESPACES_ALWAYS_THERE.contains(&name) || self.cluster.argocd_namespaces.contains(name)
        {
            return Vec::new();
        }
        let creators = self.cluster.created_namespaces.get(name);
        let creators = creators.map_or(&[][..], Vec::as_slice);
        // They are in the order of their apps.
        if creators
            .binary_search_by_key(&self.app, |it| it.app)
            .is_ok()
        {
            return Vec::new();
        }
        let mut found = self.cluster_scoped(&NAMESPACE, name);
        found.extend(creators.iter().take(MOST_CHOICES));
        found
    }

    fn object(&self, name: &'a ObjectName) -> Providers<'a> {
        // Kubernetes makes this one.
        if name.kind == SERVICE_ACCOUNT && name.name == "default" {
            return Vec::new();
        }
        let found = providers(&self.named(name));
        if found.is_empty() {
            return self.brought(name.kind.kind(), &name.name);
        }
        found
    }

    fn named(&self, name: &'a ObjectName) -> Vec<Named<'a>> {
        let namespace = Some(name.scope.namespace());
        let mut found = of_kind(self.cluster.within(namespace, &name.name), &name.kind);
        if found.is_empty() {
            found = of_kind(self.cluster.within(None, &name.name), &name.kind);
        }
        if found.is_empty() && matches!(name.scope, Scope::Anywhere(_)) {
            found = of_kind(self.cluster.anywhere(&name.name), &name.kind);
        }
        found
    }

    fn cluster_scoped(&self, kind: &KindRef, name: &'a str) -> Providers<'a> {
        let found = providers(&of_kind(self.cluster.within(None, name), kind));
        if found.is_empty() {
            return self.brought(kind.kind(), name);
        }
        found
    }

    fn brought(&self, kind: &str, name: &str) -> Providers<'a> {
        let brought = self.cluster.brought.get(&(kind, name));
        brought.cloned().unwrap_or_default()
    }

    fn definition(&self, kind: &'a Kind, need: &'a Need) -> Option<Found<'a>> {
        if is_argocd(&kind.group, &kind.kind) {
            return None;
        }
        let by_table = self.by_table(&kind.group);
        // A chart of its own that was not read brings the kind.
        if by_table
            .iter()
            .any(|it| it.app == self.app && matches!(it.by, Means::Chart(_)))
        {
            return None;
        }
        if let Some(crds) = self.cluster.kinds.get(&(&kind.group, &kind.kind)) {
            return self.outside(crds.clone(), &need.rule.name, &need.rule.because);
        }
        let mut found = self.makers_of_crd(kind);
        let mut because = "that brings its kind".to_owned();
        if found.is_empty() {
            found = by_table;
            because = format!("that is known to bring `{}`", kind.group);
        }
        if found.is_empty() {
            found = self.by_name(&kind.group);
            because = format!("its name suggests that it brings `{}`", kind.group);
        }
        self.outside(found, "kind-source", &because)
    }

    /// What has `installs-crds`, or has the CRD as its product or by the table.
    fn makers_of_crd(&self, kind: &Kind) -> Providers<'a> {
        let mut found = Vec::new();
        for (provider, crd) in self
            .cluster
            .installed
            .get(kind.group.as_str())
            .into_iter()
            .flatten()
        {
            if crd.defines(kind) {
                found.push(*provider);
            }
        }
        let resource = kind.resource();
        found.extend(providers(&of_kind(self.cluster.anywhere(&resource), &CRD)));
        found.extend(self.brought(CRD.kind(), &resource));
        if kind.group == "constraints.gatekeeper.sh" {
            let templates = self.cluster.anywhere(&kind.kind.to_lowercase());
            found.extend(providers(&of_kind(templates, &CONSTRAINT_TEMPLATE)));
        }
        found
    }

    fn by_table(&self, group: &str) -> Providers<'a> {
        let patterns = patterns_for(group);
        let mut known = patterns
            .iter()
            .filter_map(|it| self.cluster.groups.get(it.as_str()));
        known.next().cloned().unwrap_or_default()
    }

    /// The package that shares the most words with the group, and has the fewest others.
    fn by_name(&self, group: &str) -> Providers<'a> {
        let Some(wanted) = Package::for_group(group) else {
            return Vec::new();
        };
        let mut ranked = Vec::new();
        for word in &wanted.words {
            let with_word = self.cluster.packages.get(word).into_iter().flatten();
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

    /// Where several apps may update a status, as with routes, nothing tells which one does.
    fn controller(&self, kind: &'a Kind) -> Providers<'a> {
        let mut found = Vec::new();
        for resource in [kind.plural.as_str(), "*"] {
            found.extend(
                self.cluster
                    .controllers
                    .get(&(&kind.group, resource))
                    .into_iter()
                    .flatten(),
            );
        }
        let is_one_app = found.iter().all(|it: &Provider| it.app == found[0].app);
        // A right to all of a group is as often that of a backup tool or a dashboard.
        let names_kind = self
            .cluster
            .controllers
            .contains_key(&(&kind.group, &kind.plural));
        if is_one_app && names_kind && !kind.group.ends_with("gateway.networking.k8s.io") {
            return found;
        }
        Vec::new()
    }

    fn referents(&self, object: &'a ObjectSummary, reference: &'a FieldReference) -> Providers<'a> {
        let (name, hint) = (reference.name.as_str(), &reference.hint);
        let mut namespace = reference.namespace.as_deref();
        // It got the destination only because its app didn't know the scope of its kind.
        if self.cluster.namespace_of(object).is_none() && namespace == object.namespace.as_deref() {
            namespace = None;
        }
        let near = match namespace {
            Some(_) => self.cluster.within(namespace, name),
            None if hint.is_explicit() => self.cluster.anywhere(name),
            None => &[],
        };
        let mut ranked = Vec::new();
        for named in near {
            let fit = hint.fit(&object.kind, named.kind);
            ranked.extend(fit.map(|fit| (Reverse(fit), named.provider)));
        }
        // A whole cluster has many namesakes, so a loose fit is not enough there.
        for named in self.cluster.within(None, name) {
            let is_likely = !named.is_scope_guessed || hint.is_explicit();
            if is_likely && hint.fit(&object.kind, named.kind) == Some(Fit::Exact) {
                ranked.push((Reverse(Fit::Exact), named.provider));
            }
        }
        if ranked.is_empty() {
            return self.brought_class(hint, name);
        }
        best(ranked)
    }

    /// A StorageClass that a custom resource names, and that only the table knows of.
    fn brought_class(&self, hint: &KindHint, name: &str) -> Providers<'a> {
        let class = Kind::guessed("storage.k8s.io", STORAGE_CLASS.kind());
        if hint.fit(&class, &class) == Some(Fit::Exact) {
            return self.brought(STORAGE_CLASS.kind(), name);
        }
        Vec::new()
    }
}

fn is_operator(chart: &str) -> bool {
    let mut words = chart.split('-');
    words.any(|word| matches!(word, "operator" | "controller" | "crd" | "crds"))
}

fn of_kind<'a>(all: &[Named<'a>], kind: &KindRef) -> Vec<Named<'a>> {
    let fits = |named: &&Named| kind.matches(&named.kind.group, &named.kind.kind);
    all.iter().filter(fits).copied().collect()
}

fn providers<'a>(named: &[Named<'a>]) -> Providers<'a> {
    named.iter().map(|named| named.provider).collect()
}

/// Those of the lowest rank.
fn best<Rank: Ord + Copy>(mut ranked: Vec<(Rank, Provider<'_>)>) -> Providers<'_> {
    let lowest = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.retain(|(rank, _)| Some(*rank) == lowest);
    ranked.into_iter().map(|(_, provider)| provider).collect()
}
