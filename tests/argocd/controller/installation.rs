//! The ways to install and to run the controller.

use std::net::TcpStream;

use super::releases::*;
use crate::harness::*;
use crate::install::{self, Controller, Launch, NAME, condition};
use crate::support::manual::code_block;

/// The Application of the manual, for a copy of `deploy/controller` and for this Argo CD.
fn controller_app(name: &str, argo_cd: &Instance, repository: &Repository) -> App {
    let block = code_block("docs/guides/controller.md", "### Through Argo CD", "yaml");
    let shown: Value = serde_yaml::from_str(&block).unwrap();
    install::copy_manifests(&repository.path(shown["spec"]["source"]["path"].as_str().unwrap()));
    let images = shown["spec"]["source"]["kustomize"]["images"].clone();
    let kustomize = install::moved_to(&argo_cd.namespace).with("images", images);
    let mut app = App::in_repository(name, repository);
    app.manifest = shown.with("metadata.name", name);
    argo_cd
        .adopt(app)
        .with("spec.source.repoURL", repository.url())
        .with("spec.source.targetRevision", "HEAD")
        .with("spec.source.kustomize", kustomize)
        .with("spec.destination.namespace", argo_cd.namespace.as_str())
}

#[test]
#[ignore = "needs Argo CD"]
fn installed_by_a_root_it_comes_first_and_goes_last() {
    let argo_cd = Instance::bare("root", &json!({}));
    let (api_server, records) = (&cluster().api, &cluster().records);
    let [db, api, twin] = with_twin("root").map(|app| argo_cd.adopt(app.cascading()));
    let db = db.confirming().declares("delete-in-order", "true");
    let own = controller_app("root-controller", &argo_cd, &db.repository);
    let children = [&own, &db, &api, &twin].map(|app| app.manifest.clone());
    let root = argo_cd.adopt(member("root-root", &db.repository));
    let root = root.cascading().holding(&children).create();
    let _controller = argo_cd.start_controller();
    let deployment = format!("Deployment/{}/{NAME}", argo_cd.namespace);
    let binding = install::binding(&argo_cd.namespace);
    assert_in_order!(
        records.ready(&deployment),
        records.created(&binding),
        records.created(&api.label()),
        twin.applied(1),
        db.rolled_out(1),
        api.applied(1)
    );
    root.until_synced_and_healthy();

    api_server.delete(&root.label());
    assert_in_order!(
        api.deleted("Deployment/main"),
        db.deleted("Deployment/main"),
        records.deleted(&binding),
        records.deleted(&deployment)
    );
    api_server.until_gone(&root.label());
}

#[test]
#[ignore = "needs Argo CD"]
fn with_the_controller_down_its_own_app_syncs_and_the_emergency_exit_stays_open() {
    let argo_cd = Instance::bare("exit", &json!({}));
    let api_server = &cluster().api;
    let [db, api] = chain("exit", ["db", "api"]).map(|app| argo_cd.adopt(app));
    let own = controller_app("exit-controller", &argo_cd, &db.repository);
    let [own] = install([own.declares("depends-on", &db.name)]);
    install::until_in_force(api_server, &argo_cd.namespace, true);
    let controller = argo_cd.start_controller();
    let [_db, api] = hold_second([db, api]);
    own.shows("DependencyWarning", "installs the controller");
    drop(controller);

    let mended = "example.test/mended:1";
    let images = json!([format!("argocd-dag={mended}")]);
    own.patch(&json!({}).with("spec.source.kustomize.images", images));
    api_server.until(&format!("Deployment/{}/{NAME}", argo_cd.namespace), |it| {
        it["spec"]["template"]["spec"]["containers"][0]["image"] == mended
    });
    own.until_synced_and_healthy();
    api.refresh();
    assert!(!api.has_applied(2));

    // The control is the exit that self-heal closes again.
    let binding = install::binding(&argo_cd.namespace);
    api_server.delete(&binding);
    api_server.until(&binding, |_| true);

    let labels = json!({"metadata": {"labels": {"argocd-dag/hold": "false"}}});
    api_server.patch(&format!("Namespace/{}", argo_cd.namespace), &labels);
    install::until_in_force(api_server, &argo_cd.namespace, false);
    own.sync();
    api.push(&[release(3)]);
    api.applied(3);
}

#[test]
#[ignore = "needs Argo CD"]
fn an_app_that_synced_for_want_of_the_policy_says_so() {
    let argo_cd = Instance::new("lapse", &json!({}));
    let _controller = argo_cd.start_controller();
    let [db, api, twin] = install(with_twin("lapse").map(|app| argo_cd.adopt(app)));
    let warning = |app: &App| condition(&app.refresh(), "DependencyWarning").map(str::to_owned);
    assert_eq!(warning(&api), None);

    cluster().api.delete(&install::binding(&argo_cd.namespace));
    install::until_in_force(&cluster().api, &argo_cd.namespace, false);
    db.stage(&[release(2)]);
    twin.stage(&[release(2)]);
    api.push(&[release(2)]);
    api.shows("DependencyWarning", "without waiting for its dependencies");
    for app in [&db, &twin] {
        app.refresh();
        app.rolled_out(2);
        assert_eq!(warning(app), None);
    }

    install::apply_in(cluster(), &argo_cd.namespace, "controller");
    api.push(&[release(3)]);
    api.rolled_out(3);
    assert_eq!(warning(&api), None);
}

#[test]
#[ignore = "needs Argo CD"]
fn two_replicas_start_each_sync_once_and_either_can_go() {
    let argo_cd = Instance::new("pair", &json!({}));
    let (first, second) = (argo_cd.start_controller(), argo_cd.start_controller());
    let [db, api] = install(chain("pair", ["db", "api"]).map(|app| argo_cd.adopt(app)));
    let hook = object("Job/migrate").hook("PreSync");
    db.stage(&[release(2)]);
    api.push(&[release(2), hook]);
    assert_in_order!(db.rolled_out(2), api.applied(2));
    api.until_synced_and_healthy();
    let runs = api.writes("Job/migrate");
    assert_eq!(runs.iter().filter(|it| it.is_creation()).count(), 1);

    db.stage(&[release(3)]);
    api.push(&[release(3)]);
    drop(first);
    assert_in_order!(db.rolled_out(3), api.applied(3));
    api.until_synced_and_healthy();

    drop(second);
    api.push(&[release(4)]);
    api.shows("SyncError", "held by argocd-dag");
    assert!(!api.has_applied(4));
}

#[test]
#[ignore = "needs Argo CD"]
fn the_deployments_address_takes_probes_of_both_families() {
    let argo_cd = Instance::new("probed", &json!({}));
    let families = |host| {
        let controller = Controller::start_with(
            cluster(),
            Launch {
                host,
                ..argo_cd.launch()
            },
        );
        ["127.0.0.1", "::1"].map(|to| TcpStream::connect((to, controller.port)).is_ok())
    };
    assert_eq!(families(None), [true, true]);
    assert_eq!(families(Some("0.0.0.0")), [true, false]);
}
