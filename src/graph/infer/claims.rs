//! A claim may stay Pending until a pod uses it, so it goes in the wave of its first running consumer.

use std::collections::BTreeMap;

use super::{IfBroken, Inference, rule};
use crate::app::{App, Id, pod};
use crate::graph::Order;
use crate::yaml::Value;

const CLAIM: &str = "PersistentVolumeClaim";
const STORAGE: &str = "storage.k8s.io";
/// How many consumers are tried, should the first wait for the claim by way of other objects.
const TRIES: usize = 4;

/// The StorageClass of this app that the spec of a claim names, or gets by default.
fn storage_class(app: &App, spec: Value) -> Option<Id> {
    let is_default = |&class: &Id| {
        app[class]
            .object
            .annotation("storageclass.kubernetes.io/is-default-class")
            == Some("true")
    };
    match spec.get("storageClassName").and_then(Value::as_str) {
        Some(name) => app.find(STORAGE, "StorageClass", "", name),
        None => app
            .of_kind(STORAGE, "StorageClass")
            .iter()
            .copied()
            .find(is_default),
    }
}

/// Keeps claims, and workloads that make their own, behind their StorageClass. Returns those that have one here.
pub fn add_storage(inference: &mut Inference) -> Vec<Id> {
    let (app, mut stored) = (inference.app, Vec::new());
    if app.of_kind(STORAGE, "StorageClass").is_empty() {
        return stored;
    }
    for (id, resource) in app.iter() {
        let own = resource.object.root().all(if resource.is("", CLAIM) {
            "spec"
        } else {
            "spec.volumeClaimTemplates.spec"
        });
        let inline = pod::template(resource)
            .map(|pod| pod.all("spec.volumes.ephemeral.volumeClaimTemplate.spec"));
        for class in own
            .into_iter()
            .chain(inline.unwrap_or_default())
            .filter_map(|spec| storage_class(app, spec))
        {
            inference.follow_one(rule("claim-storage"), id, Some(class), IfBroken::Warn);
            stored.push(id);
        }
    }
    inference.unsupplied.extend(&stored);
    stored
}

/// Whether a claim is known to bind without a pod.
pub fn binds_alone(app: &App, claim: Id) -> bool {
    let Some(spec) = app[claim].object.root().get("spec") else {
        return false;
    };
    let at_once = |class: Id| {
        app[class].object.root().text_at("volumeBindingMode") != Some("WaitForFirstConsumer")
    };
    spec.text_at("volumeName").is_some() || storage_class(app, spec).is_some_and(at_once)
}

#[derive(Default)]
pub struct Mounts {
    /// Workloads that start a pod with the claim as soon as they are applied, in a phase of the claim's.
    pub running: Vec<Id>,
    /// CronJobs and the like, and hooks of other phases.
    pub others: Vec<Id>,
}

/// Each claim that a sync applies, and what mounts it.
pub struct Consumers(pub BTreeMap<Id, Mounts>);

impl Consumers {
    pub fn new(app: &App) -> Self {
        let applied = app
            .of_kind("", CLAIM)
            .iter()
            .filter(|&&claim| app[claim].is_applied());
        let mut claims: BTreeMap<Id, Mounts> =
            applied.map(|&claim| (claim, Mounts::default())).collect();
        let any = !claims.is_empty();
        for (id, resource) in app
            .iter()
            .filter(|(_, resource)| any && resource.is_applied())
        {
            for claim in pod::claims(app, id) {
                let Some(mounts) = claims.get_mut(&claim) else {
                    continue;
                };
                let runs =
                    pod::starts_pods(resource) && resource.phases.overlaps(app[claim].phases);
                if runs {
                    mounts.running.push(id)
                } else {
                    mounts.others.push(id)
                }
            }
        }
        Self(claims)
    }

    pub fn has_choice(&self) -> bool {
        self.0.values().any(|mounts| mounts.running.len() > 1)
    }

    /// Claims that nothing would bind. One that nothing here mounts may be for an operator's pods, and is not counted.
    pub fn unbound(&self, app: &App) -> Vec<Id> {
        let has_custom = app.resources.iter().any(|resource| resource.is_custom());
        let unbound = self.0.iter().filter(|(_, mounts)| {
            mounts.running.is_empty() && !(has_custom && mounts.others.is_empty())
        });
        unbound
            .map(|(&claim, _)| claim)
            .filter(|&claim| !binds_alone(app, claim))
            .collect()
    }

    pub(super) fn tie(&self, inference: &mut Inference, waves: Option<&[i64]>) {
        let app = inference.app;
        let mut open: BTreeMap<Id, Vec<Id>> = BTreeMap::new();
        for (&claim, mounts) in self
            .0
            .iter()
            .filter(|(claim, _)| inference.may_move(**claim))
        {
            // One that hand-written waves put ahead of all its consumers stays there.
            if mounts
                .running
                .iter()
                .any(|&consumer| app[consumer].tier <= app[claim].tier)
            {
                let mut consumers = mounts.running.clone();
                consumers.sort_by_key(|&consumer| waves.map(|waves| waves[consumer]));
                open.insert(claim, consumers);
            }
        }
        for choice in 0..TRIES {
            for (&claim, consumers) in &open {
                inference.wish(
                    rule("claim-consumer"),
                    claim,
                    consumers.get(choice).copied(),
                    Order::NotBefore,
                );
            }
            open = inference
                .admit()
                .iter()
                .filter_map(|dropped| open.remove_entry(&dropped.later))
                .collect();
        }
    }
}
