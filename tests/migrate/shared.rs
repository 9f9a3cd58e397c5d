//! Files that another app uses too keep their waves.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::common::*;
use crate::support::*;

const URL: &str = "https://git.example.com/platform.git";

fn application(name: &str, mut source: Value) -> Value {
    source["repoURL"] = URL.into();
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name},
        "spec": {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "shop"}},
    })
}

/// `shop/app` has two waves, and `apps/staging.yaml` is its Application.
fn repository() -> Tree {
    let own = application("staging", json!({"path": "shop/app"}));
    let tree = Tree::new(&[
        ("shop/app/a.yaml", &in_wave("Deployment", "a", 1)),
        ("shop/app/b.yaml", &in_wave("Deployment", "b", 2)),
        ("apps/staging.yaml", &serde_yaml::to_string(&own).unwrap()),
    ]);
    git(&tree, &["init", "--quiet"], None);
    tree
}

/// Migrates by the Application, and returns whether `b` kept its number.
#[track_caller]
fn keeps_number(tree: &Tree) -> bool {
    let dry = migrate_exactly(tree, &["--application", "apps/staging.yaml"]);
    let is_kept = read(tree, "shop/app/b.yaml") == in_wave("Deployment", "b", 2);
    assert_eq!(
        dry.stdout.contains("uses files of this app"),
        is_kept,
        "{}",
        dry.stdout
    );
    is_kept
}

#[test]
fn another_application_or_a_set_reads_the_file() {
    let with = |source| application("production", source);
    let set = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": "shops"},
        "spec": {
            "generators": [{"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "shop/*"}]}}],
            "template": {"metadata": {"name": "{{path.basename}}"}, "spec": with(json!({"path": "{{path}}"}))["spec"]},
        },
    });
    let directories = json!([{"path": "shop/*"}, {"path": "shop/app", "exclude": true}]);
    let mut excluding = set.clone();
    excluding["spec"]["generators"][0]["git"]["directories"] = directories;
    let mut for_unknown_clusters = set.clone();
    let selector = json!({"matchLabels": {"env": "production"}});
    for_unknown_clusters["spec"]["generators"] = json!([{"clusters": {"selector": selector}}]);
    for_unknown_clusters["spec"]["template"]["spec"]["source"]["path"] = "shop/app".into();
    let mut elsewhere = with(json!({"path": "shop/app"}));
    elsewhere["spec"]["source"]["repoURL"] = "https://git.example.com/other.git".into();
    for (other, is_shared) in [
        (excluding, false),
        (for_unknown_clusters, true),
        (elsewhere, false),
        (with(json!({"path": "./shop/app/"})), true),
        (application("staging", json!({"path": "shop/app"})), true),
        (
            with(json!({"path": "shop", "directory": {"recurse": true}})),
            true,
        ),
        (with(json!({"path": "shop"})), false),
        (
            with(json!({"path": "shop", "directory": {"recurse": true, "exclude": "app/*"}})),
            false,
        ),
        (set, true),
    ] {
        let tree = repository();
        tree.write("other-cluster/a.json", other.to_string());
        assert_eq!(keeps_number(&tree), is_shared, "{other}");
    }
}

#[test]
fn a_kustomization_a_link_or_a_charts_values_name_the_file() {
    for (path, text) in [
        (
            "overlay/kustomization.yaml",
            "resources: [../shop/app/b.yaml]",
        ),
        (
            "root/values.yaml",
            "apps: [{name: production, path: shop/app}]",
        ),
    ] {
        let tree = repository();
        tree.write(path, text);
        assert!(keeps_number(&tree), "{path}");
    }
    let tree = repository();
    symlink("shop/app/b.yaml", tree.path("link.yaml")).unwrap();
    assert!(keeps_number(&tree));
}

#[test]
fn a_path_may_have_one_application_and_is_shared_with_two() {
    let tree = repository();
    migrate_exactly(&tree, &["shop/app"]);
    has(&read(&tree, "shop/app/b.yaml"), &["!sync-wave"]);

    let tree = repository();
    let other = application("production", json!({"path": "shop/app"}));
    tree.write("apps/production.yaml", other.to_string());
    migrate_exactly(&tree, &["shop/app"]);
    has(&read(&tree, "shop/app/b.yaml"), &["sync-wave"]);
    has(&read(&tree, "shop/app/.argocd-dag.yaml"), &["Deployment/b"]);
}
