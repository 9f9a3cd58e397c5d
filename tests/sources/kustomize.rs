//! Kustomizations, built by the real kustomize.

use serde_json::json;

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

fn overlay() -> Tree {
    Tree::new(&[
        (
            "base/kustomization.yaml",
            "resources: [api.yaml]\nconfigMapGenerator: [{name: env, literals: [A=no]}]\n",
        ),
        ("base/api.yaml", &yaml("Deployment/api")),
        (
            "extra/kustomization.yaml",
            "kind: Component\nresources: [job.yaml]\n",
        ),
        ("extra/job.yaml", &yaml("Job/extra")),
        (
            "app/kustomization.yaml",
            "resources: [../base]\nnamePrefix: old-\ncommonAnnotations: {team: old}\n",
        ),
    ])
}

#[test]
fn an_overlay_that_declares_nothing_is_kustomizes_own_output() {
    let tree = overlay();
    tree.write("app/Chart.yaml", CHART);
    let built = tool(&tree.path(""), "kustomize build app").stdout;
    assert_eq!(
        tree.run(&["render", "app", "-n", "unused", "--directory-recurse=false"])
            .quiet()
            .stdout,
        built
    );
    assert_eq!(
        generate(
            &tree.path("app"),
            json!(null),
            &[("ARGOCD_APP_SOURCE_PATH", "app")]
        )
        .quiet()
        .stdout,
        built
    );
}

#[test]
fn a_pasted_block_equals_argo_cds_edits_and_changes_no_file() {
    let tree = overlay();
    let patch =
        "{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: false}'}";
    let settings = format!(
        "kustomize:
  namePrefix: new-
  nameSuffix: -b
  namespace: web
  images: ['app=example.com/app:$ARGOCD_APP_REVISION_SHORT']
  replicas: [{{name: api, count: 3}}]
  commonLabels: {{app.kubernetes.io/instance: $ARGOCD_APP_NAME, version: 1.10}}
  labelWithoutSelector: true
  labelIncludeTemplates: true
  commonAnnotations: {{team: $ARGOCD_APP_NAME}}
  forceCommonAnnotations: true
  components: [../ex*, ../gone]
  patches: [{patch}]
"
    );
    tree.write("app/.argocd-dag.yaml", &settings);
    let flags = [
        "render",
        "app",
        "--app-name",
        "shop",
        "--revision",
        "0123456789",
    ];
    tree.run(&flags)
        .fails(&["kustomize edit add component failed", "../gone", "!mirror"]);
    tree.write("app/.argocd-dag.yaml", settings.replace(", ../gone", ""));
    let before = contents(&tree);
    let done = tree.run(&flags).quiet();
    assert_eq!(contents(&tree), before);

    tree.write(
        "app/kustomization.yaml",
        format!("resources: [../base]\npatches: [{patch}]\n"),
    );
    for edit in [
        "set nameprefix -- new-",
        "set namesuffix -- -b",
        "set image app=example.com/app:0123456",
        "set replicas api=3",
        "add label --without-selector --include-templates app.kubernetes.io/instance:shop \
         version:1.10",
        "add annotation --force team:$ARGOCD_APP_NAME",
        "set namespace -- web",
        "add component ../extra",
    ] {
        tool(&tree.path("app"), &format!("kustomize edit {edit}"));
    }
    assert_eq!(
        done.stdout,
        tool(&tree.path("app"), "kustomize build .").stdout
    );
    assert_eq!(
        done.object("Deployment/web/new-api-b")["spec"]["paused"],
        false
    );
}

#[test]
fn flags_and_parameters_give_the_same() {
    let tree = overlay();
    let patch = "{path: patch.yaml, target: {name: api}}";
    tree.write(
        "app/patch.yaml",
        "- {op: add, path: /spec/minReadySeconds, value: 5}",
    );
    let flags = "render app --app-name shop --kustomize-replica api=2 \
        --kustomize-common-annotation by=$ARGOCD_APP_NAME --kustomize-common-annotation-envsubst \
        --kustomize-component ../gone --kustomize-component ../extra --ignore-missing-components \
        --kustomize-patch";
    let done = tree
        .run(&flags.split_whitespace().chain([patch]).collect::<Vec<_>>())
        .quiet();
    let parameters = json!([
        {"name": "kustomize.replicas", "map": {"api": "2"}},
        {"name": "kustomize.commonAnnotations", "map": {"by": "shop"}},
        {"name": "kustomize.components", "array": ["../extra"]},
        {"name": "kustomize.patches", "string": format!("- {patch}")},
    ]);
    assert_eq!(
        generate(
            &tree.path("app"),
            parameters,
            &[("ARGOCD_APP_SOURCE_PATH", "app")]
        )
        .quiet()
        .stdout,
        done.stdout
    );
    let spec = &done.object("Deployment/old-api")["spec"];
    assert_eq!([&spec["replicas"], &spec["minReadySeconds"]], [2, 5]);
}

#[test]
fn a_linked_kustomization_is_not_edited_through_its_link() {
    let tree = overlay();
    std::fs::rename(
        tree.path("app/kustomization.yaml"),
        tree.path("shared.yaml"),
    )
    .unwrap();
    std::os::unix::fs::symlink(
        tree.path("shared.yaml"),
        tree.path("app/kustomization.yaml"),
    )
    .unwrap();
    let before = contents(&tree);
    assert_eq!(
        names(&tree.run(&["render", "app", "--nameprefix", "new-"]))[1],
        "new-api"
    );
    assert_eq!(contents(&tree), before);
}

#[test]
fn charts_are_inflated_where_that_is_allowed() {
    let kustomization = "helmCharts: [{name: shop, releaseName: store, namespace: web}]\n";
    let tree = chart_in(
        "charts/shop",
        &[
            ("kustomization.yaml", kustomization),
            ("charts/shop/values.yaml", "a: 1"),
        ],
    );
    tree.run(&["render"])
        .fails(&["must specify --enable-helm", "kustomize.buildOptions"]);
    let flags = [
        "render",
        "--kustomize-build-options",
        "--enable-helm",
        "--kustomize-kube-version",
        "1.29.1",
    ];
    assert_eq!(probe(&tree.run(&flags))["kube"], "v1.29.1");

    let asking = || json!([{"name": "kustomize.buildOptions", "string": "--enable-helm"}]);
    generate(&tree.path(""), asking(), &[]).fails(&["an app can't turn on", "argocd-cm"]);
    let operator = [
        ("ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS", " --enable-helm "),
        ("KUBE_API_VERSIONS", "example.com/v1/Widget"),
    ];
    for parameters in [asking(), json!(null)] {
        let seen = probe(&generate(&tree.path(""), parameters, &operator));
        assert_eq!([&seen["release"], &seen["widgets"]], ["store/web", "true"]);
    }
}

#[test]
fn faults_give_kustomizes_message() {
    let tree = overlay();
    tree.run(&["render", "app", "--kustomize-common-annotation", "team=new"])
        .fails(&["team already in"]);
    tree.run(&["render", "app", "--kustomize-version", "v4"])
        .fails(&["unsupported", "build the image"]);
    tree.write("base/kustomization.yaml", "resources: [../app]\n");
    tree.run(&["render", "app"])
        .fails(&["kustomize build failed", "cycle"]);
    tree.write("base/kustomization.yaml", "resources: [\n");
    tree.run(&["render", "app"])
        .fails(&["base/kustomization.yaml", "invalid YAML"]);
    tree.write("base/kustomization.yaml", "resources: [api.yaml]\n");
    tree.write("base/api.yaml", stream(&[object("Job/a").needs("gone")]));
    tree.run(&["render", "app"])
        .fails(&["base/api.yaml:5", "Job/old-a"]);
}

#[test]
fn bases_that_multiply_meet_a_limit() {
    let tree = Tree::new(&[("20/kustomization.yaml", "resources: []\n")]);
    for level in 0..20 {
        tree.write(
            &format!("{level}/kustomization.yaml"),
            format!("resources: [../{0}, ../{0}/]\n", level + 1),
        );
    }
    tree.run(&["render", "0"])
        .fails(&["error[limit]", "10000 uses"]);
}
