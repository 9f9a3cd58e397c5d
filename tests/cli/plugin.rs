//! `plugin.yaml`, run as argocd-cmp-server runs it.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

fn manifest() -> Value {
    serde_yaml::from_str(&std::fs::read_to_string(project("plugin.yaml")).unwrap()).unwrap()
}

fn generate(tree: &Tree, variables: &[(&str, &str)]) -> Run {
    command("/spec/generate/command", tree, variables)
}

fn command(pointer: &str, tree: &Tree, variables: &[(&str, &str)]) -> Run {
    let words: Vec<String> =
        serde_json::from_value(manifest().pointer(pointer).unwrap().clone()).unwrap();
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .current_dir(tree.path(""))
        .env_clear()
        .env("PATH", path_with_binary());
    run(command.envs(variables.iter().copied()), None)
}

#[test]
fn applications_name_the_plugin_plainly() {
    let manifest = manifest();
    assert_eq!(
        (&manifest["kind"], name(&manifest)),
        (&"ConfigManagementPlugin".into(), "argocd-dag")
    );
    assert!(
        manifest["spec"].get("version").is_none() && manifest["spec"].get("discover").is_none()
    );
}

#[test]
fn generate_takes_argo_cds_environment() {
    let objects = [
        object("Job/a"),
        object("Job/other/a").in_wave(5),
        object("Job/shop/b").needs("a"),
    ];
    let tree = Tree::new(&[
        ("app.yaml", &stream(&objects)),
        (".argocd-dag.yaml", "annotate-reasons: true"),
    ]);
    let parameters = |json| {
        generate(
            &tree,
            &[
                ("ARGOCD_APP_NAMESPACE", "shop"),
                ("ARGOCD_APP_PARAMETERS", json),
            ],
        )
    };
    assert_eq!(parameters("null").quiet().waves(["Job/b"]), [1]);
    assert!(parameters("null").stdout.contains("argocd-dag/reason"));
    assert!(
        !parameters(r#"[{"name":"annotate-reasons","string":"false"}]"#)
            .ok()
            .stdout
            .contains("argocd-dag/reason")
    );
    parameters(r#"[{"name":"stric","string":"true"}]"#).fails(&[
        "unknown plugin parameter",
        "`strict`",
        "!\u{1b}",
    ]);
}

#[test]
fn generate_takes_empty_variables_and_an_app_of_another_namespace() {
    let template = stream(&[object("ConfigMap/NAME")])
        .replace("NAME", "{{ .Release.Name }}.{{ .Release.Namespace }}");
    let tree = Tree::new(&[
        ("Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"),
        ("templates/a.yaml", &template),
    ]);
    let variables = [
        ("ARGOCD_APP_NAME", "team_shop"),
        ("ARGOCD_APP_NAMESPACE", ""),
        ("ARGOCD_APP_PARAMETERS", "null"),
        ("ARGOCD_APP_SOURCE_PATH", "."),
        ("KUBE_VERSION", ""),
        ("KUBE_API_VERSIONS", ""),
    ];
    assert_eq!(
        name(&generate(&tree, &variables).quiet().objects()[0]),
        "shop.default"
    );
}

#[test]
fn generate_takes_back_each_parameter_as_it_is_announced() {
    let tree = Tree::new(&[("Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}")]);
    let announced = command("/spec/parameters/dynamic/command", &tree, &[])
        .quiet()
        .stdout;
    let parameters: Vec<Value> = serde_json::from_str(&announced).unwrap();
    let collection =
        |name| &parameters.iter().find(|one| one["name"] == name).unwrap()["collectionType"];
    assert_eq!(
        ["infer", "helm.valueFiles", "kustomize.commonLabels"].map(collection),
        ["string", "array", "map"]
    );
    generate(&tree, &[("ARGOCD_APP_PARAMETERS", &announced)]).ok();
    let unknown = json!([{"name": "valueFiles", "array": []}]).to_string();
    generate(&tree, &[("ARGOCD_APP_PARAMETERS", &unknown)])
        .fails(&["did you mean `helm.valueFiles`?"]);
}

#[test]
fn a_failed_write_is_a_failure() {
    use std::fs::File;
    use std::process::Stdio;

    let tree = Tree::new(&[("app.yaml", &stream(&[object("Job/a")]))]);
    let fails = |args: &[&str], stdout: Stdio| {
        let mut command = dag(args);
        command.current_dir(tree.path("")).stdin(Stdio::null());
        let output = command.stdout(stdout).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{args:?}");
        assert!(output.stderr.starts_with(b"error: "), "{args:?}");
    };
    let manifests = [&["cmp", "generate"][..], &["render"]];
    let views = [
        &["cmp", "parameters"][..],
        &["plan"],
        &["check"],
        &["completions", "zsh"],
        &["--help"],
    ];
    for args in manifests.into_iter().chain(views) {
        let read_only = File::open(tree.path("app.yaml")).unwrap();
        fails(args, read_only.into());
        if let Ok(full) = File::options().write(true).open("/dev/full") {
            fails(args, full.into());
        }
    }
    for args in manifests {
        let (_, closed) = std::io::pipe().unwrap();
        fails(args, closed.into());
    }
}
