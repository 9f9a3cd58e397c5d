//! What a gate waits for, read back from its Job, its pod or its name.

use serde_json::Value;

use super::id::APPLICATIONS;
use crate::argocd::application::{OperationState, ResourceResult};
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};
use crate::k8s::kind;

const HASH_LENGTH: usize = 8;

#[derive(Clone, Debug)]
pub struct Awaited {
    pub id: ObjectKey,
    /// A value of `kubectl wait --for`, or `rollout`. Empty where it is not known.
    pub condition: String,
}

impl Awaited {
    /// Reads the target from the arguments of the gate's last command, which is the pod's one
    /// container.
    pub(super) fn read(pod_spec: &Value) -> Option<Self> {
        let container = &pod_spec["containers"][0];
        if container["command"][0] != "kubectl" {
            return None;
        }
        let args: Vec<&str> = items(&container["args"]).iter().map(text).collect();
        let flag = |prefix: &str| args.iter().find_map(|arg| arg.strip_prefix(prefix));
        let (object, condition) = match args[..] {
            ["wait", object, ..] => (object, flag("--for=")?),
            ["rollout", "status", object, ..] => (object, "rollout"),
            _ => return None,
        };
        let (resource, name) = object.split_once('/')?;
        Some(Self {
            id: ObjectKey::in_resource(resource, flag("--namespace=").unwrap_or_default(), name),
            condition: condition.to_owned(),
        })
    }

    /// What a task of a sync waits for, if it is a hook Job with a name like a gate's.
    pub fn of_task(task: &ResourceResult) -> Option<Self> {
        if task.id.kind != "Job" || !task.is_hook() {
            return None;
        }
        Self::named_by(&task.id.name)
    }

    /// Reads the target from a gate's name, `wait-PLURAL-NAME-HASH`. That has no namespace, and may
    /// have changed the name: each dot is a dash, and a long one is cut short.
    fn named_by(gate: &str) -> Option<Self> {
        let (stem, hash) = gate.strip_prefix("wait-")?.rsplit_once('-')?;
        if hash.len() != HASH_LENGTH || !hash.chars().all(|c| c.is_ascii_hexdigit()) {
            return None;
        }
        let (plural, name) = stem.split_once('-')?;
        let resource = match plural {
            "applications" => APPLICATIONS.to_owned(),
            "crd" => "customresourcedefinitions.apiextensions.k8s.io".to_owned(),
            _ => kind::built_in()
                .find(|kind| kind.plural == plural)
                .map_or_else(|| plural.to_owned(), kind::Kind::resource),
        };
        Some(Self {
            id: ObjectKey::in_resource(&resource, "", name),
            condition: String::new(),
        })
    }
}

/// Whether the sync's result alone shows that a task is a gate.
///
/// People write hooks with names like a gate's. Those have no known kind after `wait-`, no kubectl
/// and no account of the same name.
pub fn is_gate(task: &ResourceResult, operation: &OperationState) -> bool {
    let Some(awaited) = Awaited::of_task(task) else {
        return false;
    };
    let is_its_account =
        |it: &ResourceResult| it.id.kind == "ServiceAccount" && it.id.name == task.id.name;
    awaited.id.kind.starts_with(char::is_uppercase)
        || task
            .images
            .first()
            .is_some_and(|image| image.contains("kubectl"))
        || operation.tasks().iter().any(is_its_account)
}
