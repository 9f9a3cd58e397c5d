//! Charts, whose templates are never edited.

use crate::common::*;
use crate::support::*;

const SETTINGS: &str = "app/.argocd-dag.yaml";

pub fn chart(objects: &[String]) -> Tree {
    Tree::new(&[
        (
            "app/Chart.yaml",
            "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        ),
        ("app/templates/all.yaml", &objects.join("---\n")),
    ])
}

#[test]
fn the_order_goes_in_the_settings_and_fits_any_release_name() {
    let tree = chart(&[
        in_wave("Deployment", "{{ .Release.Name }}-db", 1),
        in_wave("Deployment", "{{ .Release.Name }}-api", 2),
    ]);
    let template = read(&tree, "app/templates/all.yaml");
    let run = migrate_exactly(&tree, &["app"]).says(&["!warning"]);
    has(
        &run.stdout,
        &["2 overridden in the settings file", "with these values"],
    );
    assert_eq!(read(&tree, "app/templates/all.yaml"), template);
    let named = tree.run(&["render", "app", "--app-name", "prod"]);
    assert_eq!(named.waves(["*/prod-db", "*/prod-api"]), [0, 1]);
}

#[test]
fn hooks_keep_their_weights_and_their_neighbours() {
    let hook = |name, phase: &str, wave: i64| {
        let lines = [
            format!("argocd.argoproj.io/hook: {phase}"),
            format!("{WAVE}: \"{wave}\""),
        ];
        manifest("Pod", name, &[&lines[0], &lines[1]])
    };
    let tree = chart(&[
        hook("first", "PreSync", -5),
        hook("second", "PreSync", 5),
        in_wave("ConfigMap", "env", -3),
        hook("early", "Sync", -1),
        in_wave("ServiceAccount", "early", -1),
        hook("late", "Sync", 4),
        in_wave("Deployment", "api", 4),
    ]);
    migrate_exactly(&tree, &["app"]).says(&["!warning"]);
    has(&read(&tree, SETTINGS), &["!Pod/first", "!Pod/second"]);
}

#[test]
fn a_chart_with_only_hook_weights_is_left_alone() {
    let hook = |name, weight| manifest("Pod", name, &["helm.sh/hook: pre-install", weight]);
    let tree = chart(&[
        hook("a", "helm.sh/hook-weight: '1'"),
        hook("b", "helm.sh/hook-weight: '2'"),
    ]);
    has(
        &tree.run(&["migrate", "app", "--write"]).ok().stdout,
        &["Nothing to migrate"],
    );
    assert!(!tree.path(SETTINGS).exists());
}

#[test]
fn a_chart_that_would_render_differently_is_refused() {
    let data = "data: {files: {{ .Files.Glob \"*\" | len | quote }}}\n".replace("}}}", "}} }");
    let tree = chart(&[
        in_wave("ConfigMap", "a", 1) + &data,
        in_wave("ConfigMap", "b", 2),
    ]);
    refused(
        &tree,
        &["app"],
        &["ConfigMap/a would change in more than its order"],
    );
}

#[test]
fn a_random_password_is_no_change() {
    let data = "stringData:\n  password: {{ randAlphaNum 20 }}\n";
    let tree = chart(&[
        in_wave("Secret", "a", 1) + data,
        in_wave("ConfigMap", "b", 2),
    ]);
    migrate(&tree, &["app"]);
    assert_eq!(
        tree.run(&["render", "app"])
            .waves(["Secret/a", "ConfigMap/b"]),
        [0, 1]
    );
}
