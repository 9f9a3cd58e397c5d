//! All of an app that the edges between apps depend on.

use std::collections::BTreeSet;

use serde_json::Value;

use super::key::AppKey;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::argocd::{IN_CLUSTER, OWN_SERVER};
use crate::declare::generated::{GENERATED, REASON, WARNING};
use crate::declare::key::PREFIX;
use crate::k8s::json::{items, pairs, text};
use crate::k8s::kind;
use crate::k8s::well_known::{CRD, NAMESPACE};
use crate::settings::ForeignKey;

/// It seldom changes, so the edges are worked out again only when it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub labels: Vec<(String, String)>,
    /// Only those that may declare something.
    pub annotations: Vec<(String, String)>,
    /// The ApplicationSet that generates it.
    pub set: Option<String>,
    /// The cluster, by name or by address.
    pub destination: String,
    /// It has the sync option `Delete=confirm`.
    pub confirms_deletion: bool,
    pub brings: Basics,
    /// Empty without `infer-apps`.
    pub uses: Basics,
    /// The Applications among its resources.
    pub children: Vec<AppKey>,
    /// The ApplicationSets among its resources.
    pub child_sets: Vec<AppKey>,
}

/// What other objects can't be applied without.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Basics {
    /// As `plural.group`. For a kind that is used, the plural is a guess.
    pub crds: BTreeSet<String>,
    pub namespaces: BTreeSet<String>,
}

/// An Application, as far as its edges go.
#[derive(Clone, Copy)]
pub struct Linkable<'a> {
    pub key: &'a AppKey,
    pub profile: &'a Profile,
}

/// Only an automated sync can be held.
pub fn is_automated(spec: &Value) -> bool {
    let automated = &spec["syncPolicy"]["automated"];
    automated.is_object() && automated["enabled"] != false
}

/// The entries of `status.resources` that are in the app's manifests.
pub fn wanted_resources(app: &Value) -> impl Iterator<Item = &Value> {
    let resources = items(&app["status"]["resources"]).iter();
    resources.filter(|resource| resource["requiresPruning"] != true)
}

impl Profile {
    pub fn read(app: &Value) -> Self {
        let (metadata, spec) = (&app["metadata"], &app["spec"]);
        let owned = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
        let annotations = pairs(&metadata["annotations"]).filter(|(key, _)| may_declare(key));
        let mut owners = items(&metadata["ownerReferences"]).iter();
        let set = owners.find(|owner| owner["kind"] == APPLICATION_SET.kind());
        let options = items(&spec["syncPolicy"]["syncOptions"]);
        let mut profile = Self {
            labels: pairs(&metadata["labels"]).map(owned).collect(),
            annotations: annotations.map(owned).collect(),
            set: set.map(|set| text(&set["name"]).to_owned()),
            destination: destination(&spec["destination"]).to_owned(),
            confirms_deletion: options.iter().any(|option| option == "Delete=confirm"),
            ..Self::default()
        };
        let infers = metadata["annotations"]["argocd-dag/infer-apps"].is_string();
        for resource in wanted_resources(app) {
            profile.add_resource(resource, infers);
        }
        profile
    }

    fn add_resource(&mut self, resource: &Value, infers: bool) {
        let [group, kind, namespace, name] =
            ["group", "kind", "namespace", "name"].map(|field| text(&resource[field]));
        if CRD.matches(group, kind) {
            self.brings.crds.insert(name.to_owned());
        } else if NAMESPACE.matches(group, kind) {
            self.brings.namespaces.insert(name.to_owned());
        } else if APPLICATION.matches(group, kind) {
            self.children.push(AppKey::new(namespace, name));
        } else if APPLICATION_SET.matches(group, kind) {
            self.child_sets.push(AppKey::new(namespace, name));
        }
        if !infers {
            return;
        }
        if kind::is_custom(group) {
            self.uses
                .crds
                .insert(format!("{}.{group}", kind::plural(kind)));
        }
        if !namespace.is_empty() {
            self.uses.namespaces.insert(namespace.to_owned());
        }
    }
}

fn may_declare(key: &str) -> bool {
    let is_output = [REASON, WARNING, GENERATED].contains(&key);
    (key.starts_with(PREFIX) && !is_output) || ForeignKey::named(key).is_some()
}

/// Only Argo CD's Secrets say which name goes with which address, but for its own cluster.
fn destination(destination: &Value) -> &str {
    match text(&destination["server"]).trim_end_matches('/') {
        "" => text(&destination["name"]),
        OWN_SERVER => IN_CLUSTER,
        server => server,
    }
}
