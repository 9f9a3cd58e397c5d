//! The objects of one gate: a Job of kubectl containers, and an account that may read just what it
//! waits for.

use serde_json::{Value as Json, json};

use super::gate::Demand;
use super::target::{CRDS, Target};
use crate::argocd::HOOK;
use crate::declare::key::{GENERATED, Generated};
use crate::declare::reference::ROLLOUT;
use crate::k8s::kind::RBAC;
use crate::settings::{AppContext, AppSettings, GateSettings};
use crate::waves::hash::{canonical, short_hash};
use crate::yaml::quoted;

const IMAGE: &str = "registry.k8s.io/kubectl:v1.34.3";
/// The default timeout of a gate, in seconds.
const TIMEOUT: u64 = 600;
/// The image names no user, and so would run as root.
const USER: u32 = 65532;
/// OpenShift applies no security context constraint in these namespaces.
const UNCONSTRAINED: [&str; 6] = [
    "default",
    "kube-public",
    "kube-system",
    "openshift",
    "openshift-infra",
    "openshift-node",
];
const HASH_LENGTH: usize = 8;
/// The longest stem of a name. With a dash and the hash it makes the 63 characters that a Job's
/// name may have.
const LONGEST_STEM: usize = 54;

pub struct Template<'a> {
    /// The name of each of the gate's objects.
    pub name: String,
    settings: &'a GateSettings,
    demand: &'a Demand,
    /// Empty where it is not known.
    namespace: &'a str,
    /// The user id of the pod. `None` where the cluster chooses it.
    user: Option<u32>,
}

impl<'a> Template<'a> {
    pub fn new(settings: &'a AppSettings, demand: &'a Demand, namespace: &'a str) -> Self {
        let target = &demand.target;
        // Names in users' clusters rest on exactly these values.
        let identity = json!([
            settings.context.name,
            namespace,
            demand.phase.name(),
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
            demand,
            namespace,
            user: user(&settings.context, namespace),
        }
    }

    /// The gate's manifests. `None` if a ClusterRoleBinding would have to name the account's
    /// namespace, and that is not known.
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
        let target = &self.demand.target;
        let (mut role_rules, mut cluster_rules) = (Vec::new(), Vec::new());
        match target.namespace.as_deref() {
            Some(namespace) if namespace == self.namespace || namespace.is_empty() => {
                role_rules.push(read_rule(&target.resource, &target.name));
            }
            // Another namespace may not exist yet, so no Role can be put there.
            _ => cluster_rules.push(read_rule(&target.resource, &target.name)),
        }
        // The right is granted even if the type is served already. The type may appear in the
        // middle of a sync, and Argo CD would not delete a hook that the next render lacks.
        if let Some(source) = &target.type_source {
            cluster_rules.push(read_rule(source.resource, &source.name));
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
            let account = json!({"kind": "ServiceAccount", "name": self.name});
            let binding = json!({
                "roleRef": {"apiGroup": RBAC, "kind": kind, "name": self.name},
                "subjects": [self.with_namespace(account)],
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
                HOOK: self.demand.phase.name(),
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

    fn job_spec(&self) -> Json {
        // Init containers run one after another, so all steps but the last are those.
        let mut containers: Vec<Json> =
            kubectl_commands(&self.demand.target, self.demand.awaits_rollout)
                .into_iter()
                .map(|step| self.container(step))
                .collect();
        let mut pod = json!({
            "restartPolicy": "Never",
            "serviceAccountName": self.settings.service_account.as_ref().unwrap_or(&self.name),
            "automountServiceAccountToken": true,
            "securityContext": {
                "runAsNonRoot": true,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [containers.pop()],
            "volumes": [{"name": "home", "emptyDir": {}}],
        });
        if let Some(user) = self.user {
            pod["securityContext"]["runAsUser"] = user.into();
        }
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

    fn container(&self, step: KubectlCommand) -> Json {
        let mut args = step.args;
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

/// The user id for the pod. OpenShift's `restricted-v2` refuses a user outside the range of the
/// namespace, and gives one to a pod that names none. On other clusters a pod with no user would
/// not start.
fn user(context: &AppContext, namespace: &str) -> Option<u32> {
    let mut apis = context.api_versions.iter().flatten();
    let is_openshift = apis.any(|api| api.starts_with("security.openshift.io/"));
    if is_openshift && !UNCONSTRAINED.contains(&namespace) {
        return None;
    }
    Some(USER)
}

/// The start of a gate's name, such as `wait-deployments-proxy`.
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

pub struct KubectlCommand {
    /// The name of the container, which Argo CD's UI shows.
    pub name: String,
    pub args: Vec<String>,
}

/// The kubectl commands that wait for a target. `awaits_rollout` adds `rollout status` after those
/// for its conditions.
pub fn kubectl_commands(target: &Target, awaits_rollout: bool) -> Vec<KubectlCommand> {
    let mut steps = Vec::new();
    if let Some(source) = &target.type_source
        && !source.is_served
    {
        let object = format!("{}/{}", source.resource, source.name);
        for condition in ["create", source.condition] {
            steps.push(KubectlCommand {
                name: format!("type-{}", state(condition)),
                args: arguments(&object, "", condition),
            });
        }
    }
    let object = format!("{}/{}", target.resource, target.name);
    let namespace = target.namespace.as_deref().unwrap_or_default();
    let conditions = target.conditions.iter().map(String::as_str);
    for condition in conditions.chain(awaits_rollout.then_some(ROLLOUT)) {
        let subject = match condition {
            "create" | "delete" => "object",
            _ => "until",
        };
        steps.push(KubectlCommand {
            name: format!("{subject}-{}", state(condition)),
            args: arguments(&object, namespace, condition),
        });
    }
    steps
}

fn arguments(object: &str, namespace: &str, condition: &str) -> Vec<String> {
    // `kubectl wait` can't compare one count of replicas with another. `kubectl rollout status`
    // compares the same ones as Argo CD's health checks.
    let mut args = match condition {
        ROLLOUT => vec!["rollout".to_owned(), "status".to_owned(), object.to_owned()],
        _ => vec![
            "wait".to_owned(),
            object.to_owned(),
            format!("--for={condition}"),
        ],
    };
    if !namespace.is_empty() {
        args.push(format!("--namespace={namespace}"));
    }
    args
}

/// A condition as part of a container's name: `exists`, `healthy`.
fn state(condition: &str) -> String {
    let state = match condition {
        "create" => "exists",
        "delete" => "gone",
        ROLLOUT => "rolled-out",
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
        return "condition".to_owned();
    }
    state
}
