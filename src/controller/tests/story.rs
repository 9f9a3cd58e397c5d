//! Applications whose changes a controller sees one by one.

use serde_json::{Value, json};

use super::objects::{Controller, annotated, as_recorded, merge, ready, refusal};
use crate::argocd::application::REFRESH;
use crate::controller::change::Action;

/// Applications, and a controller that sees each change and whose writes all succeed.
pub struct Story {
    pub apps: Vec<Value>,
    pub controller: Controller,
}

impl Story {
    pub fn new(apps: &[Value]) -> Self {
        Self {
            apps: apps.to_vec(),
            controller: Controller::new(apps, false),
        }
    }

    /// `api` depends on `db`, and both are ready at revision 0.
    pub fn of_two() -> Self {
        Self::new(&[ready("db"), annotated(ready("api"), "depends-on", "db")])
    }

    pub fn restart(&mut self) {
        self.controller = Controller::new(&self.apps, false);
    }

    pub fn app(&mut self, name: &str) -> &mut Value {
        let mut apps = self.apps.iter_mut();
        apps.find(|app| app["metadata"]["name"] == name).unwrap()
    }

    pub fn patch(&mut self, name: &str, patch: Value) {
        merge(self.app(name), &patch);
        let app = self.app(name).clone();
        self.controller.sees(&app);
    }

    /// A refresh that ends with this status, and with any of the controller's conditions.
    pub fn refresh(&mut self, name: &str, status: Value) {
        self.patch(
            name,
            json!({"metadata": {"annotations": {REFRESH: "normal"}}}),
        );
        let metadata = json!({"annotations": {REFRESH: null}});
        self.patch(name, json!({"metadata": metadata, "status": status}));
    }

    pub fn finds(&mut self, name: &str, revision: &str, health: &str) {
        let sync = json!({"status": "Synced", "revision": revision});
        self.refresh(name, json!({"sync": sync, "health": {"status": health}}));
    }

    /// Argo CD finds these objects of `api` to differ, and its sync is refused.
    pub fn wants(&mut self, revision: &str, objects: &[&str]) {
        let differs = |name| json!({"kind": "Secret", "name": name, "status": "OutOfSync"});
        self.wants_these(revision, objects.iter().map(differs).collect());
    }

    pub fn wants_these(&mut self, revision: &str, resources: Value) {
        let shown = self.app("api")["status"]["conditions"].as_array().cloned();
        let status = json!({
            "sync": {"status": "OutOfSync", "revision": revision},
            "resources": resources,
            "conditions": ([shown.unwrap_or_default(), vec![refusal()]].concat()),
        });
        self.refresh("api", status);
    }

    pub fn rolls_out(&mut self, name: &str, revision: &str) {
        let operation = json!({"sync": {"revision": revision}, "initiatedBy": {"automated": true}});
        self.patch(name, json!({"operation": operation}));
        let sync = json!({"status": "OutOfSync", "revision": revision});
        self.patch(name, json!({"status": {"sync": sync}}));
        self.patch(name, json!({"operation": null}));
        self.finds(name, revision, "Progressing");
    }

    /// Lets the controller write once, and returns what it did to one app.
    pub fn acts_on(&mut self, name: &str) -> Option<Action> {
        let mut action = None;
        for write in self.controller.writes() {
            action = action.or(write.action.filter(|_| write.key.name == name));
            let patch = as_recorded(self.app(&write.key.name), &write);
            self.patch(&write.key.name, patch);
        }
        action
    }

    /// Lets the controller write once, and returns the revision that `api` is then syncing.
    pub fn syncs(&mut self) -> Option<String> {
        self.acts_on("api");
        let revision = self.app("api")["operation"]["sync"]["revision"].as_str();
        revision.map(str::to_owned)
    }

    pub fn shows(&mut self, name: &str, words: &str) -> bool {
        self.acts_on(name);
        self.app(name)["status"]["conditions"]
            .to_string()
            .contains(words)
    }
}
