//! The API versions that charts are told of.

use serde_json::Value;

use crate::common::*;
use crate::support::{dag, run};

/// Its chart makes a ConfigMap for each of these that is served.
const ASKED: [(&str, &str); 4] = [
    ("pdb", "policy/v1/PodDisruptionBudget"),
    ("psp", "policy/v1/PodSecurityPolicy"),
    ("widget", "example.com/v1/Widget"),
    ("tls", "cert-manager.io/v1"),
];

fn repo(apps: Vec<Value>) -> Repo {
    let repo = Repo::new(&[("root", apps), ("crds", vec![widget_crd(&["v1"])])]);
    repo.0.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    for (name, api) in ASKED {
        let object = config_map(name).with("metadata.namespace", "{{ .Release.Name }}");
        let template =
            format!("{{{{ if .Capabilities.APIVersions.Has {api:?} }}}}\n{object}\n{{{{ end }}}}");
        repo.0
            .write(&format!("web/templates/{name}.yaml"), template);
    }
    repo
}

fn told<'a>(plan: &'a Value, app: &str) -> Vec<&'a str> {
    items(&app_of(plan, app)["objects"])
        .map(|object| text(&object["name"]))
        .collect()
}

#[test]
fn they_are_those_of_kubernetes_and_of_the_apps_of_the_same_destination() {
    let spoke = app("spoke")
        .with("spec.source.path", "web")
        .with("spec.destination.server", "https://spoke.example.com");
    let plan = repo(vec![
        app("crds"),
        chart_app("tls", "cert-manager"),
        app("web"),
        spoke,
    ])
    .plan();
    assert_eq!(told(&plan, "web"), ["pdb", "tls", "widget"]);
    assert_eq!(told(&plan, "spoke"), ["pdb"]);
}

#[test]
fn a_chart_that_kustomize_inflates_is_told_too_unless_the_variable_replaces_them() {
    let repo = repo(vec![app("crds"), app("overlay")]);
    let kustomization =
        "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: web, releaseName: web}]\n";
    repo.0.write("overlay/kustomization.yaml", kustomization);
    repo.0.write("web/values.yaml", "{}");
    let plan = |variables: &[(&str, &str)]| {
        let mut command = dag(&[
            "plan",
            "--all-apps",
            "--offline",
            "--application",
            "root.yaml",
            "-o",
            "json",
        ]);
        let options = "--enable-helm --load-restrictor LoadRestrictionsNone";
        command
            .env("ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS", options)
            .envs(variables.to_vec());
        json_of(&run(command.current_dir(repo.0.path("")), None).ok())
    };
    assert_eq!(told(&plan(&[]), "overlay"), ["pdb", "widget"]);
    assert_eq!(
        told(
            &plan(&[("KUBE_API_VERSIONS", "cert-manager.io/v1")]),
            "overlay"
        ),
        ["tls"]
    );
}

#[test]
fn a_crd_that_comes_changes_the_charts_that_ask_for_it() {
    let repo = repo(vec![app("web")]);
    commit(&repo);
    repo.write("root", &[app("crds"), app("web")]);
    let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
    let of_web = items(&plan["changes"]).find(|change| change["app"] == "web");
    assert_eq!(of_web.unwrap()["created"][0], "ConfigMap/widget");
}
