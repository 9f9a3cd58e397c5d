//! The objects of one render as Argo CD will see them: the user's, and then the gates.

use std::collections::HashMap;

use super::catalog::Catalog;
use super::claims::{Claims, Lasting};
use super::gates::Gate;
use super::resource::Resource;
use crate::argocd::handling::Handling;
use crate::argocd::kinds::APPLICATION;
use crate::argocd::{self, SyncOption};
use crate::finding::ObjectKey;
use crate::graph::{ByItem, Item, ItemId};
use crate::k8s::manifest::Object;
use crate::settings::{AppSettings, ExistingWaves, Infer, Schedule};

pub struct App {
    pub catalog: Catalog,
    /// The gates in the order of their ids, which follow the ids of the catalog.
    pub gates: Vec<Gate>,
    pub claims: Claims,
    pub lasting: Lasting,
    pub settings: AppSettings,
}

impl App {
    pub(super) fn new(catalog: Catalog, gates: Vec<Gate>, settings: AppSettings) -> Self {
        Self {
            claims: Claims::new(&catalog),
            lasting: Lasting::new(&catalog),
            catalog,
            gates,
            settings,
        }
    }

    /// The user's objects, and then the Job of each gate.
    pub fn items(&self) -> impl Iterator<Item = (ItemId, &Resource)> {
        self.catalog
            .iter()
            .chain(self.gates.iter().map(|gate| (gate.id, &gate.job)))
    }

    pub fn item_count(&self) -> usize {
        self.catalog.len() + self.gates.len()
    }

    /// A table with a value for each item.
    pub fn by_item<T>(&self, value: impl Fn(&Resource) -> T) -> ByItem<T> {
        self.items().map(|(_, resource)| value(resource)).collect()
    }

    /// The gate that an item is, if it is one.
    pub fn gate(&self, id: ItemId) -> Option<&Gate> {
        self.gates.get(id.index().checked_sub(self.catalog.len())?)
    }

    /// The namespace of an object that is no item, such as a gate's account. It is `None` for a
    /// cluster-scoped object, and empty for a destination that is not known.
    pub fn namespace_of<'a>(&'a self, object: &'a Object) -> Option<&'a str> {
        let kinds = &self.catalog.kinds;
        if kinds[kinds.of(object)].cluster {
            return None;
        }
        let written = object.metadata().text_at("namespace");
        Some(written.unwrap_or(&self.catalog.destination))
    }

    /// The id of each object by its key, which is how findings name objects.
    pub fn ids_by_key(&self) -> HashMap<ObjectKey, ItemId> {
        self.items()
            .map(|(id, resource)| (resource.key(), id))
            .collect()
    }

    pub fn ids_by_live_key(&self) -> HashMap<ObjectKey, ItemId> {
        self.items()
            .map(|(id, resource)| (resource.live_key(), id))
            .collect()
    }

    /// Whether an Application is the one being rendered. Argo CD calls one that is outside its own
    /// namespace `NAMESPACE_NAME`.
    pub fn is_own_name(&self, namespace: &str, name: &str) -> bool {
        let Some(own) = &self.settings.context.name else {
            return false;
        };
        own == name || own.split_once('_') == Some((namespace, name))
    }

    /// The app's own Application, if the app manages it.
    pub fn own_application(&self) -> Option<ItemId> {
        let mut applications = self.catalog.of_kind(&APPLICATION);
        applications.find(|&id| self.is_own_name(self[id].scope(), &self[id].name))
    }

    /// Whether a sync option is set on an object, or is known to be set on its Application.
    pub fn has_sync_option(&self, resource: &Resource, option: SyncOption) -> bool {
        argocd::has_sync_option(&resource.object, option)
            || self
                .settings
                .context
                .sync_options
                .iter()
                .any(|own| own == option.text())
    }

    pub fn handling(&self, resource: &Resource) -> Handling {
        Handling::of(&resource.object, &self.settings.context.sync_options)
    }

    /// All that the graph knows of the app.
    pub(super) fn graph_items(&self) -> ByItem<Item> {
        let resources = self.catalog.iter().map(|(_, resource)| Item {
            phases: resource.phases,
            tier: Some(resource.tier),
        });
        let gates = self.gates.iter().map(|gate| Item {
            phases: gate.job.phases,
            tier: gate.tier,
        });
        resources.chain(gates).collect()
    }

    /// Whether the user asked for an order. If not, the manifests come out as they went in.
    pub fn is_ordered(&self) -> bool {
        let order = &self.settings.order;
        order.infer == Infer::Full
            || order.existing_waves == ExistingWaves::Replace
            || order.schedule == Schedule::Fastest
            || !self.settings.gates.wait_for.is_empty()
            || self
                .catalog
                .iter()
                .any(|(_, resource)| resource.asks_for_order())
    }
}

impl std::ops::Index<ItemId> for App {
    type Output = Resource;

    fn index(&self, id: ItemId) -> &Resource {
        match self.gate(id) {
            Some(gate) => &gate.job,
            None => &self.catalog[id],
        }
    }
}
