//! The parts of an Application that its edges depend on, and the apps and sets that a reference may
//! name.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};

use super::file::AppsFile;
use crate::argocd::application::{AppKey, Application};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::declare::declarations::Declarations;
use crate::declare::dialect::{self, Annotation};
use crate::finding::{Finding, ObjectKey};
use crate::graph::ByItem;
use crate::k8s::kind::{self, CRD, KindId, KindRef, Kinds, NAMESPACE};
use crate::render::Renames;
use crate::waves::catalog::{Catalog, Indexed, Naming, Referable};

/// The parts of an Application that decide its edges. They seldom change, and the graph is rebuilt
/// only when they do.
#[derive(Clone, Debug, PartialEq)]
pub struct AppNode {
    pub key: AppKey,
    pub(super) labels: Vec<(String, String)>,
    /// The annotations that declare something.
    pub annotations: Vec<Annotation>,
    /// The name of the ApplicationSet that generates it.
    pub set: Option<String>,
    /// Its destination cluster.
    pub(super) cluster: String,
    pub(super) confirms_deletion: bool,
    pub provides: Prerequisites,
    /// The CRDs and Namespaces that its objects use.
    pub(super) uses: Prerequisites,
    /// The Applications among its objects.
    pub(super) children: Vec<AppKey>,
    /// Whether a parent's waves may order it after objects of other kinds.
    pub may_have_parent: bool,
    /// The controller's Deployment is among its objects, so the policy never holds it.
    pub(super) installs_controller: bool,
    /// The ConfigMap of its own namespace's apps is among its objects.
    pub writes_file: bool,
    pub(super) hydrated_branch: Option<Box<str>>,
}

/// A part of the name of the Deployment in `deploy/controller`, which its policy looks for too.
const CONTROLLER: &str = "argocd-dag-controller";

/// The CRDs and Namespaces without which other objects can't be applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prerequisites {
    /// The CRDs, as `plural.group`. For a kind that is only used, the plural is a guess.
    pub crds: BTreeSet<String>,
    pub namespaces: BTreeSet<String>,
}

impl Prerequisites {
    pub fn add(&mut self, other: &Self) {
        self.crds.extend(other.crds.iter().cloned());
        self.namespaces.extend(other.namespaces.iter().cloned());
    }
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
            may_have_parent: app.may_have_parent(),
            installs_controller: false,
            writes_file: false,
            hydrated_branch: app.spec.hydrated_branch().map(Box::from),
        };
        for object in objects {
            node.add_provided(object.borrow());
            node.add_used(object.borrow());
        }
        node
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let (_, value) = self.labels.iter().find(|(own, _)| own == key)?;
        Some(value)
    }

    fn add_provided(&mut self, object: &ObjectKey) {
        if object.is(&CRD) {
            self.provides.crds.insert(object.name.clone());
        } else if object.is(&NAMESPACE) {
            self.provides.namespaces.insert(object.name.clone());
        } else if object.kind == "Deployment" && object.name.contains(CONTROLLER) {
            self.installs_controller = true;
        } else if AppsFile::is(object) && object.scope() == self.key.namespace {
            self.writes_file = true;
        }
        self.children.extend(AppKey::of_application(object));
    }

    fn add_used(&mut self, object: &ObjectKey) {
        if object.is_custom() {
            let plural = kind::plural(&object.kind);
            self.uses.crds.insert(format!("{plural}.{}", object.group));
        }
        if !object.scope().is_empty() && !self.uses.namespaces.contains(object.scope()) {
            self.uses.namespaces.insert(object.scope().to_owned());
        }
    }
}

pub struct Target<'a> {
    /// `None` for a set, which is known only as the owner of its apps.
    pub app: Option<&'a AppNode>,
    pub key: ObjectKey,
    pub label: String,
    pub declared: Declarations,
    /// How many of its dependencies, the first ones, come from the ConfigMap.
    pub mentions_in_file: usize,
    /// What is wrong with its declarations.
    pub faults: Vec<Finding>,
    kind_id: KindId,
}

impl Target<'_> {
    pub fn read_annotations(&mut self) {
        let annotations = self.app.map_or(&[][..], |app| &app.annotations);
        dialect::add_values(
            &mut self.declared,
            annotations,
            &self.label,
            &mut self.faults,
        );
    }
}

/// The apps in the order of their keys, and then the sets that generate them.
pub fn catalog<'a>(apps: &[&'a AppNode]) -> Catalog<Target<'a>> {
    let mut apps = apps.to_vec();
    apps.sort_by_key(|app| &app.key);
    let sets: BTreeSet<AppKey> = apps
        .iter()
        .filter_map(|app| Some(AppKey::new(&app.key.namespace, app.set.as_ref()?)))
        .collect();
    let all: Vec<(&KindRef, &AppKey, Option<&AppNode>)> = apps
        .iter()
        .map(|&app| (&APPLICATION, &app.key, Some(app)))
        .chain(sets.iter().map(|set| (&APPLICATION_SET, set, None)))
        .collect();

    let mut namesakes: HashMap<(&KindRef, &str), usize> = HashMap::new();
    for (kind, key, _) in &all {
        *namesakes.entry((kind, &key.name)).or_default() += 1;
    }
    let kinds = Kinds::new(&[]);
    let mut targets = ByItem::with_capacity(all.len());
    for &(kind, key, app) in &all {
        let label = match namesakes[&(kind, key.name.as_str())] {
            1 => format!("{}/{}", kind.kind(), key.name),
            _ => format!("{}/{key}", kind.kind()),
        };
        let group = kind.group().unwrap_or_default();
        let mut target = Target {
            app,
            key: ObjectKey::new(group, kind.kind(), &key.namespace, &key.name),
            declared: Declarations::default(),
            mentions_in_file: 0,
            label,
            faults: Vec::new(),
            kind_id: kinds
                .find(group, kind.kind())
                .expect("kinds.yaml has Argo CD's kinds"),
        };
        target.read_annotations();
        targets.push(target);
    }
    Catalog::new(targets, kinds, Renames::default(), String::new())
}

impl Indexed for Target<'_> {
    fn kind_id(&self) -> KindId {
        self.kind_id
    }

    fn namespace(&self) -> Option<&str> {
        Some(self.key.scope())
    }

    fn names(&self) -> Vec<(&str, Naming)> {
        let ids = self.declared.ids.iter().map(|id| (id.as_str(), Naming::Id));
        ids.chain([(self.key.name.as_str(), Naming::Own)]).collect()
    }

    fn labels(&self) -> Vec<(&str, &str)> {
        let labels = self.app.into_iter().flat_map(|app| &app.labels);
        labels
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .collect()
    }
}

impl Referable for Target<'_> {
    fn label(&self) -> &str {
        &self.label
    }

    fn key(&self) -> ObjectKey {
        self.key.clone()
    }

    fn written_name(&self) -> &str {
        &self.key.name
    }
}
