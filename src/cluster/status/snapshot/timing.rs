//! When an object was applied, and when it became healthy.

use std::time::SystemTime;

use serde_json::Value;

use super::fields::{condition, time};
use super::health::GOALS;
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub applied: Option<SystemTime>,
    pub healthy: Option<SystemTime>,
    /// No later outage or restart moves `healthy`.
    pub is_final: bool,
}

impl Timing {
    pub(super) fn read(id: &ObjectKey, object: &Value) -> Self {
        let (metadata, status) = (&object["metadata"], &object["status"]);
        let created = time(&metadata["creationTimestamp"]);
        let kind = (id.group.as_str(), id.kind.as_str());
        let runs_once = matches!(kind, ("batch", "Job") | ("argoproj.io", "Workflow"));
        let healthy = if runs_once {
            time(&status["completionTime"]).or(time(&status["finishedAt"]))
        } else if kind == ("apps", "Deployment") {
            end_of_rollout(object)
        } else {
            let met = GOALS.iter().filter_map(|it| condition(object, it, "True"));
            met.filter_map(|it| time(&it["lastTransitionTime"])).max()
        };
        Self {
            // Argo CD writes to a hook again as it ends, to take off a finalizer.
            applied: if runs_once {
                created
            } else {
                last_apply(metadata)
            },
            healthy,
            is_final: runs_once,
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
