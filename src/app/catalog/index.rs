//! Finds objects by any name that they answer to.

use std::collections::HashMap;

use crate::app::resource::Resource;
use crate::graph::{ByItem, ItemId};
use crate::k8s::kinds::{KindId, Kinds};
use crate::rules::Provision;

/// How an object comes by a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Naming {
    /// Its name, or the one that it had before it was renamed.
    Own,
    /// Its `generateName` without the dash, or its name without Kustomize's hash.
    Stem,
    Id,
    /// The name of an object that it produces.
    Product,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: String,
    pub namespace: Option<String>,
    pub naming: Naming,
    pub id: ItemId,
    /// The kind of what has the name: the product's, or else the object's own.
    pub kind: KindId,
}

pub struct Index {
    /// Sorted by name.
    entries: Vec<Entry>,
    /// Positions in `entries`, sorted by namespace and then by name.
    by_namespace: Vec<usize>,
    by_kind: HashMap<KindId, Vec<ItemId>>,
}

impl Index {
    pub(super) fn new(resources: &ByItem<Resource>, kinds: &Kinds) -> Self {
        let mut entries = Vec::new();
        let mut by_kind: HashMap<KindId, Vec<ItemId>> = HashMap::new();
        for (id, resource) in resources.iter_enumerated() {
            by_kind.entry(resource.kind_id).or_default().push(id);
            add_entries(&mut entries, id, resource);
            add_products(&mut entries, id, resource, kinds);
        }
        entries.sort_unstable();
        entries.dedup();
        let mut by_namespace: Vec<usize> = (0..entries.len()).collect();
        by_namespace.sort_by_key(|&position| sort_key(entries[position].namespace.as_deref()));
        Self {
            entries,
            by_namespace,
            by_kind,
        }
    }

    /// The entries from the name `first` on, in order.
    pub fn anywhere(&self, first: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let start = self
            .entries
            .partition_point(|entry| entry.name.as_str() < first);
        self.entries[start..].iter()
    }

    /// The same within a namespace, or among cluster-scoped objects.
    pub fn within<'a>(
        &'a self,
        namespace: Option<&'a str>,
        first: &str,
    ) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let namespace = sort_key(namespace);
        let start = self.by_namespace.partition_point(|&position| {
            let entry = &self.entries[position];
            (sort_key(entry.namespace.as_deref()), entry.name.as_str()) < (namespace, first)
        });
        self.by_namespace[start..]
            .iter()
            .map(|&position| &self.entries[position])
            .take_while(move |entry| sort_key(entry.namespace.as_deref()) == namespace)
    }

    /// In the order of their ids.
    pub fn of_kind(&self, kind: KindId) -> &[ItemId] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }
}

fn add_entries(entries: &mut Vec<Entry>, id: ItemId, resource: &Resource) {
    let mut add = |name: &str, naming, kind| {
        let (name, namespace) = (name.to_owned(), resource.namespace.clone());
        entries.push(Entry {
            name,
            namespace,
            naming,
            id,
            kind,
        });
    };
    add(&resource.name, Naming::Own, resource.kind_id);
    if resource.written_name != resource.name {
        add(&resource.written_name, Naming::Own, resource.kind_id);
    }
    if let Some(stem) = stem(resource) {
        add(stem, Naming::Stem, resource.kind_id);
    }
    for name in &resource.declared.ids {
        add(name, Naming::Id, resource.kind_id);
    }
}

/// A product whose row gives no namespace is in that of its producer. If that has none, as with a
/// ClusterExternalSecret, the product answers in every namespace.
fn add_products(entries: &mut Vec<Entry>, id: ItemId, resource: &Resource, kinds: &Kinds) {
    for provision in &resource.profile.provides {
        let Provision::Product {
            kind,
            namespace,
            name,
        } = provision
        else {
            continue;
        };
        for kind in kinds.matching(kind) {
            let namespace = if kinds[kind].is_cluster_scoped(namespace.as_deref()) {
                None
            } else {
                namespace.clone().or_else(|| resource.namespace.clone())
            };
            entries.push(Entry {
                name: name.clone(),
                namespace,
                naming: Naming::Product,
                id,
                kind,
            });
        }
    }
}

fn stem(resource: &Resource) -> Option<&str> {
    if let Some(prefix) = resource.object.metadata().text_at("generateName")
        && prefix == resource.written_name
        && let Some(stem) = prefix.strip_suffix('-')
    {
        return Some(stem);
    }
    resource.unhashed_name()
}

/// Orders as the namespace does, but never compares an empty string. Its pointer is to no memory,
/// and on such a pointer glibc's AVX-512 `memcmp` is very slow.
fn sort_key(namespace: Option<&str>) -> Option<Option<&str>> {
    namespace.map(|name| (!name.is_empty()).then_some(name))
}
