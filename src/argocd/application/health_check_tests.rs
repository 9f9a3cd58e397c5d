//! Holds the Lua health check of `deploy/` against [`Application::why_not_ready`].
//!
//! A parent's waves go by the first, and the controller and `status` by the second. An app must be
//! Healthy to the one exactly when it is ready to the other, but for the cases that are listed here.

use mlua::{Lua, LuaOptions, LuaSerdeExt, StdLib};
use serde_json::{Value as Json, json};

use super::Application;
use super::app::Unready;

fn lua_health(app: &Json) -> String {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/deploy/kustomize/argocd-cm.yaml"
    );
    let config: Json = serde_yaml::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let script = &config["data"]["resource.customizations.health.argoproj.io_Application"];
    let lua = Lua::new_with(StdLib::TABLE, LuaOptions::default()).unwrap();
    let nil_for_null = mlua::serde::ser::Options::new().serialize_unit_to_null(false);
    let object = lua.to_value_with(app, nil_for_null).unwrap();
    lua.globals().set("obj", object).unwrap();
    let result: mlua::Table = lua.load(script.as_str().unwrap()).eval().unwrap();
    result.get("status").unwrap()
}

/// A ready app at the revision `new`, with values set at paths of keys joined by dots.
fn sample(changes: &[&(&str, Json)]) -> Json {
    let spec = json!({
        "source": {"path": "shop", "helm": {"valuesObject": {"tier": "a"}}},
        "destination": {"name": "in-cluster", "namespace": "shop"},
    });
    let mut app = json!({
        "metadata": {"name": "shop", "namespace": "argocd"},
        "spec": spec,
        "status": {
            "health": {"status": "Healthy"},
            "sync": {"status": "Synced", "revision": "new", "comparedTo": spec},
        },
    });
    for (path, value) in changes {
        *path.split('.').fold(&mut app, |map, key| &mut map[key]) = value.clone();
    }
    app
}

/// The last sync, which failed at a Job. `hook` is the Job's phase if it is a hook, and `status`
/// says whether it could be applied.
fn failed_sync(revision: &str, hook: Option<&str>, status: &str) -> (&'static str, Json) {
    let job = json!({
        "kind": "Job", "name": "smoke", "hookType": hook, "syncPhase": hook.unwrap_or("Sync"),
        "hookPhase": "Failed", "status": status,
    });
    let result = json!({"revision": revision, "resources": [job]});
    (
        "status.operationState",
        json!({"phase": "Failed", "syncResult": result}),
    )
}

#[test]
fn they_agree_on_every_combination_of_status_last_sync_and_spec() {
    let sync_statuses =
        ["Synced", "OutOfSync", "Unknown", ""].map(|it| ("status.sync.status", json!(it)));
    let healths = [
        "Healthy",
        "Progressing",
        "Degraded",
        "Suspended",
        "Missing",
        "",
    ]
    .map(|it| ("status.health.status", json!(it)));
    let last_syncs = [
        ("status.operationState", Json::Null),
        ("status.operationState.phase", json!("Succeeded")),
        ("status.operationState.phase", json!("Running")),
        ("status.operationState.phase", json!("Terminating")),
        ("operation.sync", json!({})),
        failed_sync("new", Some("PreSync"), "Synced"),
        failed_sync("new", Some("PostSync"), "Synced"),
        failed_sync("new", Some("PostSync"), "SyncFailed"),
        failed_sync("old", Some("PreSync"), "Synced"),
        failed_sync("old", Some("PostSync"), "Synced"),
        failed_sync("old", Some("PostSync"), "SyncFailed"),
        failed_sync("old", None, "Synced"),
    ];
    let specs = [
        // Argo CD leaves these out when it copies the spec into the status.
        (
            "spec.source.directory",
            json!({"recurse": false, "jsonnet": {}}),
        ),
        ("spec.sources", json!([])),
        ("spec.destination.server", json!("")),
        // These make the status stale.
        ("spec.source.targetRevision", json!("v2")),
        ("spec.source.helm.valuesObject.enabled", json!(false)),
        ("spec.sources", json!([{"chart": "shop"}])),
        ("spec.destination.namespace", json!("web")),
        ("spec.ignoreDifferences", json!([{"kind": "Job"}])),
        (
            "spec.sourceHydrator.syncSource",
            json!({"path": "shop", "targetBranch": "v2"}),
        ),
        ("status.sync.comparedTo", Json::Null),
    ];

    let mut ready = 0;
    for sync_status in &sync_statuses {
        for health in &healths {
            for last_sync in &last_syncs {
                for spec in &specs {
                    let app = sample(&[sync_status, health, last_sync, spec]);
                    let is_ready = Application::read(&app).is_ready();
                    assert_eq!(lua_health(&app) == "Healthy", is_ready, "{app:#}");
                    ready += usize::from(is_ready);
                }
            }
        }
    }
    // Five last syncs leave no failure behind, and three specs are the ones that were compared.
    assert_eq!(ready, 5 * 3);
}

#[test]
fn they_agree_that_health_counts_only_from_the_comparison_after_a_sync() {
    let cases = [
        (Some("2025-03-01T08:00:09Z"), false, false),
        (Some("2025-03-01T08:00:10Z"), false, true),
        (Some("2025-03-01T08:00:11Z"), false, true),
        // No comparison follows a dry run.
        (Some("2025-03-01T08:00:09Z"), true, true),
        (None, false, true),
    ];
    for (compared_at, is_dry_run, is_ready) in cases {
        let last = json!({
            "phase": "Succeeded", "finishedAt": "2025-03-01T08:00:10Z",
            "operation": {"sync": {"dryRun": is_dry_run}},
        });
        let app = sample(&[
            &("status.operationState", last),
            &("status.reconciledAt", json!(compared_at)),
        ]);
        assert_eq!(Application::read(&app).is_ready(), is_ready, "{app:#}");
        let health = if is_ready { "Healthy" } else { "Progressing" };
        assert_eq!(lua_health(&app), health, "{app:#}");
    }
}

#[track_caller]
fn is_healthy_but_not_ready(changes: &[&(&str, Json)], reason: Unready) {
    let app = sample(changes);
    assert_eq!(lua_health(&app), "Healthy");
    assert_eq!(Application::read(&app).why_not_ready(), Some(reason));
}

/// The objects have recovered, but the sync stopped before its PostSync hooks. To call that
/// Degraded would fail the parent's sync. The controller only waits, and says what to do.
#[test]
fn they_differ_on_a_sync_that_failed_at_an_object_which_has_since_recovered() {
    is_healthy_but_not_ready(&[&failed_sync("new", None, "Synced")], Unready::Failed);
}

/// Argo CD itself calls an object Progressing while it is being deleted, before it runs any check.
#[test]
fn they_differ_on_an_app_that_is_being_deleted() {
    let deleted = ("metadata.deletionTimestamp", json!("2025-03-01T08:00:00Z"));
    is_healthy_but_not_ready(&[&deleted], Unready::Deleting);
}

/// Another tool writes the status of such an app. A parent's wave may go by that status, but the
/// controller can't have Argo CD refresh it.
#[test]
fn they_differ_on_an_app_that_argo_cd_does_not_reconcile() {
    let skip = (
        "metadata.annotations",
        json!({"argocd.argoproj.io/skip-reconcile": "true"}),
    );
    is_healthy_but_not_ready(&[&skip], Unready::Skipped);
}

/// The check runs within that same sync, which would otherwise wait for itself.
#[test]
fn they_differ_on_a_syncing_app_that_contains_itself() {
    let itself = json!({"group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": "shop"});
    let changes = [
        &("status.resources", json!([itself])),
        &("operation.sync", json!({})),
    ];
    is_healthy_but_not_ready(&changes, Unready::Syncing);
}
