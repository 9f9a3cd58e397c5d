//! What an object's key says about its kind, and how a key is read.

use serde::{Deserialize, Deserializer};

use super::kind::{self, Kind, KindRef};
use crate::finding::ObjectKey;

impl ObjectKey {
    /// Takes the kind as `plural.group`. If it is not a well-known one, the plural stands for it.
    pub fn in_resource(resource: &str, namespace: &str, name: &str) -> Self {
        let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
        let known = known_kinds().find(|kind| kind.group == group && kind.plural == plural);
        Self::new(
            group,
            known.map_or(plural, |known| &known.kind),
            namespace,
            name,
        )
    }

    pub fn is(&self, kind: &KindRef) -> bool {
        kind.matches(&self.group, &self.kind)
    }

    /// Whether both name one object. Either may have the plural in place of its kind.
    pub fn is_same_object(&self, other: &Self) -> bool {
        (&self.name, &self.namespace) == (&other.name, &other.namespace)
            && self.resource() == other.resource()
    }

    pub fn is_custom(&self) -> bool {
        kind::is_custom(&self.group)
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.resource() == "secrets"
    }

    /// Its resource type, as `plural.group`. For a custom kind, the plural may be a guess.
    pub fn resource(&self) -> String {
        if let Some(kind) = self.known_kind() {
            return kind.resource();
        }
        let mut guess = Kind::guessed(&self.group, &self.kind);
        if self.kind.starts_with(char::is_lowercase) {
            guess.plural.clone_from(&self.kind);
        }
        guess.resource()
    }

    /// Whether objects of its kind have no namespace. For a custom kind this may be a guess.
    pub fn has_cluster_scoped_kind(&self) -> bool {
        match self.known_kind() {
            Some(kind) => kind.cluster,
            None => Kind::guessed(&self.group, &self.kind).cluster,
        }
    }

    fn known_kind(&self) -> Option<&'static Kind> {
        known_kinds().find(|kind| kind.kind == self.kind && kind.group == self.group)
    }
}

fn known_kinds() -> impl Iterator<Item = &'static Kind> {
    kind::built_in().chain(kind::common())
}

/// Reads the four fields by which Argo CD names an object in an Application's status.
impl<'de> Deserialize<'de> for ObjectKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Fields {
            group: String,
            kind: String,
            namespace: String,
            name: String,
        }

        let Fields {
            group,
            kind,
            namespace,
            name,
        } = Fields::deserialize(deserializer)?;
        Ok(Self {
            group,
            kind,
            namespace: Some(namespace).filter(|it| !it.is_empty()),
            name,
            occurrence: 0,
        })
    }
}
