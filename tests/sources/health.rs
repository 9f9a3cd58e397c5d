//! The health check for Applications, in Lua 5.1 with no more libraries than Argo CD opens.

use mlua::{Lua, LuaOptions, LuaSerdeExt, StdLib};
use serde_json::{Value, json};

use crate::common::read;
use crate::support::objects::*;

fn health(application: &Value) -> String {
    let config: Value = serde_yaml::from_str(&read("deploy/kustomize/argocd-cm.yaml")).unwrap();
    let script = config["data"]["resource.customizations.health.argoproj.io_Application"]
        .as_str()
        .unwrap();
    let lua = Lua::new_with(StdLib::TABLE, LuaOptions::default()).unwrap();
    let nil_for_null = mlua::serde::ser::Options::new().serialize_unit_to_null(false);
    lua.globals()
        .set("obj", lua.to_value_with(application, nil_for_null).unwrap())
        .unwrap();
    let result: mlua::Table = lua.load(script).eval().unwrap();
    assert_ne!(result.get::<String>("message").unwrap(), "");
    result.get("status").unwrap()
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
    object("Application/shop")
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
