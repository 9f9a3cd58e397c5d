//! What stops one app, and what to do about it.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::objects::Build;

#[test]
fn a_stuck_wave_has_its_cause_its_time_and_its_queue() {
    let report = report(&stuck("shop"), &[]);
    let mut cause = report["causes"][0].clone();
    assert!(cause["seconds"].take().as_u64().unwrap() > 86_400);
    let object = |group, kind, name| {
        json!({"group": group, "kind": kind, "name": name}).with("namespace", "shop")
    };
    assert_eq!(
        cause,
        json!({
            "reason": "ImagePullBackOff",
            "message": "Back-off pulling image \"shop:v2\"",
            "fault": true,
            "objects": [object("apps", "Deployment", "db")],
            "source": object("", "Pod", "db-x2k"),
            "since": at(3),
            "seconds": null,
            "apps": ["argocd/shop"],
            "behind": [],
            "chain": [{
                "app": "argocd/shop", "position": "syncing", "phase": "Sync", "wave": 0,
                "gate": null,
            }],
            "advice": [
                {
                    "text": "Check the image's name and tag, and the pod's credentials for the registry",
                    "command": null,
                },
                {
                    "text": "A new commit won't replace this sync. If you push a fix, end it",
                    "command": "argocd app terminate-op shop",
                },
            ],
        })
    );
    let queued = |group, kind, name, wave| {
        let object = object(group, kind, name);
        object.with("wave", wave).with("prune", false)
    };
    assert_eq!(
        report["apps"][0]["queued"],
        json!([
            queued("batch", "Job", "migrate", 1),
            queued("apps", "Deployment", "api", 2)
        ])
    );
    assert_eq!(
        (&report["settled"], &report["unseen"]),
        (&json!(false), &json!([]))
    );
}

#[test]
fn a_newer_commit_needs_the_sync_to_be_ended() {
    let [app, pod] = stuck("shop");
    let newer = app.with("status.sync.revision", "abcdef1234".repeat(4));
    status(&[newer.clone(), pod.clone()], &[]).prints(&[
        "newer revision abcdef1 may fix it",
        "argocd app terminate-op shop\n",
    ]);
    let tenant = newer.with("status.controllerNamespace", "gitops");
    status(&[tenant, pod], &[]).prints(&["terminate-op argocd/shop\n"]);
}

#[test]
fn a_failed_hook_counts_although_the_app_is_synced_and_healthy() {
    let failed = app("shop").at_hook("Job/smoke", "Failed");
    status(std::slice::from_ref(&failed), &[]).prints(&[
        "The sync of shop has failed",
        "HookFailed: Job/smoke in shop",
        "backoff limit",
        "shop failed in PreSync at Job/smoke",
        "argocd app sync shop",
    ]);
    let ended = in_state(json!({"terminated": {"reason": "Error", "exitCode": 2}}));
    let pod = pod_of("Job/shop/smoke").with("status", ended.with("phase", "Failed"));
    status(&[failed.clone(), pod], &[]).prints(&[
        "HookFailed: Job/smoke",
        "container main exited with 2",
        "kubectl logs pod/smoke-x2k -n shop -c main\n",
    ]);

    let retrying = failed
        .clone()
        .with("status.operationState.phase", "Running");
    status(&[retrying], &[]).prints(&["will retry", "terminate-op", "!app sync"]);
    let superseded = failed.with("status.sync.revision", "2");
    status(&[superseded], &[]).prints(&["shop is Synced and Healthy"]);
}

#[test]
fn a_refused_object_has_the_clusters_message_unless_it_is_a_secret() {
    let refused = |label| {
        let task =
            json!({"status": "SyncFailed", "hookPhase": "Failed", "message": "bad: hunter2"});
        let app = app("shop").operation("Failed", "failed to apply, reason: bad: hunter2");
        [app.task(label, task)]
    };
    status(&refused("Service/db"), &[]).prints(&["ApplyFailed: Service/db", "bad: hunter2"]);
    for format in ["text", "json", "html"] {
        status(&refused("Secret/db"), &["-o", format]).prints(&["ApplyFailed", "!hunter2"]);
    }
}

#[test]
fn each_other_way_to_be_unsettled_has_its_reason() {
    let shop = || app("shop");
    let drifted = || shop().with("status.sync.status", "OutOfSync");
    let stale = json!({"status": "OutOfSync", "requiresPruning": true});
    let pruning = |message: &str| {
        let app = shop().operation("Running", &format!("waiting for {message} /ConfigMap/old"));
        app.lists("ConfigMap/old", stale.clone())
    };
    let deleted = || shop().with("metadata.deletionTimestamp", at(0));
    let cases = [
        (
            "AutoSyncOff",
            drifted().with("spec.syncPolicy", Value::Null),
        ),
        (
            "ComparisonError",
            drifted().condition("ComparisonError", "no path"),
        ),
        ("Deleting", deleted()),
        (
            "DeletionError",
            deleted().condition("DeletionError", "denied"),
        ),
        (
            "DeletionNotConfirmed",
            deleted().push("spec.syncPolicy.syncOptions", "Delete=confirm".into()),
        ),
        (
            "DependencyError",
            shop().held().condition("DependencyError", "a cycle"),
        ),
        ("Held", shop().held()),
        ("NotCompared", shop().with("status", Value::Null)),
        ("NotCompared", shop().with("spec.source.path", "moved")),
        (
            "NotCompared",
            shop().annotated("argocd.argoproj.io/refresh", "normal"),
        ),
        (
            "NotPruned",
            (drifted().with("spec.syncPolicy.automated.prune", false))
                .lists("ConfigMap/old", stale.clone()),
        ),
        (
            "OutOfSync",
            drifted().operation("Succeeded", "").queues("Service/db", 0),
        ),
        ("PruneNotConfirmed", pruning("pruning confirmation of")),
        (
            "ReconcileSkipped",
            shop().annotated("argocd.argoproj.io/skip-reconcile", "true"),
        ),
        (
            "SyncError",
            drifted().condition("SyncError", "will wipe out all resources"),
        ),
        ("SyncFailed", shop().operation("Error", "no project")),
        ("SyncNotStarted", shop().with("operation.sync", json!({}))),
        (
            "SyncTerminated",
            shop().operation("Failed", "Operation terminated"),
        ),
        (
            "SyncWindow",
            shop().operation("Running", "Sync operation blocked by sync window"),
        ),
        (
            "Syncing",
            shop().operation("Running", "one or more tasks are running"),
        ),
        ("Terminating", pruning("deletion of")),
    ];
    for (reason, app) in cases {
        assert_eq!(cause(&[app])["reason"], reason);
    }
}

#[test]
fn a_selective_sync_queues_only_what_it_names() {
    let [app, _] = stuck("shop");
    let only = json!([{"kind": "Deployment", "name": "db"}, {"kind": "Job", "name": "migrate"}]);
    let app = app.with("status.operationState.operation.sync.resources", only);
    status(&[app], &[]).prints(&["in shop: Job/migrate (wave 1)\n"]);
}

#[test]
fn wait_judges_saved_objects_once() {
    let [stuck, pod] = stuck("shop");
    let objects = [stuck, pod, app("docs")];
    status(&objects, &[]).ok();
    status(&objects, &["--wait", "docs"]).quiet();
    let done = status(&objects, &["--wait"]).prints(&["ImagePullBackOff"]);
    assert_eq!(done.code, Some(1));
}

#[test]
fn a_failed_post_sync_hook_outlasts_a_commit_that_changes_nothing() {
    let hook = json!({"hookType": "PostSync", "syncPhase": "PostSync", "hookPhase": "Failed", "status": "Synced"});
    let shop = app("shop")
        .operation(
            "Failed",
            "one or more synchronization tasks completed unsuccessfully",
        )
        .task("Job/smoke", hook)
        .with("status.operationState.syncResult.revision", "1")
        .with("status.sync.status", "Synced")
        .with("status.sync.revision", "2");
    let run = status(&[shop], &["--wait"]).prints(&["Job/smoke"]);
    assert_eq!(run.code, Some(1));
}

#[test]
fn an_app_is_not_stuck_until_it_has_been_compared_after_its_sync() {
    let state = |compared_at: &str, synced_at: &str| {
        let shop = app("shop")
            .operation("Succeeded", "")
            .queues("Deployment/db", 0)
            .with("status.sync.status", "OutOfSync")
            .with("status.operationState.finishedAt", synced_at)
            .with("status.reconciledAt", compared_at);
        report(&[shop], &[])["apps"][0]["state"].clone()
    };
    assert_eq!(state(&at(0), &at(30)), "progressing");
    assert_eq!(state(&at(31), &at(30)), "stuck");
    // Within one second the order is unknown, but a comparison soon follows each sync.
    assert_eq!(state(NOT_YET, NOT_YET), "progressing");
    assert_eq!(state(&at(30), &at(30)), "stuck");
}

#[test]
fn health_from_before_the_end_of_a_sync_neither_settles_an_app_nor_frees_its_dependents() {
    for hold in ["always", "changes"] {
        let db = app("db")
            .operation("Succeeded", "")
            .with("status.reconciledAt", at(29));
        let api = app("api")
            .needs("db")
            .annotated("argocd-dag/hold", hold)
            .held();
        status(&[db, api], &[]).prints(&["api is held for db", "not compared it since its sync"]);
    }
}

#[test]
fn an_error_of_the_plugin_is_shown_from_its_start() {
    let wrapping = "Failed to load target state: error generating manifests in cmp: ".repeat(9);
    let message = format!("{wrapping}error[cycle]: dependency cycle: Job/a -> Job/a");
    let shop = app("shop").held().condition("ComparisonError", &message);
    status(&[shop], &[]).prints(&["Why     error[cycle]: dependency cycle"]);
}

#[test]
fn a_soak_is_no_reason_to_doubt_the_controller() {
    let api = app("api").held().awaits("db", "Soaking", "Waits for db");
    status(&[app("db"), api], &[]).prints(&["Wait for the soak to end"]);
}
