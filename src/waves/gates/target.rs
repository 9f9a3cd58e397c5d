//! From the words of a `wait-for` item to what a gate has to ask the cluster.
//!
//! kubectl fails at once on a type that it can't discover, so a gate first waits for whatever
//! brings the type.

use std::collections::{BTreeMap, HashSet};

use crate::argocd::kinds::is_argocd;
use crate::declare::reference::{CrdName, ROLLOUT, Wait, WaitError, is_name};
use crate::finding::words;
use crate::graph::ItemId;
use crate::k8s::kind::{self, Kind, KindName, KindRef};
use crate::settings::AppSettings;
use crate::waves::catalog::Catalog;

pub const APPLICATIONS: &str = "applications.argoproj.io";
const DEPLOYMENTS: &str = "deployments.apps";
/// What `kubectl rollout status` takes.
const WORKLOADS: [&str; 3] = [DEPLOYMENTS, "statefulsets.apps", "daemonsets.apps"];

/// One thing to wait for. Items that are spelt differently but mean the same have equal targets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The resource type, as `plural.group`.
    pub resource: String,
    /// `None` for a cluster-scoped object. Empty for the gate's own namespace, if that is not
    /// known.
    pub namespace: Option<String>,
    pub name: String,
    /// The conditions in the order in which they are awaited. The gate's name holds their hash, so
    /// those of an item must never change.
    pub conditions: Vec<String>,
    /// `None` where the type is sure to be there when the gate runs.
    pub type_source: Option<TypeSource>,
}

pub struct Resolved {
    pub target: Target,
    /// A Deployment can be Available with no pod ready, so by default its rollout is awaited too.
    /// That is not among the target's conditions, since it would change the gate's name.
    pub awaits_rollout: bool,
    /// The objects of this app that have to be applied before the gate can pass.
    pub prerequisites: Vec<ItemId>,
}

/// Each message ends the sentence "X can't wait for Y: …".
#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("that is no item")]
    Malformed(#[from] WaitError),
    #[error("the type `{word}` is not known here")]
    UnknownType {
        word: String,
        nearest: Option<String>,
    },
    #[error("`{word}` is the name of several types")]
    AmbiguousType {
        word: String,
        resources: Vec<String>,
    },
    #[error("the destination cluster has no Applications")]
    NoApplications,
    #[error("this app creates that object, so it is never gone")]
    NeverDeleted,
    #[error("only a Deployment, a StatefulSet or a DaemonSet has a rollout")]
    NoRollout,
    #[error("kubectl can't follow the rollout of an object with the strategy OnDelete")]
    OnDelete,
    #[error("that is the object itself")]
    Itself,
    #[error("this app applies {label} only after the gate's phase")]
    LaterPhase { label: String },
}

impl GateError {
    pub fn help(&self) -> String {
        match self {
            Self::Malformed(error) => error.to_string(),
            Self::UnknownType {
                nearest: Some(nearest),
                ..
            } => {
                format!("did you mean `{nearest}`? If not, write it as `plural.group`")
            }
            Self::UnknownType { .. } => "write it as `plural.group`".to_owned(),
            Self::AmbiguousType { resources, .. } => {
                format!("write `{}`", resources.join("` or `"))
            }
            Self::NoApplications => "a gate runs in the destination cluster; wait for one of that \
                                     app's Deployments or CRDs instead"
                .to_owned(),
            Self::NeverDeleted => "remove it or the wait".to_owned(),
            Self::NoRollout => "write `condition=NAME` or `jsonpath={.PATH}=VALUE`".to_owned(),
            Self::OnDelete => "name it in `argocd-dag/depends-on` instead".to_owned(),
            Self::Itself => "put the wait on the objects that need it".to_owned(),
            Self::LaterPhase { .. } => {
                "put `argocd-dag/wait-for` on objects of its own phase or a later one".to_owned()
            }
        }
    }
}

pub struct TargetResolver<'a> {
    catalog: &'a Catalog,
    /// Every CRD that an `installs-crds` annotation lists.
    installed: Vec<&'a CrdName>,
    discovery: Discovery,
    /// Whether the destination cluster is known to have no Argo CD.
    lacks_applications: bool,
}

impl<'a> TargetResolver<'a> {
    pub fn new(catalog: &'a Catalog, settings: &AppSettings) -> Self {
        let installed = catalog
            .iter()
            .flat_map(|(_, resource)| &resource.declared.installs_crds);
        let is_application =
            |api: &String| api.starts_with("argoproj.io/") && api.ends_with("/Application");
        let served = settings.context.api_versions.as_ref();
        Self {
            catalog,
            installed: installed.map(|crd| &crd.value).collect(),
            discovery: Discovery::new(catalog, settings),
            lacks_applications: served.is_some_and(|apis| !apis.iter().any(is_application)),
        }
    }

    /// Resolves one `wait-for` item. `default_namespace` is used if the item names none.
    pub fn resolve(&self, wait: &Wait, default_namespace: &str) -> Result<Resolved, GateError> {
        let catalog = self.catalog;
        let kind = self.kind(&wait.kind)?;
        let resource = kind.resource();
        if resource == APPLICATIONS && self.lacks_applications {
            return Err(GateError::NoApplications);
        }
        let written = wait.namespace.as_deref();
        let namespace =
            (!kind.is_cluster_scoped(written)).then(|| written.unwrap_or(default_namespace));
        let conditions = conditions(wait, &resource);

        let (kind_ref, scope) = (
            KindRef::new(&kind.group, &kind.kind),
            namespace.unwrap_or_default(),
        );
        let own = catalog
            .find(&kind_ref, scope, &wait.name)
            .filter(|&id| catalog[id].is_applied());
        if own.is_some() && conditions == ["delete"] {
            return Err(GateError::NeverDeleted);
        }
        if wait.condition.as_deref() == Some(ROLLOUT) {
            self.check_rollout(&resource, own)?;
        }
        let maker = own.or_else(|| catalog.producer(&kind_ref, scope, &wait.name));
        let (type_source, definition) = self.type_source(&kind);
        let awaits_rollout = resource == DEPLOYMENTS && wait.condition.is_none();
        let target = Target {
            resource,
            namespace: namespace.map(str::to_owned),
            // An object of this app may have been given a generated name.
            name: own.map_or(&wait.name, |id| &catalog[id].name).clone(),
            conditions: conditions.into_iter().map(str::to_owned).collect(),
            type_source,
        };
        Ok(Resolved {
            target,
            awaits_rollout,
            prerequisites: maker.into_iter().chain(definition).collect(),
        })
    }

    fn check_rollout(&self, resource: &str, own: Option<ItemId>) -> Result<(), GateError> {
        if !WORKLOADS.contains(&resource) {
            return Err(GateError::NoRollout);
        }
        let root = own.map(|id| self.catalog[id].object.root());
        if root.and_then(|root| root.text_at("spec.updateStrategy.type")) == Some("OnDelete") {
            return Err(GateError::OnDelete);
        }
        Ok(())
    }

    /// What the gate has to await before it can ask for the kind, and the object of this app that
    /// brings the kind.
    fn type_source(&self, kind: &Kind) -> (Option<TypeSource>, Option<ItemId>) {
        let id = self.catalog.kinds.find(&kind.group, &kind.kind);
        let crd = id.and_then(|id| self.catalog.crd(id));
        if crd.is_some() || !kind.is_custom() || is_argocd(&kind.group, &kind.kind) {
            return (None, crd);
        }
        let has_crd = self.installed.iter().any(|crd| crd.defines(kind));
        let (source, api_service) = self.discovery.source(kind, has_crd);
        (Some(source), api_service)
    }

    /// RBAC needs the plural and the group, which kubectl would ask the cluster for.
    fn kind(&self, name: &KindName) -> Result<Kind, GateError> {
        let kinds = &self.catalog.kinds;
        let mut known: Vec<&Kind> = kinds.named(name).into_iter().map(|id| &kinds[id]).collect();
        // As in kubectl, a built-in kind wins over a custom one of the same name.
        if known.iter().any(|kind| !kind.is_custom()) {
            known.retain(|kind| !kind.is_custom());
        }
        let word = name.word.clone();
        match (&known[..], &name.group) {
            ([kind], _) => Ok(self.with_installed_plural(kind)),
            ([], Some(group)) if kind::is_custom(group) => Ok(self.guess(group, &word)),
            ([], _) => {
                let nearest =
                    words::nearest(&word, kinds.iter().map(|(_, kind)| kind.kind.as_str()));
                Err(GateError::UnknownType {
                    nearest: nearest.map(str::to_owned),
                    word,
                })
            }
            (several, _) => {
                let resources = several.iter().map(|kind| kind.resource()).collect();
                Err(GateError::AmbiguousType { word, resources })
            }
        }
    }

    /// `installs-crds` knows the plural better than a guess does.
    fn with_installed_plural(&self, kind: &Kind) -> Kind {
        let mut kind = kind.clone();
        if !kind.is_certain
            && let Some(crd) = self.installed.iter().find(|crd| crd.defines(&kind))
        {
            kind.plural.clone_from(&crd.plural);
        }
        kind
    }

    /// A kind of which the app has no object. `word` is its kind or its plural.
    fn guess(&self, group: &str, word: &str) -> Kind {
        let crd = self
            .installed
            .iter()
            .find(|crd| crd.group == group && crd.plural == word);
        let mut kind = Kind::guessed(
            group,
            crd.and_then(|crd| crd.kind.as_deref()).unwrap_or(word),
        );
        if word.starts_with(|c: char| c.is_ascii_lowercase()) {
            word.clone_into(&mut kind.plural);
        }
        kind
    }
}

/// A condition fails at once on an object that doesn't exist yet, so `create` comes first.
fn conditions<'a>(wait: &'a Wait, resource: &str) -> Vec<&'a str> {
    match (wait.condition.as_deref(), resource) {
        (Some(only @ ("create" | "delete")), _) => vec![only],
        (Some(condition), _) => vec!["create", condition],
        (None, CRDS) => vec!["create", "condition=Established"],
        (None, DEPLOYMENTS) => vec!["create", "condition=Available"],
        (None, "jobs.batch") => vec!["create", "condition=Complete"],
        (None, APPLICATIONS) => vec![
            "create",
            "jsonpath={.status.sync.status}=Synced",
            "jsonpath={.status.health.status}=Healthy",
        ],
        (None, _) => vec!["create"],
    }
}

pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";
const API_SERVICES: &str = "apiservices.apiregistration.k8s.io";

/// Common aggregated APIs. Where a CRD serves one of these groups instead, Kubernetes makes an
/// APIService of the same name.
const AGGREGATED: [&str; 14] = [
    "v1.apps.openshift.io",
    "v1.authorization.openshift.io",
    "v1.build.openshift.io",
    "v1.image.openshift.io",
    "v1.oauth.openshift.io",
    "v1.packages.operators.coreos.com",
    "v1.project.openshift.io",
    "v1.quota.openshift.io",
    "v1.route.openshift.io",
    "v1.security.openshift.io",
    "v1.template.openshift.io",
    "v1.user.openshift.io",
    "v1beta1.metrics.k8s.io",
    "v3.projectcalico.org",
];

/// The CRD or the APIService that brings a type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeSource {
    /// The resource type, as `plural.group`.
    pub resource: &'static str,
    pub name: String,
    /// The value of `kubectl wait --for` that shows it to serve.
    pub condition: &'static str,
    /// The cluster has the type already, whatever brought it.
    pub is_served: bool,
}

struct Discovery {
    /// The name of the APIService of each aggregated group, and its object if the app has it.
    aggregated: BTreeMap<String, (String, Option<ItemId>)>,
    /// `plural.group` of each kind that the destination cluster is known to serve.
    served: HashSet<String>,
}

impl Discovery {
    pub fn new(catalog: &Catalog, settings: &AppSettings) -> Self {
        let mut discovery = Self {
            aggregated: BTreeMap::new(),
            served: served(settings.context.api_versions.as_deref().unwrap_or_default()),
        };
        for name in AGGREGATED {
            discovery.add(name, None);
        }
        // A malformed item is reported where its gate is asked for.
        for wait in settings
            .gates
            .wait_for
            .iter()
            .flat_map(|text| Wait::parse(text))
        {
            discovery.add_awaited(catalog, &wait);
        }
        for (_, resource) in catalog.iter() {
            for wait in &resource.declared.wait_for {
                discovery.add_awaited(catalog, &wait.value);
            }
        }
        for id in catalog.of_kind(&KindRef::new("apiregistration.k8s.io", "APIService")) {
            if catalog[id].is_applied() && is_name(&catalog[id].name) {
                discovery.add(&catalog[id].name, Some(id));
            }
        }
        discovery
    }

    fn add_awaited(&mut self, catalog: &Catalog, wait: &Wait) {
        let kinds = catalog.kinds.named(&wait.kind);
        let is_api_service = kinds
            .iter()
            .any(|&id| catalog.kinds[id].resource() == API_SERVICES);
        if is_api_service && wait.condition.as_deref() != Some("delete") {
            self.add(&wait.name, None);
        }
    }

    /// An APIService is called `version.group`.
    fn add(&mut self, name: &str, id: Option<ItemId>) {
        if let Some((_, group)) = name.split_once('.') {
            self.aggregated
                .insert(group.to_owned(), (name.to_owned(), id));
        }
    }

    /// What brings a custom kind whose CRD is not in the app, and the app's object for that.
    pub fn source(&self, kind: &Kind, has_crd: bool) -> (TypeSource, Option<ItemId>) {
        let (resource, name, condition, id) = match self.aggregated.get(&kind.group) {
            Some((name, id)) if !has_crd => {
                (API_SERVICES, name.clone(), "condition=Available", *id)
            }
            _ => (CRDS, kind.resource(), "condition=Established", None),
        };
        let source = TypeSource {
            resource,
            name,
            condition,
            is_served: self.served.contains(&kind.resource()),
        };
        (source, id)
    }
}

/// Argo CD lists kinds as `group/version/Kind`, with no plural.
fn served(api_versions: &[String]) -> HashSet<String> {
    let mut resources = HashSet::new();
    for api in api_versions {
        if let [group, _, kind] = api.split('/').collect::<Vec<_>>()[..] {
            resources.insert(format!("{}.{group}", kind::plural(kind)));
        }
    }
    resources
}
