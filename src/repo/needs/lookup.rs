//! Looks up what meets the open needs of one app, among all the apps of a cluster.

use super::index::{ClusterIndex, Finders, Index, Provider, Source};
use crate::argocd::kinds::is_argocd;
use crate::graph::ItemId;
use crate::k8s::kind::{NAMESPACE, SERVICE_ACCOUNT};
use crate::k8s::pod::ClassName;
use crate::repo::contents::ObjectId;
use crate::repo::tree::{AppId, RepoApp, Tree};
use crate::rules::{FieldReference, IfBroken, Need, ObjectName, Rule, Target};
use crate::waves::catalog::Indexed;
use crate::waves::matching::{Finder, Found, KindEvidence, OpenNeed};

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

/// If more apps than this provide the same thing, only the first of them are weighed.
const MOST_CHOICES: usize = 8;

pub struct Lookup<'a> {
    index: &'a Index<'a>,
    pub cluster: &'a ClusterIndex<'a>,
    finder: &'a Finder<'a, Provider<'a>>,
    pub id: AppId,
    pub app: &'a RepoApp,
}

/// What meets a need.
pub struct Match<'a> {
    /// Any one is enough. There may be none, and they may be of the app itself.
    pub providers: Vec<ItemId>,
    pub rule: &'a str,
    pub because: String,
    pub is_hard: bool,
    pub is_guess: bool,
}

impl<'a> Match<'a> {
    fn new(providers: Vec<ItemId>, rule: &'a Rule, because: &str) -> Self {
        Self {
            providers,
            rule: &rule.name,
            because: because.to_owned(),
            is_hard: true,
            is_guess: false,
        }
    }
}

impl<'a> Lookup<'a> {
    pub fn new(tree: &'a Tree, index: &'a Index, finders: &'a Finders, id: AppId) -> Self {
        let app = &tree.apps[id];
        let cluster = index.cluster_name(app);
        Self {
            index,
            cluster: index.cluster(cluster),
            finder: &finders[cluster],
            id,
            app,
        }
    }

    /// One match for each thing that a need asks for. There is none if every cluster has that.
    ///
    /// `needer` is the object of this app that has the need, which may be from another revision.
    pub fn find_all(&self, needer: ObjectId, open: &'a OpenNeed<ObjectId>) -> Vec<Match<'a>> {
        let needer = self.index.item(self.id, needer);
        let Need { rule, target, .. } = &open.need;
        let Target::Injectors(marks) = target else {
            return Vec::from_iter(self.find(needer, open));
        };
        let injectors = self.finder.injectors(needer, marks).into_iter();
        let to_match = |found| Match::new(all(found), rule, &rule.because);
        injectors.map(to_match).collect()
    }

    /// The open needs of the app that nothing in its cluster meets.
    pub fn unmet(&self) -> Vec<&'a OpenNeed<ObjectId>> {
        let is_unmet = |open: &&'a OpenNeed<ObjectId>| {
            let matches = self.find_all(open.needer, open);
            !matches.is_empty() && matches.iter().all(|found| found.providers.is_empty())
        };
        self.app.contents().needs.iter().filter(is_unmet).collect()
    }

    /// The first thing that meets a need, with the match that it is of.
    pub fn first(
        &self,
        needer: ObjectId,
        open: &'a OpenNeed<ObjectId>,
    ) -> Option<(&'a Provider<'a>, Match<'a>)> {
        let mut matches = self.find_all(needer, open).into_iter();
        matches.find_map(|found| Some((&self.cluster.catalog[*found.providers.first()?], found)))
    }

    fn find(&self, needer: ItemId, open: &'a OpenNeed<ObjectId>) -> Option<Match<'a>> {
        let (need, rule) = (&open.need, &*open.need.rule);
        let find = || self.finder.find(needer, &need.target);
        match &need.target {
            Target::Object(name) if name.kind == NAMESPACE => {
                // The object may have turned out to be cluster-scoped, by a CRD in another app.
                let object = &self.cluster.catalog[needer];
                object.namespace()?;
                let kind = &self.cluster.catalog.kinds[object.kind_id()];
                if kind.is_likely_cluster_scoped() {
                    return None;
                }
                self.namespace(&name.name, &rule.name, &rule.because)
            }
            // Kubernetes makes the `default` ServiceAccount itself.
            Target::Object(name) if name.kind == SERVICE_ACCOUNT && name.name == "default" => None,
            Target::ObjectOrProducer(_, by_producer) => {
                let found = find();
                let rule = if found.objects.is_empty() {
                    by_producer
                } else {
                    &need.rule
                };
                Some(Match::new(all(found), rule, &rule.because))
            }
            Target::Host(host) => {
                let host = format!("`{}.{}`", host.name, host.scope.namespace());
                let because = match &open.config_map {
                    Some(config_map) => format!("its pods use {config_map}, which names {host}"),
                    None => format!("it calls {host}"),
                };
                Some(Match {
                    is_guess: need.if_broken != IfBroken::Warn,
                    ..Match::new(all(find()), rule, &because)
                })
            }
            Target::Definition => self.definition(needer, need),
            Target::Controller => self.controller(needer, need),
            Target::StorageClass(ClassName::Default) => {
                let because = "it names no class, and that is the default one";
                Some(Match::new(all(find()), rule, because))
            }
            Target::Reference(reference) => {
                let because = format!("its `{}` names `{}`", reference.field, reference.name);
                Some(Match::new(
                    self.referents(needer, reference),
                    rule,
                    &because,
                ))
            }
            _ => Some(Match::new(all(find()), rule, &rule.because)),
        }
    }

    /// An app does not depend on another for a Namespace that it also declares, or creates with
    /// `CreateNamespace=true`.
    pub fn namespace(&self, name: &str, rule: &'a str, because: &str) -> Option<Match<'a>> {
        if NAMESPACES_ALWAYS_THERE.contains(&name)
            || self.cluster.argocd_namespaces.contains(name)
            || self.app.created_namespace() == Some(name)
        {
            return None;
        }
        let found = self
            .finder
            .named(&ObjectName::new(NAMESPACE, "", name), true);
        // An app that merely creates it for itself counts only if no app has its manifest.
        let is_created = |id: &ItemId| {
            matches!(
                self.cluster.catalog[*id].source,
                Source::CreatedNamespace(..)
            )
        };
        let (creators, owners): (Vec<_>, Vec<_>) = all(found).into_iter().partition(is_created);
        Some(Match {
            providers: if owners.is_empty() { creators } else { owners },
            rule,
            because: because.to_owned(),
            is_hard: true,
            is_guess: false,
        })
    }

    /// The match with at most one provider from each app. `None` if nothing provides it, or if the
    /// app itself does.
    pub fn outside(&self, mut found: Match<'a>) -> Option<Match<'a>> {
        let app_of = |provider: &ItemId| self.cluster.catalog[*provider].app;
        let providers = &mut found.providers;
        if providers.is_empty() || providers.iter().any(|it| app_of(it) == self.id) {
            return None;
        }
        providers.sort_unstable();
        providers.dedup_by_key(|provider| app_of(provider));
        providers.truncate(MOST_CHOICES);
        Some(found)
    }

    fn definition(&self, needer: ItemId, need: &'a Need) -> Option<Match<'a>> {
        let catalog = &self.cluster.catalog;
        let kind_id = catalog[needer].kind_id();
        let kind = &catalog.kinds[kind_id];
        // A chart of the app's own that was not read may bring the kind.
        let is_own_unread = |&id: &ItemId| {
            catalog[id].app == self.id && matches!(catalog[id].source, Source::Unread(..))
        };
        if is_argocd(&kind.group, &kind.kind) {
            return None;
        }
        let listed = self.finder.packages.listed_for_group(&kind.group);
        let sources = match listed.iter().copied().find(is_own_unread) {
            Some(own) => Some((vec![own], KindEvidence::Table)),
            None => self.finder.kind_sources(kind_id),
        };
        let Some((providers, evidence)) = sources else {
            let crds = self.finder.find(needer, &need.target).objects;
            return Some(Match::new(crds, &need.rule, &need.rule.because));
        };
        let because = match evidence {
            KindEvidence::MakesCrd => "that brings its kind".to_owned(),
            KindEvidence::Table => format!("that is known to bring `{}`", kind.group),
            KindEvidence::Name => format!("its name suggests that it brings `{}`", kind.group),
        };
        Some(Match {
            providers,
            rule: "kind-source",
            because,
            is_hard: true,
            is_guess: evidence == KindEvidence::Name,
        })
    }

    /// What runs the controller of one of the app's custom resources: a role that may update its
    /// status, or else a package that brings its kind.
    pub fn operator(&self, object: ObjectId) -> Option<&'a Provider<'a>> {
        let catalog = &self.cluster.catalog;
        let needer = self.index.item(self.id, object);
        let kind_id = catalog[needer].kind_id();
        let kind = &catalog.kinds[kind_id];
        let roles_for = |resource: &'a str| {
            let roles = self
                .cluster
                .status_roles
                .get(&(kind.group.as_str(), resource));
            roles.into_iter().flatten().copied()
        };
        // A right to the whole group counts only beside the CRD.
        let crds = self.finder.find(needer, &Target::Definition).objects;
        let is_beside_crd = |&role: &ItemId| {
            crds.iter()
                .any(|&crd| catalog[crd].app == catalog[role].app)
        };
        let role = roles_for(&kind.plural)
            .chain(roles_for("*").filter(is_beside_crd))
            .next();
        let package = self.finder.packages.listed_for_group(&kind.group).first();
        Some(&catalog[role.or(package.copied())?])
    }

    /// The roles that may update a custom resource's status, if they are all of one app.
    ///
    /// This is stricter than within an app, where bindings lead from a role to its workload. A right
    /// to a whole group is as often that of a backup tool or a dashboard. And many a product may
    /// update Gateway routes, with nothing to tell whether it does.
    fn controller(&self, needer: ItemId, need: &'a Need) -> Option<Match<'a>> {
        let catalog = &self.cluster.catalog;
        let kind = &catalog.kinds[catalog[needer].kind_id()];
        // Only an object that a wave waits for is stuck without its controller.
        if need.if_broken != IfBroken::Warn
            || !kind.is_custom()
            || kind.group == "gateway.networking.k8s.io"
        {
            return None;
        }
        let roles = self.cluster.status_roles.get(&(&kind.group, &kind.plural));
        let roles = roles.cloned().unwrap_or_default();
        if roles
            .iter()
            .any(|&role| catalog[role].app != catalog[roles[0]].app)
        {
            return None;
        }
        let because = "that role may update its status, so the app is taken for its controller";
        Some(Match::new(roles, &need.rule, because))
    }

    fn referents(&self, needer: ItemId, reference: &FieldReference) -> Vec<ItemId> {
        let provider = &self.cluster.catalog[needer];
        let mut reference = Box::new(reference.clone());
        // The reference got the destination only because its app didn't know the scope of the kind.
        if provider.namespace().is_none()
            && provider
                .object()
                .is_some_and(|object| object.namespace == reference.namespace)
        {
            reference.namespace = None;
        }
        all(self.finder.find(needer, &Target::Reference(reference)))
    }
}

fn all(found: Found) -> Vec<ItemId> {
    [found.objects, found.producers, found.packages].concat()
}
