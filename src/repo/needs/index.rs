//! The objects of all the apps of each cluster, as one catalog that the matcher can search.

use std::collections::{HashMap, HashSet};

use crate::argocd::kinds::APPLICATION;
use crate::declare::reference::CrdName;
use crate::graph::{ByItem, ItemId};
use crate::k8s::kind::{KindId, Kinds, NAMESPACE};
use crate::render::Renames;
use crate::repo::contents::{ObjectId, ObjectSummary};
use crate::repo::tree::{AppId, ByApp, Part, RepoApp, Tree};
use crate::rules::{Marks, Provision};
use crate::waves::catalog::{Catalog, Indexed, Naming};
use crate::waves::matching::{Candidate, Finder, Policy};

/// Something of one app that may meet a need of another.
pub struct Provider<'a> {
    pub app: AppId,
    pub source: Source<'a>,
    kind_id: KindId,
    /// Its namespace, corrected now that the CRDs of all the apps show the scope of its kind.
    namespace: Option<&'a str>,
    may_be_cluster_scoped: bool,
}

pub enum Source<'a> {
    Object(ObjectId, &'a ObjectSummary),
    /// A chart or a remote base that was not read, by its name and as a package.
    Unread(&'a str, Box<[Provision; 1]>),
    /// The namespace of the sync option `CreateNamespace`, with its `managedNamespaceMetadata`.
    CreatedNamespace(&'a str, Box<[Provision; 1]>),
}

pub struct ClusterIndex<'a> {
    /// The providers of the cluster, in the order of their apps.
    pub catalog: Catalog<Provider<'a>>,
    /// The ClusterRoles that may update a status, by API group and plural.
    pub status_roles: HashMap<(&'a str, &'a str), Vec<ItemId>>,
    /// The namespaces of the Applications that run here, which exist before any app.
    pub argocd_namespaces: HashSet<&'a str>,
}

/// Unread charts that count as no provider, each by its app and its name.
pub type LeftOut<'a> = HashSet<(AppId, &'a str)>;

pub struct Index<'a> {
    clusters: HashMap<&'a str, ClusterIndex<'a>>,
    /// The id of each app's first object in the catalog of its cluster. The others follow it.
    first_items: ByApp<ItemId>,
    brings: &'a [(String, String)],
    is_merged: bool,
}

impl<'a> Index<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self::build(tree, false, &LeftOut::new())
    }

    pub fn without(tree: &'a Tree, left_out: &LeftOut) -> Self {
        Self::build(tree, false, left_out)
    }

    /// An index in which all the clusters are one.
    pub fn merged(tree: &'a Tree) -> Self {
        Self::build(tree, true, &LeftOut::new())
    }

    fn build(tree: &'a Tree, is_merged: bool, left_out: &LeftOut) -> Self {
        let name_of = |cluster: &'a str| if is_merged { "" } else { cluster };
        let mut members: HashMap<&str, (Vec<AppId>, HashSet<&str>)> = HashMap::new();
        for (id, app) in tree.apps.iter_enumerated() {
            members.entry(name_of(&app.cluster)).or_default().0.push(id);
            if let Some(spec) = &app.spec {
                members
                    .entry(name_of(&spec.argocd_cluster))
                    .or_default()
                    .1
                    .insert(&spec.key().namespace);
            }
        }
        let mut first_items = ByApp::from(vec![ItemId::new(0); tree.apps.len()]);
        let mut clusters = HashMap::new();
        for (name, (apps, argocd_namespaces)) in members {
            let kinds = kinds_of(apps.iter().map(|&id| &tree.apps[id]));
            let mut providers = ByItem::new();
            for id in apps {
                first_items[id] = providers.next_idx();
                add_providers(&mut providers, id, &tree.apps[id], &kinds, left_out);
            }
            let cluster = ClusterIndex {
                status_roles: status_roles(&providers),
                catalog: Catalog::new(providers, kinds, Renames::default(), String::new()),
                argocd_namespaces,
            };
            clusters.insert(name, cluster);
        }
        Self {
            clusters,
            first_items,
            brings: &tree.settings.brings,
            is_merged,
        }
    }

    /// The name under which an app's destination is filed.
    pub fn cluster_name<'r>(&self, app: &'r RepoApp) -> &'r str {
        if self.is_merged { "" } else { &app.cluster }
    }

    /// `name` is that of a cluster that an app deploys to or runs in.
    pub fn cluster(&self, name: &str) -> &ClusterIndex<'a> {
        &self.clusters[name]
    }

    pub fn clusters(&self) -> impl Iterator<Item = &ClusterIndex<'a>> {
        self.clusters.values()
    }

    /// A finder for each cluster, by its name.
    pub fn finders(&self) -> Finders<'_> {
        let finder = |catalog| Finder::new(catalog, self.brings, Policy::BETWEEN_APPS);
        let clusters = self.clusters.iter();
        clusters
            .map(|(&name, cluster)| (name, finder(&cluster.catalog)))
            .collect()
    }

    /// The id of an app's object in the catalog of its cluster.
    pub fn item(&self, app: AppId, object: ObjectId) -> ItemId {
        self.first_items[app] + object.index()
    }
}

pub type Finders<'a> = HashMap<&'a str, Finder<'a, Provider<'a>>>;

/// The scope of an object may depend on a CRD in any app.
fn kinds_of<'a>(apps: impl Iterator<Item = &'a RepoApp> + Clone) -> Kinds {
    let defined = apps.clone().flat_map(|app| &app.contents().defined_kinds);
    let objects = apps.flat_map(|app| &app.contents().objects);
    let used = objects.map(|object| (object.kind.group.as_str(), object.kind.kind.as_str()));
    Kinds::with(defined.cloned(), used)
}

fn add_providers<'a>(
    providers: &mut ByItem<Provider<'a>>,
    id: AppId,
    app: &'a RepoApp,
    kinds: &Kinds,
    left_out: &LeftOut,
) {
    let provider = |source, group: &str, kind: &str| Provider {
        app: id,
        source,
        kind_id: kinds
            .find(group, kind)
            .expect("the kind is in use or well known"),
        namespace: None,
        may_be_cluster_scoped: false,
    };
    for (object_id, object) in app.contents().objects.iter_enumerated() {
        let mut provider = provider(
            Source::Object(object_id, object),
            &object.kind.group,
            &object.kind.kind,
        );
        let kind = &kinds[provider.kind_id];
        if !(kind.is_certain && kind.cluster) {
            provider.namespace = object.namespace.as_deref();
        }
        // Kustomize writes a namespace even into a ClusterIssuer and its like.
        provider.may_be_cluster_scoped = provider.namespace.is_some()
            && !kind.is_certain
            && (!object.names_namespace || kind.cluster);
        providers.push(provider);
    }
    for (name, package) in app.unread_packages() {
        if left_out.contains(&(id, name)) {
            continue;
        }
        let source = Source::Unread(name, Box::new([Provision::Package(package)]));
        providers.push(provider(
            source,
            APPLICATION.group().unwrap_or_default(),
            APPLICATION.kind(),
        ));
    }
    if let Some(namespace) = app.created_namespace() {
        let path = "spec.syncPolicy.managedNamespaceMetadata";
        let marks = Marks::read(app.spec.as_ref().and_then(|it| it.object.root().at(path)));
        providers.push(provider(
            Source::CreatedNamespace(namespace, Box::new([Provision::Marks(marks.into())])),
            "",
            NAMESPACE.kind(),
        ));
    }
}

fn status_roles<'a>(providers: &ByItem<Provider<'a>>) -> HashMap<(&'a str, &'a str), Vec<ItemId>> {
    let mut roles: HashMap<_, Vec<ItemId>> = HashMap::new();
    for (id, provider) in providers.iter_enumerated() {
        for provision in provider
            .object()
            .into_iter()
            .flat_map(|object| &object.provides)
        {
            let Provision::StatusRights(rights) = provision else {
                continue;
            };
            for group in &rights.groups {
                for resource in &rights.resources {
                    roles
                        .entry((group.as_str(), resource.as_str()))
                        .or_default()
                        .push(id);
                }
            }
        }
    }
    roles
}

impl<'a> Provider<'a> {
    pub fn part(&self) -> Part {
        let object = match self.source {
            Source::Object(id, _) => Some(id),
            _ => None,
        };
        Part {
            app: self.app,
            object,
        }
    }

    pub fn object(&self) -> Option<&'a ObjectSummary> {
        match self.source {
            Source::Object(_, object) => Some(object),
            _ => None,
        }
    }
}

impl Indexed for Provider<'_> {
    fn kind_id(&self) -> KindId {
        self.kind_id
    }

    fn namespace(&self) -> Option<&str> {
        self.namespace
    }

    fn names(&self) -> Vec<(&str, Naming)> {
        match self.source {
            Source::Object(_, object) => vec![(&object.name, Naming::Own)],
            Source::CreatedNamespace(name, _) => vec![(name, Naming::Own)],
            Source::Unread(..) => Vec::new(),
        }
    }

    fn labels(&self) -> Vec<(&str, &str)> {
        let labels = self.object().into_iter().flat_map(|object| &object.labels);
        labels
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .collect()
    }

    fn provides(&self) -> &[Provision] {
        match &self.source {
            Source::Object(_, object) => &object.provides,
            Source::Unread(_, only) | Source::CreatedNamespace(_, only) => only.as_slice(),
        }
    }

    fn may_be_cluster_scoped(&self) -> bool {
        self.may_be_cluster_scoped
    }
}

impl Candidate for Provider<'_> {
    /// Only the objects that are applied are kept of a render.
    fn is_applied(&self) -> bool {
        true
    }

    fn names_namespace(&self) -> bool {
        self.object().is_some_and(|object| object.names_namespace)
    }

    fn installed_crds(&self) -> &[CrdName] {
        self.object().map_or(&[], |object| &object.installed_crds)
    }
}
