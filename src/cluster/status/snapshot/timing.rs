//! When an object was applied, and when it became healthy.

use std::time::SystemTime;

use serde_json::Value;

use super::fields::{condition, items, text, time};
use super::health::GOALS;
use super::id::ObjectId;

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub applied: Option<SystemTime>,
    pub healthy: Option<SystemTime>,
    /// A later outage doesn't move `healthy`.
    pub is_final: bool,
}

impl Timing {
    pub(super) fn read(id: &ObjectId, object: &Value) -> Self {
        let (metadata, status) = (&object["metadata"], &object["status"]);
        let created = time(&metadata["creationTimestamp"]);
        let (applied, healthy) = match (id.group.as_str(), id.kind.as_str()) {
            // These run once. Argo CD writes to a hook again as it ends, to take off a finalizer.
            ("batch", "Job") => (created, time(&status["completionTime"])),
            ("argoproj.io", "Workflow") => (created, time(&status["finishedAt"])),
            ("apps", "Deployment") => (last_apply(metadata), end_of_rollout(object)),
            _ => {
                let met = GOALS.map(|kind| condition(object, kind, "True"));
                let times = met
                    .iter()
                    .flatten()
                    .map(|it| time(&it["lastTransitionTime"]));
                return Self {
                    applied: last_apply(metadata),
                    healthy: times.max().flatten(),
                    is_final: false,
                };
            }
        };
        Self {
            applied,
            healthy,
            is_final: true,
        }
    }
}

/// `kubectl get` hides `managedFields` by default. A spec that never changed needs none.
fn last_apply(metadata: &Value) -> Option<SystemTime> {
    if metadata["generation"] == 1 {
        return time(&metadata["creationTimestamp"]);
    }
    let writes = items(&metadata["managedFields"]).iter();
    let own = writes.filter(|write| text(&write["manager"]).starts_with("argocd-"));
    own.filter_map(|write| time(&write["time"])).max()
}

/// `Available` stays true all through a rolling update, so its time says nothing.
fn end_of_rollout(deployment: &Value) -> Option<SystemTime> {
    let progress = condition(deployment, "Progressing", "True")?;
    if progress["reason"] != "NewReplicaSetAvailable" {
        return None;
    }
    time(&progress["lastUpdateTime"])
}
