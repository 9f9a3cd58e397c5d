//! `--against` and `--watch` on apps whose files reach beyond their directory.

use serde_json::json;

use crate::against::{changes, git, repository};
use crate::support::objects::*;
use crate::support::*;
use crate::watch::{Watch, job};

const NAMED_BY_VALUE: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ .Values.name }}'}\n";

fn overlay() -> Tree {
    repository(&[
        ("base/kustomization.yaml", "resources: [job.yaml]"),
        ("base/job.yaml", &job("first")),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\nnamePrefix: prod-",
        ),
    ])
}

fn chart() -> Tree {
    let dependency = "dependencies: [{name: part, version: 1.0.0, repository: 'file://../part'}]";
    repository(&[
        (
            "shop/Chart.yaml",
            &format!("apiVersion: v2\nname: shop\nversion: 1.0.0\n{dependency}"),
        ),
        ("shop/templates/map.yaml", NAMED_BY_VALUE),
        (
            "part/Chart.yaml",
            "apiVersion: v2\nname: part\nversion: 1.0.0",
        ),
        ("part/templates/job.yaml", &job("part-one")),
        ("values/prod.yaml", "name: first"),
    ])
}

#[test]
fn a_revision_has_its_own_bases() {
    let tree = overlay();
    tree.write("base/job.yaml", job("second"));
    let run = tree.run(&["plan", "prod", "--against", "main", "-o", "json"]);
    assert_eq!(
        changes(run),
        ["prune Job/prod-first 0", "create Job/prod-second 0"]
    );
}

#[test]
fn a_revision_has_its_own_value_files() {
    let tree = chart();
    tree.write("values/prod.yaml", "name: second");
    for values in ["../values/prod.yaml", "/values/prod.yaml"] {
        let run = tree.run(&[
            "plan",
            "shop",
            "--values",
            values,
            "--against",
            "main",
            "-o",
            "json",
        ]);
        assert_eq!(
            changes(run),
            ["prune ConfigMap/first 0", "create ConfigMap/second 0"],
            "{values}"
        );
    }
    assert_eq!(
        git(&tree, &["status", "--porcelain"]),
        " M values/prod.yaml\n"
    );
}

#[test]
fn an_applications_path_is_taken_from_the_revision() {
    let application =
        |path| stream(&[object("Application/shop").with("spec.source", json!({"path": path}))]);
    let tree = overlay();
    let compare = || {
        tree.run(&[
            "plan",
            "--application",
            "shop.yaml",
            "--against",
            "main",
            "-o",
            "json",
        ])
    };
    // One that git doesn't have serves both sides, but not with the new files.
    tree.write("fresh/job.yaml", job("fresh"));
    tree.write("shop.yaml", application("fresh"));
    assert_eq!(changes(compare()), ["create Job/fresh 0"]);
    tree.write("shop.yaml", application("base"));
    tree.write("base/job.yaml", job("second"));
    assert_eq!(
        changes(compare()),
        ["prune Job/first 0", "create Job/second 0"]
    );

    git(&tree, &["add", "."]);
    git(&tree, &["commit", "--message=Second"]);
    tree.write("shop.yaml", application("prod"));
    assert_eq!(
        changes(compare()),
        ["prune Job/second 0", "create Job/prod-second 0"]
    );
}

#[test]
fn a_base_is_watched_even_after_an_error() {
    let tree = overlay();
    let watch = Watch::start(&tree, &["graph", "prod", "-o", "mermaid"], None);
    watch.shows("prod-first");
    tree.write("base/kustomization.yaml", "resources: [more/job.yaml]");
    watch.shows("error[");
    tree.write("base/more/job.yaml", job("second"));
    watch.shows("prod-second");
}

#[test]
fn value_files_and_local_subcharts_are_watched() {
    let tree = chart();
    let watch = Watch::start(
        &tree,
        &[
            "plan",
            "shop",
            "--values",
            "../values/prod.yaml",
            "--against",
            "main",
        ],
        None,
    );
    watch.shows("No changes");
    tree.write("values/prod.yaml", "name: second");
    watch.shows("ConfigMap/second");
    tree.write("part/templates/job.yaml", job("part-two"));
    watch.shows("Job/part-two");
}
