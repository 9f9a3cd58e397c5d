//! All of an Application that its edges depend on.

use std::borrow::Borrow;
use std::collections::BTreeSet;

use crate::argocd::application::{AppKey, Application};
use crate::declare::dialect::{self, Annotation};
use crate::finding::ObjectKey;
use crate::k8s::kind;
use crate::k8s::well_known::{CRD, NAMESPACE};

/// The parts of an Application that decide its edges. They seldom change, and the graph is rebuilt
/// only when they do.
#[derive(Clone, Debug, PartialEq)]
pub struct AppNode {
    pub key: AppKey,
    pub(super) labels: Vec<(String, String)>,
    /// The annotations that declare something.
    pub annotations: Vec<Annotation>,
    /// The name of the ApplicationSet that generates it.
    pub(super) set: Option<String>,
    /// Its destination cluster.
    pub(super) cluster: String,
    pub(super) confirms_deletion: bool,
    pub provides: Prerequisites,
    /// The CRDs and Namespaces that its objects use. Empty without `infer-apps`.
    pub(super) uses: Prerequisites,
    /// The Applications among its objects.
    pub(super) children: Vec<AppKey>,
}

/// The CRDs and Namespaces without which other objects can't be applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prerequisites {
    /// The CRDs, as `plural.group`. For a kind that is only used, the plural is a guess.
    pub crds: BTreeSet<String>,
    pub namespaces: BTreeSet<String>,
}

impl AppNode {
    /// `objects` are those in the app's manifests.
    pub fn new(
        app: &Application,
        objects: impl IntoIterator<Item = impl Borrow<ObjectKey>>,
    ) -> Self {
        let mut annotations = Vec::new();
        for (key, value) in &app.metadata.annotations {
            if dialect::is_declaration(key) {
                annotations.push(Annotation {
                    key: key.clone(),
                    value: value.clone(),
                    span: None,
                });
            }
        }
        annotations.shrink_to_fit();
        let mut node = Self {
            key: app.key().clone(),
            labels: app.metadata.labels.clone().into_iter().collect(),
            annotations,
            set: app.set_name().map(str::to_owned),
            cluster: app.spec.destination.cluster().to_owned(),
            confirms_deletion: app.spec.sync_policy.confirms_deletion(),
            provides: Prerequisites::default(),
            uses: Prerequisites::default(),
            children: Vec::new(),
        };
        let infers = app.annotation("argocd-dag/infer-apps").is_some();
        for object in objects {
            node.add_provided(object.borrow());
            if infers {
                node.add_used(object.borrow());
            }
        }
        node
    }

    fn add_provided(&mut self, object: &ObjectKey) {
        if object.is(&CRD) {
            self.provides.crds.insert(object.name.clone());
        } else if object.is(&NAMESPACE) {
            self.provides.namespaces.insert(object.name.clone());
        }
        self.children.extend(AppKey::of_application(object));
    }

    fn add_used(&mut self, object: &ObjectKey) {
        if object.is_custom() {
            let plural = kind::plural(&object.kind);
            self.uses.crds.insert(format!("{plural}.{}", object.group));
        }
        if !object.scope().is_empty() {
            self.uses.namespaces.insert(object.scope().to_owned());
        }
    }
}
