//! The names of objects, and of the lists that hold them.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::fields::owned;
use crate::argocd::kinds::APPLICATION;
use crate::k8s::kind::{self, Kind};
use crate::links::AppKey;

pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const EVENTS: &str = "events";
pub const PODS: &str = "pods";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub group: String,
    /// Of a gate's target it may be the plural, if the kind is not a known one.
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl ObjectId {
    /// From an entry of `status.resources` or of a sync's result.
    pub(super) fn read(entry: &Value) -> Self {
        let [group, kind, namespace, name] =
            ["group", "kind", "namespace", "name"].map(|field| owned(&entry[field]));
        Self {
            group,
            kind,
            namespace,
            name,
        }
    }

    pub fn of_app(key: &AppKey) -> Self {
        Self::in_resource(APPLICATIONS, &key.namespace, &key.name)
    }

    /// From `plural.group`.
    pub fn in_resource(resource: &str, namespace: &str, name: &str) -> Self {
        let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
        let kind = match known_kinds().find(|kind| kind.group == group && kind.plural == plural) {
            Some(known) => &known.kind,
            None if resource == APPLICATIONS => APPLICATION.kind(),
            None => plural,
        };
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    /// `plural.group`. The plural of a custom kind may be a guess.
    pub fn resource(&self) -> String {
        let mut known = known_kinds();
        if let Some(kind) = known.find(|kind| kind.kind == self.kind && kind.group == self.group) {
            return kind.resource();
        }
        let mut guess = Kind::guessed(&self.group, &self.kind);
        if self.kind.starts_with(char::is_lowercase) {
            guess.plural.clone_from(&self.kind);
        }
        guess.resource()
    }

    pub fn as_app(&self) -> Option<AppKey> {
        APPLICATION
            .matches(&self.group, &self.kind)
            .then(|| AppKey::new(&self.namespace, &self.name))
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.resource() == "secrets"
    }

    /// Of a custom kind it may be a guess.
    pub fn is_cluster_scoped(&self) -> bool {
        match known_kinds().find(|kind| kind.kind == self.kind && kind.group == self.group) {
            Some(kind) => kind.cluster,
            None => Kind::guessed(&self.group, &self.kind).cluster,
        }
    }

    pub fn is_custom(&self) -> bool {
        kind::is_custom(&self.group)
    }
}

fn known_kinds() -> impl Iterator<Item = &'static Kind> {
    kind::built_in().chain(kind::common())
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// What a judgement rests on, whether or not it has been read.
pub type Wanted = BTreeSet<Collection>;

/// What one list or watch gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Collection {
    /// `plural.group`
    pub resource: String,
    /// Empty for the whole cluster.
    pub namespace: String,
    /// Empty for all names.
    pub name: String,
}

impl Collection {
    pub fn new(resource: &str, namespace: &str) -> Self {
        Self {
            resource: resource.to_owned(),
            namespace: namespace.to_owned(),
            name: String::new(),
        }
    }

    /// The one with only that object in it.
    pub fn of(id: &ObjectId) -> Self {
        Self {
            resource: id.resource(),
            namespace: id.namespace.clone(),
            name: id.name.clone(),
        }
    }

    /// Itself and those that contain it, the widest first.
    pub fn with_wider(&self) -> [Self; 3] {
        [
            Self::new(&self.resource, ""),
            Self::new(&self.resource, &self.namespace),
            self.clone(),
        ]
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.resource == other.resource
            && (self.namespace.is_empty() || self.namespace == other.namespace)
            && (self.name.is_empty() || self.name == other.name)
    }
}
