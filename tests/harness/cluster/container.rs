//! Runs the containers of a gate: the kubectl on `PATH`, with a token of the pod's own
//! ServiceAccount.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Access;
use super::api::{Api, Error, items};
use super::kubelet::namespace;
use super::process::Process;
use super::wait::TICK;
use crate::support::name;

/// In the order in which they start.
fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["spec"]["initContainers"])
        .iter()
        .chain(items(&pod["spec"]["containers"]))
}

pub fn is_kubectl(pod: &Value) -> bool {
    containers(pod).all(|container| {
        container["image"]
            .as_str()
            .is_some_and(|image| image.contains("/kubectl"))
    })
}

/// What the pod would find in `/var/run/secrets`. The token is good only while the pod and its
/// account exist.
fn credentials(api: &Api, access: &Access, pod: &Value) -> Result<PathBuf, Error> {
    let is_token = |volume: &Value| {
        volume["projected"]["sources"][0]
            .get("serviceAccountToken")
            .is_some()
    };
    if !items(&pod["spec"]["volumes"]).iter().any(is_token) {
        return Ok(access.kubeconfig("no token is mounted", namespace(pod)));
    }
    let account = pod["spec"]["serviceAccountName"].as_str().unwrap();
    Ok(access.kubeconfig(
        &api.token(namespace(pod), account, Some(name(pod)))?,
        namespace(pod),
    ))
}

/// Runs the init containers in turn and then the others together, for as long as the pod is wanted.
/// Says whether all succeeded.
pub fn run_all(
    api: &Api,
    access: &Access,
    pod: &Value,
    log: &Path,
    wanted: impl Fn() -> bool,
) -> Result<bool, Error> {
    // The image's own user is root, and the kubelet starts no such container for this pod.
    let security = &pod["spec"]["securityContext"];
    if security["runAsNonRoot"] == true && security["runAsUser"].as_u64().unwrap_or(0) == 0 {
        return Ok(false);
    }
    let kubeconfig = credentials(api, access, pod)?;
    let start = |container: &Value| {
        // The image's entry point is kubectl, and it holds no other program.
        let command = items(&container["command"]);
        assert!(
            command.first().is_none_or(|program| program == "kubectl"),
            "the image can't run {command:?}"
        );
        let words = command
            .iter()
            .skip(1)
            .chain(items(&container["args"]))
            .map(|word| word.as_str().unwrap());
        Process::start(
            access
                .kubectl(&kubeconfig)
                .args(words.map(|word| word.replace("$$", "$"))),
            log.to_owned(),
        )
    };
    let succeeds = |mut process: Process| loop {
        match process.exited() {
            Some(status) => break status.success(),
            None if wanted() => std::thread::sleep(TICK / 4),
            None => break false,
        }
    };
    let start_all = |list| items(list).iter().map(start);
    Ok(start_all(&pod["spec"]["initContainers"]).all(succeeds)
        && start_all(&pod["spec"]["containers"])
            .collect::<Vec<_>>()
            .into_iter()
            .all(succeeds))
}
