//! How a kind comes to be served. kubectl fails at once on a type that it can't discover, so a
//! gate first waits for what brings the type.

use std::collections::{BTreeMap, HashSet};

use crate::app::catalog::Catalog;
use crate::declare::wait::{Wait, is_name};
use crate::graph::ItemId;
use crate::k8s::kind::{self, Kind};
use crate::k8s::kind_ref::KindRef;
use crate::settings::AppSettings;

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

pub struct Discovery {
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
