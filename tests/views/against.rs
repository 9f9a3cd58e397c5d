//! `plan --against`.

use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

fn compare(old: &[Value], new: &[Value], args: &[&str]) -> Run {
    let tree = Tree::new(&[
        ("old/app.yaml", &stream(old)),
        ("new/app.yaml", &stream(new)),
    ]);
    tree.run(&[&["plan", "new", "--against", "old", "-n", "shop"], args].concat())
}

/// Each as `action Kind/name wave`.
#[track_caller]
pub fn changes(run: Run) -> Vec<String> {
    let words =
        |one: &Value| format!("{} {} {}", one["action"], one["ref"], one["wave"]).replace('"', "");
    items(&json_of(&run.ok())["changes"]).map(words).collect()
}

#[track_caller]
pub fn git(tree: &Tree, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(tree.path(""))
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap());
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(args);
    run(&mut git, None).ok().stdout
}

/// A repository with these files in its one commit.
pub fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    for args in [
        &["init", "--initial-branch=main"][..],
        &["add", "."],
        &["commit", "--message=First"],
    ] {
        git(&tree, args);
    }
    tree
}

fn versions() -> [Vec<Value>; 2] {
    let migrate = |image: &str| {
        let job = object("Job/migrate")
            .with("metadata", json!({"generateName": "migrate-"}))
            .needs("db");
        job.with(
            "spec.template.spec.containers",
            json!([{"name": "main", "image": image}]),
        )
    };
    let both = [
        object("StatefulSet/db"),
        object("Service/same"),
        object("Job/backup").hook("PreSync"),
    ];
    let kept = object("ConfigMap/kept").annotated("argocd.argoproj.io/sync-options", "Prune=false");
    let old = [
        migrate("v1"),
        object("Deployment/api"),
        object("Deployment/web"),
        object("ConfigMap/legacy"),
        kept,
    ];
    let new = [
        migrate("v2"),
        object("Deployment/api")
            .needs("migrate")
            .with("spec.replicas", 3),
        object("Deployment/web").in_wave(5),
        object("Secret/token"),
    ];
    [[&both[..], &old].concat(), [&both[..], &new].concat()]
}

#[test]
fn text() {
    let [old, new] = versions();
    assert_snapshot!(compare(&old, &new, &[]).ok().stdout);
}

#[test]
fn markdown() {
    let [old, new] = versions();
    assert_snapshot!(compare(&old, &new, &["-o", "markdown"]).ok().stdout);
}

#[test]
fn json() {
    let run = compare(
        &[object("Job/a")],
        &[object("Job/a").in_wave(2).with("spec.parallelism", 2)],
        &["-o", "json"],
    );
    let change = json!({
        "action": "update", "ref": "Job/a", "group": "batch", "kind": "Job",
        "namespace": "shop", "name": "a",
        "phase": "Sync", "wave": 2, "oldWave": 0, "fields": ["spec.parallelism"],
    });
    assert_eq!(json_of(&run.ok())["changes"], json!([change]));
}

#[test]
fn formatting_is_no_change_but_a_schema_is() {
    let crd = |kind: &str| {
        let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": {"type": kind}}}]);
        object("CustomResourceDefinition/things.example.com").with("spec.versions", versions)
    };
    let tree = Tree::new(&[
        ("old.json", &crd("object").to_string()),
        ("same.yaml", &stream(&[crd("object")])),
    ]);
    tree.write("other.yaml", stream(&[crd("string")]));
    assert!(
        tree.run(&["plan", "same.yaml", "--against", "old.json"])
            .ok()
            .stdout
            .contains("No changes against `old.json`")
    );
    let other = tree
        .run(&["plan", "other.yaml", "--against", "old.json"])
        .ok()
        .stdout;
    assert!(
        other.contains("`spec.versions[0].schema.openAPIV3Schema.type`"),
        "{other}"
    );
}

#[test]
fn prunes_are_mirrored_and_come_first_in_their_wave() {
    let last = object("Secret/last").annotated("argocd.argoproj.io/sync-options", "PruneLast=true");
    let old = [
        object("Job/a"),
        object("Job/b").in_wave(1),
        object("Job/c").in_wave(7),
        last,
        object("Job/h").hook("Sync"),
    ];
    let expected = [
        "prune Job/c 0",
        "prune Job/b 1",
        "create Secret/new 1",
        "prune Job/a 7",
        "prune Secret/last 8",
    ];
    assert_eq!(
        changes(compare(
            &old,
            &[object("Secret/new").in_wave(1)],
            &["-o", "json"]
        )),
        expected
    );
}

#[test]
fn a_move_that_a_dependency_causes_elsewhere_is_shown() {
    let app = |b: Value| [object("Job/a"), b, object("Job/c").needs("b")];
    let run = compare(
        &app(object("Job/b")),
        &app(object("Job/b").needs("a")),
        &["-o", "json"],
    );
    assert_eq!(changes(run), ["update Job/b 1", "move Job/c 2"]);
}

#[test]
fn no_value_appears() {
    let secret = |name: &str, value: &str| {
        object(name)
            .with("stringData.password", value)
            .annotated("copy", value)
    };
    let old = [
        secret("Secret/changed", "hunter1"),
        secret("Secret/gone", "hunter2"),
        secret("ConfigMap/env", "hunter3"),
    ];
    let new = [
        secret("Secret/changed", "hunter4"),
        secret("Secret/new", "hunter5"),
        secret("ConfigMap/env", "hunter6"),
    ];
    for format in ["text", "json", "markdown"] {
        let run = compare(&old, &new, &["-o", format, "-vv"])
            .ok()
            .says(&["!hunter"]);
        assert!(
            run.stdout.contains("stringData.password") && !run.stdout.contains("hunter"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_revision_is_read_with_its_own_settings_and_the_checkout_is_untouched() {
    let app = stream(&[object("Job/a"), object("Job/b")]);
    let tree = repository(&[
        ("apps/shop/app.yaml", &app),
        (
            "apps/shop/.argocd-dag.yaml",
            "objects: {b: {depends-on: a}}",
        ),
    ]);
    tree.write("apps/shop/.argocd-dag.yaml", "");
    tree.write("apps/shop/more.yaml", stream(&[object("Job/c")]));
    git(&tree, &["add", "apps/shop/more.yaml"]);
    let state = || {
        (
            git(&tree, &["status", "--porcelain"]),
            std::fs::read(tree.path(".git/index")).unwrap(),
        )
    };
    let before = state();
    let expected = ["move Job/b 0", "create Job/c 0"];
    assert_eq!(
        changes(tree.run(&["plan", "apps/shop", "--against", "main", "-o", "json"])),
        expected
    );
    let mut inside = dag(&[
        "plan",
        "--against",
        "HEAD",
        "-o",
        "json",
        "--config",
        ".argocd-dag.yaml",
    ]);
    assert_eq!(
        changes(run(inside.current_dir(tree.path("apps/shop")), None)),
        expected
    );
    assert!(before == state());
}

#[test]
fn an_app_that_the_revision_lacks_is_all_new() {
    let tree = repository(&[("README.md", "")]);
    tree.write("shop/app.yaml", stream(&[object("Job/a")]));
    assert_eq!(
        changes(tree.run(&["plan", "shop", "--against", "main", "-o", "json"])),
        ["create Job/a 0"]
    );
}

#[test]
fn what_is_no_path_and_no_revision_is_an_error() {
    let tree = repository(&[("app.yaml", &stream(&[object("Job/a")]))]);
    for old in [
        "gone",
        "--all",
        "--index-output=written",
        "^main",
        "main..main",
        "main:app.yaml",
        "$(touch written)",
    ] {
        tree.run(&["plan", &format!("--against={old}")])
            .fails(&[&format!("`{old}` is no path"), "no such commit"]);
    }
    assert_eq!(git(&tree, &["status", "--porcelain"]), "");
    let input = stream(&[object("Job/a")]);
    run(
        dag(&["plan", "--against", "main"]).current_dir(tree.path("")),
        Some(input.as_bytes()),
    )
    .fails(&["no history"]);
    run(
        dag(&["plan", "--against", "main"])
            .current_dir(tree.path(""))
            .env("PATH", ""),
        None,
    )
    .fails(&["can't run git"]);
}

#[test]
fn a_side_that_does_not_render_is_an_error() {
    let tree = repository(&[("shop/app.yaml", &stream(&cycle()))]);
    tree.run(&["plan", "shop", "--against", "main"])
        .fails(&["error[cycle]", "!can't compare"]);
    tree.write("shop/app.yaml", stream(&[object("Job/a")]));
    tree.run(&["plan", "shop", "--against", "main"])
        .fails(&["--> shop/app.yaml:", "can't compare with `main`"]);
    // Under `strict`, only the new side's warnings count.
    let old = [object("Job/a"), object("Job/a")];
    assert!(changes(compare(&old, &old[..1], &["--strict", "-o", "json"])).is_empty());
}

#[test]
fn a_new_application_is_all_new() {
    let tree = repository(&[
        (
            "chart/Chart.yaml",
            "{apiVersion: v2, name: shop, version: 1.0.0}",
        ),
        ("chart/templates/a.yaml", &stream(&[object("Job/a")])),
    ]);
    tree.write("shop/app.yaml", stream(&[object("Job/a")]));
    tree.write("chart/new.yaml", "{}");
    let plan = |source: Value| {
        tree.write(
            "app.yaml",
            stream(&[object("Application/shop").with("spec.source", source)]),
        );
        tree.run(&[
            "plan",
            "--application",
            "app.yaml",
            "--against",
            "HEAD",
            "-o",
            "json",
        ])
    };
    let with_new_values = json!({"path": "chart", "helm": {"valueFiles": ["new.yaml"]}});
    assert_eq!(changes(plan(json!({"path": "shop"}))), ["create Job/a 0"]);
    assert_eq!(changes(plan(with_new_values.clone())), ["create Job/a 0"]);

    // An app that was there, and was broken, is not new.
    git(&tree, &["add", "app.yaml"]);
    git(&tree, &["commit", "-m", "Add the app"]);
    plan(with_new_values).fails(&["can't compare", "new.yaml"]);
}

#[test]
fn a_job_whose_template_changes_is_a_warning_unless_it_is_made_anew() {
    let job = |image: &str| {
        let containers = json!([{"name": "main", "image": image}]);
        object("Job/seed").with("spec.template.spec.containers", containers)
    };
    let update = |new: Value, args: &[&str]| compare(&[job("v1")], &[new], args);
    let field = "spec.template.spec.containers[0].image";
    update(job("v2"), &[])
        .ok()
        .says(&["immutable-job", field, "new/app.yaml"]);
    let comment = update(job("v2"), &["-o", "markdown"]).ok().stdout;
    assert!(comment.contains("the sync fails"), "{comment}");
    assert_eq!(update(job("v2"), &["--strict"]).code, Some(1));

    let forced = job("v2").annotated("argocd.argoproj.io/sync-options", "Force=true,Replace=true");
    for harmless in [
        job("v1").with("spec.parallelism", json!(2)),
        job("v2").hook("Sync"),
        job("v2").dag("rerun-on", "change"),
        job("v2").dag("allow", "immutable-job"),
        forced,
    ] {
        update(harmless, &["--strict"]).quiet();
    }
}

#[test]
fn a_namespace_is_created_in_the_wave_that_argo_cd_pulls_it_to() {
    let new = [
        object("Namespace/early"),
        object("ConfigMap/early/first").in_wave(-5),
    ];
    assert_eq!(
        changes(compare(&new[1..], &new, &["-o", "json"])),
        ["create Namespace/early -5"]
    );
}
