//! Applies `deploy/controller`, and runs the controller as its Deployment would.

// Each test crate uses its own part of this.
#![allow(dead_code)]

use std::env;
use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::api::{Api, Error, items, named, path};
use crate::cluster::process::{self, Process, free_port};
use crate::cluster::wait::eventually;
use crate::support::objects::{Build, object};
use crate::support::{project, run};

pub const NAME: &str = "argocd-dag-controller";
pub const USER: &str = "system:serviceaccount:argocd:argocd-dag-controller";
pub const NOTICE: &str = "notice.argocd.argoproj.io/content";
pub const REFRESH: &str = "argocd.argoproj.io/refresh";

/// Returns once the policy is in force.
pub fn apply(cluster: &Cluster) {
    kubectl_apply(cluster, &project("deploy/controller"));
    until_in_force(&cluster.api, "argocd", true);
}

/// The same for an Argo CD in another namespace. `install` is `controller` or `controller-hold-all`.
pub fn apply_in(cluster: &Cluster, namespace: &str, install: &str) {
    let overlay = cluster.workspace.directory(&format!("state/{namespace}"));
    for name in ["controller", install] {
        copy_install(name, &overlay.join(name));
    }
    let kustomization = moved_to(namespace).with("resources", json!([install]));
    std::fs::write(
        overlay.join("kustomization.yaml"),
        kustomization.to_string(),
    )
    .unwrap();
    kubectl_apply(cluster, &overlay);
    until_in_force(&cluster.api, namespace, true);
}

fn kubectl_apply(cluster: &Cluster, directory: &Path) {
    let mut kubectl = cluster.access.kubectl(&cluster.access.of_user("tests"));
    run(kubectl.args(["apply", "-k"]).arg(directory), None).ok();
}

pub fn copy_manifests(directory: &Path) {
    copy_install("controller", directory);
}

fn copy_install(name: &str, directory: &Path) {
    std::fs::create_dir_all(directory).unwrap();
    for file in std::fs::read_dir(project(&format!("deploy/{name}"))).unwrap() {
        let file = file.unwrap();
        std::fs::copy(file.path(), directory.join(file.file_name())).unwrap();
    }
}

/// The fields of a kustomization for another namespace, with a policy that is named after it.
pub fn moved_to(namespace: &str) -> Value {
    let set = |kind: &str, path: &str| {
        let patch = json!([{"op": "replace", "path": path, "value": namespace}]);
        json!({"target": {"kind": kind}, "patch": patch.to_string()})
    };
    let binding = "ValidatingAdmissionPolicyBinding";
    let selector = "/spec/matchResources/namespaceSelector/matchLabels";
    let patches = [
        set("ValidatingAdmissionPolicy", "/metadata/name"),
        set(binding, "/metadata/name"),
        set(binding, "/spec/policyName"),
        set(binding, &format!("{selector}/kubernetes.io~1metadata.name")),
    ];
    json!({"namespace": namespace, "patches": patches})
}

/// The label of a policy's binding.
pub fn binding(name: &str) -> String {
    format!("ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io/{name}")
}

/// The API server learns of a change to a policy some time after it is made.
pub fn until_in_force(api: &Api, namespace: &str, wanted: bool) {
    let label = &format!("Application/{namespace}/policy-probe");
    let spec = json!({"project": "default", "destination": {}});
    api.create(&named(label).needs("absent?").with("spec", spec));
    eventually(|| match try_patch(api, label, &automated_sync()) {
        Ok(_) if !wanted => Ok(()),
        Err(Error::Refused { code: 403, .. }) if wanted => Ok(()),
        other => Err(format!("the policy has not changed: {other:?}")),
    });
    api.delete(label);
}

/// The ConfigMap of a namespace's apps.
pub fn apps_file(namespace: &str, text: &str) -> Value {
    let label = format!("ConfigMap/{namespace}/argocd-dag-apps");
    object(&label).with("data", json!({"apps.yaml": text}))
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

/// The types of an app's conditions, but for the one that every app of a graph has.
pub fn reports(app: &Value) -> Vec<&str> {
    let conditions = items(&app["status"]["conditions"]).iter();
    let types = conditions.filter_map(|condition| condition["type"].as_str());
    types.filter(|kind| *kind != "DependencyGraph").collect()
}

/// The text of an app's notice in the UI.
pub fn notice(app: &Value) -> Option<&str> {
    app["metadata"]["annotations"][NOTICE].as_str()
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
    pub port: u16,
    http: Api,
}

/// How a controller is started.
pub struct Launch<'a> {
    pub namespace: &'a str,
    pub binary: OsString,
    pub flags: &'a [&'a str],
    /// The address to listen on. `None` is the Deployment's, which is safe only in a network that has
    /// nothing but loopback.
    pub host: Option<&'a str>,
}

impl Default for Launch<'_> {
    fn default() -> Self {
        Self {
            namespace: "argocd",
            binary: env::var_os("CONTROLLER_BIN").unwrap_or("argocd-dag".into()),
            flags: &[],
            host: Some("127.0.0.1"),
        }
    }
}

impl Controller {
    pub fn start(cluster: &Cluster) -> Self {
        Self::start_with(cluster, Launch::default())
    }

    /// With the Deployment's arguments and a token of its account.
    pub fn start_with(cluster: &Cluster, launch: Launch) -> Self {
        let namespace = launch.namespace;
        let label = format!("Deployment/{namespace}/{NAME}");
        let deployment = cluster.api.until(&label, |_| true);
        let pod = &deployment["spec"]["template"]["spec"];
        let container = &pod["containers"][0];
        let account = pod["serviceAccountName"].as_str().unwrap();
        let token = cluster.api.token(namespace, account, None).unwrap();
        let port = free_port();
        let mut command = process::command(launch.binary);
        for argument in items(&container["args"]).iter().filter_map(Value::as_str) {
            let Some(address) = argument.strip_prefix("--listen=") else {
                command.arg(argument);
                continue;
            };
            let host = launch.host.unwrap_or(address.rsplit_once(':').unwrap().0);
            command.arg(format!("--listen={host}:{port}"));
        }
        command
            .args(launch.flags)
            .env("KUBECONFIG", cluster.access.kubeconfig(&token, namespace));
        let log = cluster.workspace.log(&format!("{NAME}-{namespace}"));
        let mut process = Process::start(&mut command, log);
        let http = Api::new(port);
        for probe in ["livenessProbe", "readinessProbe"] {
            let path = container[probe]["httpGet"]["path"].as_str().unwrap();
            process.wait_until(|| http.request("GET", path, None).is_ok());
        }
        Self {
            process,
            port,
            http,
        }
    }

    pub fn metrics(&self) -> String {
        let text = self.http.request("GET", "/metrics", None).unwrap();
        text.as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn until_metric(&self, start_of_line: &str) {
        eventually(|| {
            let text = self.metrics();
            let is_there = text.lines().any(|line| line.starts_with(start_of_line));
            is_there.then_some(()).ok_or(text)
        });
    }

    /// Waits until `/readyz` fails, and returns what it says.
    #[track_caller]
    pub fn until_not_ready(&self) -> String {
        eventually(|| match self.http.request("GET", "/readyz", None) {
            Err(Error::Refused { body, .. }) => Ok(body),
            other => Err(format!("/readyz gives {other:?}")),
        })
    }
}
