//! What must be handled with care in an app: claims, which may stay Pending until a pod uses them,
//! and objects that must outlast a sync, as no hook does.

use std::collections::{BTreeMap, HashMap};

use super::catalog::Catalog;
use super::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::kind::{CLAIM, STORAGE_CLASS};
use crate::k8s::pod::ClassName;
use crate::rules::Provision;

pub struct Claims {
    /// For each workload, the claims that its pods mount.
    mounted: HashMap<ItemId, Vec<ItemId>>,
    /// Each claim that a sync applies.
    pub applied: BTreeMap<ItemId, Claim>,
    /// Whether an operator or a child app may start pods that the render doesn't show.
    pub may_have_other_pods: bool,
    default_class: Option<ItemId>,
}

#[derive(Default)]
pub struct Claim {
    /// Workloads that start a pod with the claim as soon as they are applied, in one of its phases.
    pub consumers: Vec<ItemId>,
    /// Workloads that mount the claim but don't bind it in time: CronJobs and the like, and hooks
    /// of other phases.
    pub idle_consumers: Vec<ItemId>,
    /// Whether it is known to bind without a pod.
    pub binds_alone: bool,
}

impl Claims {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let default_class = catalog.of_kind(&STORAGE_CLASS).find(|&class| {
            matches!(
                catalog[class].profile.provides[..],
                [Provision::StorageClass {
                    is_default: true,
                    ..
                }]
            )
        });
        let mut claims = Self {
            mounted: HashMap::new(),
            applied: BTreeMap::new(),
            may_have_other_pods: catalog.iter().any(|(_, resource)| resource.is_custom()),
            default_class,
        };
        for id in catalog
            .of_kind(&CLAIM)
            .filter(|&id| catalog[id].is_applied())
        {
            let binds_alone = claims.binds_alone(catalog, &catalog[id]);
            claims.applied.insert(
                id,
                Claim {
                    binds_alone,
                    ..Claim::default()
                },
            );
        }
        for (id, resource) in catalog.iter() {
            claims.add_consumer(catalog, id, resource);
        }
        claims
    }

    /// The claims of this app that an object's pods mount, in order.
    pub fn mounted_by(&self, id: ItemId) -> &[ItemId] {
        self.mounted.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The StorageClass of this app that a claim gets.
    pub fn storage_class(&self, catalog: &Catalog, class: &ClassName) -> Option<ItemId> {
        match class {
            ClassName::Named(name) => catalog.find(&STORAGE_CLASS, "", name),
            ClassName::Default => self.default_class,
        }
    }

    fn binds_alone(&self, catalog: &Catalog, claim: &Resource) -> bool {
        let class = claim
            .volumes
            .classes
            .first()
            .and_then(|name| self.storage_class(catalog, name));
        let binds_at_once = |class: ItemId| {
            matches!(
                catalog[class].profile.provides[..],
                [Provision::StorageClass {
                    binds_at_once: true,
                    ..
                }]
            )
        };
        claim.volumes.is_prebound || class.is_some_and(binds_at_once)
    }

    fn add_consumer(&mut self, catalog: &Catalog, id: ItemId, consumer: &Resource) {
        let mounted = mounted_claims(catalog, consumer);
        if mounted.is_empty() {
            return;
        }
        for claim_id in &mounted {
            let Some(claim) = self.applied.get_mut(claim_id) else {
                continue;
            };
            if consumer.starts_pods() && consumer.phases.overlaps(catalog[*claim_id].phases) {
                claim.consumers.push(id);
            } else if consumer.is_applied() {
                claim.idle_consumers.push(id);
            }
        }
        self.mounted.insert(id, mounted);
    }
}

fn mounted_claims(catalog: &Catalog, consumer: &Resource) -> Vec<ItemId> {
    let mut claims = Vec::new();
    for used in consumer.pod.iter().flat_map(|pod| &pod.uses) {
        if used.kind == CLAIM {
            claims.extend(catalog.find(&CLAIM, consumer.scope(), &used.name));
        }
    }
    // A StatefulSet takes over a claim that is named for its template and a pod's number.
    for template in &consumer.volumes.template_names {
        let prefix = format!("{template}-{}-", consumer.name);
        for entry in catalog.index.within(consumer.namespace.as_deref(), &prefix) {
            let Some(number) = entry.name.strip_prefix(&prefix) else {
                break;
            };
            if number.parse::<u32>().is_ok() && catalog[entry.id].is(&CLAIM) {
                claims.push(entry.id);
            }
        }
    }
    claims.sort_unstable();
    claims.dedup();
    claims
}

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
