//! A list of objects with its index: those of one app, those of all the apps of a cluster, or
//! Applications.

use super::index::{Entry, Index, Indexed, Naming};
use crate::app::resource::Resource;
use crate::finding::ObjectKey;
use crate::graph::{ByItem, ItemId};
use crate::k8s::kind_ref::KindRef;
use crate::k8s::kinds::{KindId, Kinds};
use crate::k8s::labels;
use crate::k8s::well_known::CRD;
use crate::rules::Provision;
use crate::source::Renames;

pub struct Catalog<R = Resource> {
    /// The objects in a fixed order, so that nothing depends on the order of documents. Within an
    /// app that is by kind, namespace and name.
    resources: ByItem<R>,
    pub kinds: Kinds,
    pub index: Index,
    pub renames: Renames,
    /// The app's destination namespace. Empty if it is not known.
    pub destination: String,
}

impl<R: Indexed> Catalog<R> {
    pub fn new(
        resources: ByItem<R>,
        mut kinds: Kinds,
        renames: Renames,
        destination: String,
    ) -> Self {
        for provision in resources.iter().flat_map(|one| one.provides()) {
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
    pub(in crate::app) fn revised(self, revise: impl FnOnce(&mut ByItem<R>)) -> Self {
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

    pub fn iter(&self) -> impl Iterator<Item = (ItemId, &R)> {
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

    fn find_named(
        &self,
        naming: Naming,
        kind: &KindRef,
        namespace: &str,
        name: &str,
    ) -> Option<ItemId> {
        let mut namespaces = self.namespaces_to_search(namespace).into_iter();
        namespaces.find_map(|namespace| {
            let entries = self.index.within(namespace, name);
            self.fitting(entries, naming, kind, name).next()
        })
    }

    /// The namespaces in which to look for an object, the likeliest first: the given one, the
    /// cluster scope, and a destination that is not known.
    pub fn namespaces_to_search<'a>(&'a self, namespace: &'a str) -> [Option<&'a str>; 3] {
        let namespace = if namespace.is_empty() {
            &self.destination
        } else {
            namespace
        };
        [Some(namespace), None, Some("")]
    }

    /// The leading entries that have this name, come by it in this way, and are of this kind.
    pub fn fitting<'a>(
        &'a self,
        entries: impl Iterator<Item = &'a Entry>,
        naming: Naming,
        wanted: &'a KindRef,
        name: &'a str,
    ) -> impl Iterator<Item = ItemId> {
        let namesakes = entries.take_while(move |entry| entry.name == name);
        namesakes.filter_map(move |entry| {
            let kind = &self.kinds[entry.kind];
            (entry.naming == naming && wanted.matches(&kind.group, &kind.kind)).then_some(entry.id)
        })
    }

    /// The CRD of a kind, if it is in this app.
    pub fn crd(&self, kind: KindId) -> Option<ItemId> {
        let kind = &self.kinds[kind];
        if !kind.is_certain || !kind.is_custom() {
            return None;
        }
        self.find(&CRD, "", &kind.resource())
    }
}

impl<R> std::ops::Index<ItemId> for Catalog<R> {
    type Output = R;

    fn index(&self, id: ItemId) -> &R {
        &self.resources[id]
    }
}

impl Indexed for Resource {
    fn kind_id(&self) -> KindId {
        self.kind_id
    }

    fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    fn names(&self) -> Vec<(&str, Naming)> {
        let mut names = vec![(self.name.as_str(), Naming::Own)];
        if self.written_name != self.name {
            names.push((&self.written_name, Naming::Own));
        }
        names.extend(stem(self).map(|stem| (stem, Naming::Stem)));
        names.extend(self.declared.ids.iter().map(|id| (id.as_str(), Naming::Id)));
        names
    }

    fn labels(&self) -> Vec<(&str, &str)> {
        labels::pairs(self.object.metadata().get("labels"))
    }

    fn provides(&self) -> &[Provision] {
        &self.profile.provides
    }
}

/// An object that users may name in a reference, and that messages speak of.
pub trait Referable: Indexed {
    /// How messages name it: the shortest reference that fits it alone.
    fn label(&self) -> &str;
    fn key(&self) -> ObjectKey;
    /// The name that the user wrote.
    fn written_name(&self) -> &str;

    /// Its name without the hash that Kustomize's generators add, if it has one.
    fn unhashed_name(&self) -> Option<&str> {
        None
    }
}

impl Referable for Resource {
    fn label(&self) -> &str {
        &self.label
    }

    fn key(&self) -> ObjectKey {
        Resource::key(self)
    }

    fn written_name(&self) -> &str {
        &self.written_name
    }

    fn unhashed_name(&self) -> Option<&str> {
        Resource::unhashed_name(self)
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
