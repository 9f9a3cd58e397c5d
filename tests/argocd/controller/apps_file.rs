//! Apps from a Helm loop, which have no annotation, and the ConfigMap that orders them.

use super::releases::*;
use crate::harness::*;
use crate::install::{apps_file, reports};

struct Platform {
    argo_cd: Instance,
    root: App,
    /// `db`, `api` and `web`, and `loner`, of which the ConfigMap says nothing.
    apps: [App; 4],
}

impl Platform {
    fn new(argo_cd: Instance, prefix: &str) -> Self {
        let repository = Repository::new(prefix);
        let apps = ["db", "api", "web", "loner"]
            .map(|name| argo_cd.adopt(member(&format!("{prefix}-{name}"), &repository)));
        let template = apps[0]
            .manifest
            .to_string()
            .replace(&apps[0].name, "{{ . }}");
        let names = Vec::from_iter(apps.iter().map(|app| &app.name));
        let root = App::in_repository(prefix, &repository).native().automated();
        let root = argo_cd
            .adopt(root)
            .file("Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}")
            .file("values.yaml", &json!({"apps": names}).to_string())
            .file(
                "templates/apps.yaml",
                &format!("{{{{ range .Values.apps }}}}\n---\n{template}\n{{{{ end }}}}"),
            );
        let platform = Self {
            argo_cd,
            root,
            apps,
        };
        platform.declare(&platform.order());
        platform
    }

    fn order(&self) -> String {
        let [db, api, web, _] = self.apps.each_ref().map(|app| &app.name);
        format!("{api}: {{depends-on: {db}}}\n{web}: {{depends-on: [{api}]}}\n")
    }

    /// Writes the ConfigMap for the next commit.
    fn declare(&self, text: &str) {
        let file = apps_file(&self.argo_cd.namespace, text);
        self.root.write("templates/order.yaml", &file.to_string());
    }

    fn install(&self) {
        self.root.repository.commit();
        cluster().api.create(&self.root.manifest);
        for app in self.apps.iter().chain([&self.root]) {
            app.until_synced_and_healthy();
        }
    }

    /// One commit changes every app, and the last to go hear of it first.
    fn update(&self, version: u32) {
        for app in &self.apps {
            app.stage(&[release(version)]);
        }
        self.root.repository.commit();
        for app in self.apps.iter().rev() {
            app.refresh();
        }
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn apps_from_a_helm_loop_are_ordered_by_the_config_map_alone() {
    let platform = Platform::new(Instance::holding_all("loop"), "loop");
    let _controller = platform.argo_cd.start_controller();
    let [db, api, web, loner] = &platform.apps;
    platform.install();
    platform.update(2);
    for version in [1, 2] {
        assert_in_order!(
            db.rolled_out(version),
            api.applied(version),
            api.rolled_out(version),
            web.applied(version)
        );
        assert_in_order!(loner.applied(version), api.applied(version));
    }
    web.until(|app| is_synced_and_healthy(app) && reports(app).is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn control_with_the_usual_policy_they_go_in_no_order_and_are_told_which_install_they_need() {
    let platform = Platform::new(Instance::new("unheld-loop", &json!({})), "unheld-loop");
    let _controller = platform.argo_cd.start_controller();
    let [db, api, web, _] = &platform.apps;
    platform.install();
    platform.update(2);
    for version in [1, 2] {
        assert_in_order!(web.applied(version), api.rolled_out(version));
    }
    assert_in_order!(api.applied(2), db.rolled_out(2));
    api.shows("DependencyWarning", "deploy/controller-hold-all");
}

#[test]
#[ignore = "needs Argo CD"]
fn a_config_map_that_cannot_be_read_holds_all_but_the_app_that_mends_it() {
    let platform = Platform::new(Instance::holding_all("unreadable"), "unreadable");
    let _controller = platform.argo_cd.start_controller();
    let (root, [db, api, _, loner]) = (&platform.root, &platform.apps);
    platform.install();
    platform.declare("api: [");
    root.repository.commit();
    root.refresh();
    loner.shows("DependencyError", "argocd-dag-apps can't be read");
    platform.update(2);
    loner.shows("DependencyState", "BadDeclaration");

    // A broken entry holds only its own app.
    let mended = SystemTime::now();
    platform.declare(&(platform.order() + &format!("{}: {{hold: sometimes}}", loner.name)));
    root.repository.commit();
    root.refresh();
    assert_in_order!(mended, db.applied(2), db.rolled_out(2), api.applied(2));
    loner.shows("DependencyError", "Line 3 of apps.yaml");
    assert!(!loner.has_applied(2));
}
