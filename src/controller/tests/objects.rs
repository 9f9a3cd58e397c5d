//! Applications as JSON, and a controller with no I/O.

use std::time::{Duration, Instant, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;
use crate::cluster::notice::{CONTENT, FIELD_MANAGER, ICON};
use crate::controller::clock::Moment;
use crate::controller::decide::decide;
use crate::controller::graphs::Graphs;
use crate::controller::store::Store;
use crate::controller::write::Write;

pub fn refusal() -> Value {
    json!({"type": "SyncError", "message": "denied request: held by argocd-dag until then"})
}

/// An automated app that is Synced and Healthy at revision 0.
pub fn ready(name: &str) -> Value {
    let compared = json!({
        "source": {"repoURL": "git", "path": name},
        "destination": {"name": "in-cluster"},
    });
    let mut app = json!({
        "metadata": {"namespace": "argocd", "name": name, "uid": name, "resourceVersion": "0"},
        "spec": compared,
        "status": {
            "sync": {"status": "Synced", "revision": "0", "comparedTo": compared},
            "health": {"status": "Healthy"},
        },
    });
    app["spec"]["syncPolicy"] = json!({"automated": {}});
    app["metadata"]["managedFields"] = json!([{"manager": "kubectl"}]);
    app
}

pub fn with(mut app: Value, patch: Value) -> Value {
    merge(&mut app, &patch);
    app
}

pub fn annotated(app: Value, key: &str, value: &str) -> Value {
    let key = format!("argocd-dag/{key}");
    with(app, json!({"metadata": {"annotations": {key: value}}}))
}

/// An app whose sync the policy has refused.
pub fn refused(name: &str) -> Value {
    let status = json!({"sync": {"status": "OutOfSync"}, "conditions": [refusal()]});
    with(ready(name), json!({"status": status}))
}

/// The same with one annotation.
pub fn held(name: &str, key: &str, value: &str) -> Value {
    annotated(refused(name), key, value)
}

pub fn in_set(app: Value, set: &str) -> Value {
    let owners = json!([{"kind": "ApplicationSet", "name": set}]);
    with(app, json!({"metadata": {"ownerReferences": owners}}))
}

/// A time as a status has it. The controller's clock starts at 0.
pub fn time(seconds: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}

pub fn degraded(name: &str) -> Value {
    let status = json!({"health": {"status": "Degraded"}});
    with(ready(name), json!({"status": status}))
}

pub fn listing(app: Value, resources: &[[&str; 4]]) -> Value {
    let mut list = Vec::new();
    for [group, kind, namespace, name] in resources {
        list.push(json!({"group": group, "kind": kind, "namespace": namespace, "name": name}));
    }
    with(app, json!({"status": {"resources": list}}))
}

/// Applies a JSON merge patch.
pub fn merge(target: &mut Value, patch: &Value) {
    let Some(entries) = patch.as_object() else {
        *target = patch.clone();
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in entries {
        if value.is_null() {
            target.as_object_mut().unwrap().remove(key);
        } else {
            merge(&mut target[key], value);
        }
    }
}

/// The patch of a write, with the API server's record of who has written the notice.
pub fn as_recorded(app: &Value, write: &Write) -> Value {
    let recorded = &app["metadata"]["managedFields"][0]["fieldsV1"]["f:metadata"]["f:annotations"];
    let mut fields = with(json!({}), json!({"fields": recorded}));
    for key in [CONTENT, ICON] {
        if let Some(value) = write.patch["metadata"]["annotations"].get(key) {
            let field = value.is_string().then(|| json!({}));
            merge(&mut fields, &json!({"fields": {format!("f:{key}"): field}}));
        }
    }
    let fields = json!({"f:metadata": {"f:annotations": fields["fields"]}});
    let mut patch = write.patch.clone();
    patch["metadata"]["managedFields"] = json!([{"manager": FIELD_MANAGER, "fieldsV1": fields}]);
    patch
}

/// The message of a condition, of an app or of a patch.
pub fn message<'a>(app: &'a Value, kind: &str) -> Option<&'a str> {
    let mut conditions = app["status"]["conditions"].as_array()?.iter();
    conditions.find(|it| it["type"] == kind)?["message"].as_str()
}

pub struct Controller {
    pub store: Store,
    graphs: Graphs,
    now: Moment,
    /// The sets that the last decision asked to refresh.
    pub sets_to_refresh: Vec<AppKey>,
}

impl Controller {
    pub fn new<'a>(apps: impl IntoIterator<Item = &'a Value>, cross_namespace: bool) -> Self {
        let mut controller = Self {
            store: Store::default(),
            graphs: Graphs::new(cross_namespace),
            now: Moment {
                instant: Instant::now(),
                wall: UNIX_EPOCH,
            },
            sets_to_refresh: Vec::new(),
        };
        for app in apps {
            controller.sees(app);
        }
        controller
    }

    /// Moves its clock on, which otherwise stands still.
    pub fn waits(&mut self, seconds: u64) {
        self.now.instant += Duration::from_secs(seconds);
        self.now.wall += Duration::from_secs(seconds);
    }

    /// Sees a new text of the ConfigMap in `argocd`.
    pub fn reads(&mut self, text: &str) {
        let file = (text.to_owned(), Some(text.to_owned()));
        self.store
            .replace_files([("argocd".to_owned(), file)].into());
    }

    pub fn sees(&mut self, app: &Value) {
        let mut app = LiveApp::read(app);
        app.application.shrink();
        self.store.apply(app, self.now.instant);
    }

    pub fn writes(&mut self) -> Vec<Write> {
        self.graphs.update(&mut self.store);
        let decision = decide(&self.store, &self.graphs, self.now);
        let changes = decision.changes.iter();
        let writes = changes.map(|it| Write::new(it, UNIX_EPOCH)).collect();
        self.sets_to_refresh = Vec::from_iter(decision.sets_to_refresh);
        for key in decision.blocked {
            self.store.block(&key);
        }
        writes
    }
}
