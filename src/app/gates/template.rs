//! The objects of one gate: a Job of `kubectl wait` containers, and an account that may read just
//! what it waits for.

use serde_json::{Value as Json, json};

use super::target::{CRDS, Target};
use crate::app::hash::{canonical, short_hash};
use crate::argocd::HOOK;
use crate::argocd::phase::Phase;
use crate::declare::generated::{GENERATED, Generated};
use crate::k8s::well_known::RBAC;
use crate::settings::{AppSettings, GateSettings};
use crate::yaml::quoted;

const IMAGE: &str = "registry.k8s.io/kubectl:v1.34.3";
/// In seconds.
const TIMEOUT: u64 = 600;
const HASH_LENGTH: usize = 8;
/// With a dash and the hash, a name then has the 63 characters that a Job's may.
const LONGEST_STEM: usize = 54;

pub struct Template<'a> {
    /// Of each of its objects.
    pub name: String,
    settings: &'a GateSettings,
    target: &'a Target,
    phase: Phase,
    /// Empty where it is not known.
    namespace: &'a str,
}

/// One `kubectl wait`.
struct Step<'a> {
    name: String,
    /// `plural.group/name`
    object: String,
    namespace: Option<&'a str>,
    condition: &'a str,
}

impl<'a> Template<'a> {
    pub fn new(
        settings: &'a AppSettings,
        target: &'a Target,
        phase: Phase,
        namespace: &'a str,
    ) -> Self {
        let identity = json!([
            settings.context.name,
            namespace,
            phase.name(),
            target.resource,
            target.namespace,
            target.name,
            target.conditions
        ]);
        let name = format!(
            "{}-{}",
            name_stem(target),
            short_hash(&canonical(identity), HASH_LENGTH)
        );
        Self {
            name,
            settings: &settings.gates,
            target,
            phase,
            namespace,
        }
    }

    /// `None` where a ClusterRoleBinding would have to name the account's namespace, and that is
    /// not known.
    pub fn yaml(&self) -> Option<String> {
        let mut objects = match self.settings.service_account {
            Some(_) => Vec::new(),
            None => self.access()?,
        };
        objects.push(self.object("batch/v1", "Job", json!({"spec": self.job_spec()})));
        let mut yaml = String::new();
        for mut object in objects {
            object.sort_all_objects();
            yaml += &format!("---{}\n", block(&object, 0));
        }
        Some(yaml)
    }

    /// The ServiceAccount, with its roles and bindings.
    fn access(&self) -> Option<Vec<Json>> {
        let target = self.target;
        let (mut role_rules, mut cluster_rules) = (Vec::new(), Vec::new());
        match target.namespace.as_deref() {
            Some(namespace) if namespace == self.namespace || namespace.is_empty() => {
                role_rules.push(read_rule(&target.resource, &target.name));
            }
            // Another namespace may not exist yet, so no Role can be put there.
            _ => cluster_rules.push(read_rule(&target.resource, &target.name)),
        }
        if target.awaits_type {
            cluster_rules.push(read_rule(CRDS, &target.resource));
        }
        if !cluster_rules.is_empty() && self.namespace.is_empty() {
            return None;
        }

        let mut objects = vec![self.object("v1", "ServiceAccount", json!({}))];
        let version = format!("{RBAC}/v1");
        for (kind, rules) in [("Role", role_rules), ("ClusterRole", cluster_rules)] {
            if rules.is_empty() {
                continue;
            }
            let binding = json!({
                "roleRef": {"apiGroup": RBAC, "kind": kind, "name": self.name},
                "subjects": [self.with_namespace(json!({"kind": "ServiceAccount", "name": self.name}))],
            });
            objects.push(self.object(&version, kind, json!({"rules": rules})));
            objects.push(self.object(&version, &format!("{kind}Binding"), binding));
        }
        Some(objects)
    }

    fn with_namespace(&self, mut mapping: Json) -> Json {
        if !self.namespace.is_empty() {
            mapping["namespace"] = self.namespace.into();
        }
        mapping
    }

    /// Adds the type and the metadata to an object's own fields.
    fn object(&self, api_version: &str, kind: &str, mut object: Json) -> Json {
        // If a failed gate stayed, Argo CD's retry would only delete it, and then report the old
        // failure again.
        let delete_policy = "BeforeHookCreation,HookSucceeded,HookFailed";
        let mut metadata = json!({
            "name": self.name,
            "annotations": {
                HOOK: self.phase.name(),
                "argocd.argoproj.io/hook-delete-policy": delete_policy,
                GENERATED: Generated::Gate.to_string(),
            },
        });
        if !kind.starts_with("Cluster") {
            metadata = self.with_namespace(metadata);
        }
        object["apiVersion"] = api_version.into();
        object["kind"] = kind.into();
        object["metadata"] = metadata;
        object
    }

    fn timeout(&self) -> u64 {
        self.settings.timeout.unwrap_or(TIMEOUT)
    }

    fn steps(&self) -> Vec<Step<'a>> {
        let target = self.target;
        let mut steps = Vec::new();
        if target.awaits_type {
            let crd_steps = [
                ("type-exists", "create"),
                ("type-established", "condition=Established"),
            ];
            for (name, condition) in crd_steps {
                let object = format!("{CRDS}/{}", target.resource);
                steps.push(Step {
                    name: name.to_owned(),
                    object,
                    namespace: None,
                    condition,
                });
            }
        }
        for condition in &target.conditions {
            steps.push(Step {
                name: step_name(condition),
                object: format!("{}/{}", target.resource, target.name),
                namespace: target
                    .namespace
                    .as_deref()
                    .filter(|namespace| !namespace.is_empty()),
                condition,
            });
        }
        steps
    }

    fn job_spec(&self) -> Json {
        // Init containers run one after another, so all steps but the last are those.
        let mut containers: Vec<Json> = self
            .steps()
            .iter()
            .map(|step| self.container(step))
            .collect();
        let mut pod = json!({
            "restartPolicy": "Never",
            "serviceAccountName": self.settings.service_account.as_ref().unwrap_or(&self.name),
            "automountServiceAccountToken": true,
            "securityContext": {
                "runAsNonRoot": true,
                "runAsUser": 65532,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [containers.pop()],
            "volumes": [{"name": "home", "emptyDir": {}}],
        });
        if !containers.is_empty() {
            pod["initContainers"] = containers.into();
        }
        json!({
            // The retries are for an API server that drops a request. The deadline bounds them all.
            "activeDeadlineSeconds": self.timeout(),
            "backoffLimit": 6,
            "template": {
                // A mesh's proxy would keep the Job from ever completing.
                "metadata": {
                    "labels": {"sidecar.istio.io/inject": "false"},
                    "annotations": {"linkerd.io/inject": "disabled"},
                },
                "spec": pod,
            },
        })
    }

    fn container(&self, step: &Step) -> Json {
        let mut args = vec![
            "wait".to_owned(),
            step.object.clone(),
            format!("--for={}", step.condition),
        ];
        if let Some(namespace) = step.namespace {
            args.push(format!("--namespace={namespace}"));
        }
        args.push(format!("--timeout={}s", self.timeout()));
        // Without this kubectl logs nothing until it is done. With it the log shows each request,
        // and no content.
        args.push("-v=6".to_owned());
        json!({
            "name": step.name,
            "image": self.settings.image.as_deref().unwrap_or(IMAGE),
            "command": ["kubectl"],
            // Kubernetes expands `$(NAME)` in arguments.
            "args": args.iter().map(|arg| arg.replace('$', "$$")).collect::<Vec<_>>(),
            // Where kubectl can't write its cache, it fills the log with complaints.
            "env": [{"name": "HOME", "value": "/tmp"}],
            "volumeMounts": [{"name": "home", "mountPath": "/tmp"}],
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "resources": {
                "requests": {"cpu": "10m", "memory": "32Mi"},
                "limits": {"cpu": "500m", "memory": "256Mi"},
            },
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "readOnlyRootFilesystem": true,
                "capabilities": {"drop": ["ALL"]},
            },
        })
    }
}

/// `wait-deployments-proxy`
fn name_stem(target: &Target) -> String {
    let plural = target.resource.split('.').next().unwrap_or_default();
    let what = if target.resource == CRDS {
        "crd"
    } else {
        plural
    };
    let words = format!("wait-{what}-{}", target.name).to_lowercase();
    let mut stem = words.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    stem.truncate(LONGEST_STEM);
    stem.trim_end_matches('-').to_owned()
}

/// What Argo CD's UI calls a step: `object-exists`, `until-healthy`.
fn step_name(condition: &str) -> String {
    let state = match condition {
        "create" => return "object-exists".to_owned(),
        "delete" => return "object-gone".to_owned(),
        _ => match condition.strip_prefix("condition=") {
            Some(state) => state,
            None => condition.rsplit_once("}=").map_or("", |(_, value)| value),
        },
    };
    let words = state
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let state = words.collect::<Vec<_>>().join("-").to_lowercase();
    if state.is_empty() || state.len() > 50 {
        return "until-condition".to_owned();
    }
    format!("until-{state}")
}

fn read_rule(resource: &str, name: &str) -> Json {
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    json!({
        "apiGroups": [group],
        "resources": [plural],
        "resourceNames": [name],
        "verbs": ["get", "list", "watch"],
    })
}

/// Block YAML, each line after a break. Every string is quoted: serde_yaml leaves `on` bare, which
/// Go reads as true.
fn block(value: &Json, indent: usize) -> String {
    let margin = " ".repeat(indent);
    match value {
        Json::Object(map) => map
            .iter()
            .map(|(key, value)| format!("\n{margin}{key}:{}", block(value, indent + 2)))
            .collect(),
        Json::Array(items) => items
            .iter()
            .map(|item| format!("\n{margin}- {}", block(item, indent + 2).trim_start()))
            .collect(),
        Json::String(text) => format!(" {}", quoted(text)),
        _ => format!(" {value}"),
    }
}
