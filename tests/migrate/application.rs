//! `--application` switches the Application to the plugin.

use serde_json::{Value, json};

use crate::charts::chart;
use crate::common::*;
use crate::support::*;

const ARGS: [&str; 2] = ["--application", "shop.yaml"];

fn application(spec: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: shop\nspec:\n  \
         destination: {{namespace: shop}}\n{spec}"
    )
}

fn spec(tree: &Tree, path: &str) -> Value {
    serde_yaml::from_str::<Value>(&read(tree, path)).unwrap()["spec"].take()
}

fn plain() -> Tree {
    Tree::new(&[
        ("app/a.yaml", &in_wave("ConfigMap", "a", 1)),
        ("app/sub/b.yaml", &in_wave("ConfigMap", "b", 2)),
    ])
}

#[test]
fn the_helm_block_becomes_parameters_with_the_same_values() {
    let data = "data:\n  values: {{ .Values | toJson | quote }}\n  release: {{ .Release.Name }}\n";
    let tree = chart(&[
        in_wave("ConfigMap", "a", 1) + data,
        in_wave("ConfigMap", "b", 2),
    ]);
    tree.write("app/prod.yaml", "from: file\n");
    let source = "  source:\n    path: app\n    helm:\n      releaseName: \"007\"\n      skipCrds: true\n      \
        # Production only.\n      valueFiles: [prod.yaml]\n      parameters:\n      \
        - {name: tag, value: \"1.10\", forceString: true}\n      - {name: count, value: \"3\"}\n      \
        valuesObject:\n        mode: 0644 # octal\n        text: |\n          # no comment\n\n          two\n    \
        targetRevision: main\n";
    tree.write("shop.yaml", application(source));
    has(
        &migrate_exactly(&tree, &ARGS).stdout,
        &["switched to the plugin", "!Without the plugin the"],
    );
    let source = &spec(&tree, "shop.yaml")["source"];
    assert_eq!(
        (&source["helm"], &source["plugin"]["name"]),
        (&Value::Null, &json!("argocd-dag"))
    );
    let parameters = source["plugin"]["parameters"].as_array().unwrap();
    assert!(parameters.contains(&json!({"name": "helm.stringParameters", "map": {"tag": "1.10"}})));
    assert!(parameters.contains(&json!({"name": "helm.skipCrds", "string": "true"})));
    let text = read(&tree, "shop.yaml");
    for comment in ["# Production only.", "# octal", "# no comment"] {
        assert_eq!(text.matches(comment).count(), 1, "{text}");
    }
    has(&read(&tree, "app/.argocd-dag.yaml"), &["!helm"]);
}

#[test]
fn a_source_is_switched_in_any_style_and_position() {
    let sources = [
        "  source: {path: app, directory: {recurse: true}}\n",
        "  sources:\n  - {repoURL: x, ref: values}\n  - directory:\n      recurse: true\n    path: app\n",
    ];
    for source in sources {
        let tree = plain();
        tree.write("shop.yaml", application(source));
        migrate_exactly(&tree, &ARGS);
        has(
            &read(&tree, "shop.yaml"),
            &["argocd-dag", "directory.recurse", "!directory:"],
        );
    }
}

#[test]
fn kustomize_settings_move_too() {
    let tree = plain();
    tree.write(
        "app/kustomization.yaml",
        "resources: [a.yaml, sub/b.yaml]\n",
    );
    let source = "  source:\n    path: app\n    kustomize:\n      namePrefix: x-\n      commonLabels: {team: a}\n      \
        patches:\n      - target: {name: a}\n        patch: |\n          - {op: add, path: /data, value: {k: v}}\n";
    tree.write("shop.yaml", application(source));
    migrate_exactly(&tree, &ARGS);
    assert_eq!(spec(&tree, "shop.yaml")["source"]["kustomize"], Value::Null);
}

#[test]
fn the_copy_that_a_root_holds_of_itself_is_switched_too() {
    let tree = plain();
    let root = application("  source:\n    path: app\n");
    tree.write("shop.yaml", &root);
    tree.write(
        "app/root.yaml",
        root.replace("spec:", &format!("  annotations: {{{WAVE}: \"9\"}}\nspec:")),
    );
    migrate(&tree, &ARGS);
    for path in ["shop.yaml", "app/root.yaml"] {
        assert_eq!(
            spec(&tree, path)["source"]["plugin"],
            json!({"name": "argocd-dag"})
        );
    }
}

#[test]
fn an_app_without_an_order_is_not_switched() {
    let tree = Tree::new(&[("app/a.yaml", &manifest("ConfigMap", "a", &[]))]);
    tree.write("shop.yaml", application("  source: {path: app}\n"));
    has(
        &command(&tree, "migrate", &ARGS).ok().stdout,
        &["Nothing to migrate"],
    );
}

#[test]
fn a_switch_that_argo_cd_would_refuse_is_not_made() {
    let tree = plain();
    tree.write("shop.yaml", application("  source: {path: app}\n"));
    tree.write("app/.argocd-source.yaml", "directory: {recurse: true}\n");
    refused(
        &tree,
        &ARGS,
        &["Argo CD refuses `directory` beside `plugin`"],
    );
}
