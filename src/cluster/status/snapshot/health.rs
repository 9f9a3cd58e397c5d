//! Whether an object is healthy. Argo CD 3 keeps its own verdict in Redis, out of reach, so this
//! follows its checks for the built-in kinds and goes by the usual conditions for the rest.

use serde_json::Value;

use super::fields::{condition, number, time};
use super::pod;
use super::symptom::{Health, Stage, Symptom};
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};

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
        ("", "Pod") => pod::symptom(object),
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
