//! `sync` on a real API server, where the test answers for Argo CD's controller.

use serde_json::json;

use crate::cluster::Cluster;
use crate::cluster::api::named;
use crate::cluster::objects::crd;
use crate::cluster::process::{self, Process};
use crate::cluster::wait::eventually;
use crate::cluster::workspace::Workspace;
use crate::stand_in::{COMMIT, app, synced};
use crate::support::objects::{Build, object};
use crate::support::{annotation, name};

const REFRESH: &str = "argocd.argoproj.io/refresh";

#[test]
fn it_writes_pinned_operations_in_the_order_of_the_config_map_and_heeds_a_window() {
    let cluster = Cluster::start(Workspace::of_this_test());
    let api = &cluster.api;
    api.create(&object("Namespace/argocd"));
    for kind in ["Application", "AppProject"] {
        api.install(&crd(kind, "argoproj.io", "v1alpha1"));
    }
    let retry = json!({"limit": 3, "refresh": true});
    api.create(&app("db", "").with("spec.syncPolicy.retry", retry));
    for name in ["api", "shut"] {
        api.create(&app(name, ""));
    }
    let order = json!({"apps.yaml": "api: {depends-on: db}"});
    api.create(&object("ConfigMap/argocd/argocd-dag-apps").with("data", order));
    let window = json!({"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["shut"]});
    api.create(&named("AppProject/argocd/default").with("spec.syncWindows", json!([window])));

    let mut command = process::command("argocd-dag");
    command.env("KUBECONFIG", cluster.access.of_user("tests"));
    let log = cluster.workspace.log("sync");
    let mut sync = Process::start(command.args(["sync", "--all", "--yes"]), log.clone());
    let mut operations = Vec::new();
    let exit = eventually(|| {
        for app in api.list("Application/argocd/*") {
            let (label, operation) = (
                format!("Application/argocd/{}", name(&app)),
                &app["operation"],
            );
            if annotation(&app, REFRESH).is_some() {
                api.patch(
                    &label,
                    &json!({"metadata": {"annotations": {REFRESH: null}}}),
                );
            } else if operation.is_object() {
                operations.push(operation.clone());
                api.patch(
                    &label,
                    &json!({"operation": null, "status": synced(operation)}),
                );
            }
        }
        sync.exited().ok_or("it still runs")
    });

    let said = std::fs::read_to_string(log).unwrap();
    assert!(
        exit.code() == Some(1) && said.contains("shut failed: a sync window"),
        "{said}"
    );
    let paths: Vec<_> = operations
        .iter()
        .map(|it| &it["sync"]["source"]["path"])
        .collect();
    assert_eq!(paths, ["db", "api"]);
    let source = &app("db", "")["spec"]["source"];
    let expected = json!({
        "sync": {"revision": COMMIT, "source": source, "syncStrategy": {"hook": {}}},
        "retry": {"limit": 3},
        "initiatedBy": {"username": "tests"},
    });
    assert_eq!(operations[0], expected);
}
