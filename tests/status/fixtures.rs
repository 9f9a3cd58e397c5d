//! Applications and pods as Argo CD and Kubernetes leave them, and ways to run `status` on them.

use serde_json::{Value, json};

use crate::cluster::api::{items, named};
use crate::support::objects::{Build, object};
use crate::support::{Run, dag, run};

/// That many seconds into one morning.
pub fn at(seconds: u64) -> String {
    format!("2025-03-01T08:{:02}:{:02}Z", seconds / 60, seconds % 60)
}

/// A time since which nothing has passed, however slowly a test runs.
pub const NOT_YET: &str = "2200-01-01T00:00:00Z";

/// An automated app that is Synced and Healthy, and deploys to the namespace of its own name.
pub fn app(name: &str) -> Value {
    let compared = json!({
        "source": {"repoURL": "file:///git", "path": name},
        "destination": {"server": "https://kubernetes.default.svc", "namespace": name},
    });
    let sync = json!({"status": "Synced", "revision": "1", "comparedTo": compared});
    named(&format!("Application/argocd/{name}"))
        .with("spec", compared)
        .with("spec.syncPolicy.automated", json!({"prune": true}))
        .with("status.sync", sync)
        .with("status.health.status", "Healthy")
}

pub trait Fixture: Sized {
    /// Adds to a list at a path of keys joined by dots.
    fn push(self, path: &str, item: Value) -> Self;

    /// Adds an entry to `status.resources`, from `Kind/name` or `Kind/namespace/name`.
    fn lists(self, label: &str, fields: Value) -> Self;

    /// Adds an entry to the result of its sync.
    fn task(self, label: &str, fields: Value) -> Self;

    fn operation(self, phase: &str, message: &str) -> Self;

    fn deploys_to(self, cluster: &str) -> Self;

    fn condition(self, kind: &str, message: &str) -> Self {
        let condition = json!({"type": kind, "message": message, "lastTransitionTime": at(5)});
        self.push("status.conditions", condition)
    }

    /// The two conditions with which the controller says that it waits for an app.
    fn awaits(self, app: &str, reason: &str, message: &str) -> Self {
        let state = json!({"reason": reason, "waitsFor": format!("argocd/{app}")});
        self.condition("DependencyWait", message)
            .condition("DependencyState", &state.to_string())
    }

    /// A sync that waits for an object of wave 0.
    fn waits_for(self, label: &str) -> Self {
        self.operation("Running", "waiting for healthy state")
            .lists(label, json!({"status": "Synced"}))
            .task(label, json!({"hookPhase": "Running"}))
    }

    fn queues(self, label: &str, wave: i64) -> Self {
        self.lists(label, json!({"status": "OutOfSync", "syncWave": wave}))
    }

    /// A sync whose PreSync hook is `Running` or has `Failed`.
    fn at_hook(self, label: &str, state: &str) -> Self {
        let task = json!({
            "hookType": "PreSync", "syncPhase": "PreSync", "hookPhase": state,
            "message": "Job has reached the specified backoff limit",
        });
        self.operation(state, "waiting for a hook")
            .task(label, task)
    }

    /// As the policy and Argo CD leave it.
    fn held(self) -> Self;

    /// As a running controller leaves an app that depends on another.
    fn held_for(self, app: &str) -> Self;
}

impl Fixture for Value {
    fn push(mut self, path: &str, item: Value) -> Self {
        let list = path.split('.').fold(&mut self, |map, key| &mut map[key]);
        *list = [items(list), &[item]].concat().into();
        self
    }

    fn lists(self, label: &str, fields: Value) -> Self {
        let entry = entry(&self, label, fields);
        self.push("status.resources", entry)
    }

    fn task(self, label: &str, mut fields: Value) -> Self {
        if fields["syncPhase"].is_null() {
            fields["syncPhase"] = "Sync".into();
        }
        let entry = entry(&self, label, fields);
        self.push("status.operationState.syncResult.resources", entry)
    }

    fn operation(self, phase: &str, message: &str) -> Self {
        let request = json!({"sync": {"revision": "1", "prune": true}});
        let app = self
            .with("status.operationState.operation", request.clone())
            .with("status.operationState.phase", phase)
            .with("status.operationState.message", message)
            .with("status.operationState.startedAt", at(0))
            .with("status.operationState.syncResult.revision", "1");
        match phase {
            "Running" => app
                .with("operation", request)
                .with("status.sync.status", "OutOfSync"),
            _ => app.with("status.operationState.finishedAt", at(30)),
        }
    }

    fn deploys_to(self, cluster: &str) -> Self {
        self.with("spec.destination.server", cluster)
            .with("status.sync.comparedTo.destination.server", cluster)
    }

    fn held_for(self, app: &str) -> Self {
        self.needs(app)
            .with("status.sync.status", "OutOfSync")
            .awaits(app, "DependencyNotReady", &format!("Waits for {app}"))
    }

    fn held(self) -> Self {
        self.condition(
            "SyncError",
            "held by argocd-dag until its dependencies are ready",
        )
        .with("status.sync.status", "OutOfSync")
    }
}

fn entry(app: &Value, label: &str, fields: Value) -> Value {
    let object = object(label);
    let version = object["apiVersion"].as_str().unwrap();
    let namespace = match &object["metadata"]["namespace"] {
        Value::Null => &app["spec"]["destination"]["namespace"],
        own => own,
    };
    fields
        .with("group", version.split_once('/').map_or("", |it| it.0))
        .with("kind", object["kind"].clone())
        .with("namespace", namespace.clone())
        .with("name", object["metadata"]["name"].clone())
}

/// A pod of `Kind/namespace/name` that has not started.
pub fn pod_of(label: &str) -> Value {
    let [kind, namespace, name] = label.split('/').collect::<Vec<_>>()[..] else {
        panic!("{label} has no namespace");
    };
    let owner = match kind {
        "Deployment" => json!({"kind": "ReplicaSet", "name": format!("{name}-6f7d")}),
        _ => json!({"kind": kind, "name": name}),
    };
    let restart = if kind == "Job" { "Never" } else { "Always" };
    object(&format!("Pod/{namespace}/{name}-x2k"))
        .with("metadata.labels.pod-template-hash", "6f7d")
        .with("metadata.creationTimestamp", at(3))
        .push("metadata.ownerReferences", owner)
        .with("spec.restartPolicy", restart)
        .with("status.phase", "Pending")
}

/// A pod's status, whose container has that state.
pub fn in_state(state: Value) -> Value {
    let container = json!({"name": "main", "image": "app", "state": state, "ready": false});
    json!({"phase": "Pending", "containerStatuses": [container]})
}

pub fn waiting(reason: &str, message: &str) -> Value {
    in_state(json!({"waiting": {"reason": reason, "message": message}}))
}

/// An app whose first wave can't pull its image, with the pod that says so.
pub fn stuck(name: &str) -> [Value; 2] {
    let message = format!("Back-off pulling image \"{name}:v2\"");
    [
        app(name)
            .waits_for("Deployment/db")
            .queues("Deployment/api", 2)
            .queues("Job/migrate", 1),
        pod_of(&format!("Deployment/{name}/db"))
            .with("status", waiting("ImagePullBackOff", &message)),
    ]
}

pub fn warning(about: &str, reason: &str, message: &str) -> Value {
    let about = object(about);
    let namespace = about["metadata"]["namespace"].as_str().unwrap();
    object(&format!("Event/{namespace}/{}", reason.to_lowercase()))
        .with("involvedObject", about["metadata"].clone())
        .with("involvedObject.kind", about["kind"].clone())
        .with("type", "Warning")
        .with("reason", reason)
        .with("message", message)
}

/// The Job of the gate that the plugin renders for an item of `wait-for`.
pub fn gate(namespace: &str, item: &str) -> Value {
    let waiter = object("Deployment/api").dag("wait-for", item);
    let rendered = crate::support::render(waiter.to_string(), &["-n", namespace]);
    rendered.object("Job/wait-*")
}

pub fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

pub fn from_text(text: impl AsRef<[u8]>, args: &[&str]) -> Run {
    run(
        dag(&["status", "--from", "-"]).args(args),
        Some(text.as_ref()),
    )
}

pub fn status(objects: &[Value], args: &[&str]) -> Run {
    from_text(list(objects), args)
}

pub fn report(objects: &[Value], args: &[&str]) -> Value {
    status(objects, &[args, &["-o", "json"]].concat()).json()
}

/// The only cause.
#[track_caller]
pub fn cause(objects: &[Value]) -> Value {
    let report = report(objects, &[]);
    assert_eq!(items(&report["causes"]).len(), 1, "{report:#}");
    report["causes"][0].clone()
}

impl Run {
    /// Stdout holds each of the words, and none of those marked `!`.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        for word in words {
            let is_there = self.stdout.contains(word.trim_start_matches('!'));
            let both = format!("{}{}", self.stdout, self.stderr);
            assert_eq!(is_there, !word.starts_with('!'), "{word:?} and:\n{both}");
        }
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().stdout).unwrap()
    }
}
