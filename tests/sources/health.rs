//! The health check for Applications, in Lua 5.1 with no more libraries than Argo CD opens.

use mlua::{Lua, LuaOptions, LuaSerdeExt, StdLib};
use serde_json::{Value, json};

use crate::common::read;
use crate::support::objects::*;

const OLD_CHECK: &str = include_str!("../data/health-0.1.lua");

fn health(application: &Value) -> String {
    assess(application).0
}

/// The status and the message.
fn assess(application: &Value) -> (String, String) {
    let config: Value = serde_yaml::from_str(&read("deploy/kustomize/argocd-cm.yaml")).unwrap();
    let script = config["data"]["resource.customizations.health.argoproj.io_Application"]
        .as_str()
        .unwrap();
    evaluate(script, application)
}

fn evaluate(script: &str, application: &Value) -> (String, String) {
    let lua = Lua::new_with(StdLib::TABLE, LuaOptions::default()).unwrap();
    let nil_for_null = mlua::serde::ser::Options::new().serialize_unit_to_null(false);
    lua.globals()
        .set("obj", lua.to_value_with(application, nil_for_null).unwrap())
        .unwrap();
    let result: mlua::Table = lua.load(script).eval().unwrap();
    let message: String = result.get("message").unwrap();
    assert_ne!(message, "");
    (result.get("status").unwrap(), message)
}

fn spec() -> Value {
    json!({
        "source": {"path": "shop", "targetRevision": "v1", "helm": {"valuesObject": {"tier": "a"}}},
        "destination": {"name": "in-cluster", "namespace": "shop"},
    })
}

/// As Argo CD 3 stores it, without the health of each resource.
fn healthy() -> Value {
    let status = json!({
        "health": {"status": "Healthy"},
        "sync": {"status": "Synced", "comparedTo": spec()},
        "operationState": {"phase": "Succeeded"},
        "resourceHealthSource": "appTree",
        "resources": [{"kind": "Deployment", "name": "api", "status": "Synced"}],
    });
    object("Application/argocd/shop")
        .with("spec", spec())
        .with("status", status)
}

#[test]
fn only_a_child_that_is_done_is_healthy() {
    let half_applied = || healthy().with("status.sync.status", "OutOfSync");
    let degraded = || healthy().with("status.health.status", "Degraded");
    for (case, application, expected) in [
        ("healthy", healthy(), "Healthy"),
        (
            "adopted, so never synced",
            healthy().with("status.operationState", Value::Null),
            "Healthy",
        ),
        ("new", healthy().with("status", Value::Null), "Progressing"),
        (
            "not yet compared",
            healthy().with("status.sync", json!({"status": ""})),
            "Progressing",
        ),
        ("half applied", half_applied(), "Progressing"),
        (
            "not rendered",
            healthy().with("status.sync.status", "Unknown"),
            "Progressing",
        ),
        (
            "starting",
            healthy().with("status.health.status", "Progressing"),
            "Progressing",
        ),
        (
            "asked to sync",
            healthy().with("operation.sync", json!({})),
            "Progressing",
        ),
        (
            "syncing",
            healthy().with("status.operationState.phase", "Running"),
            "Progressing",
        ),
        (
            "stopping",
            healthy().with("status.operationState.phase", "Terminating"),
            "Progressing",
        ),
        ("degraded", degraded(), "Degraded"),
        (
            "failed to sync",
            half_applied().with("status.operationState.phase", "Failed"),
            "Degraded",
        ),
        (
            "degraded, with a fix on its way",
            degraded().with("spec.source.targetRevision", "v2"),
            "Progressing",
        ),
    ] {
        assert_eq!(health(&application), expected, "{case}");
    }
}

#[test]
fn a_status_of_an_earlier_spec_is_stale() {
    for (field, value) in [
        ("source.targetRevision", json!("v2")),
        ("source.helm", Value::Null),
        ("source.helm.valuesObject.enabled", json!(false)),
        ("source.helm.valuesObject.tier", json!({"name": "a"})),
        ("source.helm.valueFiles", json!(["a.yaml"])),
        ("sources", json!([spec()["source"]])),
        (
            "sourceHydrator.syncSource",
            json!({"path": "shop", "targetBranch": "v2"}),
        ),
        ("destination.namespace", json!("web")),
        ("ignoreDifferences", json!([{"kind": "Deployment"}])),
    ] {
        assert_eq!(
            health(&healthy().with(&format!("spec.{field}"), value)),
            "Progressing",
            "{field}"
        );
    }
}

#[test]
fn what_argo_cd_leaves_out_of_the_status_is_no_difference() {
    for (field, value) in [
        ("source.directory", json!({"recurse": false, "jsonnet": {}})),
        ("source.helm.valueFiles", json!([])),
        ("destination.server", json!("")),
        ("sources", json!([])),
        (
            "sourceHydrator.syncSource",
            json!({"path": "shop", "targetBranch": "v1"}),
        ),
    ] {
        assert_eq!(
            health(&healthy().with(&format!("spec.{field}"), value)),
            "Healthy",
            "{field}"
        );
    }
    let sources = json!([{"ref": "values"}, {"chart": "shop"}]);
    let several = healthy()
        .with("spec.sources", sources.clone())
        .with("status.sync.comparedTo.sources", sources);
    assert_eq!(
        health(&several.with("status.sync.comparedTo.source", json!({"repoURL": ""}))),
        "Healthy"
    );
}

/// In the middle of a sync, with one object.
fn syncing(kind: &str, namespace: &str, name: &str) -> Value {
    let resource =
        json!({"group": "argoproj.io", "kind": kind, "namespace": namespace, "name": name});
    healthy()
        .with("operation.sync", json!({}))
        .with("status.operationState.phase", "Running")
        .with("status.sync.status", "OutOfSync")
        .with("status.resources", json!([resource]))
}

#[test]
fn an_app_that_tracks_itself_does_not_wait_for_itself() {
    let root = || syncing("Application", "argocd", "shop");
    assert_eq!(evaluate(OLD_CHECK, &root()).0, "Progressing");

    let named_cluster = || root().with("spec.destination.name", "main");
    let tracked = |application: Value, owner: &str| {
        let id = format!("{owner}:argoproj.io/Application:argocd/shop");
        application.annotated("argocd.argoproj.io/tracking-id", &id)
    };
    for (case, application, expected) in [
        ("itself", tracked(root(), "shop"), "Healthy"),
        (
            "also tracked by a parent",
            tracked(root(), "parent"),
            "Healthy",
        ),
        (
            "its cluster has a name",
            tracked(named_cluster(), "shop"),
            "Healthy",
        ),
        (
            "an app in any namespace",
            tracked(named_cluster(), "argocd_shop"),
            "Healthy",
        ),
        ("tracked by label", named_cluster(), "Healthy"),
        (
            "a namesake in another cluster",
            tracked(named_cluster(), "parent"),
            "Progressing",
        ),
        (
            "a namesake in another namespace",
            syncing("Application", "team", "shop"),
            "Progressing",
        ),
        (
            "a project of its name",
            syncing("AppProject", "argocd", "shop"),
            "Progressing",
        ),
        (
            "a child",
            syncing("Application", "argocd", "api"),
            "Progressing",
        ),
    ] {
        assert_eq!(health(&application), expected, "{case}");
    }
}

/// Synced and Healthy at the revision `new`, after a sync of `revision` that failed on a Job.
fn after_failure(revision: &str, hook: Option<&str>, status: &str) -> Value {
    let job = json!({
        "kind": "Job", "name": "smoke", "hookType": hook, "syncPhase": hook.unwrap_or("Sync"),
        "hookPhase": "Failed", "status": status, "message": "backoff limit",
    });
    let result = json!({"revision": revision, "resources": [job]});
    healthy().with("status.sync.revision", "new").with(
        "status.operationState",
        json!({"phase": "Failed", "syncResult": result}),
    )
}

#[test]
fn a_child_whose_hook_failed_is_degraded() {
    let failed = after_failure("new", Some("PostSync"), "Synced");
    assert_eq!(evaluate(OLD_CHECK, &failed).0, "Healthy");
    let (status, message) = assess(&failed);
    assert_eq!(status, "Degraded");
    for words in [
        "PostSync hook Job/smoke",
        "sync the application again",
        "backoff limit",
    ] {
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(
        health(&failed.with("operation.sync", json!({}))),
        "Progressing"
    );

    for (case, revision, hook, status, expected) in [
        (
            "a later commit changes nothing",
            "old",
            Some("PostSync"),
            "Synced",
            "Degraded",
        ),
        (
            "it can't be applied",
            "new",
            Some("PostSync"),
            "SyncFailed",
            "Degraded",
        ),
        (
            "a hook of the last wave",
            "new",
            Some("Sync"),
            "Synced",
            "Degraded",
        ),
        (
            "reverted after a failed dry run",
            "old",
            Some("PostSync"),
            "SyncFailed",
            "Healthy",
        ),
        (
            "reverted after a PreSync hook",
            "old",
            Some("PreSync"),
            "Synced",
            "Healthy",
        ),
        (
            "an object that has recovered",
            "new",
            None,
            "Synced",
            "Healthy",
        ),
    ] {
        assert_eq!(
            health(&after_failure(revision, hook, status)),
            expected,
            "{case}"
        );
    }
}

#[test]
fn a_child_that_cannot_be_rendered_says_why() {
    let unknown = healthy().with("status.sync.status", "Unknown");
    let never_compared = healthy().with("status.sync", json!({"status": "Unknown"}));
    for (kind, application) in [
        ("ComparisonError", unknown),
        ("InvalidSpecError", never_compared),
    ] {
        let conditions = json!([
            {"type": "OrphanedResourceWarning", "message": "beside the point"},
            {"type": kind, "message": "no such path"},
        ]);
        let application = application.with("status.conditions", conditions);
        assert!(!evaluate(OLD_CHECK, &application).1.contains("no such path"));
        assert_eq!(
            assess(&application),
            ("Progressing".into(), format!("{kind}: no such path"))
        );
    }
}

#[test]
fn a_held_child_says_what_it_waits_for_unless_it_cannot_be_rendered() {
    const WAIT: &str = "Waits for db, which is Progressing";
    let wait = json!({"type": "DependencyWait", "message": WAIT});
    let held = healthy()
        .with("status.sync.status", "OutOfSync")
        .with("status.conditions", json!([wait]));
    assert_eq!(assess(&held), ("Progressing".into(), WAIT.into()));

    let sick = held.clone().with("status.health.status", "Degraded");
    let message = format!("The application is Degraded. {WAIT}");
    assert_eq!(assess(&sick), ("Degraded".into(), message));

    let error = json!({"type": "InvalidSpecError", "message": "no such project"});
    let invalid = held.with("status.conditions", json!([wait, error]));
    assert_eq!(assess(&invalid).1, "InvalidSpecError: no such project");
}
