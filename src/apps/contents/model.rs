//! An app's objects by name, with what they need from outside and what they offer.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::IndexVec;

use crate::app::matching::OpenNeed;
use crate::app::revision::Revision;
use crate::argocd::phase::Phase;
use crate::declare::declarations::Declarations;
use crate::declare::wait::CrdName;
use crate::finding::{Finding, ObjectKey, Span};
use crate::graph::Origin;
use crate::k8s::kind::Kind;
use crate::k8s::manifest::Object;
use crate::rules::Provision;
use crate::sets::Cluster;

index_vec::define_index_type! {
    /// An object among the [`Contents`] of one app.
    pub struct ObjectId = u32;
}

/// A phase and a wave within it. Waves sort in the order in which Argo CD runs them.
pub type Wave = (Phase, i64);

#[derive(Default)]
pub struct Contents {
    /// The objects that a successful sync applies.
    pub objects: IndexVec<ObjectId, ObjectSummary>,
    /// The kinds that its CRDs define.
    pub defined_kinds: Vec<Kind>,
    /// The needs that nothing in the same source meets.
    pub needs: Vec<OpenNeed<ObjectId>>,
    /// How many seconds each wave takes, not counting the Applications in it.
    pub waves: BTreeMap<Wave, u64>,
    pub gates: Vec<GateWait>,
    pub children: Vec<Child>,
    /// What the plugin turned into waves: an object, and a child that it is declared to follow.
    pub declared: Vec<(ObjectId, ObjectId, Arc<Origin>)>,
    pub clusters: Vec<Cluster>,
    pub findings: Vec<OwnFinding>,
    /// The versions of its objects. Empty unless revisions are compared.
    pub revision: Revision,
}

pub struct ObjectSummary {
    pub kind: Arc<Kind>,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Whether the object names its namespace, and doesn't just get the destination.
    pub names_namespace: bool,
    pub name: String,
    /// The first wave in which it is applied.
    pub wave: Wave,
    pub is_hook: bool,
    /// What it provides that an object of another app may need.
    pub provides: Box<[Provision]>,
    pub installed_crds: Box<[CrdName]>,
    /// Only the labels by which a custom resource may name another.
    pub labels: Box<[(String, String)]>,
}

impl ObjectSummary {
    pub fn key(&self) -> ObjectKey {
        ObjectKey {
            namespace: self.namespace.clone(),
            ..ObjectKey::new(&self.kind.group, &self.kind.kind, "", &self.name)
        }
    }

    pub fn title(&self) -> String {
        format!("{}/{}", self.kind.kind, self.name)
    }
}

/// A gate that waits for something outside its app.
pub struct GateWait {
    pub wave: Wave,
    /// The resource type, as `plural.group`.
    pub resource: String,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    pub name: String,
    /// The item of `wait-for`, and where it is written.
    pub text: String,
    pub span: Option<Span>,
    pub waiter: Option<ObjectId>,
}

/// An Application or an ApplicationSet among the objects.
pub struct Child {
    pub id: ObjectId,
    pub object: Object,
    /// Its declarations, including those that the settings file adds.
    pub declared: Declarations,
    /// Whether its parent is rendered by the plugin, which moves `spec.dependsOn` to where the
    /// controller sees it.
    pub through_plugin: bool,
}

/// What `check` says of the app alone.
pub struct OwnFinding {
    pub finding: Finding,
    /// The titles of its objects.
    pub objects: Vec<String>,
}
