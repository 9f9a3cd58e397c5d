//! `--against` renders an app a second time however a changed file is reached.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::stream;
use crate::support::{dag, run};

const CHART: &str = "{apiVersion: v2, name: a, version: 1.0.0}";

/// The apps `a` and `other`, with `a` in the directory of its name unless `source` says otherwise.
fn repo(source: Value, files: &[(&str, &str)]) -> Repo {
    let mut own = app("a");
    for (key, value) in source.as_object().unwrap() {
        own["spec"]["source"][key] = value.clone();
    }
    let repo = Repo::new(&[
        ("root", vec![own, app("other")]),
        ("other", vec![config_map("other")]),
        ("v1", vec![config_map("one")]),
        ("v2", vec![config_map("two")]),
    ]);
    repo.0.write("a/README", "");
    for (path, text) in files {
        repo.0.write(path, text);
    }
    repo
}

fn link(repo: &Repo, path: &str, target: &str) {
    fs::remove_file(repo.0.path(path)).ok();
    symlink(target, repo.0.path(path)).unwrap();
}

fn remove(repo: &Repo, path: &str) {
    let path = repo.0.path(path);
    fs::remove_file(&path)
        .or_else(|_| fs::remove_dir_all(&path))
        .unwrap();
}

fn edit_v1(repo: &Repo) {
    repo.write("v1", &[config_map("edited")]);
}

/// Commits, makes the change, and expects just `a` to be listed.
#[track_caller]
fn assert_seen(repo: Repo, change: impl Fn(&Repo)) {
    commit(&repo);
    change(&repo);
    let mut plan = dag(&[
        "plan",
        "--all-apps",
        "--offline",
        "--against",
        "HEAD",
        "-o",
        "json",
    ]);
    plan.args(["--application", "root.yaml"])
        .env(
            "ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS",
            "--enable-helm --load-restrictor=LoadRestrictionsNone",
        )
        .current_dir(repo.0.path(""));
    let done = run(&mut plan, None).ok();
    let plan = json_of(&done);
    let changed = Vec::from_iter(items(&plan["changes"]).map(|it| text(&it["app"])));
    assert_eq!(changed, ["a"], "{}", done.stderr);
    assert_eq!(app_of(&plan, "a")["error"], Value::Null);
}

#[test]
fn a_manifest_behind_links_is_edited_or_removed() {
    for change in [
        edit_v1,
        |repo: &Repo| remove(repo, "v1"),
        |repo: &Repo| link(repo, "current", "v2"),
    ] {
        let repo = repo(json!({}), &[]);
        link(&repo, "current", "v1");
        link(&repo, "a/a.yaml", "../current/all.yaml");
        assert_seen(repo, change);
    }
}

#[test]
fn the_apps_directory_or_a_base_is_a_link_that_is_moved() {
    let directory = repo(json!({"path": "current"}), &[]);
    let base = repo(
        json!({}),
        &[
            ("a/kustomization.yaml", "resources: [../current]"),
            ("v1/kustomization.yaml", "resources: [all.yaml]"),
            ("v2/kustomization.yaml", "resources: [all.yaml]"),
        ],
    );
    for repo in [directory, base] {
        link(&repo, "current", "v1");
        assert_seen(repo, |repo| link(repo, "current", "v2"));
    }
}

#[test]
fn a_chart_has_its_templates_behind_a_link() {
    let repo = repo(json!({}), &[("a/Chart.yaml", CHART)]);
    link(&repo, "a/templates", "../v1");
    assert_seen(repo, edit_v1);
}

#[test]
fn what_may_be_missing_is_removed() {
    let component =
        "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [all.yaml]}";
    let source = json!({"kustomize": {"components": ["../v1"], "ignoreMissingComponents": true}});
    let files = [
        ("a/kustomization.yaml", "resources: [../v2/all.yaml]"),
        ("v1/kustomization.yaml", component),
    ];
    assert_seen(repo(source, &files), |repo| remove(repo, "v1"));

    let template = stream(&[config_map("{{ .Values.name }}")]);
    let chart = [
        ("a/Chart.yaml", CHART),
        ("a/values.yaml", "name: usual"),
        ("a/templates/a.yaml", &template),
    ];
    for pattern in [
        "/env/prod/values.yaml",
        "/env/*/values.yaml",
        "/env/**/*.yaml",
    ] {
        let source = json!({"helm": {"valueFiles": [pattern], "ignoreMissingValueFiles": true}});
        let repo = repo(source, &chart);
        repo.0.write("env/prod/values.yaml", "name: special");
        assert_seen(repo, |repo| remove(repo, "env"));
    }

    let overrides = [
        ("a/.argocd-source-a.yaml", "kustomize: {namePrefix: a-}"),
        files[0],
    ];
    assert_seen(repo(json!({}), &overrides), |repo| {
        remove(repo, overrides[0].0)
    });
}

#[test]
fn a_file_is_named_only_in_the_configuration_of_a_plugin() {
    let config = "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: made}, files: [../v1/all.yaml]}";
    let files = [
        ("a/kustomization.yaml", "generators: [made.yaml]"),
        ("a/made.yaml", config),
    ];
    assert_seen(repo(json!({}), &files), edit_v1);
}

#[test]
fn an_inflated_chart_lies_outside_its_home() {
    let repo = repo(
        json!({}),
        &[
            ("a/kustomization.yaml", "helmCharts: [{name: ../../chart}]"),
            ("chart/Chart.yaml", CHART),
            ("chart/values.yaml", "{}"),
        ],
    );
    repo.write("chart/templates", &[config_map("one")]);
    assert_seen(repo, |repo| {
        repo.write("chart/templates", &[config_map("two")])
    });
}

#[test]
fn another_plugin_may_read_any_file_below_its_directory() {
    let repo = repo(
        json!({"plugin": {"name": "cue"}}),
        &[("a/deep/down/a.cue", "1")],
    );
    assert_seen(repo, |repo| repo.0.write("a/deep/down/a.cue", "2"));
}
