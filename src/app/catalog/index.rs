//! Finds objects by any name that they answer to.

use std::collections::HashMap;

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
    /// It is filed as cluster-scoped only because nothing shows the scope of its kind.
    pub is_scope_guessed: bool,
}

/// What a catalog needs to know of an object in order to find it.
pub trait Indexed {
    fn kind_id(&self) -> KindId;
    /// `None` for a cluster-scoped object.
    fn namespace(&self) -> Option<&str>;
    /// Each name by which the object can be found.
    fn names(&self) -> Vec<(&str, Naming)>;
    fn labels(&self) -> Vec<(&str, &str)>;

    fn provides(&self) -> &[Provision] {
        &[]
    }

    /// Whether to file it among the cluster-scoped objects too, although it has a namespace.
    fn may_be_cluster_scoped(&self) -> bool {
        false
    }
}

pub struct Index {
    /// Sorted by name.
    entries: Vec<Entry>,
    /// Positions in `entries`, sorted by namespace and then by name.
    by_namespace: Vec<usize>,
    by_kind: HashMap<KindId, Vec<ItemId>>,
}

impl Index {
    pub(super) fn new(resources: &ByItem<impl Indexed>, kinds: &Kinds) -> Self {
        let mut entries = Vec::new();
        let mut by_kind: HashMap<KindId, Vec<ItemId>> = HashMap::new();
        for (id, resource) in resources.iter_enumerated() {
            by_kind.entry(resource.kind_id()).or_default().push(id);
            add_entries(&mut entries, id, resource, kinds);
            add_products(&mut entries, id, resource, kinds);
        }
        for ids in by_kind.values_mut() {
            ids.sort_by_key(|&id| sort_key(resources[id].namespace()));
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

    /// The entries whose names sort at or after `first`, in all namespaces.
    pub fn anywhere(&self, first: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let start = self
            .entries
            .partition_point(|entry| entry.name.as_str() < first);
        self.entries[start..].iter()
    }

    /// The entries whose names sort at or after `first`, within one namespace or among
    /// cluster-scoped objects.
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

    /// The objects of a kind, sorted by namespace and then by id.
    pub fn of_kind(&self, kind: KindId) -> &[ItemId] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }
}

fn add_entries(entries: &mut Vec<Entry>, id: ItemId, resource: &impl Indexed, kinds: &Kinds) {
    let kind = resource.kind_id();
    for (name, naming) in resource.names() {
        let entry = |namespace: Option<&str>, is_scope_guessed| Entry {
            name: name.to_owned(),
            namespace: namespace.map(str::to_owned),
            naming,
            id,
            kind,
            is_scope_guessed,
        };
        entries.push(entry(resource.namespace(), false));
        if resource.may_be_cluster_scoped() {
            entries.push(entry(None, !kinds[kind].cluster));
        }
    }
}

/// A product whose row gives no namespace is in that of its producer. If that has none, as with a
/// ClusterExternalSecret, the product answers in every namespace.
fn add_products(entries: &mut Vec<Entry>, id: ItemId, resource: &impl Indexed, kinds: &Kinds) {
    for provision in resource.provides() {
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
                namespace
                    .clone()
                    .or_else(|| resource.namespace().map(str::to_owned))
            };
            entries.push(Entry {
                is_scope_guessed: false,
                name: name.clone(),
                namespace,
                naming: Naming::Product,
                id,
                kind,
            });
        }
    }
}

/// Orders as the namespace does, but never compares an empty string. Its pointer is to no memory,
/// and on such a pointer glibc's AVX-512 `memcmp` is very slow.
fn sort_key(namespace: Option<&str>) -> Option<Option<&str>> {
    namespace.map(|name| (!name.is_empty()).then_some(name))
}
