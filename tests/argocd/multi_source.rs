//! `--all-apps` renders an app with several sources as Argo CD's repo server does.

use std::collections::BTreeSet;

use crate::harness::*;

/// Each value is in the name of an object.
const TEMPLATE: &str = r#"
{{- range $key, $value := omit .Values "global" "lib" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}.{{ $.Release.Namespace }}.{{ $key }}.{{ $value }}
{{- end }}
"#;

fn labels(objects: &Value) -> BTreeSet<String> {
    let label = |object: &Value| {
        let parts = ["kind", "namespace", "name"].map(|key| object[key].as_str().unwrap());
        parts.join("/")
    };
    items(objects).iter().map(label).collect()
}

/// Returns the objects that both find.
#[track_caller]
fn same_as_argo_cd(mut app: App, sources: Value) -> BTreeSet<String> {
    let spec = app.manifest["spec"].as_object_mut().unwrap();
    spec.remove("source");
    spec.insert("sources".to_owned(), sources);
    let app = app.create();
    let compared = app.until(|app| app["status"]["sync"]["status"] == "OutOfSync");
    let theirs = labels(&compared["status"]["resources"]);

    let tree = Tree::new(&[("app.yaml", &app.manifest.to_string())]);
    let mut command = dag(&["plan", "--all-apps", "-o", "json", "--application"]);
    command
        .arg(tree.path("app.yaml"))
        .arg(format!(
            "--repo={}={}",
            app.repository.url(),
            app.repository.path("").display()
        ))
        .current_dir(app.repository.path(""))
        .env("ARGOCD_DAG_CACHE", tree.path("cache"));
    let plan: Value = serde_json::from_str(&run(&mut command, None).ok().stdout).unwrap();
    assert_eq!(plan["apps"][0]["rendered"], "whole");
    assert_eq!(labels(&plan["apps"][0]["objects"]), theirs);
    theirs
}

#[test]
#[ignore = "needs Argo CD"]
fn a_chart_with_values_from_other_sources() {
    let charts = Repository::new("several-charts");
    let dependency = "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]";
    for (path, content) in [
        (
            "shop/Chart.yaml",
            &*format!("{{apiVersion: v2, name: shop, version: 1.0.0, {dependency}}}"),
        ),
        ("shop/templates/a.yaml", TEMPLATE),
        (
            "shop/values.yaml",
            "{a: chart, b: chart, c: chart, d: chart, e: chart, f: chart}",
        ),
        ("shop/own.yaml", "{b: own, c: own}"),
        ("top.yaml", "g: top"),
        (
            "lib/Chart.yaml",
            "{apiVersion: v2, name: lib, version: 1.0.0}",
        ),
        ("lib/templates/a.yaml", TEMPLATE),
        ("lib/values.yaml", "h: lib"),
    ] {
        charts.write(path, content);
    }
    charts.commit();
    let pinned = charts.head();
    charts.write("shop/values.yaml", "a: too-new");
    charts.commit();

    let app = App::new("several")
        .file("../values/several.yaml", "{c: ref, d: ref, lib: {i: ref}}")
        .file("../values/more/1.yaml", "{d: one, e: one}")
        .file("../values/more/2.yaml", "{d: two, f: two}")
        .file("../values/text", "file");
    // Globs came with Argo CD 3.4.
    let more = if is_older_than([3, 4]) { "2" } else { "*" };
    let helm = json!({
        "valueFiles": [
            "own.yaml",
            "$values/values/$ARGOCD_APP_NAME.yaml",
            format!("$values/values/more/{more}.yaml"),
            "$values/values/absent.yaml",
            "/top.yaml",
        ],
        "ignoreMissingValueFiles": true,
        "valuesObject": {"e": "inline"},
        "parameters": [{"name": "f", "value": "$ARGOCD_APP_PROJECT_NAME"}],
        "fileParameters": [{"name": "j", "path": "$values/values/text"}],
    });
    let sources = json!([
        {"repoURL": charts.url(), "targetRevision": pinned, "path": "shop", "helm": helm},
        {"repoURL": app.repository.url(), "ref": "values"},
    ]);
    let values = "a.chart b.own c.ref d.two e.inline f.default g.top h.lib i.ref j.file";
    let expected = values
        .split(' ')
        .map(|value| format!("ConfigMap/several/several.several.{value}"));
    assert_eq!(same_as_argo_cd(app, sources), expected.collect());
}

#[test]
#[ignore = "needs Argo CD"]
fn sources_of_every_kind() {
    let one = |label| stream(&[object(label)]);
    let app = App::new("kinds")
        .file("overlay/kustomization.yaml", "resources: [a.yaml]")
        .file("overlay/a.yaml", &one("ConfigMap/a"))
        .file(
            "overlay/.argocd-source-kinds.yaml",
            "kustomize: {nameSuffix: -s}",
        )
        .file("plain/deep/b.yaml", &one("ConfigMap/b"))
        .file("plain/.argocd-dag.yaml", "directory: {exclude: '*'}")
        .file("ours/.argocd-dag.yaml", "directory: {exclude: d.yaml}")
        .file("ours/c.yaml", &one("ConfigMap/c"))
        .file("ours/d.yaml", &one("ConfigMap/d"))
        .file("forced/Chart.yaml", "{name: forced, version: 1.0.0}")
        .file("forced/e.yaml", &one("ConfigMap/e"))
        .file("forced/templates/f.yaml", &one("ConfigMap/f"));
    let source = |path: &str, key: &str, block: Value| {
        let path = format!("kinds/{path}");
        json!({"repoURL": app.repository.url(), "path": path, key: block})
    };
    let sources = json!([
        source("overlay", "kustomize", json!({"namePrefix": "p-"})),
        source("plain", "directory", json!({"recurse": true})),
        source("ours", "plugin", json!({"name": "argocd-dag"})),
        source("forced", "directory", json!({"recurse": false})),
    ]);
    let expected = ["p-a-s", "b", "c", "e"].map(|name| format!("ConfigMap/kinds/{name}"));
    assert_eq!(same_as_argo_cd(app, sources), expected.into());
}
