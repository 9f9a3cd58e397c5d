//! What Kustomize knows an object by, and how a kustomization changes that.

use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub group: String,
    pub version: String,
    pub kind: String,
    /// Empty if it names none.
    pub namespace: String,
    pub name: String,
}

impl Identity {
    pub fn of(object: Value) -> Self {
        let text = |path| object.text_at(path).unwrap_or_default();
        let api_version = text("apiVersion");
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: text("kind").to_owned(),
            namespace: text("metadata.namespace").to_owned(),
            name: text("metadata.name").to_owned(),
        }
    }

    /// The identity of an entry of `configMapGenerator` or `secretGenerator`, before it gets its
    /// hash.
    pub fn of_generator(kind: &str, entry: Value) -> Self {
        Self {
            group: String::new(),
            version: "v1".to_owned(),
            kind: kind.to_owned(),
            namespace: entry.text_at("namespace").unwrap_or_default().to_owned(),
            name: entry.text_at("name").unwrap_or_default().to_owned(),
        }
    }

    pub fn is_namespace(&self) -> bool {
        self.group.is_empty() && self.kind == "Namespace"
    }

    /// The same without the hash that ends a generated name, if it may have one.
    pub fn unhashed(&self) -> Option<Self> {
        let (stem, hash) = self.name.rsplit_once('-')?;
        let may_be_generated = matches!(self.kind.as_str(), "ConfigMap" | "Secret");
        if !may_be_generated || hash.len() != 10 {
            return None;
        }
        Some(Self {
            name: stem.to_owned(),
            ..self.clone()
        })
    }

    fn takes_affixes(&self) -> bool {
        let is_api_service = self.group == "apiregistration.k8s.io" && self.kind == "APIService";
        !is_api_service && !matches!(self.kind.as_str(), "CustomResourceDefinition" | "Namespace")
    }
}

/// A kustomization's `namePrefix`, `nameSuffix` and `namespace`. Each may be empty.
#[derive(Default, PartialEq)]
pub struct Rename {
    pub prefix: String,
    pub suffix: String,
    pub namespace: String,
}

impl Rename {
    /// A cluster-scoped object gets the namespace too, since its scope is not known here.
    pub fn apply(&self, identity: &Identity) -> Identity {
        let mut renamed = identity.clone();
        if identity.takes_affixes() {
            renamed.name = format!("{}{}{}", self.prefix, identity.name, self.suffix);
        }
        if self.namespace.is_empty() {
            return renamed;
        }
        if identity.is_namespace() {
            renamed.name.clone_from(&self.namespace);
        } else {
            renamed.namespace.clone_from(&self.namespace);
        }
        renamed
    }

    /// Takes the affixes off. `None` if the object can't have come through this rename.
    pub fn undo(&self, mut identity: Identity) -> Option<Identity> {
        if identity.takes_affixes() {
            let name = identity.name.strip_prefix(&self.prefix)?;
            identity.name = name.strip_suffix(&self.suffix)?.to_owned();
        }
        Some(identity)
    }
}
