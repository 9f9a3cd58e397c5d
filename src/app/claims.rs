//! Which objects mount which claims. A claim may stay Pending until a pod uses it.

use std::collections::{BTreeMap, HashMap};

use super::catalog::Catalog;
use super::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::volumes::ClassName;
use crate::k8s::well_known::{CLAIM, STORAGE_CLASS};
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
