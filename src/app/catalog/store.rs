//! The resources with their index.

use super::index::{Entry, Index, Naming};
use crate::app::resource::Resource;
use crate::graph::{ByItem, ItemId};
use crate::k8s::kind_ref::KindRef;
use crate::k8s::kinds::{KindId, Kinds};
use crate::k8s::well_known::CRD;
use crate::rules::Provision;
use crate::source::Renames;

pub struct Catalog {
    /// Sorted by kind, namespace and name, so that nothing depends on the order of documents.
    resources: ByItem<Resource>,
    pub kinds: Kinds,
    pub index: Index,
    pub renames: Renames,
    /// The app's destination namespace, or nothing where it is not known.
    pub destination: String,
}

impl Catalog {
    pub(in crate::app) fn new(
        resources: ByItem<Resource>,
        mut kinds: Kinds,
        renames: Renames,
        destination: String,
    ) -> Self {
        for provision in resources.iter().flat_map(|one| &one.profile.provides) {
            if let Provision::Product { kind, .. } = provision {
                kinds.add_product(kind);
            }
        }
        let index = Index::new(&resources, &kinds);
        Self {
            resources,
            kinds,
            index,
            renames,
            destination,
        }
    }

    /// A catalog of the same objects, with changes to what is known of them.
    pub(in crate::app) fn revised(self, revise: impl FnOnce(&mut ByItem<Resource>)) -> Self {
        let Self {
            mut resources,
            kinds,
            renames,
            destination,
            ..
        } = self;
        revise(&mut resources);
        Self::new(resources, kinds, renames, destination)
    }

    pub fn len(&self) -> usize {
        self.resources.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ItemId, &Resource)> {
        self.resources.iter_enumerated()
    }

    pub fn of_kind<'a>(&'a self, kind: &'a KindRef) -> impl Iterator<Item = ItemId> {
        self.kinds
            .matching(kind)
            .flat_map(|kind| self.index.of_kind(kind))
            .copied()
    }

    /// The object that a field names. The namespace plays no part for a cluster-scoped kind.
    pub fn find(&self, kind: &KindRef, namespace: &str, name: &str) -> Option<ItemId> {
        self.find_named(Naming::Own, kind, namespace, name)
    }

    /// The object whose controller makes the one that a field names.
    pub fn producer(&self, kind: &KindRef, namespace: &str, name: &str) -> Option<ItemId> {
        self.find_named(Naming::Product, kind, namespace, name)
    }

    pub fn find_anywhere(&self, kind: &KindRef, name: &str) -> Option<ItemId> {
        self.first_fit(self.index.anywhere(name), Naming::Own, kind, name)
    }

    pub fn producer_anywhere(&self, kind: &KindRef, name: &str) -> Option<ItemId> {
        self.first_fit(self.index.anywhere(name), Naming::Product, kind, name)
    }

    /// The CRD of a kind, if it is in this app.
    pub fn crd(&self, kind: KindId) -> Option<ItemId> {
        let kind = &self.kinds[kind];
        if !kind.is_certain || !kind.is_custom() {
            return None;
        }
        self.find(&CRD, "", &kind.resource())
    }

    fn find_named(
        &self,
        naming: Naming,
        kind: &KindRef,
        namespace: &str,
        name: &str,
    ) -> Option<ItemId> {
        let namespace = if namespace.is_empty() {
            &self.destination
        } else {
            namespace
        };
        // Without a destination, an object that names no namespace may be in any.
        [Some(namespace), None, Some("")]
            .into_iter()
            .find_map(|namespace| {
                self.first_fit(self.index.within(namespace, name), naming, kind, name)
            })
    }

    fn first_fit<'a>(
        &self,
        entries: impl Iterator<Item = &'a Entry>,
        naming: Naming,
        wanted: &KindRef,
        name: &str,
    ) -> Option<ItemId> {
        for entry in entries.take_while(|entry| entry.name == name) {
            let kind = &self.kinds[entry.kind];
            if entry.naming == naming && wanted.matches(&kind.group, &kind.kind) {
                return Some(entry.id);
            }
        }
        None
    }
}

impl std::ops::Index<ItemId> for Catalog {
    type Output = Resource;

    fn index(&self, id: ItemId) -> &Resource {
        &self.resources[id]
    }
}
