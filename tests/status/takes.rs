//! `--takes`, and that `plan` takes what it prints.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::Tree;
use crate::support::objects::{Build, object, stream};

/// Its sync ran from 0 to 30, and it turned healthy then.
fn synced(name: &str, healthy: u64) -> Value {
    let history = json!({"deployStartedAt": at(0), "deployedAt": at(30)});
    app(name)
        .operation("Succeeded", "")
        .push("status.history", history)
        .with("status.health.lastTransitionTime", at(healthy))
}

fn applied(label: &str, seconds: u64) -> Value {
    let write = |manager, seconds| json!({"manager": manager, "time": at(seconds)});
    object(label)
        .with("metadata.generation", 2)
        .with("metadata.creationTimestamp", "2024-01-01T00:00:00Z")
        .push(
            "metadata.managedFields",
            write("argocd-controller", seconds),
        )
        .push(
            "metadata.managedFields",
            write("kube-controller-manager", 999),
        )
        .with("status.observedGeneration", 2)
        .with("status.replicas", 1)
        .with("status.updatedReplicas", 1)
        .with("status.readyReplicas", 1)
        .with("status.availableReplicas", 1)
}

fn deployment(name: &str, start: u64, end: u64) -> Value {
    let available = json!({"type": "Available", "status": "True", "lastTransitionTime": at(0)});
    let rolled_out = json!({
        "type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable",
        "lastUpdateTime": at(end),
    });
    applied(&format!("Deployment/shop/{name}"), start)
        .with("status.conditions", json!([available, rolled_out]))
}

fn job(name: &str, start: u64, end: u64) -> Value {
    object(&format!("Job/shop/{name}"))
        .with("metadata.creationTimestamp", at(start))
        .with("status.completionTime", at(end))
        .push(
            "status.conditions",
            json!({"type": "Complete", "status": "True"}),
        )
}

fn ready_pod(owner: &str, seconds: u64) -> Value {
    let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": at(seconds)});
    pod_of(owner).push("status.conditions", ready)
}

/// What `plan` prints for the manifests with that block as their settings.
fn plan(manifests: &[Value], block: &str) -> String {
    let tree = Tree::new(&[
        ("app.yaml", &stream(manifests)),
        (".argocd-dag.yaml", block),
    ]);
    tree.run(&["plan", ".", "-n", "shop"]).ok().stdout
}

#[test]
fn apps_take_from_their_start_to_their_health_or_their_last_hook() {
    let objects = [synced("db", 45), synced("web", 10)];
    let block = status(&objects, &["--takes"]).quiet().stdout;
    assert_eq!(
        block,
        "objects:\n  Application/db:\n    takes: 45s\n  Application/web:\n    takes: 30s\n"
    );
    let children = [
        object("Application/argocd/db"),
        object("Application/argocd/web").needs("db"),
    ];
    assert!(plan(&children, &block).contains("77 s"));

    let root = synced("root", 80)
        .lists("Application/argocd/db", json!({}))
        .lists("Application/argocd/web", json!({}));
    let objects = [&objects[..], &[root]].concat();
    assert_eq!(status(&objects, &["--takes", "root"]).quiet().stdout, block);
    // The parent is not among its own objects.
    let all = status(&objects, &["--takes"]).prints(&["Application/root?:", "Application/db:"]);
    assert!(plan(&children, &all.stdout).contains("77 s"));
}

#[test]
fn an_app_that_cannot_be_measured_is_left_out() {
    let state = "status.operationState";
    let only = json!([{"kind": "Service", "name": "db"}]);
    let objects = [
        app("never"),
        stuck("stuck")[0].clone(),
        synced("flapped", 3000),
        synced("retried", 40).with(&format!("{state}.retryCount"), 1),
        synced("healed", 40).with(&format!("{state}.operation.sync.resources"), only),
        synced("unchanged", 0).with(&format!("{state}.startedAt"), at(20)),
    ];
    let done = status(&objects, &["--takes"]).says(&[
        "Application/stuck: not settled",
        "Application/flapped: the health has changed",
        "Application/healed, Application/never and Application/retried: the last sync was",
        "Application/unchanged: the last sync rolled nothing out",
    ]);
    assert_eq!(done.stdout, "objects: {}\n");
    assert!(plan(&[object("Deployment/api")], &done.stdout).contains("~30 s"));
}

#[test]
fn one_apps_objects_go_by_the_names_that_its_manifests_have() {
    let mut shop = synced("shop", 45);
    for label in [
        "ConfigMap/a",
        "StatefulSet/db",
        "Job/seed-0123456789",
        "Deployment/api",
    ] {
        shop = shop.lists(label, json!({}));
    }
    let objects = [
        shop.lists("Deployment/other/api", json!({}))
            .task("Job/smoke-1-postsync-17", json!({"hookType": "PostSync"})),
        applied("StatefulSet/shop/db", 2),
        ready_pod("StatefulSet/shop/db", 13),
        job("seed-0123456789", 14, 21).with("metadata.generateName", "seed-"),
        job("smoke-1-postsync-17", 50, 53).with("metadata.generateName", "smoke-"),
        deployment("api", 22, 45),
        deployment("api", 2, 4).with("metadata.namespace", "other"),
    ];
    let block = status(&objects, &["--takes", "shop"]).quiet().stdout;
    let nameless = |prefix| object("Job/x").with("metadata", json!({"generateName": prefix}));
    let manifests = [
        object("StatefulSet/db"),
        nameless("seed-").needs("db"),
        object("Deployment/api").needs("Job/seed"),
        object("Deployment/other/api"),
        nameless("smoke-").hook("PostSync"),
    ];
    // 11, 7, 23 and 3, and three pauses.
    let plan = plan(&manifests, &block);
    assert!(
        plan.contains("50 s") && !plan.contains('~'),
        "{block}{plan}"
    );
}

#[test]
fn an_object_that_cannot_be_measured_is_left_out() {
    let mut shop = synced("shop", 45).lists("Deployment/late", json!({"syncWave": 1}));
    for label in [
        "Deployment/hidden",
        "Deployment/relabelled",
        "Deployment/new",
        "Deployment/restarted",
        "StatefulSet/db",
    ] {
        shop = shop.lists(label, json!({}));
    }
    let hidden = |name| deployment(name, 2, 9).with("metadata.managedFields", Value::Null);
    let objects = [
        shop,
        hidden("hidden"),
        (hidden("new").with("metadata.generation", 1)).with("metadata.creationTimestamp", at(2)),
        deployment("relabelled", 20, 9),
        deployment("restarted", 2, 300),
        applied("StatefulSet/shop/db", 2),
        ready_pod("StatefulSet/shop/db", 200),
    ];
    let done = status(&objects, &["--takes", "shop"]).says(&[
        "Deployment/hidden: no time of applying",
        "Deployment/relabelled: the last sync rolled nothing out",
        "Deployment/restarted and StatefulSet/db: the health has changed",
        "Deployment/late: not in the files",
    ]);
    assert_eq!(done.stdout, "objects:\n  Deployment/new:\n    takes: 7s\n");
}
