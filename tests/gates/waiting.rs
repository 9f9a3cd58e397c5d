//! A gate holds at each stage that falls short, and passes at the last.

use serde_json::json;

use crate::cluster::Cluster;
use crate::cluster::api::named;
use crate::cluster::objects::{Workload, crd};
use crate::gate::Gate;
use crate::support::objects::*;
use crate::support::*;

const CRDS: &str = "customresourcedefinitions";

pub fn for_a_crd(cluster: &Cluster) {
    let gate = Gate::prepare(cluster, "crd", "crd/widgets.example.test", &[]).start();
    gate.polls(CRDS, "widgets.example.test");
    assert!(name(&gate.job).contains("widgets"), "{}", name(&gate.job));
    assert!(
        gate.log().contains("widgets.example.test"),
        "a waiting gate's log says for what:\n{}",
        gate.log()
    );
    cluster.api.install(&crd("Widget", "example.test", "v1"));
    gate.passes();
}

pub fn for_a_condition_of_a_type_that_comes_late(cluster: &Cluster) {
    let (db, ready) = (
        "Cluster.example.test/condition/db",
        |status| json!([{"type": "Ready", "status": status}]),
    );
    let gate = Gate::prepare(
        cluster,
        "condition",
        "clusters.example.test/db condition=Ready",
        &[],
    )
    .start();
    gate.polls(CRDS, "clusters.example.test");

    cluster.api.install(&crd("Cluster", "example.test", "v1"));
    cluster.api.create(
        &object("Cluster.example.test/condition/other").with("status.conditions", ready("True")),
    );
    gate.polls("clusters", "db");

    cluster.api.create(&object(db));
    gate.watches("clusters", "db", 1);
    cluster
        .api
        .patch(db, &json!({"status": {"conditions": ready("False")}}));
    gate.watches("clusters", "db", 1);

    cluster
        .api
        .patch(db, &json!({"status": {"conditions": ready("True")}}));
    gate.passes();
}

pub fn for_an_application_in_a_namespace_that_comes_late(cluster: &Cluster) {
    let app = "Application/gitops/db";
    let report = |sync, health| {
        cluster.api.patch(
            app,
            &json!({"status": {"sync": {"status": sync}, "health": {"status": health}}}),
        );
    };
    let gate = Gate::prepare(cluster, "application", app, &[]).start();
    gate.polls("applications", "db");

    cluster.api.create(&object("Namespace/gitops"));
    cluster.api.create(&named(app));
    gate.watches("applications", "db", 1);
    // This is how an app looks between two of its waves.
    report("OutOfSync", "Healthy");
    gate.watches("applications", "db", 1);
    report("Synced", "Progressing");
    gate.watches("applications", "db", 2);

    report("Synced", "Healthy");
    gate.passes();
}

pub fn for_a_deployment_with_the_shipped_account(cluster: &Cluster) {
    let gate = Gate::prepare(
        cluster,
        "shipped",
        "Deployment/default/db",
        &["--gate-service-account", "argocd-dag-gate"],
    );
    assert!(cluster.api.list("ServiceAccount/shipped/wait-*").is_empty());
    let rbac = std::fs::read_to_string(project("deploy/gate-service-account/rbac.yaml")).unwrap();
    for object in read_in_go(&rbac.replace("namespace: default", "namespace: shipped")) {
        cluster.api.create(&object);
    }
    let gate = gate.start();
    gate.polls("deployments", "db");

    cluster
        .api
        .create(&object("Deployment/default/db").mounts("ConfigMap/db"));
    gate.watches("deployments", "db", 1);

    cluster.api.create(&object("ConfigMap/default/db"));
    gate.passes();
}
