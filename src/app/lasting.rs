//! The objects that must outlast a sync. A hook doesn't: each sync deletes it and makes it anew.

use std::collections::HashMap;

use super::catalog::Catalog;
use super::resource::Resource;
use crate::graph::ItemId;
use crate::rules::Provision;

/// Kinds whose deletion loses data, or interrupts a service.
const KINDS: [&str; 10] = [
    "CustomResourceDefinition",
    "DaemonSet",
    "Deployment",
    "Ingress",
    "Namespace",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Service",
    "StatefulSet",
    "CronJob",
];

#[derive(Default)]
pub struct Lasting {
    /// For each object that the pods of an ordinary workload use, the first such workload.
    users: HashMap<ItemId, ItemId>,
}

impl Lasting {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let mut lasting = Self::default();
        // Only messages about hooks use this, so an app without hooks is spared the work.
        if !catalog.iter().any(|(_, resource)| resource.is_hook) {
            return lasting;
        }
        let mut accounts = HashMap::new();
        for (id, user) in catalog
            .iter()
            .filter(|(_, resource)| keeps_starting_pods(resource))
        {
            let Some(pod) = &user.pod else {
                continue;
            };
            accounts
                .entry((user.scope(), pod.service_account.as_str()))
                .or_insert(id);
            for used in &pod.uses {
                let object = catalog.find(&used.kind, user.scope(), &used.name);
                let producer = catalog.producer(&used.kind, user.scope(), &used.name);
                lasting.add(object.into_iter().chain(producer), id);
            }
        }
        for (id, resource) in catalog.iter() {
            for provision in &resource.profile.provides {
                let Provision::Binding(binding) = provision else {
                    continue;
                };
                let mut keys = binding
                    .accounts
                    .iter()
                    .map(|account| (&*account.namespace, &*account.name));
                if let Some(&user) = keys.find_map(|key| accounts.get(&key)) {
                    let role = binding.role.as_ref();
                    let role =
                        role.and_then(|(kind, name)| catalog.find(kind, resource.scope(), name));
                    lasting.add([id].into_iter().chain(role), user);
                }
            }
        }
        lasting
    }

    fn add(&mut self, used: impl Iterator<Item = ItemId>, user: ItemId) {
        for id in used {
            self.users.entry(id).or_insert(user);
        }
    }

    /// An ordinary workload that needs an object all the time.
    pub fn user(&self, id: ItemId) -> Option<ItemId> {
        self.users.get(&id).copied()
    }

    /// Whether it would be bad advice to make an object a hook.
    pub fn includes(&self, id: ItemId, resource: &Resource) -> bool {
        is_lasting_kind(resource) || self.users.contains_key(&id)
    }
}

/// A custom resource may be a database, so only a Workflow is taken to be safe to delete.
pub fn is_lasting_kind(resource: &Resource) -> bool {
    KINDS.contains(&resource.kind.as_str()) || (resource.is_custom() && resource.kind != "Workflow")
}

/// A Job's pod is done with what it uses once the sync is.
fn keeps_starting_pods(resource: &Resource) -> bool {
    let serves = resource.pod.as_ref().is_some_and(|pod| pod.serves);
    !resource.is_hook && resource.is_applied() && (serves || resource.kind == "CronJob")
}
