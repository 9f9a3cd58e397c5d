//! Kustomize's files.

use crate::common::*;
use crate::support::*;

const SETTINGS: &str = "app/.argocd-dag.yaml";

fn app(kustomization: &str) -> Tree {
    Tree::new(&[
        (
            "app/kustomization.yaml",
            &format!("resources: [db.yaml, api.yaml]\n{kustomization}"),
        ),
        ("app/db.yaml", &in_wave("Deployment", "db", 1)),
        ("app/api.yaml", &in_wave("Deployment", "api", 2)),
    ])
}

#[test]
fn its_own_files_are_edited_and_no_reference_has_a_hash() {
    let tree = app(&format!(
        "namePrefix: x-\nconfigMapGenerator:\n- name: env\n  literals: [a=b]\n  options:\n    annotations:\n      {WAVE}: \"-1\"\n"
    ));
    migrate_exactly(&tree, &["app"]);
    has(
        &read(&tree, "app/db.yaml"),
        &["depends-on: \"ConfigMap/x-env\""],
    );
    has(&read(&tree, "app/kustomization.yaml"), &["!options"]);
    assert!(!tree.path(SETTINGS).exists());
}

#[test]
fn numbers_go_from_patches_and_so_do_patches_that_set_nothing_else() {
    let tree = app(&format!(
        "patches:\n\
         # The database.\n\
         - patch: |-\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata:\n      name: db\n      annotations:\n        {WAVE}: \"7\"\n\
         - target: {{name: api}}\n  patch: |\n    - op: replace\n      path: /metadata/annotations/argocd.argoproj.io~1sync-wave\n      value: \"3\"\n    \
         - op: add\n      path: /spec/replicas\n      value: 2\n"
    ));
    migrate_exactly(&tree, &["app"]);
    let expected = "resources: [db.yaml, api.yaml]\npatches:\n# The database.\n\
        - target: {name: api}\n  patch: |\n    - op: add\n      path: /spec/replicas\n      value: 2\n";
    assert_eq!(read(&tree, "app/kustomization.yaml"), expected);
    has(
        &read(&tree, "app/db.yaml"),
        &["depends-on: \"Deployment/api\"", "!sync-wave"],
    );
}

#[test]
fn a_common_annotation_that_reaches_pods_stays_so_that_they_do_not_restart() {
    let tree = Tree::new(&[
        ("app/kustomization.yaml", "resources: [late, db.yaml]\n"),
        ("app/db.yaml", &in_wave("Deployment", "db", 1)),
        ("app/late/api.yaml", &manifest("Deployment", "api", &[])),
    ]);
    let late = format!("resources: [api.yaml]\ncommonAnnotations:\n  {WAVE}: \"2\"\n");
    tree.write("app/late/kustomization.yaml", &late);
    migrate_exactly(&tree, &["app"]).says(&["!warning"]);
    assert_eq!(read(&tree, "app/late/kustomization.yaml"), late);
    has(&read(&tree, SETTINGS), &["existing-waves: replace"]);
    has(&read(&tree, "app/db.yaml"), &["!sync-wave"]);
}

#[test]
fn a_base_that_others_share_is_not_edited() {
    // Outside the app, and inside it.
    for (base, entry) in [("base", "../base"), ("app/base", "base")] {
        let tree = Tree::new(&[
            (
                "app/kustomization.yaml",
                &format!("resources: [{entry}, job.yaml]\n"),
            ),
            ("app/job.yaml", &in_wave("ConfigMap", "middle", 1)),
            (
                "other/kustomization.yaml",
                &format!("resources: [../{base}]\n"),
            ),
        ]);
        let shared = in_wave("Deployment", "api", 2);
        tree.write(
            &format!("{base}/kustomization.yaml"),
            "resources: [api.yaml]\n",
        );
        tree.write(&format!("{base}/api.yaml"), &shared);
        migrate_exactly(&tree, &["app"]);
        assert_eq!(read(&tree, &format!("{base}/api.yaml")), shared);
        let entry =
            "objects:\n  Deployment/api:\n    depends-on:\n      - ConfigMap/middle  # assumed";
        has(&read(&tree, SETTINGS), &["existing-waves: replace", entry]);
    }
}

#[test]
fn a_patch_that_overwrites_annotations_sends_declarations_to_the_settings() {
    let tree = app(&format!(
        "patches:\n- target: {{name: api}}\n  patch: |\n    - op: add\n      path: /metadata/annotations\n      value: {{{WAVE}: \"4\"}}\n"
    ));
    migrate_exactly(&tree, &["app"]);
    has(&read(&tree, SETTINGS), &["Deployment/api:"]);
}

#[test]
fn a_number_that_is_copied_into_data_stays() {
    let tree = app(
        "replacements:\n- source: {name: db, fieldPath: 'metadata.annotations.[argocd.argoproj.io/sync-wave]'}\n  \
         targets:\n  - select: {name: api}\n    fieldPaths: [spec.template.spec.containers.0.image]\n",
    );
    migrate_exactly(&tree, &["app"]);
    has(&read(&tree, "app/db.yaml"), &["sync-wave"]);
}
