//! The providers of one need among the apps of a cluster.

use std::cmp::Reverse;

use super::index::ClusterIndex;
use super::kinds;
use super::provider::{Means, Named, Provider, Providers, best, of_kind, providers};
use crate::apps::contents::ObjectSummary;
use crate::apps::tree::AppId;
use crate::argocd::kinds::is_argocd;
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::volumes::ClassName;
use crate::k8s::well_known::{NAMESPACE, SERVICE_ACCOUNT, STORAGE_CLASS};
use crate::rules::{FieldReference, Fit, IfBroken, KindHint, Need, ObjectName, Scope, Target};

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
                self.outside(
                    kinds::controller(self.cluster, &object.kind),
                    &need.rule.name,
                    because,
                )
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
            return self.cluster.brought(name.kind.kind(), &name.name);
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
            return self.cluster.brought(kind.kind(), name);
        }
        found
    }

    fn definition(&self, kind: &'a Kind, need: &'a Need) -> Option<Found<'a>> {
        // A chart of its own that was not read may bring the kind.
        let is_own_chart = |it: &Provider| it.app == self.app && matches!(it.by, Means::Chart(_));
        let known = self.cluster.known_to_bring(&kind.group);
        if is_argocd(&kind.group, &kind.kind) || known.iter().any(is_own_chart) {
            return None;
        }
        if let Some(crds) = self.cluster.kinds.get(&(&kind.group, &kind.kind)) {
            return self.outside(crds.clone(), &need.rule.name, &need.rule.because);
        }
        let (sources, because) = kinds::sources(self.cluster, kind);
        self.outside(sources, "kind-source", &because)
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
            return self.cluster.brought(STORAGE_CLASS.kind(), name);
        }
        Vec::new()
    }
}
