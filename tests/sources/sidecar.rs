//! In the sidecar, other apps' repositories lie beside ours, and an app's settings are not trusted.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::*;

const APP: &str = "_cmp_server/ours/apps/shop";

/// Our upload, with these files in the app's directory, and a neighbour's.
fn uploads(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(&[
        ("_cmp_server/ours/shared.yaml", "shared: true"),
        ("_cmp_server/theirs/values.yaml", "password: hunter2"),
        (
            "_cmp_server/theirs/base/kustomization.yaml",
            "secretGenerator: [{name: hunter2}]",
        ),
        (
            "_cmp_server/theirs/db/Chart.yaml",
            &CHART.replace("shop", "db"),
        ),
    ]);
    files
        .iter()
        .for_each(|(path, content)| tree.write(&format!("{APP}/{path}"), content));
    tree
}

fn chart() -> Tree {
    uploads(&[("Chart.yaml", CHART), ("templates/probe.yaml", PROBE)])
}

fn with(tree: &Tree, name: &str, value: Value) -> Run {
    let form = if value.is_object() { "map" } else { "string" };
    generate(
        &tree.path(APP),
        json!([{"name": name, form: value}]),
        &[("ARGOCD_APP_SOURCE_PATH", "apps/shop")],
    )
}

fn plain(tree: &Tree) -> Run {
    generate(&tree.path(APP), Value::Null, &[])
}

#[track_caller]
fn refused(done: Run) {
    done.fails(&["outside-repository", "!hunter2"]);
}

#[test]
fn value_files_stay_in_the_repository() {
    let tree = chart();
    for inside in ["/shared.yaml", "../../shared.yaml", "/*.yaml"] {
        assert_eq!(
            values(&with(&tree, "helm.valueFiles", inside.into())),
            json!({"shared": true})
        );
    }
    for outside in [
        "../../../theirs/values.yaml",
        "/../theirs/values.yaml",
        "/../*/values.yaml",
        "../../../gone.yaml",
    ] {
        refused(with(&tree, "helm.valueFiles", outside.into()));
        refused(with(&tree, "helm.fileParameters", json!({"a": outside})));
    }
    let absolute = tree
        .path("_cmp_server/theirs/values.yaml")
        .display()
        .to_string();
    with(&tree, "helm.valueFiles", absolute.clone().into()).fails(&["there is no file"]);
    with(
        &tree,
        "helm.valueFiles",
        format!("file://{absolute}").into(),
    )
    .fails(&["`file` URL"]);
    std::os::unix::fs::symlink("../theirs", tree.path("_cmp_server/ours/link")).unwrap();
    for through_link in ["/link/values.yaml", "/*/values.yaml", "/**/values.yaml"] {
        refused(with(&tree, "helm.valueFiles", through_link.into()));
    }
}

#[test]
fn the_operator_chooses_the_url_schemes() {
    let parameters =
        json!([{"name": "helm.valueFiles", "string": "http://127.0.0.1:1/values.yaml"}]);
    generate(
        &chart().path(APP),
        parameters,
        &[("ARGOCD_DAG_HELM_VALUES_FILE_SCHEMES", "")],
    )
    .fails(&["`http` URL"]);
}

#[test]
fn one_path_cannot_name_a_second() {
    let tree = chart();
    let theirs = tree
        .path("_cmp_server/theirs/values.yaml")
        .display()
        .to_string();
    tree.write(&format!("{APP}/a"), "a: 1");
    for file in [
        format!("a,{theirs}"),
        format!("a,b={theirs}"),
        format!("a\\,b={theirs}"),
    ] {
        tree.write(&format!("{APP}/{file}"), "ours: true");
        assert_eq!(
            values(&with(&tree, "helm.valueFiles", file.clone().into())),
            json!({"ours": true})
        );
        assert_eq!(
            values(&with(&tree, "helm.fileParameters", json!({"k": file}))),
            json!({"k": "ours: true"})
        );
    }
    with(
        &tree,
        "helm.fileParameters",
        json!({format!("b={theirs},c"): "a"}),
    )
    .fails(&["can't name a file parameter"]);
}

#[test]
fn a_setting_cannot_become_a_flag() {
    let tree = chart();
    with(&tree, "helm.releaseName", "--post-renderer=sh".into()).fails(&["release name"]);
    assert_eq!(
        values(&with(
            &tree,
            "helm.parameters",
            json!({"--debug": "$(id) `id`"})
        )),
        json!({"--debug": "$(id) `id`"})
    );
    let tree = uploads(&[
        ("kustomization.yaml", "resources: [a.yaml]"),
        ("a.yaml", &yaml("Job/a")),
    ]);
    for option in [
        "--enable-exec",
        "--enable-alpha-plugins",
        "--enable-helm --helm-command=sh",
        "-o /tmp",
    ] {
        with(&tree, "kustomize.buildOptions", option.into())
            .fails(&["`kustomize.buildOptions` can't be"]);
    }
    with(
        &tree,
        "kustomize.buildOptions",
        "--load-restrictor=LoadRestrictionsNone".into(),
    )
    .fails(&["an app can't"]);
    assert_eq!(
        names(&with(&tree, "kustomize.namePrefix", "--help".into())),
        ["--helpa"]
    );
    assert_eq!(
        names(&with(&tree, "kustomize.images", "--help=x".into())),
        ["a"]
    );
}

#[test]
fn a_charts_dependencies_and_links_stay_in_the_repository() {
    let list = |path| {
        format!("dependencies: [{{name: db, version: 1.0.0, Repository: 'file://{path}'}}]\n")
    };
    let tree = chart();
    tree.write(
        &format!("{APP}/Chart.yaml"),
        format!("{CHART}{}", list("../../../theirs/db")),
    );
    refused(plain(&tree));
    tree.write(
        &format!("{APP}/Chart.yaml"),
        format!("{CHART}{}", list("../db")),
    );
    tree.write(&format!("{APP}/Chart.lock"), list("../../../theirs/db"));
    refused(plain(&tree));
    let tree = chart();
    std::os::unix::fs::symlink(
        "../../../theirs/values.yaml",
        tree.path(&format!("{APP}/values.yaml")),
    )
    .unwrap();
    refused(plain(&tree));
}

#[test]
fn bases_and_components_stay_in_the_repository() {
    for field in [
        "resources",
        "Resources",
        "bases",
        "components",
        "transformers",
    ] {
        refused(plain(&uploads(&[(
            "kustomization.yaml",
            &format!("{field}: [../../../theirs/base]"),
        )])));
    }
    let tree = uploads(&[("kustomization.yaml", "resources: [inner]")]);
    let url = format!(
        "resources: ['file://{}']",
        tree.path("_cmp_server/theirs").display()
    );
    for inner in [
        "resources: [../../../../theirs/base]",
        &url,
        "{helmCharts: [name: db], helmGlobals: {chartHome: /}}",
    ] {
        tree.write(&format!("{APP}/inner/kustomization.yaml"), inner);
        refused(plain(&tree));
    }
    tree.write(&format!("{APP}/inner/kustomization.yaml"), "resources: []");
    refused(with(
        &tree,
        "kustomize.components",
        "../../../*/base".into(),
    ));
    refused(with(
        &tree,
        "kustomize.patches",
        "path: ../../../theirs/values.yaml".into(),
    ));
}

/// Jsonnet for a probe that holds the text of a file.
fn importing(path: &str) -> String {
    let data = format!("{{text: std.trim(importstr '{path}')}}");
    format!("{{apiVersion: 'v1', kind: 'ConfigMap', metadata: {{name: 'probe'}}, data: {data}}}")
}

#[test]
fn imports_and_linked_manifests_stay_in_the_repository() {
    let tree = uploads(&[("main.jsonnet", &importing("../../shared.yaml"))]);
    assert_eq!(probe(&plain(&tree))["text"], "shared: true");
    refused(with(&tree, "directory.jsonnet.libs", "../theirs".into()));
    let theirs = tree.path("_cmp_server/theirs/values.yaml");
    for path in ["../../../theirs/values.yaml", theirs.to_str().unwrap()] {
        tree.write(&format!("{APP}/main.jsonnet"), importing(path));
        refused(plain(&tree));
    }
    tree.write(&format!("{APP}/main.jsonnet"), "[]");
    std::os::unix::fs::symlink(theirs, tree.path(&format!("{APP}/link.yaml"))).unwrap();
    refused(plain(&tree));
}

/// With --plugin-use-manifest-generate-paths, the upload may be only `teams/web` of the repository.
fn in_partial_upload(tree: &Tree, name: &str, path: &str) -> Run {
    let mut parameters = vec![json!({"name": name, "string": path})];
    if name.starts_with("helm") {
        parameters.push(json!({"name": "helm.ignoreMissingValueFiles", "string": "true"}));
    }
    let variables = [("ARGOCD_APP_SOURCE_PATH", "./teams/web/apps/shop/")];
    generate(&tree.path(APP), parameters.into(), &variables)
}

#[test]
fn paths_count_from_the_repositorys_root_in_a_partial_upload() {
    let tree = chart();
    for path in [
        "/teams/web/shared.yaml",
        "/teams/web/*.yaml",
        "../../shared.yaml",
    ] {
        let done = in_partial_upload(&tree, "helm.valueFiles", path);
        assert_eq!(values(&done), json!({"shared": true}), "{path}");
    }
    let missing = in_partial_upload(&tree, "helm.valueFiles", "/teams/web/gone.yaml");
    assert_eq!(values(&missing), json!({}));
    for path in [
        "/shared.yaml",
        "/teams/*/shared.yaml",
        "/teams/web/../shared.yaml",
    ] {
        in_partial_upload(&tree, "helm.valueFiles", path)
            .fails(&["outside `teams/web`", "manifest-generate-paths"]);
    }

    let tree = uploads(&[("main.jsonnet", &importing("shared.yaml"))]);
    let done = in_partial_upload(&tree, "directory.jsonnet.libs", "teams/web");
    assert_eq!(probe(&done)["text"], "shared: true");
    refused(in_partial_upload(&tree, "directory.jsonnet.libs", "apps"));
}

#[test]
fn a_source_path_through_a_link_is_no_partial_upload() {
    let tree = chart();
    tree.write("_cmp_server/ours/live/README", "");
    std::os::unix::fs::symlink("../apps", tree.path("_cmp_server/ours/live/apps")).unwrap();
    let parameters = json!([{"name": "helm.valueFiles", "string": "/shared.yaml"}]);
    let variables = [("ARGOCD_APP_SOURCE_PATH", "live/apps/shop")];
    let done = generate(&tree.path(APP), parameters, &variables);
    assert_eq!(values(&done), json!({"shared": true}));
}

#[test]
fn an_app_gets_only_the_build_options_that_are_in_force() {
    let tree = uploads(&[
        ("kustomization.yaml", "resources: [a.yaml]"),
        ("a.yaml", &yaml("Job/a")),
    ]);
    let unrestricted = "--load-restrictor=LoadRestrictionsNone";
    for (operators, apps, is_allowed) in [
        ("--enable-helm=false", "--enable-helm", false),
        ("--enable-helm --enable-helm=0", "--enable-helm", false),
        ("--helm-command --enable-helm", "--enable-helm", false),
        ("--enable-helm=true", "--enable-helm", true),
        ("--load-restrictor LoadRestrictionsNone", unrestricted, true),
        (
            &format!("{unrestricted} --load-restrictor LoadRestrictionsRootOnly"),
            unrestricted,
            false,
        ),
    ] {
        let parameters = json!([{"name": "kustomize.buildOptions", "string": apps}]);
        let variables = [("ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS", operators)];
        let done = generate(&tree.path(APP), parameters, &variables);
        if is_allowed {
            assert_eq!(names(&done), ["a"], "{operators}");
        } else {
            done.fails(&["an app can't turn on"]);
        }
    }
}

#[test]
fn a_renderer_that_the_operator_turned_off_is_passed_over() {
    let tree = chart();
    tree.write(
        &format!("{APP}/Kustomization"),
        "{resources: [a.yaml], namePrefix: built-}",
    );
    tree.write(&format!("{APP}/a.yaml"), yaml("Job/plain"));
    let jsonnet = "{apiVersion: 'v1', kind: 'Secret', metadata: {name: 'evaluated'}}";
    tree.write(&format!("{APP}/b.jsonnet"), jsonnet);
    let render = |parameters: Value, [kustomize, helm, jsonnet]: [&str; 3]| {
        let variables = [
            ("ARGOCD_DAG_KUSTOMIZE_ENABLE", kustomize),
            ("ARGOCD_DAG_HELM_ENABLE", helm),
            ("ARGOCD_DAG_JSONNET_ENABLE", jsonnet),
        ];
        generate(&tree.path(APP), parameters, &variables)
    };
    for (switches, expected) in [
        (["", "false", "false"], &["built-plain"][..]),
        (["false", "true", ""], &["probe"]),
        (["false", "True", ""], &["plain", "evaluated"]),
        (["false", "false", "false"], &["plain"]),
    ] {
        assert_eq!(
            names(&render(Value::Null, switches)),
            expected,
            "{switches:?}"
        );
    }
    let as_chart = json!([{"name": "helm.releaseName", "string": "shop"}]);
    let done =
        render(as_chart, ["", "false", "false"]).says(&["`helm.enable`", "`jsonnet.enable`"]);
    assert_eq!(names(&done), ["plain"]);
}

#[test]
fn an_exec_function_runs_if_it_keeps_its_mode() {
    let function = "{apiVersion: example.com/v1, kind: Keep, metadata: {name: keep, \
        annotations: {config.kubernetes.io/function: 'exec: {path: ./keep}'}}}";
    let tree = uploads(&[
        (
            "kustomization.yaml",
            "{resources: [a.yaml], transformers: [function.yaml]}",
        ),
        ("a.yaml", &yaml("Job/a")),
        ("function.yaml", function),
        ("keep", "#!/bin/sh\nexec cat\n"),
    ]);
    let variables = [(
        "ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS",
        "--enable-alpha-plugins --enable-exec",
    )];
    generate(&tree.path(APP), Value::Null, &variables).fails(&["preserveFileMode: true"]);
    tool(&tree.path(APP), "install keep executable");
    tool(&tree.path(APP), "mv executable keep");
    // A prefix makes it run in a copy.
    let prefix = json!([{"name": "kustomize.namePrefix", "string": "p-"}]);
    assert_eq!(
        names(&generate(&tree.path(APP), prefix, &variables)),
        ["p-a"]
    );
    let plugin: Value = serde_yaml::from_str(&read("plugin.yaml")).unwrap();
    assert_eq!(plugin["spec"]["preserveFileMode"], true);
}
