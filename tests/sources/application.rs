//! `--application`: a preview from an Application manifest.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

fn repository(field: &str, source: Value) -> Tree {
    let application = object("Application/argocd/store")
        .with("spec.destination.namespace", "web")
        .with(field, source);
    let files = [
        (".git/HEAD", ""),
        (
            "apps/store.yaml",
            &stream(&[object("AppProject/p"), application]),
        ),
        ("values/prod.yaml", "tier: prod"),
    ];
    chart_in("chart", &files)
}

fn preview(tree: &Tree, more: &[&str]) -> Run {
    tree.run(&[&["render", "--application", "apps/store.yaml"], more].concat())
}

#[test]
fn native_and_plugin_sources_give_what_the_sidecar_does() {
    let parameters = json!([
        {"name": "helm.valueFiles", "array": ["/values/prod.yaml"]},
        {"name": "helm.parameters", "map": {"from": "$ARGOCD_APP_SOURCE_PATH"}},
    ]);
    let helm = json!({
        "valueFiles": ["/values/prod.yaml"],
        "parameters": [{"name": "from", "value": "$ARGOCD_APP_SOURCE_PATH"}],
    });
    let variables = [
        ("ARGOCD_APP_NAME", "store"),
        ("ARGOCD_APP_NAMESPACE", "web"),
        ("ARGOCD_APP_SOURCE_PATH", "chart"),
    ];
    for (field, source) in [
        (
            "spec.source",
            json!({"path": "chart", "helm": helm, "directory": {"recurse": false, "jsonnet": {}}}),
        ),
        (
            "spec.source",
            json!({"path": "chart", "plugin": {"name": "argocd-dag", "parameters": parameters}}),
        ),
        (
            "spec.sources",
            json!([{"ref": "other"}, {"path": "chart", "helm": helm}]),
        ),
        (
            "spec.sourceHydrator.drySource",
            json!({"path": "chart", "helm": helm}),
        ),
    ] {
        let tree = repository(field, source);
        let done = preview(&tree, &[]).quiet();
        assert_eq!(
            (&probe(&done)["release"], values(&done)),
            (
                &json!("store/web"),
                json!({"tier": "prod", "from": "chart"})
            )
        );
        assert_eq!(
            generate(&tree.path("chart"), parameters.clone(), &variables).stdout,
            done.stdout
        );
        let elsewhere = run(
            dag(&["render", "--application", "store.yaml"]).current_dir(tree.path("apps")),
            Some(b""),
        );
        assert_eq!(elsewhere.stdout, done.stdout);
    }
}

#[test]
fn parameters_beat_the_file_and_flags_beat_both() {
    let plugin = json!({
        "env": [{"name": "WHO", "value": "$ARGOCD_APP_NAME"}],
        "parameters": [
            {"name": "helm.parameters", "map": {"b": "$ARGOCD_ENV_WHO", "c": "parameter"}},
        ],
    });
    let tree = repository("spec.source", json!({"path": "chart", "plugin": plugin}));
    tree.write(
        "chart/.argocd-dag.yaml",
        "helm: {parameters: {a: file, b: file, c: file}}",
    );
    assert_eq!(
        values(&preview(&tree, &["--helm-set", "c=flag"])),
        json!({"a": "file", "b": "store", "c": "flag"})
    );
}

#[test]
fn override_files_are_merged_over_the_source() {
    let helm = json!({
        "releaseName": "old",
        "valueFiles": ["gone.yaml"],
        "valuesObject": {"a": 1, "b": 1, "c": 1},
    });
    let tree = repository("spec.source", json!({"path": "chart", "helm": helm}));
    tree.write(
        "chart/.argocd-source.yaml",
        "helm: {valueFiles: [/values/prod.yaml], valuesObject: {b: 2, c: 2}}",
    );
    tree.write(
        "chart/.argocd-source-store.yaml",
        "helm: {releaseName: '', valueFiles: null, valuesObject: {c: 3}}",
    );
    let done = preview(&tree, &[]);
    assert_eq!(
        (&probe(&done)["release"], values(&done)),
        (
            &json!("store/web"),
            json!({"a": 1, "b": 2, "c": 3, "tier": "prod"})
        )
    );
}

#[test]
fn a_fault_in_a_merged_source_is_shown_in_the_file_that_has_it() {
    let source = json!({"path": "chart", "helm": {"relaseName": "a"}});
    let tree = repository("spec.source", source);
    let overrides = "helm:\n  ValueFiles: []\n  skipCrd: true\n";
    tree.write("chart/.argocd-source.yaml", overrides);
    preview(&tree, &[]).fails(&[
        "--> apps/store.yaml:16:7",
        "--> chart/.argocd-source.yaml:3:3",
    ]);
}

/// Image Updater writes `forcestring`.
#[test]
fn the_keys_of_an_override_file_have_no_case() {
    let helm = json!({"releaseName": "own", "parameters": [{"name": "a", "value": "1"}]});
    let tree = repository("spec.source", json!({"path": "chart", "helm": helm}));
    let overrides = "
Helm: {ReleaseName: loses, ValueFiles: [/values/prod.yaml]}
helm:
  parameters: [{name: tag, value: '1234567', forcestring: true}]
  valuesobject: {KeptAsItIs: 1}
";
    tree.write("chart/.argocd-source-store.yaml", overrides);
    let done = preview(&tree, &[]).quiet();
    assert_eq!(probe(&done)["release"], "own/web");
    assert_eq!(
        values(&done),
        json!({"KeptAsItIs": 1, "tag": "1234567", "tier": "prod"})
    );
}

#[test]
fn a_path_stands_in_for_a_chart_that_argo_cd_downloads() {
    let tree = repository(
        "spec.source",
        json!({"chart": "shop", "helm": {"values": "a: 1"}}),
    );
    preview(&tree, &[]).fails(&["unsupported", "helm pull --untar"]);
    assert_eq!(values(&preview(&tree, &["chart"])), json!({"a": 1}));
}

#[test]
fn one_of_several_sources_is_chosen() {
    let tree = repository(
        "spec.sources",
        json!([{"path": "values"}, {"path": "chart"}]),
    );
    preview(&tree, &[]).fails(&["2 sources", "--source-position"]);
    preview(&tree, &["--source-position", "3"]).fails(&["2 sources"]);
    assert_eq!(
        names(&preview(&tree, &["--source-position", "2"])),
        ["probe"]
    );
    let tree = repository(
        "spec.sources",
        json!([{"path": "values"}, {"path": "chart", "plugin": {}}]),
    );
    assert_eq!(names(&preview(&tree, &[])), ["probe"]);
}

#[test]
fn what_a_plugin_cannot_reproduce_is_an_error() {
    for (source, words) in [
        (
            json!({"path": "chart", "helm": {"valueFiles": ["$values/prod.yaml"]}}),
            "no plugin is given",
        ),
        (
            json!({"path": "chart", "helm": {"skipCrds": true}, "plugin": {}}),
            "refuses `helm` beside `plugin`",
        ),
        (
            json!({"path": "chart", "plugin": {"name": "vault"}}),
            "another plugin, `vault`",
        ),
        (
            json!({"path": "chart", "helm": {"skipCRD": true}}),
            "`helm.skipCrds`",
        ),
        (
            json!({"path": "gone"}),
            "can't find the Application's path `gone`",
        ),
    ] {
        preview(&repository("spec.source", source), &[]).fails(&["apps/store.yaml:", words]);
    }
    let tree = repository("spec.source", json!(null));
    preview(&tree, &[]).fails(&["0 sources"]);
    tree.write("apps/store.yaml", "kind: Application");
    preview(&tree, &[]).fails(&["has no name"]);
    tree.run(&["render", "--application", "values/prod.yaml"])
        .fails(&["must hold one Application"]);
}

#[test]
fn the_path_is_not_sought_above_the_checkout() {
    let application = stream(&[object("Application/shop").with("spec.source.path", "shop")]);
    let stranger = stream(&[object("Job/stranger")]);
    let tree = Tree::new(&[
        ("clone/.git/HEAD", ""),
        ("clone/apps/shop.yaml", &application),
        ("shop/job.yaml", &stranger),
    ]);
    let preview = || {
        run(
            dag(&["render", "--application", "apps/shop.yaml"]).current_dir(tree.path("clone")),
            None,
        )
    };
    preview().fails(&["can't find the Application's path"]);
    tree.write("clone/shop/job.yaml", stream(&[object("Job/own")]));
    assert_eq!(name(&preview().objects()[0]), "own");
}

#[test]
fn a_block_of_defaults_may_stand_beside_the_plugin() {
    let source = json!({
        "path": "chart",
        "plugin": {},
        "directory": {"recurse": false, "include": "", "jsonnet": {"libs": []}},
        "helm": {},
        "kustomize": {"forceCommonLabels": true},
    });
    let tree = repository("spec.source", source.clone());
    assert_eq!(names(&preview(&tree, &[]).quiet()), ["probe"]);
    tree.write(
        "chart/.argocd-source.yaml",
        "plugin: {env: [{name: A, value: b}]}",
    );
    assert_eq!(names(&preview(&tree, &[]).quiet()), ["probe"]);

    // Argo CD tidies `spec.source` alone, and before it reads the override files.
    let refusal = ["refuses `directory` beside `plugin`"];
    tree.write("chart/.argocd-source.yaml", "directory: {recurse: false}");
    preview(&tree, &[]).fails(&refusal);
    preview(&repository("spec.sources", json!([source])), &[]).fails(&refusal);
    let excluding = source.with("directory.exclude", "a.yaml");
    preview(&repository("spec.source", excluding), &[]).fails(&refusal);
}

#[test]
fn an_app_in_another_namespace_has_that_in_the_name_of_its_override_file() {
    let tree = repository("spec.source", json!({"path": "chart"}));
    let application = object("Application/team/store").with("spec.source.path", "chart");
    tree.write("apps/store.yaml", stream(&[application]));
    let file = |flags: &[&str]| values(&preview(&tree, flags))["file"].take();
    tree.write(
        "chart/.argocd-source-store.yaml",
        "helm: {values: 'file: bare'}",
    );
    assert_eq!(file(&[]), "bare");
    assert_eq!(file(&["--app-name", "team_store"]), Value::Null);
    tree.write(
        "chart/.argocd-source-team_store.yaml",
        "helm: {values: 'file: qualified'}",
    );
    assert_eq!(file(&["--app-name", "team_store"]), "qualified");
    assert_eq!(file(&[]), "qualified");
    assert_eq!(file(&["--app-name", "store"]), "bare");
}

#[test]
fn files_of_any_extension_are_read_if_the_filter_is_off() {
    let directory = json!({"disableExtensionFilter": true, "exclude": "*.bak"});
    let tree = repository(
        "spec.source",
        json!({"path": "plain", "directory": directory}),
    );
    for file in ["a.yaml.sealed", "b.yaml", "c.bak", "d"] {
        tree.write(
            &format!("plain/{file}"),
            yaml(&format!("Secret/{}", &file[..1])),
        );
    }
    tree.write("plain/README.md", "# Notes\n\nNo: manifest: here.\n");
    assert_eq!(names(&preview(&tree, &[]).quiet()), ["a", "b", "d"]);
    let filtered = preview(&tree, &["--directory-disable-extension-filter=false"]);
    assert_eq!(names(&filtered), ["b"]);
}
