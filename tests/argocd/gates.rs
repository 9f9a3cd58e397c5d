//! Gates order what waves can't see. Their commands really run.

use crate::harness::*;

fn operator_and_widget(group: &str) -> [Value; 2] {
    [
        object("Deployment/operator"),
        object(&format!("Widget.{group}/first")),
    ]
}

#[test]
#[ignore = "needs Argo CD"]
fn a_crd_that_an_operator_installs_late_needs_one_sync() {
    let [operator, widget] = operator_and_widget("late.example.test");
    let app = App::new("operator")
        .holding(&[
            operator.dag("installs-crds", "widgets.late.example.test"),
            widget,
        ])
        .create();
    let sync = app.start_sync();
    sync.waits_for("completion of hook batch/Job/wait-crd-widgets-*");
    app.until_gate_asks_for("widgets.late.example.test", SystemTime::UNIX_EPOCH);

    // Here the test plays the operator.
    app.ready("Deployment/operator");
    cluster()
        .api
        .install(&crd("Widget", "late.example.test", "v1"));
    assert_eq!(sync.succeeds()["retryCount"], Value::Null);
    assert_eq!(
        items(&app.until_synced_and_healthy()["status"]["history"]).len(),
        1
    );
    let installed = cluster()
        .records
        .created("CustomResourceDefinition/widgets.late.example.test");
    assert_in_order!(
        installed,
        app.ready("Job/wait-*"),
        app.created("Widget.late.example.test/first")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_a_gate_the_wave_after_the_operator_is_too_early() {
    let [operator, widget] = operator_and_widget("never.example.test");
    let app = App::new("operator-plain")
        .holding(&[operator, widget.needs("operator")])
        .create();
    app.start_sync().fails("ensure CRDs are installed first");
    app.ready("Deployment/operator");
}

#[test]
#[ignore = "needs Argo CD"]
fn an_app_waits_for_another_on_the_first_sync_and_on_an_update() {
    let version = |name: &str, image: &str| {
        [object(&format!("Deployment/{name}"))
            .starts_in("4s")
            .running(image)]
    };
    let db = App::new("gated-db").holding(&version("db", "db:1"));
    let api = App::new("gated-api")
        .setting("wait-for", &db.label())
        .holding(&version("api", "api:1"))
        .create();

    let sync = api.start_sync();
    sync.waits_for("completion of hook batch/Job/wait-applications-gated-db-*");
    api.until_gate_asks_for("gated-db", SystemTime::UNIX_EPOCH);
    let db = db.create();
    db.sync();
    sync.succeeds();
    assert_in_order!(db.ready("Deployment/db"), api.created("Deployment/api"));
    api.until_synced_and_healthy();

    let pushed = SystemTime::now();
    db.push(&version("db", "db:2"));
    api.push(&version("api", "api:2"));
    let sync = api.start_sync();
    sync.waits_for("completion of hook batch/Job/wait-applications-gated-db-*");
    api.until_gate_asks_for("gated-db", pushed);
    db.sync();
    sync.succeeds();
    let db_updated = db.when("Deployment/db", |write| {
        write.at > pushed && write.is_ready()
    });
    assert_in_order!(
        db_updated,
        api.when("Deployment/api", |write| write.at > pushed)
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn a_gates_rights_last_until_it_is_done_and_go_when_the_sync_succeeds() {
    // This type is in no app, so the gate needs a Role for the object and a ClusterRole for its
    // CRD.
    cluster().api.install(&crd("Permit", "example.test", "v1"));
    let api = object("Deployment/api").dag("wait-for", "permits.example.test/launch");
    let app = App::new("rights")
        .holding(&[api, object("Job/smoke").needs("api")])
        .create();
    let sync = app.start_sync();
    sync.waits_for("completion of hook batch/Job/wait-permits-launch-*");
    app.until_gate_asks_for("launch", SystemTime::UNIX_EPOCH);
    // Argo CD has looked again, and has found the account and the roles to be finished hooks.
    app.refresh();
    cluster()
        .api
        .create(&object("Permit.example.test/rights/launch"));
    sync.succeeds();

    let gate = app.writes("Job/wait-*")[0].name.clone();
    let own = ["Job", "ServiceAccount", "Role", "RoleBinding"]
        .map(|kind| app.own(&format!("{kind}/{gate}")));
    let shared = ["ClusterRole", "ClusterRoleBinding"].map(|kind| format!("{kind}/{gate}"));
    for label in own.iter().chain(&shared) {
        assert_in_order!(app.ready("Job/wait-*"), cluster().records.deleted(label));
        cluster().api.until_gone(label);
    }
    assert_eq!(
        app.writes("Pod/wait-*")
            .iter()
            .filter(|write| write.is_creation())
            .count(),
        1
    );
    app.until_synced_and_healthy();
}

#[test]
#[ignore = "needs Argo CD"]
fn a_gate_that_times_out_fails_the_sync_and_the_next_sync_starts_it_afresh() {
    let api = object("Deployment/api").dag("wait-for", "Secret/licence");
    let app = App::new("timeout")
        .setting("gate-timeout", "15s")
        .holding(&[api])
        .create();
    app.start_sync().fails("longer than specified deadline");
    assert!(app.live("Deployment/api").is_empty());

    cluster().api.create(&object("Secret/timeout/licence"));
    app.sync();
    app.until_synced_and_healthy();
}

#[test]
#[ignore = "needs Argo CD"]
fn a_retry_starts_a_gate_that_timed_out_afresh() {
    let app = App::new("retry")
        .setting("gate-timeout", "15s")
        .setting("wait-for", "Secret/licence");
    let app = app.holding(&[object("Deployment/api")]).create();
    let sync = Operation::start(&app, 1);
    app.when("Job/wait-*", |job| has_condition(&job.object, "Failed"));
    cluster().api.create(&object("Secret/retry/licence"));
    assert_eq!(sync.succeeds()["retryCount"], 1);
    app.until_synced_and_healthy();
}
