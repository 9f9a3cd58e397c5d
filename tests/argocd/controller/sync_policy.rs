//! An app's sync policy means what it does without the controller.

use super::releases::*;
use crate::cluster::api::named;
use crate::harness::*;
use crate::install::{condition, reports};

/// Waits until the controller has found that Argo CD no longer wants to sync.
#[track_caller]
fn is_left_alone(app: &App) {
    let state = app.until(|app| condition(app, "DependencyWait").is_none());
    assert_eq!(state["operation"], Value::Null);
    assert_eq!(app.refresh()["status"]["sync"]["status"], "OutOfSync");
    assert!(!app.has_applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn the_operation_is_the_one_that_argo_cd_would_write() {
    let custom = json!({
        "automated": {"prune": true},
        "syncOptions": ["ServerSideApply=true"],
        "retry": {"limit": 3, "backoff": {"duration": "1s"}},
    });
    for (prefix, policy) in [("custom", custom), ("default", json!({"automated": {}}))] {
        let objects = [release(1), object("ConfigMap/old")];
        let apps = chain(prefix, ["free", "held"]);
        let apps = install(apps.map(|app| {
            app.with("spec.syncPolicy", policy.clone())
                .holding(&objects)
        }));
        // A dependency with something left to prune would never be Synced.
        apps[0].stage(&[release(2), object("ConfigMap/old")]);
        apps[1].push(&[release(2)]);
        let [free, held] = apps.each_ref().map(|app| {
            app.rolled_out(2);
            app.until(|app| app["operation"].is_null());
            let operation = app.first_operation();
            assert_eq!(operation["sync"]["source"]["path"], app.name);
            operation.with("sync.source.path", "")
        });
        assert_eq!(held, free.with("initiatedBy.username", "argocd-dag"));
        assert_eq!(apps[1].live("ConfigMap/old").is_empty(), prefix == "custom");
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn a_retry_that_refreshes_takes_the_new_commit_in_order() {
    let [db, api] = chain("retry", ["db", "api"]);
    let retry = json!({"limit": -1, "refresh": true, "backoff": {"duration": "2s", "factor": 1}});
    let [db, api] = install([db, api.with("spec.syncPolicy.retry", retry)]);
    api.push(&[release(1).with("spec.replicas", -1)]);
    api.until(|app| app["status"]["operationState"]["retryCount"].as_u64() > Some(1));
    db.stage(&[release(2).starts_in("8s")]);
    api.push(&[release(2)]);
    assert_in_order!(db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn an_empty_render_prunes_only_with_allow_empty() {
    let [db, api] = hold_second(chain("empty", ["db", "api"]));
    api.stage(&[]);
    db.push(&[release(3)]);
    api.shows("SyncError", "auto-sync will wipe out all resources");
    db.until_synced_and_healthy();
    is_left_alone(&api);
    assert_eq!(api.live("Deployment/main").len(), 1);

    api.patch(&json!({}).with("spec.syncPolicy.automated.allowEmpty", true));
    api.refresh();
    cluster().api.until_gone(&api.own("Deployment/main"));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_deny_window_that_opens_meanwhile_keeps_the_sync_back() {
    let project = "AppProject/argocd/windowed";
    let anything = cluster().api.get("AppProject/argocd/default")["spec"].take();
    cluster().api.create(&named(project).with("spec", anything));
    let [db, api] = chain("window", ["db", "api"]);
    let [db, api] = hold_second([db, api.with("spec.project", "windowed")]);
    let always =
        json!({"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*"]});
    cluster()
        .api
        .patch(project, &json!({"spec": {"syncWindows": [always]}}));
    db.push(&[release(3)]);
    db.until_synced_and_healthy();
    is_left_alone(&api);

    cluster()
        .api
        .patch(project, &json!({"spec": {"syncWindows": null}}));
    api.until(|_| is_synced_and_healthy(&api.refresh()));
    assert!(api.has_applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn turning_auto_sync_off_meanwhile_keeps_the_sync_back() {
    let [db, api] = hold_second(chain("off", ["db", "api"]));
    api.patch(&json!({}).with("spec.syncPolicy.automated.enabled", false));
    db.push(&[release(3)]);
    db.until_synced_and_healthy();
    is_left_alone(&api);

    api.patch(&json!({}).with("spec.syncPolicy.automated.enabled", true));
    api.rolled_out(2);
}

#[test]
#[ignore = "needs Argo CD"]
fn self_heal_does_not_wait_and_does_not_narrow_the_next_sync() {
    let [db, api] = chain("drift", ["db", "api"]);
    let map = object("ConfigMap/settings");
    let [db, api] = install([db, api.holding(&[release(1), map.clone()])]);
    // With no commit, so that the app stays at the revision that it has synced.
    db.patch(&json!({"spec": {"source": {"path": "absent"}}}));
    db.until(|app| app["status"]["sync"]["status"] == "Unknown");
    cluster().api.delete(&api.own("ConfigMap/settings"));
    api.until_exists("ConfigMap/settings", |_| true);

    db.patch(&json!({"spec": {"source": {"path": db.name}}}));
    api.until_synced_and_healthy();
    api.push(&[release(2), map]);
    api.rolled_out(2);
    api.until_synced_and_healthy();
    let operation = api.first_operation();
    assert_eq!(operation["initiatedBy"]["username"], "argocd-dag");
    assert_eq!(operation["sync"]["resources"], Value::Null);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_manual_sync_passes() {
    let [db, api] = hold_second(chain("manual", ["db", "api"]));
    api.sync();
    api.rolled_out(2);
    api.until(|app| reports(app).is_empty());
    assert!(!is_synced_and_healthy(&db.refresh()));
}
