//! Objects that both suites put in the cluster.

use serde_json::{Value, json};

use super::api::plural;
use super::kubelet::{FAILS, TAKES};
use crate::support::objects::{Build, object};

/// The CRD of a namespaced kind with any fields. `status` is one of them, as it is on an
/// Application.
pub fn crd(kind: &str, group: &str, version: &str) -> Value {
    let schema = json!({
        "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    });
    let spec = json!({
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural(kind)},
        "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
    });
    object(&format!(
        "CustomResourceDefinition/{}.{group}",
        plural(kind)
    ))
    .with("spec", spec)
}

pub trait Workload {
    /// How long its pods take to start.
    fn starts_in(self, duration: &str) -> Self;

    /// A Job whose only pod fails.
    fn failing(self) -> Self;

    fn running(self, image: &str) -> Self;

    /// Mounts `PersistentVolumeClaim/name`, `ConfigMap/name` or `Secret/name`.
    fn mounts(self, label: &str) -> Self;
}

impl Workload for Value {
    fn starts_in(self, duration: &str) -> Self {
        self.with(
            "spec.template.metadata.annotations",
            json!({TAKES: duration}),
        )
    }

    fn failing(mut self) -> Self {
        self["spec"]["template"]["metadata"]["annotations"][FAILS] = "true".into();
        self.with("spec.backoffLimit", 0)
    }

    fn running(mut self, image: &str) -> Self {
        self["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        self
    }

    fn mounts(mut self, label: &str) -> Self {
        let volume = match label.split_once('/').unwrap() {
            ("PersistentVolumeClaim", name) => {
                json!({"name": name, "persistentVolumeClaim": {"claimName": name}})
            }
            ("ConfigMap", name) => json!({"name": name, "configMap": {"name": name}}),
            ("Secret", name) => json!({"name": name, "secret": {"secretName": name}}),
            _ => panic!("can't mount {label}"),
        };
        let volumes = &mut self["spec"]["template"]["spec"]["volumes"];
        *volumes = [super::api::items(volumes), &[volume]].concat().into();
        self
    }
}
