//! A pod's own reason for not being ready.

use serde_json::Value;

use super::fields::{condition, number, owned};
use super::symptom::{Stage, Symptom};
use crate::k8s::json::{items, text};

/// The reasons for which a container waits on every normal start.
const USUAL_WAITS: [&str; 3] = ["", "ContainerCreating", "PodInitializing"];
/// With these reasons the runtime wrote the message. Any other message may be the end of the
/// container's log.
const START_ERRORS: [&str; 2] = ["StartError", "ContainerCannotRun"];

pub fn symptom(pod: &Value) -> Option<Symptom> {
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
