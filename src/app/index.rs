//! Finds objects by any name that they answer to.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Id, Resource};
use crate::argocd::kinds::KindId;

/// How an object comes by a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Naming {
    /// Its name, or the one that it had before it was renamed.
    Own,
    /// Its `generateName` without the dash, or its name without Kustomize's hash.
    Stem,
    Id,
    /// The name of the Secret that it produces.
    Product,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub name: String,
    pub namespace: Option<String>,
    pub naming: Naming,
    pub id: Id,
}

pub struct Index {
    /// Sorted by name.
    names: Vec<Name>,
    /// Positions in `names`, sorted by namespace and then by name.
    by_place: Vec<usize>,
    by_kind: HashMap<KindId, Vec<Id>>,
}

impl Index {
    /// Gates are left out: they match no reference.
    pub fn new(resources: &[Resource]) -> Self {
        let (mut names, mut by_kind) = (Vec::new(), HashMap::<KindId, Vec<Id>>::new());
        for (id, one) in resources.iter().enumerate().filter(|(_, one)| !one.is_gate) {
            by_kind.entry(one.kind_id).or_default().push(id);
            let prefix = one
                .object
                .metadata()
                .text_at("generateName")
                .filter(|prefix| *prefix == one.first_name);
            let stem = prefix
                .and_then(|prefix| prefix.strip_suffix('-'))
                .or_else(|| unhashed(one));
            let own = [&one.name, &one.first_name].map(|name| (name.as_str(), Naming::Own));
            let ids = one
                .declared
                .ids
                .iter()
                .map(|name| (name.as_str(), Naming::Id));
            let others = stem.map(|stem| (stem, Naming::Stem)).into_iter().chain(ids);
            for (name, naming) in own
                .into_iter()
                .chain(others)
                .chain(product(one).map(|name| (name, Naming::Product)))
            {
                names.push(Name {
                    name: name.to_owned(),
                    namespace: one.namespace.clone(),
                    naming,
                    id,
                });
            }
        }
        names.sort_unstable();
        names.dedup();
        let mut by_place: Vec<usize> = (0..names.len()).collect();
        by_place.sort_by_key(|&at| &names[at].namespace);
        Self {
            names,
            by_place,
            by_kind,
        }
    }

    /// The names from `first` on, in order.
    pub fn anywhere(&self, first: &str) -> impl Iterator<Item = &Name> + use<'_> {
        self.names[self
            .names
            .partition_point(|name| name.name.as_str() < first)..]
            .iter()
    }

    /// The same within a namespace, or among cluster-scoped objects.
    pub fn within<'a>(
        &'a self,
        namespace: Option<&'a str>,
        first: &str,
    ) -> impl Iterator<Item = &'a Name> + use<'a> {
        let place = |at: usize| {
            (
                self.names[at].namespace.as_deref(),
                self.names[at].name.as_str(),
            )
        };
        let from = self
            .by_place
            .partition_point(|&at| place(at) < (namespace, first));
        self.by_place[from..]
            .iter()
            .map(|&at| &self.names[at])
            .take_while(move |name| name.namespace.as_deref() == namespace)
    }

    pub fn of_kind(&self, kind: KindId) -> &[Id] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }
}

/// The name of a ConfigMap or Secret without the ten characters that Kustomize's generators add.
pub fn unhashed(resource: &Resource) -> Option<&str> {
    let (stem, hash) = resource.name.rsplit_once('-')?;
    let generated = resource.is("", "ConfigMap") || resource.is("", "Secret");
    (generated && hash.len() == 10 && hash.bytes().all(|byte| b"2456789bcdfghkmt".contains(&byte)))
        .then_some(stem)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Producer {
    group: String,
    kind: String,
    name: Vec<String>,
}

static PRODUCERS: LazyLock<Vec<Producer>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("producers.yaml"))
        .expect("producers.yaml is part of the program")
});

/// The name of the Secret that an object produces in its namespace.
fn product(resource: &Resource) -> Option<&str> {
    let producer = PRODUCERS
        .iter()
        .find(|producer| resource.is(&producer.group, &producer.kind))?;
    producer
        .name
        .iter()
        .find_map(|path| resource.object.root().text_at(path))
}
