//! The identity of an object.

use std::fmt;

/// Names an object wherever the tool speaks of one: in a render, a diff or a cluster.
///
/// It is defined here so that a finding can hold one. `k8s::identity` adds what needs to know kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKey {
    pub group: String,
    pub kind: String,
    /// `None` for a cluster-scoped object. Empty if it is in a destination that is not known.
    pub namespace: Option<String>,
    /// Its `name`, or else its `generateName`.
    pub name: String,
    /// Tells apart the objects of one render that share a `generateName`. It is 0 for any other.
    pub occurrence: usize,
}

impl ObjectKey {
    /// As in the Kubernetes API, an empty namespace stands for none.
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
            name: name.to_owned(),
            occurrence: 0,
        }
    }

    /// The namespace, which is empty for a cluster-scoped object.
    pub fn scope(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}
