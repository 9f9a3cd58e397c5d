//! Causes that lie beyond the object that shows them, and advice that must do no harm.

use serde_json::{Value, json};

use crate::cluster::api::named;
use crate::fixtures::*;
use crate::support::objects::{Build, object};

const FAILED_CALL: &str = r#"Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://check.certs.svc:443/validate?timeout=30s": "#;

fn refused(name: &str, label: &str, detail: &str) -> Value {
    let task = json!({"status": "SyncFailed", "message": format!("{FAILED_CALL}{detail}")});
    let app = app(name).operation("Failed", "one or more objects failed to apply");
    app.with("status.sync.status", "OutOfSync")
        .task(label, task)
}

fn unhealthy(name: &str, health: &str, labels: &[&str]) -> Value {
    let app = app(name).with("status.health.status", health);
    labels.iter().fold(app, |app, label| {
        app.lists(label, json!({"status": "Synced"}))
    })
}

fn deleting(object: Value, finalizers: &[&str]) -> Value {
    object
        .with("metadata.deletionTimestamp", at(9))
        .with("metadata.finalizers", json!(finalizers))
}

#[test]
fn apps_that_fail_on_one_webhook_are_one_cause_which_leads_to_its_pod() {
    let mut objects = vec![
        refused("one", "ConfigMap/a", "no endpoints available"),
        refused(
            "two",
            "Secret/b",
            "dial tcp 10.0.0.7:443: connection refused",
        ),
        unhealthy("three", "Progressing", &["Job/setup"]),
        warning("Job/three/setup", "FailedCreate", FAILED_CALL),
    ];
    let alone = cause(&objects);
    assert_eq!(alone["reason"], "WebhookFailed");
    assert_eq!(
        alone["apps"],
        json!(["argocd/one", "argocd/three", "argocd/two"])
    );

    // An app that only has a change to apply explains nothing.
    let host = |health| unhealthy("certs", health, &["Service/check", "Deployment/check"]);
    objects.push(host("Healthy").with("status.sync.status", "OutOfSync"));
    assert_eq!(
        report(&objects, &["one"])["causes"][0]["reason"],
        "WebhookFailed"
    );

    let pod =
        pod_of("Deployment/certs/check").with("status", waiting("ImagePullBackOff", "no image"));
    objects.extend([host("Degraded"), pod.clone()]);
    let followed = cause(&objects);
    assert_eq!(
        (&followed["reason"], &followed["chain"][0]["webhook"]),
        (&json!("ImagePullBackOff"), &json!("check.example.com"))
    );
    status(&objects, &["one"]).prints(&[
        "one failed in its sync at the webhook check.example.com, which needs certs",
        "3 apps",
    ]);

    let own = refused("certs", "ConfigMap/a", "")
        .lists("Service/check", json!({}))
        .lists("Deployment/check", json!({}));
    assert_eq!(cause(&[own, pod])["source"]["name"], "check-x2k");
}

fn mounting(pod: Value, node: &str) -> Value {
    let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}});
    pod.with("spec.volumes", json!([volume]))
        .with("spec.nodeName", node)
}

fn claim(mode: &str, phase: &str) -> Value {
    object("PersistentVolumeClaim/shop/data")
        .with("spec.accessModes", json!([mode]))
        .with("status.phase", phase)
}

#[test]
fn a_volume_that_an_old_pod_holds_is_found_without_its_event() {
    for (mode, old_node, is_held) in [
        ("ReadWriteOnce", "a", true),
        ("ReadWriteOnce", "b", false),
        ("ReadWriteOncePod", "b", true),
        ("ReadWriteMany", "a", false),
    ] {
        let ready =
            json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        let old = pod_of("Deployment/shop/db")
            .with("metadata.name", "db-old")
            .with("status", ready);
        let objects = [
            unhealthy(
                "shop",
                "Progressing",
                &["Deployment/db", "PersistentVolumeClaim/data"],
            ),
            claim(mode, "Bound"),
            mounting(old, old_node),
            mounting(pod_of("Deployment/shop/db"), "b"),
        ];
        let text = status(&objects, &[]).ok().stdout;
        let says_it = ["VolumeInUse", "Pod/db-old", "Recreate"].map(|it| text.contains(it));
        assert_eq!(says_it, [is_held; 3], "{text}");
    }
}

#[test]
fn a_pod_and_the_claim_that_it_waits_for_are_one_cause() {
    let unscheduled = |message: &str| {
        let condition = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message});
        mounting(pod_of("Deployment/shop/db"), "").push("status.conditions", condition)
    };
    let app = unhealthy(
        "shop",
        "Progressing",
        &["Deployment/db", "PersistentVolumeClaim/data"],
    );
    let no_class = warning(
        "PersistentVolumeClaim/shop/data",
        "ProvisioningFailed",
        "no such class",
    );
    let unbound = unscheduled("pod has unbound immediate PersistentVolumeClaims");
    let found = cause(&[
        app.clone(),
        claim("ReadWriteOnce", "Pending"),
        unbound,
        no_class,
    ]);
    assert_eq!(found["reason"], "ProvisioningFailed");
    assert_eq!(found["objects"].as_array().unwrap().len(), 1);
    // Here it is the claim that waits for the pod.
    let found = cause(&[
        app,
        claim("ReadWriteOnce", "Pending"),
        unscheduled("Insufficient cpu"),
    ]);
    assert_eq!(found["reason"], "Unschedulable");
}

#[test]
fn an_object_that_the_health_ignores_is_no_cause_of_it() {
    let failure = json!({"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"});
    let job = object("Job/shop/report").push("status.conditions", failure);
    let ignored = job
        .clone()
        .annotated("argocd.argoproj.io/ignore-healthcheck", "true");
    let app = unhealthy("shop", "Progressing", &["Job/report", "Deployment/db"]);
    let pod = pod_of("Deployment/shop/db");
    assert_eq!(
        cause(&[app.clone(), pod.clone(), job])["objects"][0]["name"],
        "report"
    );
    assert_eq!(cause(&[app, pod, ignored])["objects"][0]["name"], "db");
}

#[test]
fn a_deletion_names_the_object_and_the_finalizer_that_hold_it() {
    let going = |label: &str| {
        let app = app("shop").lists(label, json!({}));
        deleting(app, &["resources-finalizer.argocd.argoproj.io"])
    };
    let kept = deleting(object("ConfigMap/shop/kept"), &["example.com/backup"]);
    status(&[going("ConfigMap/kept"), kept.clone()], &[]).prints(&[
        "ConfigMap/kept",
        "example.com/backup",
        "skips its clean-up",
    ]);

    let remaining = json!({
        "type": "NamespaceContentRemaining", "status": "True",
        "message": "Some resources are remaining: configmaps. has 1 resource instances",
    });
    let namespace = deleting(object("Namespace/shop"), &[]).push("status.conditions", remaining);
    let mut app = going("Namespace/shop");
    app["status"]["resources"][0]["namespace"].take();
    status(&[app, namespace, kept], &[]).prints(&[
        "Namespace/shop",
        "ConfigMap/kept: ",
        "example.com/backup",
    ]);

    let deployment = deleting(object("Deployment/shop/db"), &["foregroundDeletion"]);
    let pod = deleting(pod_of("Deployment/shop/db"), &["example.com/logs"]);
    status(&[going("Deployment/db"), deployment, pod], &[])
        .prints(&["Pod/db-x2k", "example.com/logs"]);

    let claim = deleting(
        claim("ReadWriteOnce", "Bound"),
        &["kubernetes.io/pvc-protection"],
    );
    let user = mounting(pod_of("Deployment/shop/db"), "a");
    status(&[going("PersistentVolumeClaim/data"), claim, user], &[])
        .prints(&["Pod/db-x2k mounts it"]);

    status(
        &[deleting(
            crate::fixtures::app("shop"),
            &["example.com/audit"],
        )],
        &[],
    )
    .prints(&["example.com/audit"]);
}

#[test]
fn a_deletion_that_waits_for_a_dependent_is_not_to_be_confirmed() {
    let db = deleting(app("db"), &["resources-finalizer.argocd.argoproj.io"]);
    let db = db.with("spec.syncPolicy.syncOptions", json!(["Delete=confirm"]));
    status(&[db.clone(), app("api")], &[]).prints(&["confirm-deletion"]);
    status(&[db.clone(), app("api").needs("db")], &[])
        .prints(&["api still depends on it", "!confirm-deletion"]);
    let held = db.awaits(
        "hidden",
        "DependentRemains",
        "Waits for hidden, which depends on it",
    );
    status(&[held], &[]).prints(&["Waits for hidden", "!confirm-deletion"]);
}

#[test]
fn an_app_that_was_rolled_back_is_not_to_be_synced() {
    // The last sync was of the revision `1`, by `argocd app rollback` or `argocd app sync`.
    for (history, newest, phase, how, is_rolled_back) in [
        (&["1", "2", "1"][..], "2", "Succeeded", "rollback", true),
        (&["1", "2", "1"], "3", "Succeeded", "rollback", true),
        (&["1", "2"], "2", "Running", "rollback", true),
        (&["1", "2"], "2", "Failed", "rollback", true),
        (&["1", "2", "1"], "2", "Succeeded", "sync", true),
        // It was rolled forward again, git has a revert, and a chart was reverted and is raised anew.
        (&["0", "1", "0", "1"], "2", "Succeeded", "sync", false),
        (&["0", "1"], "0", "Succeeded", "sync", false),
        (
            &["1", "2", "1"],
            "2",
            "Succeeded",
            "sync of another spec",
            false,
        ),
    ] {
        let history: Value = history.iter().map(|it| json!({"revision": it})).collect();
        let app = app("shop")
            .with("spec.syncPolicy", json!({}))
            .operation(phase, "");
        let source = app["spec"]["source"].clone();
        let app = match how {
            "rollback" => app.with(
                "status.operationState.operation.sync.syncStrategy.apply",
                json!({}),
            ),
            "sync" => app.with("status.operationState.syncResult.source", source),
            _ => app,
        };
        let app = app
            .with("status.history", history)
            .with("status.sync.revision", newest);
        let text = status(&[app.with("status.sync.status", "OutOfSync")], &[])
            .ok()
            .stdout;
        let undoes_it = text.contains("app sync") || text.contains("terminate-op");
        assert_eq!(undoes_it, !is_rolled_back, "{text}");
    }
}

#[test]
fn a_sync_window_is_read_from_the_project() {
    let app = app("shop").with("status.sync.status", "OutOfSync");
    let project = |applications: &str| {
        let window = json!({"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": [applications]});
        named("AppProject/argocd/default").with("spec.syncWindows", json!([window]))
    };
    status(&[app.clone(), project("s*")], &[])
        .prints(&["SyncWindow", "denies syncs from `* * * * *` for 1h"]);
    status(&[app.clone(), project("other")], &[]).prints(&["!indow"]);
    status(&[app], &[]).prints(&[
        "!indow",
        "appprojects in argocd, which are not in the files",
    ]);
}

#[test]
fn a_wait_for_a_commit_is_for_the_apps_of_its_repository() {
    let at = |name: &str, commit: &str| app(name).with("status.sync.revision", commit);
    let from = |app: Value, url: &str| {
        app.with("spec.source.repoURL", url)
            .with("status.sync.comparedTo.source.repoURL", url)
    };
    let on = |app: Value, branch: &str| {
        app.with("spec.source.targetRevision", branch)
            .with("status.sync.comparedTo.source.targetRevision", branch)
    };
    let hydration = json!({"lastSuccessfulOperation": {"drySHA": "abcdef12", "hydratedSHA": "2"}});
    let chart = from(at("chart", "1.0.0"), "https://charts.example.com");
    for (apps, names, passes) in [
        (vec![at("a", "abcdef12")], &[][..], true),
        (vec![at("a", "12345678")], &[], false),
        (vec![at("a", "abcdef12"), at("b", "12345678")], &[], false),
        (
            vec![
                at("a", "abcdef12"),
                from(at("b", "12345678"), "file:///git.git"),
            ],
            &[],
            false,
        ),
        (vec![at("a", "abcdef12"), chart.clone()], &[], true),
        (
            vec![
                on(at("a", "abcdef12"), "main"),
                on(at("b", "1"), "production"),
            ],
            &[],
            true,
        ),
        (
            vec![on(at("a", "abcdef12"), "main"), at("b", "1")],
            &[],
            false,
        ),
        (vec![at("a", "abcdef12"), chart], &["a", "chart"], false),
        (
            vec![at("a", "2").with("status.sourceHydrator", hydration.clone())],
            &[],
            true,
        ),
        (
            vec![at("a", "1").with("status.sourceHydrator", hydration)],
            &[],
            false,
        ),
    ] {
        let result = status(
            &apps,
            &[names, &["--wait", "--revision", "ABCDEF1"]].concat(),
        );
        assert_eq!(result.code, Some(i32::from(!passes)), "{}", result.stdout);
    }
    assert_eq!(status(&[], &["--wait", "--revision", "main"]).code, Some(2));
}
