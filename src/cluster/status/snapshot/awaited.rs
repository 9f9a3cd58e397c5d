//! What a gate waits for, read back from its Job, its pod or its name.

use serde_json::Value;

use super::id::{APPLICATIONS, ObjectId};
use crate::k8s::json::{items, text};
use crate::k8s::kind;

const HASH_LENGTH: usize = 8;

#[derive(Clone, Debug)]
pub struct Awaited {
    pub id: ObjectId,
    /// A value of `kubectl wait --for`, or `rollout`. Empty where it is not known.
    pub condition: String,
}

impl Awaited {
    /// From the arguments of the last step, which is the pod's one container.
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
            id: ObjectId::in_resource(resource, flag("--namespace=").unwrap_or_default(), name),
            condition: condition.to_owned(),
        })
    }

    /// From `wait-PLURAL-NAME-HASH`, which has no namespace, and may have changed the name: each
    /// dot is a dash, and a long one is cut short.
    pub(super) fn named_by(gate: &str) -> Option<Self> {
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
            id: ObjectId::in_resource(&resource, "", name),
            condition: String::new(),
        })
    }
}
