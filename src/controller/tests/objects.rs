//! Applications as JSON, and a controller with no I/O.

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::cluster::live_app::LiveApp;
use crate::controller::decide::decide;
use crate::controller::store::{Graphs, Store};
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
    app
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

pub struct Controller {
    store: Store,
    graphs: Graphs,
}

impl Controller {
    pub fn new<'a>(apps: impl IntoIterator<Item = &'a Value>, cross_namespace: bool) -> Self {
        let mut controller = Self {
            store: Store::default(),
            graphs: Graphs::new(cross_namespace),
        };
        for app in apps {
            controller.sees(app);
        }
        controller
    }

    pub fn sees(&mut self, app: &Value) {
        let mut app = LiveApp::read(app);
        app.application.shrink();
        self.store.apply(app);
    }

    pub fn writes(&mut self) -> Vec<Write> {
        self.graphs.update(&mut self.store);
        let changes = decide(&self.store, &self.graphs);
        changes
            .iter()
            .map(|change| Write::new(change, UNIX_EPOCH))
            .collect()
    }
}
