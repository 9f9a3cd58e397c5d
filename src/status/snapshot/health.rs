//! Whether an object is healthy, and what it says about itself if not.
//!
//! Argo CD 3 keeps its own verdict in Redis, out of reach. So this follows its checks for the
//! built-in kinds, and goes by the usual conditions for the rest.

use std::time::SystemTime;

use serde_json::Value;

use crate::finding::ObjectKey;

pub use crate::k8s::json::{items, text};

#[derive(Clone, Debug)]
pub enum Health {
    Healthy,
    /// Its status has nothing that is understood here. The text is the gist of that status, or
    /// empty.
    Unknown(String),
    Unhealthy(Symptom),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    /// Kubernetes' own word where it has one, such as `ImagePullBackOff`.
    pub reason: String,
    pub message: String,
    pub stage: Stage,
    pub container: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has yet to start, and only an Event may say why.
    Pending,
    /// It runs, and is not yet ready or finished.
    Running,
    /// Waiting is unlikely to help.
    Fault,
}

impl Symptom {
    pub fn new(stage: Stage, reason: &str, message: impl Into<String>) -> Self {
        Self {
            reason: reason.to_owned(),
            message: message.into(),
            stage,
            container: None,
        }
    }

    /// From the `reason` and `message` of a condition, a container's state or an Event.
    pub(super) fn read(stage: Stage, holder: &Value, otherwise: &str) -> Self {
        let reason = match text(&holder["reason"]) {
            "" => otherwise,
            reason => reason,
        };
        Self::new(stage, reason, owned(&holder["message"]))
    }

    pub fn is_fault(&self) -> bool {
        self.stage == Stage::Fault
    }
}

/// Conditions that are bad when true, and those that are bad when false.
const FAULTS: [&str; 4] = ["Failed", "Degraded", "Stalled", "ErrorOccurred"];
pub const GOALS: [&str; 7] = [
    "Synced",
    "Ready",
    "Available",
    "Healthy",
    "Established",
    "Accepted",
    "Programmed",
];

pub fn judge(id: &ObjectKey, object: &Value) -> Health {
    if object["metadata"]["deletionTimestamp"].is_string() {
        return Health::Unhealthy(deletion(object));
    }
    let symptom = match (id.group.as_str(), id.kind.as_str()) {
        ("", "Pod") => pod_symptom(object),
        ("", "PersistentVolumeClaim") => claim(object),
        ("", "Service") if object["spec"]["type"] != "LoadBalancer" => None,
        ("", "Service") | ("networking.k8s.io", "Ingress") => address(object),
        ("apps", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet") => workload(id, object),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaler(object),
        ("batch", "Job") => job(object),
        ("batch", "CronJob") => cron_job(object),
        _ => return by_convention(object),
    };
    symptom.map_or(Health::Healthy, Health::Unhealthy)
}

fn deletion(object: &Value) -> Symptom {
    let finalizers = items(&object["metadata"]["finalizers"]).iter().map(text);
    let content = condition(object, "NamespaceFinalizersRemaining", "True");
    let content = content.or(condition(
        object,
        "NamespaceDeletionDiscoveryFailure",
        "True",
    ));
    if let Some(content) = content {
        return Symptom::new(Stage::Running, "Terminating", text(&content["message"]));
    }
    let message = match finalizers.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "it is being deleted".to_owned(),
        names => format!("it is being deleted, and has the finalizers {names}"),
    };
    Symptom::new(Stage::Running, "Terminating", message)
}

fn claim(claim: &Value) -> Option<Symptom> {
    match text(&claim["status"]["phase"]) {
        "Bound" => None,
        "Lost" => Some(Symptom::new(Stage::Fault, "Lost", "its volume is gone")),
        _ => Some(Symptom::new(Stage::Pending, "Unbound", "it has no volume")),
    }
}

fn address(object: &Value) -> Option<Symptom> {
    let addresses = items(&object["status"]["loadBalancer"]["ingress"]);
    let message = "no controller has given it an address";
    addresses
        .is_empty()
        .then(|| Symptom::new(Stage::Pending, "NoAddress", message))
}

fn workload(id: &ObjectKey, object: &Value) -> Option<Symptom> {
    let (spec, status) = (&object["spec"], &object["status"]);
    if spec["paused"] == true {
        return Some(Symptom::new(Stage::Running, "Suspended", "it is paused"));
    }
    let fault = condition(object, "ReplicaFailure", "True");
    if let Some(fault) = fault.or(condition(object, "Progressing", "False")) {
        return Some(Symptom::read(Stage::Fault, fault, "Degraded"));
    }
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let (wanted, updated, ready) = match id.kind.as_str() {
        "DaemonSet" => (
            number(&status["desiredNumberScheduled"]),
            "updatedNumberScheduled",
            "numberAvailable",
        ),
        "StatefulSet" => (replicas, "updatedReplicas", "readyReplicas"),
        "ReplicaSet" => (replicas, "replicas", "availableReplicas"),
        _ => (replicas, "updatedReplicas", "availableReplicas"),
    };
    let (updated, ready) = (number(&status[updated]), number(&status[ready]));
    let strategy = &spec["updateStrategy"];
    let may_stay_old =
        strategy["type"] == "OnDelete" || number(&strategy["rollingUpdate"]["partition"]) > 0;
    let is_seen =
        number(&status["observedGeneration"]) >= number(&object["metadata"]["generation"]);
    let is_updated = may_stay_old || updated >= wanted.max(number(&status["replicas"]));
    if is_seen && is_updated && ready >= wanted {
        return None;
    }
    let mut message = format!("pods: {wanted} wanted, {updated} up to date, {ready} ready");
    let old = number(&status["replicas"]).saturating_sub(updated);
    if old > 0 {
        message += &format!(", {old} old");
    }
    Some(Symptom::new(Stage::Pending, "Progressing", message))
}

fn autoscaler(object: &Value) -> Option<Symptom> {
    let faults = ["AbleToScale", "ScalingActive"].map(|kind| condition(object, kind, "False"));
    let mut faults = faults.into_iter().flatten();
    let fault = faults.find(|fault| fault["reason"] != "ScalingDisabled")?;
    Some(Symptom::read(Stage::Fault, fault, "Degraded"))
}

fn job(job: &Value) -> Option<Symptom> {
    if let Some(failure) = condition(job, "Failed", "True") {
        return Some(Symptom::read(Stage::Fault, failure, "Failed"));
    }
    if job["spec"]["suspend"] == true {
        return Some(Symptom::new(Stage::Running, "Suspended", "it is suspended"));
    }
    condition(job, "Complete", "True")
        .is_none()
        .then(|| Symptom::new(Stage::Pending, "Progressing", "it has not finished"))
}

fn cron_job(object: &Value) -> Option<Symptom> {
    let status = &object["status"];
    let succeeded = time(&status["lastSuccessfulTime"])?;
    let has_failed =
        items(&status["active"]).is_empty() && Some(succeeded) < time(&status["lastScheduleTime"]);
    has_failed.then(|| Symptom::new(Stage::Fault, "Degraded", "its last run did not succeed"))
}

fn by_convention(object: &Value) -> Health {
    for kind in FAULTS {
        if let Some(fault) = condition(object, kind, "True") {
            return Health::Unhealthy(Symptom::read(Stage::Fault, fault, kind));
        }
    }
    let status = &object["status"];
    let phase = status["phase"].as_str().unwrap_or(text(&status["state"]));
    if ["Failed", "Error", "Degraded"].contains(&phase) {
        return Health::Unhealthy(Symptom::read(Stage::Fault, status, phase));
    }
    if ["Paused", "Pending", "Progressing"].contains(&phase) {
        return Health::Unhealthy(Symptom::read(Stage::Pending, status, phase));
    }
    for kind in GOALS {
        if let Some(unmet) = condition(object, kind, "False").or(condition(object, kind, "Unknown"))
        {
            return Health::Unhealthy(Symptom::read(Stage::Pending, unmet, &format!("Not{kind}")));
        }
    }
    let is_met = |kind: &&str| condition(object, kind, "True").is_some();
    if GOALS.iter().any(is_met) || ["Succeeded", "Healthy"].contains(&phase) {
        return Health::Healthy;
    }
    Health::Unknown(gist(status, phase))
}

/// The phase, the newest condition and the message.
fn gist(status: &Value, phase: &str) -> String {
    let conditions = items(&status["conditions"]).iter();
    let newest = conditions.max_by_key(|it| time(&it["lastTransitionTime"]));
    let state = newest.map(|it| format!("{}={}", text(&it["type"]), text(&it["status"])));
    let message = status["message"].as_str();
    let message = message.or(newest.and_then(|it| it["message"].as_str()));
    let parts = [Some(phase), state.as_deref(), message]
        .into_iter()
        .flatten();
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    parts.join(", ")
}

/// The reasons for which a container waits on every normal start.
const USUAL_WAITS: [&str; 3] = ["", "ContainerCreating", "PodInitializing"];
/// With these reasons the runtime wrote the message. Any other message may be the end of the
/// container's log.
const START_ERRORS: [&str; 2] = ["StartError", "ContainerCannotRun"];

pub fn pod_symptom(pod: &Value) -> Option<Symptom> {
    let status = &pod["status"];
    let runs_once = matches!(text(&pod["spec"]["restartPolicy"]), "Never" | "OnFailure");
    let is_ready = condition(pod, "Ready", "True").is_some();
    if status["phase"] == "Succeeded" || (is_ready && !runs_once) {
        return None;
    }
    if status["phase"] == "Failed" && status["reason"].is_string() {
        return Some(Symptom::read(Stage::Fault, status, "Failed"));
    }
    let containers = || {
        let first = items(&status["initContainerStatuses"]).iter();
        first.chain(items(&status["containerStatuses"]))
    };
    for container in containers() {
        if let Some(mut fault) = container_fault(container) {
            fault.container = Some(owned(&container["name"]));
            return Some(fault);
        }
    }
    if status["phase"] == "Failed" {
        return Some(Symptom::new(Stage::Fault, "Error", "the pod failed"));
    }
    if let Some(unscheduled) = condition(pod, "PodScheduled", "False") {
        return Some(Symptom::read(Stage::Fault, unscheduled, "Unschedulable"));
    }
    let running = |container: &&Value| container["state"]["running"].is_object();
    let unready = containers().filter(running).find(|it| it["ready"] != true);
    let Some(container) = unready.or_else(|| containers().find(running)) else {
        return Some(match text(&status["phase"]) {
            "Running" => Symptom::new(Stage::Running, "NotReady", "the pod is not ready"),
            _ => Symptom::new(Stage::Pending, "Pending", "the pod has not started"),
        });
    };
    let name = text(&container["name"]);
    let (reason, state) = if runs_once || status["phase"] == "Pending" {
        ("Running", "has not finished")
    } else if unready.is_some() {
        ("NotReady", "runs, but is not ready")
    } else {
        ("NotReady", "is ready, but the pod is not")
    };
    Some(Symptom {
        container: Some(name.to_owned()),
        ..Symptom::new(Stage::Running, reason, format!("container {name} {state}"))
    })
}

fn container_fault(container: &Value) -> Option<Symptom> {
    let (waiting, ended) = (
        &container["state"]["waiting"],
        &container["state"]["terminated"],
    );
    let last = &container["lastState"]["terminated"];
    if waiting["reason"] == "CrashLoopBackOff" && last.is_object() {
        let mut fault = exit(container, last);
        if fault.reason == "Error" || fault.reason == "Completed" {
            fault.reason = owned(&waiting["reason"]);
        }
        return Some(fault);
    }
    if !USUAL_WAITS.contains(&text(&waiting["reason"])) {
        return Some(Symptom::read(Stage::Fault, waiting, ""));
    }
    (number(&ended["exitCode"]) != 0).then(|| exit(container, ended))
}

fn exit(container: &Value, ended: &Value) -> Symptom {
    let mut fault = Symptom::read(Stage::Fault, ended, "Error");
    if !START_ERRORS.contains(&fault.reason.as_str()) {
        let (name, code) = (text(&container["name"]), number(&ended["exitCode"]));
        fault.message = format!("container {name} exited with {code}");
    }
    match number(&container["restartCount"]) {
        0 => {}
        1 => fault.message += ", after 1 restart",
        restarts => fault.message += &format!(", after {restarts} restarts"),
    }
    fault
}

pub fn owned(value: &Value) -> String {
    text(value).to_owned()
}

pub fn time(value: &Value) -> Option<SystemTime> {
    humantime::parse_rfc3339(value.as_str()?).ok()
}

/// Kubernetes leaves out a count of zero. A tool in between may have made it text, or `1.0`.
pub fn number(value: &Value) -> i64 {
    let number = value.as_f64().or_else(|| text(value).parse().ok());
    number.unwrap_or(0.0) as i64
}

/// The condition of that type, if it has that status.
pub fn condition<'a>(object: &'a Value, kind: &str, status: &str) -> Option<&'a Value> {
    let mut conditions = items(&object["status"]["conditions"]).iter();
    conditions.find(|condition| condition["type"] == kind && condition["status"] == status)
}
