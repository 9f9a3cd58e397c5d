//! Builds manifests in few words.

use serde_json::{Value, json};

/// An object from `Kind/name` or `Kind/namespace/name`. A kind that is not built in is written
/// `Kind.group`.
pub fn object(label: &str) -> Value {
    let parts: Vec<&str> = label.split('/').collect();
    let (kind, name) = (parts[0], parts[parts.len() - 1]);
    let (kind, group) = kind
        .split_once('.')
        .unwrap_or_else(|| (kind, group_of(kind)));
    let version = if group.is_empty() {
        "v1".to_owned()
    } else {
        format!("{group}/v1")
    };
    let mut object = json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}});
    if let [_, namespace, _] = parts[..] {
        object["metadata"]["namespace"] = namespace.into();
    }
    let mut template = json!({
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "main", "image": "app"}]},
    });
    if kind.ends_with("Job") {
        template["spec"]["restartPolicy"] = "Never".into();
    }
    match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "Rollout" | "DeploymentConfig" => {
            object["spec"] =
                json!({"selector": {"matchLabels": {"app": name}}, "template": template});
        }
        "Job" => object["spec"] = json!({"template": template}),
        "CronJob" => {
            object["spec"] =
                json!({"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}})
        }
        "Pod" => object["spec"] = template["spec"].take(),
        "Service" => object["spec"] = json!({"selector": {"app": name}, "ports": [{"port": 443}]}),
        _ => {}
    }
    object
}

fn group_of(kind: &str) -> &'static str {
    match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" => "apps",
        "Job" | "CronJob" => "batch",
        "Application" | "ApplicationSet" | "AppProject" | "Rollout" => "argoproj.io",
        "Role" | "RoleBinding" | "ClusterRole" | "ClusterRoleBinding" => {
            "rbac.authorization.k8s.io"
        }
        "Ingress" | "IngressClass" => "networking.k8s.io",
        "HorizontalPodAutoscaler" => "autoscaling",
        "CustomResourceDefinition" => "apiextensions.k8s.io",
        "APIService" => "apiregistration.k8s.io",
        "StorageClass" => "storage.k8s.io",
        "ValidatingWebhookConfiguration" => "admissionregistration.k8s.io",
        _ => "",
    }
}

pub trait Build: Sized {
    /// Sets the value at a path of keys joined by dots.
    fn with(self, path: &str, value: impl Into<Value>) -> Self;

    fn annotated(self, key: &str, value: &str) -> Self;

    /// Sets an annotation of this tool.
    fn dag(self, key: &str, value: &str) -> Self {
        self.annotated(&format!("argocd-dag/{key}"), value)
    }

    fn needs(self, references: &str) -> Self {
        self.dag("depends-on", references)
    }

    fn in_wave(self, wave: i64) -> Self {
        self.annotated(super::WAVE, &wave.to_string())
    }

    fn hook(self, phases: &str) -> Self {
        self.annotated("argocd.argoproj.io/hook", phases)
    }
}

impl Build for Value {
    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        *path.split('.').fold(&mut self, |map, key| &mut map[key]) = value.into();
        self
    }

    fn annotated(mut self, key: &str, value: &str) -> Self {
        self["metadata"]["annotations"][key] = value.into();
        self
    }
}

/// Block YAML, with `---` between the objects.
pub fn stream(objects: &[Value]) -> String {
    let mut documents = Vec::new();
    for mut object in objects.iter().cloned() {
        // Snapshots hold line numbers.
        object.sort_all_objects();
        documents.push(serde_yaml::to_string(&object).unwrap());
    }
    documents.join(
        "---
",
    )
}
