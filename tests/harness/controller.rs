//! Applies `deploy/controller`, and runs the controller as its Deployment would.

// Each test crate uses its own part of this.
#![allow(dead_code)]

use std::ffi::OsStr;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::api::{Api, Error, items, named, path};
use crate::cluster::process::{self, Process, free_port};
use crate::cluster::wait::eventually;
use crate::support::objects::Build;
use crate::support::{project, run};

pub const NAME: &str = "argocd-dag-controller";
pub const USER: &str = "system:serviceaccount:argocd:argocd-dag-controller";
pub const REFRESH: &str = "argocd.argoproj.io/refresh";

/// Returns once the policy is in force.
pub fn apply(cluster: &Cluster) {
    let mut kubectl = cluster.access.kubectl(&cluster.access.of_user("tests"));
    run(
        kubectl
            .args(["apply", "-k"])
            .arg(project("deploy/controller")),
        None,
    )
    .ok();
    until_in_force(&cluster.api, true);
}

/// The API server learns of a change to a policy some time after it is made.
pub fn until_in_force(api: &Api, wanted: bool) {
    let label = "Application/argocd/policy-probe";
    let spec = json!({"project": "default", "destination": {}});
    api.create(&named(label).needs("absent?").with("spec", spec));
    eventually(|| match try_patch(api, label, &automated_sync()) {
        Ok(_) if !wanted => Ok(()),
        Err(Error::Refused { code: 403, .. }) if wanted => Ok(()),
        other => Err(format!("the policy has not changed: {other:?}")),
    });
    api.delete(label);
}

/// What Argo CD's auto-sync writes.
pub fn automated_sync() -> Value {
    json!({"operation": {"sync": {"revision": "1"}, "initiatedBy": {"automated": true}}})
}

/// A dry run.
pub fn try_patch(api: &Api, label: &str, patch: &Value) -> Result<Value, Error> {
    api.request(
        "PATCH",
        &format!("{}?dryRun=All", path(&named(label))),
        Some(patch),
    )
}

/// The message of a condition.
pub fn condition<'a>(app: &'a Value, kind: &str) -> Option<&'a str> {
    let mut conditions = items(&app["status"]["conditions"]).iter();
    conditions.find(|condition| condition["type"] == kind)?["message"].as_str()
}

/// Waits until an app shows a condition with these words.
#[track_caller]
pub fn until_shown(api: &Api, label: &str, kind: &str, words: &str) -> Value {
    api.until(label, |app| {
        condition(app, kind).is_some_and(|message| message.contains(words))
    })
}

/// Waits for an Event of the controller about an app.
#[track_caller]
pub fn until_recorded(api: &Api, name: &str, words: &str) {
    let path = format!("/api/v1/namespaces/argocd/events?fieldSelector=involvedObject.name={name}");
    eventually(|| {
        let events = api.request("GET", &path, None).unwrap();
        let is_it = |event: &Value| {
            event["source"]["component"] == "argocd-dag"
                && event["message"]
                    .as_str()
                    .is_some_and(|message| message.contains(words))
        };
        let found = items(&events["items"]).iter().any(is_it);
        found
            .then_some(())
            .ok_or_else(|| format!("no Event of {name} says {words:?}"))
    });
}

/// Dropping it kills it.
pub struct Controller {
    pub process: Process,
    http: Api,
}

impl Controller {
    pub fn start(cluster: &Cluster) -> Self {
        Self::start_with(cluster, "argocd-dag", &[])
    }

    /// With the Deployment's arguments and a token of its account, but listening on loopback.
    pub fn start_with(cluster: &Cluster, binary: impl AsRef<OsStr>, more: &[&str]) -> Self {
        let deployment = cluster.api.get(&format!("Deployment/argocd/{NAME}"));
        let pod = &deployment["spec"]["template"]["spec"];
        let container = &pod["containers"][0];
        let account = pod["serviceAccountName"].as_str().unwrap();
        let token = cluster.api.token("argocd", account, None).unwrap();
        let port = free_port();
        let mut command = process::command(binary);
        for argument in items(&container["args"]).iter().filter_map(Value::as_str) {
            if argument.starts_with("--listen=") {
                command.arg(format!("--listen=127.0.0.1:{port}"));
            } else {
                command.arg(argument);
            }
        }
        command
            .args(more)
            .env("KUBECONFIG", cluster.access.kubeconfig(&token, "argocd"));
        let mut process = Process::start(&mut command, cluster.workspace.log(NAME));
        let http = Api::new(port);
        for probe in ["livenessProbe", "readinessProbe"] {
            let path = container[probe]["httpGet"]["path"].as_str().unwrap();
            process.wait_until(|| http.request("GET", path, None).is_ok());
        }
        Self { process, http }
    }

    pub fn metrics(&self) -> String {
        let text = self.http.request("GET", "/metrics", None).unwrap();
        text.as_str().unwrap().to_owned()
    }
}
