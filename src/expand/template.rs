//! The objects of one gate: a Job of `kubectl wait` containers, and an account that may read just what it waits for.

use serde_json::{Value as Json, json};

use super::item::{CRDS, Item};
use super::short_hash;
use crate::app::keys;
use crate::argocd::HOOK;
use crate::argocd::phase::Phase;
use crate::settings::AppSettings;
use crate::yaml::quoted;

const IMAGE: &str = "registry.k8s.io/kubectl:v1.34.3";
const TIMEOUT: u64 = 600;
const RBAC: &str = "rbac.authorization.k8s.io";

pub struct Template<'a> {
    /// Of each of its objects.
    pub name: String,
    settings: &'a AppSettings,
    item: &'a Item,
    phase: Phase,
    /// Empty where it is not known.
    namespace: &'a str,
}

impl<'a> Template<'a> {
    pub fn new(
        settings: &'a AppSettings,
        item: &'a Item,
        phase: Phase,
        namespace: &'a str,
    ) -> Self {
        let identity = json!([
            settings.context.name,
            namespace,
            phase.name(),
            item.resource,
            item.namespace,
            item.name,
            item.conditions
        ]);
        let what = if item.resource == CRDS {
            "crd"
        } else {
            item.resource.split('.').next().unwrap_or_default()
        };
        let words = format!("wait-{what}-{}", item.name)
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let name = format!(
            "{}-{}",
            words[..words.len().min(54)].trim_end_matches('-'),
            short_hash(&identity.to_string(), 8)
        );
        Self {
            name,
            settings,
            item,
            phase,
            namespace,
        }
    }

    /// `None` where a ClusterRoleBinding would have to name the account's namespace, and that is not known.
    pub fn yaml(&self) -> Option<String> {
        let mut objects = Vec::new();
        if self.settings.gates.service_account.is_none() {
            let own = read_rule(&self.item.resource, &self.item.name);
            let is_near = self
                .item
                .namespace
                .as_deref()
                .is_some_and(|name| name == self.namespace || name.is_empty());
            // Another namespace may not exist yet, so no Role can be put there.
            let (near, mut far) = if is_near {
                (vec![own], Vec::new())
            } else {
                (Vec::new(), vec![own])
            };
            far.extend(
                self.item
                    .awaits_type
                    .then(|| read_rule(CRDS, &self.item.resource)),
            );
            if !far.is_empty() && self.namespace.is_empty() {
                return None;
            }
            objects.push(self.object("v1", "ServiceAccount", json!({})));
            for (kind, rules) in [("Role", near), ("ClusterRole", far)]
                .into_iter()
                .filter(|(_, rules)| !rules.is_empty())
            {
                let subject = self.placed(json!({"kind": "ServiceAccount", "name": self.name}));
                let binding = json!({"roleRef": {"apiGroup": RBAC, "kind": kind, "name": self.name}, "subjects": [subject]});
                objects.push(self.object(&format!("{RBAC}/v1"), kind, json!({"rules": rules})));
                objects.push(self.object(
                    &format!("{RBAC}/v1"),
                    &format!("{kind}Binding"),
                    binding,
                ));
            }
        }
        objects.push(self.object("batch/v1", "Job", json!({"spec": self.job()})));
        Some(
            objects
                .iter()
                .map(|object| format!("---{}\n", block(object, 0)))
                .collect(),
        )
    }

    fn placed(&self, mut map: Json) -> Json {
        if !self.namespace.is_empty() {
            map["namespace"] = self.namespace.into();
        }
        map
    }

    fn object(&self, version: &str, kind: &str, mut object: Json) -> Json {
        // If a failed gate stayed, Argo CD's retry would only delete it, and then report the old failure again.
        let policy = "BeforeHookCreation,HookSucceeded,HookFailed";
        let annotations = json!({HOOK: self.phase.name(), "argocd.argoproj.io/hook-delete-policy": policy, keys::GENERATED: keys::GATE});
        let metadata = json!({"name": self.name, "annotations": annotations});
        object["metadata"] = if kind.starts_with("Cluster") {
            metadata
        } else {
            self.placed(metadata)
        };
        (object["apiVersion"], object["kind"]) = (version.into(), kind.into());
        object
    }

    fn timeout(&self) -> u64 {
        self.settings.gates.timeout.unwrap_or(TIMEOUT)
    }

    fn job(&self) -> Json {
        let item = self.item;
        let crd = [
            ("type-exists", "create"),
            ("type-established", "condition=Established"),
        ]
        .into_iter()
        .filter(|_| item.awaits_type);
        let crd = crd
            .map(|(name, condition)| self.container(name, CRDS, None, &item.resource, condition));
        let own = item.conditions.iter().map(|condition| {
            self.container(
                &step_name(condition),
                &item.resource,
                item.namespace.as_deref(),
                &item.name,
                condition,
            )
        });
        let mut steps: Vec<Json> = crd.chain(own).collect();
        let mut pod = json!({
            "restartPolicy": "Never",
            "serviceAccountName": self.settings.gates.service_account.as_ref().unwrap_or(&self.name),
            "automountServiceAccountToken": true,
            "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [steps.pop()],
            "volumes": [{"name": "home", "emptyDir": {}}],
        });
        if !steps.is_empty() {
            pod["initContainers"] = steps.into();
        }
        // A mesh's proxy would keep the Job from ever completing.
        let metadata = json!({"labels": {"sidecar.istio.io/inject": "false"}, "annotations": {"linkerd.io/inject": "disabled"}});
        // The retries are for an API server that drops a request. The deadline bounds them all.
        json!({"activeDeadlineSeconds": self.timeout(), "backoffLimit": 6, "template": {"metadata": metadata, "spec": pod}})
    }

    fn container(
        &self,
        step: &str,
        resource: &str,
        namespace: Option<&str>,
        name: &str,
        condition: &str,
    ) -> Json {
        let mut args = vec![
            "wait".to_owned(),
            format!("{resource}/{name}"),
            format!("--for={condition}"),
        ];
        args.extend(
            namespace
                .filter(|name| !name.is_empty())
                .map(|name| format!("--namespace={name}")),
        );
        // Without `-v=6` kubectl logs nothing until it is done. With it the log shows each request, and no content.
        args.extend([format!("--timeout={}s", self.timeout()), "-v=6".to_owned()]);
        json!({
            "name": step,
            "image": self.settings.gates.image.as_deref().unwrap_or(IMAGE),
            "command": ["kubectl"],
            // Kubernetes expands `$(NAME)` in arguments.
            "args": args.iter().map(|arg| arg.replace('$', "$$")).collect::<Vec<_>>(),
            // Where kubectl can't write its cache, it fills the log with complaints.
            "env": [{"name": "HOME", "value": "/tmp"}],
            "volumeMounts": [{"name": "home", "mountPath": "/tmp"}],
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"cpu": "500m", "memory": "256Mi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
        })
    }
}

/// What Argo CD's UI calls a step: `object-exists`, `until-healthy`.
fn step_name(condition: &str) -> String {
    let state = condition
        .strip_prefix("condition=")
        .or(condition.rsplit_once("}=").map(|parts| parts.1))
        .unwrap_or_default();
    let words: Vec<&str> = state
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    match (condition, words.join("-").to_lowercase()) {
        ("create", _) => "object-exists".to_owned(),
        ("delete", _) => "object-gone".to_owned(),
        (_, state) if state.is_empty() || state.len() > 50 => "until-condition".to_owned(),
        (_, state) => format!("until-{state}"),
    }
}

fn read_rule(resource: &str, name: &str) -> Json {
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    json!({"apiGroups": [group], "resources": [plural], "resourceNames": [name], "verbs": ["get", "list", "watch"]})
}

/// Block YAML, each line after a break. Every string is quoted: serde_yaml leaves `on` bare, which Go reads as true.
fn block(value: &Json, indent: usize) -> String {
    match value {
        Json::Object(map) => map
            .iter()
            .map(|(key, value)| format!("\n{:indent$}{key}:{}", "", block(value, indent + 2)))
            .collect(),
        Json::Array(items) => items
            .iter()
            .map(|item| format!("\n{:indent$}- {}", "", block(item, indent + 2).trim_start()))
            .collect(),
        Json::String(text) => format!(" {}", quoted(text)),
        _ => format!(" {value}"),
    }
}
