//! Any object but an Application, with the times at which it was applied and became healthy.
//! Nothing of its data or of its containers' settings is kept, but for the ConfigMap of the apps.

use std::time::SystemTime;

use serde_json::Value;

use super::health::{self, GOALS, Health, Stage, Symptom, condition, owned, time};
use crate::app_deps::AppsFile;
use crate::argocd::IGNORE_HEALTH;
use crate::argocd::application::{self, OperationState, ResourceResult};
use crate::argocd::windows::Windows;
use crate::cluster::collection::APPLICATIONS;
use crate::declare::key::GENERATED;
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};
use crate::k8s::kind;

/// The labels in which a Deployment and a Rollout put the end of a ReplicaSet's name.
const TEMPLATE_HASHES: [(&str, &str); 2] = [
    ("pod-template-hash", "Deployment"),
    ("rollouts-pod-template-hash", "Rollout"),
];

#[derive(Clone, Debug)]
pub struct Object {
    pub id: ObjectKey,
    pub uid: String,
    /// When it was created. For an Event, when it last happened.
    pub created: Option<SystemTime>,
    /// Its controlling owner. For an Event, the object that it is about.
    pub owner: Option<Owner>,
    pub health: Health,
    /// Argo CD's own verdict on its health has been read.
    pub has_verdict: bool,
    /// Argo CD leaves it out of its app's health. A wave still waits for it.
    pub ignores_health: bool,
    pub deletion: Option<Box<Deletion>>,
    /// It is a pod that has ended badly, and won't start again.
    pub has_failed: bool,
    pub awaited: Option<Awaited>,
    pub timing: Timing,
    /// What the manifests call it, if its name is generated.
    pub stem: Option<String>,
    /// What it declares, if it is the ConfigMap of the apps.
    pub apps_file: Option<Box<AppsFile>>,
    /// The claims that it mounts, if it is a pod that has not ended.
    pub claims: Vec<String>,
    /// The node that a pod has been given.
    pub node: String,
    /// Who may mount it together, if it is a claim.
    pub sharing: Sharing,
    /// Its sync windows, if it is an AppProject.
    pub windows: Windows,
}

#[derive(Clone, Debug)]
pub struct Deletion {
    pub since: Option<SystemTime>,
    pub finalizers: Vec<String>,
    /// The resource types, as `plural.group`, of which a Namespace still has objects.
    pub remaining: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Anyone,
    OneNode,
    OnePod,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    /// Empty where it is not known.
    pub uid: String,
    /// The ReplicaSet that stands between them, if one does.
    pub replica_set: String,
}

impl Object {
    /// The items of a list have no type of their own, so the caller gives it.
    pub(super) fn read(group: &str, kind: &str, object: &Value) -> Self {
        let metadata = &object["metadata"];
        let id = ObjectKey::new(
            group,
            kind,
            text(&metadata["namespace"]),
            text(&metadata["name"]),
        );
        let mut read = Self {
            uid: owned(&metadata["uid"]),
            created: time(&metadata["creationTimestamp"]),
            owner: owner(metadata),
            health: health::judge(&id, object),
            has_verdict: false,
            ignores_health: metadata["annotations"][IGNORE_HEALTH] == "true",
            deletion: Deletion::read(object).map(Box::new),
            has_failed: kind == "Pod" && object["status"]["phase"] == "Failed",
            awaited: None,
            timing: Timing::read(&id, object),
            stem: stem(metadata),
            apps_file: None,
            claims: Vec::new(),
            node: String::new(),
            sharing: Sharing::Anyone,
            windows: Windows::default(),
            id,
        };
        match (group, kind) {
            _ if AppsFile::is(&read.id) => {
                read.apps_file = Some(AppsFile::of_object(read.id.scope(), object).into());
            }
            ("batch", "Job") => read.awaited = Awaited::read(&object["spec"]["template"]["spec"]),
            ("", "Pod") => read.fill_in_pod(object),
            ("", "PersistentVolumeClaim") => read.sharing = Sharing::of_claim(object),
            ("argoproj.io", "AppProject") => read.windows = Windows::read(&object["spec"]),
            ("", "Event") => read.fill_in_event(object),
            _ => {}
        }
        read
    }

    fn fill_in_pod(&mut self, pod: &Value) {
        let spec = &pod["spec"];
        self.awaited = Awaited::read(spec);
        self.node = owned(&spec["nodeName"]);
        if !matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed") {
            let volumes = items(&spec["volumes"]).iter();
            let claims = volumes.filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
            self.claims = claims.map(str::to_owned).collect();
        }
    }

    /// Argo CD's verdict counts, since it may come from a health check in Lua. But the object's own
    /// reason says more, and what a pod or a deletion shows is newer.
    pub(super) fn defer_to_argocd(&mut self, verdict: &application::Health) {
        self.has_verdict = true;
        if self.id.kind == "Pod" || self.is_deleting() {
            return;
        }
        let is_degraded = verdict.status == "Degraded";
        match &mut self.health {
            health if verdict.status == "Healthy" => *health = Health::Healthy,
            Health::Unhealthy(symptom) if is_degraded && self.id.is_custom() => {
                symptom.stage = Stage::Fault;
            }
            Health::Unhealthy(_) => {}
            health => {
                let stage = if is_degraded {
                    Stage::Fault
                } else {
                    Stage::Pending
                };
                *health = Health::Unhealthy(Symptom::new(stage, &verdict.status, &verdict.message));
            }
        }
    }

    pub fn is_deleting(&self) -> bool {
        self.deletion.is_some()
    }

    fn fill_in_event(&mut self, event: &Value) {
        self.owner = Some(Owner::read(&event["involvedObject"]));
        let last = time(&event["lastTimestamp"]).or(time(&event["series"]["lastObservedTime"]));
        self.created = last.or(self.created);
        if event["type"] == "Warning" {
            self.health = Health::Unhealthy(Symptom::read(Stage::Fault, event, "Warning"));
        }
    }

    pub fn symptom(&self) -> Option<&Symptom> {
        match &self.health {
            Health::Unhealthy(symptom) => Some(symptom),
            Health::Healthy | Health::Unknown(_) => None,
        }
    }
}

impl Deletion {
    fn read(object: &Value) -> Option<Self> {
        let metadata = &object["metadata"];
        metadata["deletionTimestamp"].as_str()?;
        // "Some resources are remaining: pods. has 1 resource instances, widgets.example.com has …"
        let content = condition(object, "NamespaceContentRemaining", "True");
        let list = content.and_then(|it| text(&it["message"]).split_once(": "));
        let entries = list.into_iter().flat_map(|(_, list)| list.split(", "));
        let resources = entries.filter_map(|entry| entry.split_once(" has "));
        Some(Self {
            since: time(&metadata["deletionTimestamp"]),
            finalizers: items(&metadata["finalizers"]).iter().map(owned).collect(),
            remaining: resources
                .map(|(it, _)| it.trim_end_matches('.').to_owned())
                .collect(),
        })
    }
}

impl Sharing {
    fn of_claim(claim: &Value) -> Self {
        match items(&claim["spec"]["accessModes"]) {
            [mode] if mode == "ReadWriteOnce" => Self::OneNode,
            [mode] if mode == "ReadWriteOncePod" => Self::OnePod,
            _ => Self::Anyone,
        }
    }
}

impl Owner {
    fn read(reference: &Value) -> Self {
        Self {
            kind: owned(&reference["kind"]),
            name: owned(&reference["name"]),
            uid: owned(&reference["uid"]),
            replica_set: String::new(),
        }
    }
}

/// A pod's labels lead past its ReplicaSet, so that none need be read.
fn owner(metadata: &Value) -> Option<Owner> {
    let references = items(&metadata["ownerReferences"]);
    let controller = references.iter().find(|it| it["controller"] == true);
    let direct = Owner::read(controller.or(references.first())?);
    for (label, kind) in TEMPLATE_HASHES {
        let suffix = format!("-{}", text(&metadata["labels"][label]));
        if direct.kind == "ReplicaSet"
            && let Some(name) = direct.name.strip_suffix(&suffix)
        {
            return Some(Owner {
                kind: kind.to_owned(),
                name: name.to_owned(),
                uid: String::new(),
                replica_set: direct.name.clone(),
            });
        }
    }
    Some(direct)
}

fn stem(metadata: &Value) -> Option<String> {
    let former = text(&metadata["annotations"][GENERATED]).strip_prefix("name=");
    let stem = former.or(metadata["generateName"].as_str())?;
    Some(stem.trim_end_matches(['-', '.']).to_owned())
}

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
