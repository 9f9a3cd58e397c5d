//! A finding in the output of Kustomize or Helm names the file to edit.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::*;

const RENDERED: &str = "app/kustomization.yaml (rendered)";

/// A ConfigMap with its name on line 4, and one annotation on line 6.
fn map(name: &str, annotation: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\n\
         metadata:\n  name: {name}\n  annotations:\n    {annotation}\n"
    )
}

fn needing(name: &str, reference: &str) -> String {
    map(name, &format!("argocd-dag/depends-on: {reference}"))
}

/// An overlay on a base whose ConfigMap `a` depends on `gone`, in line 6 of `base/a.yaml`.
fn overlay(kustomization: &str, more: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(more);
    tree.write(
        "base/kustomization.yaml",
        "resources: [a.yaml]\nnamePrefix: b-\n",
    );
    tree.write("base/a.yaml", needing("a", "gone"));
    tree.write(
        "app/kustomization.yaml",
        format!("resources: [../base]\n{kustomization}"),
    );
    tree
}

fn findings(tree: &Tree, flags: &[&str]) -> Vec<Value> {
    let done = tree.run(&[&["check", "app", "-o", "json"], flags].concat());
    let mut report: Value = serde_json::from_str(&done.stdout).unwrap();
    serde_json::from_value(report["findings"].take()).unwrap()
}

/// `file:line` of every place, but for the line of one in Kustomize's output.
fn places(tree: &Tree, flags: &[&str]) -> Vec<String> {
    let mut places = Vec::new();
    for finding in findings(tree, flags) {
        let listed = finding["places"].as_array().unwrap();
        assert!(!listed.is_empty(), "{finding}");
        for place in listed {
            places.push(match place["file"].as_str().unwrap() {
                RENDERED => RENDERED.to_owned(),
                file => format!("{file}:{}", place["line"]),
            });
        }
    }
    places
}

#[test]
fn every_view_names_the_line_of_the_base() {
    let tree = overlay("nameSuffix: -x\nnamespace: web\n", &[]);
    assert_eq!(places(&tree, &["--nameprefix", "p-"]), ["base/a.yaml:6"]);
    tree.run(&["render", "app"])
        .fails(&["base/a.yaml:6:", "depends-on: gone", "!(rendered)"]);
    generate(
        &tree.path("app"),
        Value::Null,
        &[("ARGOCD_APP_SOURCE_PATH", "app")],
    )
    .fails(&["../base/a.yaml:6:"]);
    let github = tree.run(&["check", "app", "-o", "github"]).stdout;
    assert!(github.contains(",file=base/a.yaml,line=6::"), "{github}");
    let markdown = tree.run(&["plan", "app", "-o", "markdown"]).stdout;
    assert!(markdown.contains("base/a.yaml:6"), "{markdown}");

    tree.write(
        "base/a.yaml",
        format!("{}---\n{}", map("gone", "a: b"), needing("a", "gone")),
    );
    let explained = tree.run(&["explain", "b-a-x", "app"]).quiet().stdout;
    assert!(explained.contains("(base/a.yaml:13)"), "{explained}");
}

#[test]
fn the_last_to_give_the_value_is_named() {
    let operation =
        "- op: replace\n  path: /metadata/annotations/argocd-dag~1depends-on\n  value: gone\n";
    let indented = |text: &str| format!("    {}\n", text.trim_end().replace('\n', "\n    "));
    let inline_merge = format!("patches:\n- patch: |-\n{}", indented(&needing("a", "gone")));
    let inline_operation = format!(
        "patches:\n- target: {{name: b-a}}\n  patch: |\n{}",
        indented(operation)
    );
    let one_line = format!("patches:\n- target: {{name: a}}\n  patch: {operation:?}\n");
    for (kustomization, place) in [
        ("patches: [{path: same.yaml}]", "app/same.yaml:6"),
        ("patchesStrategicMerge: [same.yaml]", "app/same.yaml:6"),
        (
            "patches: [{path: same.yaml}, {path: other.yaml}]",
            "app/other.yaml:6",
        ),
        (
            "patches: [{path: same.yaml}]\npatchesStrategicMerge: [other.yaml]",
            "app/same.yaml:6",
        ),
        (
            "patches: [{path: same.yaml, target: {kind: Secret}}]",
            "base/a.yaml:6",
        ),
        (
            "patches: [{path: same.yaml, target: {name: z}}]",
            "base/a.yaml:6",
        ),
        (
            "patches: [{path: other.yaml, target: {name: 'b-.+'}}]",
            "app/other.yaml:6",
        ),
        (
            "patches: [{path: other.yaml, target: {labelSelector: x=y}}]",
            "base/a.yaml:6",
        ),
        (
            "patches: [{path: json.yaml, target: {kind: ConfigMap}}]",
            "app/json.yaml:3",
        ),
        ("components: [../part]", "part/patch.yaml:6"),
        (
            "components: [../part]\npatches: [{path: same.yaml}]",
            "app/same.yaml:6",
        ),
        (
            "commonAnnotations:\n  argocd-dag/depends-on: gone",
            "app/kustomization.yaml:3",
        ),
        ("labels: [{pairs: {team: web}}]", "base/a.yaml:6"),
        (&inline_merge, "app/kustomization.yaml:9"),
        (&inline_operation, "app/kustomization.yaml:7"),
        (&one_line, "app/kustomization.yaml:4"),
    ] {
        let part = "{kind: Component, nameSuffix: -c, patches: [{path: patch.yaml}]}";
        let files = [
            ("app/same.yaml", &*needing("a", "gone")),
            ("app/other.yaml", &needing("a", "lost")),
            ("app/json.yaml", operation),
            ("part/kustomization.yaml", part),
            ("part/patch.yaml", &needing("a", "gone")),
        ];
        assert_eq!(
            places(&overlay(kustomization, &files), &[]),
            [place],
            "{kustomization}"
        );
    }
}

#[test]
fn in_doubt_the_rendered_place_stays() {
    let annotator = "{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: t}, \
        annotations: {argocd-dag/depends-on: gone}, fieldSpecs: [{path: metadata/annotations}]}";
    let prefixer = "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: t}, \
        prefix: t-, fieldSpecs: [{path: metadata/name}]}";
    let files = [
        ("app/same.yaml", &*needing("a", "gone")),
        ("app/annotator.yaml", annotator),
        ("app/prefixer.yaml", prefixer),
    ];
    for kustomization in [
        "patches: [{path: same.yaml, target: {labelSelector: x=y}}]",
        "transformers: [annotator.yaml]",
        "transformers: [prefixer.yaml]",
    ] {
        assert_eq!(
            places(&overlay(kustomization, &files), &[]),
            [RENDERED],
            "{kustomization}"
        );
    }
    let flags = [
        "--kustomize-common-annotation",
        "argocd-dag/depends-on=gone",
    ];
    assert_eq!(places(&overlay("", &[]), &flags), [RENDERED]);
}

#[test]
fn each_copy_of_a_base_has_its_own_patches() {
    let tree = overlay("", &[("green/patch.yaml", &needing("a", "gone"))]);
    tree.write(
        "blue/kustomization.yaml",
        "{resources: [../base], namespace: blue}",
    );
    let green = "{resources: [../base], namespace: green, patches: [{path: patch.yaml}]}";
    tree.write("green/kustomization.yaml", green);
    tree.write("app/kustomization.yaml", "resources: [../blue, ../green]");
    let found = findings(&tree, &[]);
    assert_eq!(found[0]["objects"], json!(["ConfigMap/blue/b-a"]));
    assert_eq!(places(&tree, &[]), ["base/a.yaml:6", "green/patch.yaml:6"]);
}

#[test]
fn objects_are_followed_through_generators_lists_and_patched_names() {
    let kustomization = "resources: [all.yaml]
namespace: web
namePrefix: p-
configMapGenerator:
- name: env
  options:
    annotations:
      argocd-dag/depends-on: hook
patches:
- target: {name: old}
  patch: '- {op: replace, path: /metadata/name, value: new}'
";
    let all = "apiVersion: v1
kind: List
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {argocd.argoproj.io/hook: SyncFail}
    name: hook
- apiVersion: v1
  kind: Secret
  metadata:
    name: old
    annotations: {argocd-dag/depend-on: env}
";
    let tree = Tree::new(&[
        ("app/kustomization.yaml", kustomization),
        ("app/all.yaml", all),
    ]);
    assert_eq!(
        places(&tree, &[]),
        [
            "app/all.yaml:13",
            "app/kustomization.yaml:8",
            "app/all.yaml:8"
        ]
    );
}

#[test]
fn a_patch_to_an_inflated_chart_is_named_but_not_the_chart() {
    let kustomization = "{helmCharts: [{name: shop}], namePrefix: p-, patches: [{path: p.yaml}]}";
    let tree = Tree::new(&[
        ("app/kustomization.yaml", kustomization),
        ("app/p.yaml", &needing("a", "gone")),
        ("app/charts/shop/Chart.yaml", CHART),
        ("app/charts/shop/values.yaml", "{}"),
        ("app/charts/shop/templates/a.yaml", &map("a", "a: b")),
        ("app/charts/shop/templates/b.yaml", &needing("b", "gone")),
    ]);
    let flags = ["--kustomize-build-options", "--enable-helm"];
    assert_eq!(places(&tree, &flags), [RENDERED, "app/p.yaml:6"]);
}

#[test]
fn a_cycle_gives_no_line_of_the_output() {
    let tree = overlay("", &[]);
    tree.write(
        "base/a.yaml",
        format!("\n\n{}---\n{}", needing("a", "b"), needing("b", "a")),
    );
    tree.run(&["render", "app"])
        .fails(&["base/a.yaml:8", "15 |", "!line 5", "!line 12"]);
}

#[test]
fn helm_names_the_template_of_a_subchart_wherever_it_is() {
    let dependencies = "dependencies:
- {name: db, version: 1.0.0, alias: store}
- {name: cache, version: 1.0.0, repository: 'file://../shared/redis'}
";
    let tree = Tree::new(&[
        ("app/Chart.yaml", &format!("{CHART}{dependencies}")),
        ("app/templates/a.yaml", &needing("a", "gone")),
        ("app/crds/d.yaml", &needing("d", "gone")),
        (
            "app/charts/postgres/Chart.yaml",
            &CHART.replace("shop", "db"),
        ),
        (
            "app/charts/postgres/templates/b.yaml",
            &needing("b", "gone"),
        ),
        ("shared/redis/Chart.yaml", &CHART.replace("shop", "cache")),
        ("shared/redis/templates/c.yaml", &needing("c", "gone")),
    ]);
    tool(&tree.path("app/charts"), "helm package ../../shared/redis");
    let templates = [
        "app/charts/postgres/templates/b.yaml",
        "app/crds/d.yaml",
        "app/templates/a.yaml",
        "shared/redis/templates/c.yaml",
    ];
    let found = findings(&tree, &[]);
    assert_eq!(found.len(), templates.len(), "{found:?}");
    let github = tree.run(&["check", "app", "-o", "github"]).stdout;
    for (finding, template) in found.iter().zip(templates) {
        let file = format!("{template} (rendered)");
        assert_eq!(
            finding["places"],
            json!([{"file": file, "line": 8, "template": template}])
        );
        assert!(github.contains(&format!(",file={template}::")), "{github}");
    }
}
