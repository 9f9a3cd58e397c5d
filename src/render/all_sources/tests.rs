//! What no command shows: which Applications share a render, and what a gap knows of a chart.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::key::render_key;
use super::render::{RenderedApplication, render_application};
use crate::argocd::application::ApplicationManifest;
use crate::render::context::GapKind;
use crate::render::files;
use crate::render::repositories::{Repositories, RepositoryOptions};
use crate::render::tests::write_tree;
use crate::settings::OperatorSettings;
use crate::system::paths;

const URL: &str = "https://git.invalid/platform";
const CHART: &str = "{apiVersion: v2, name: a, version: 1.0.0}";

fn with_application<T>(
    root: &Path,
    [name, namespace]: [&str; 2],
    sources: Json,
    call: impl FnOnce(&ApplicationManifest, &Repositories) -> T,
) -> T {
    let repositories = Repositories::new(RepositoryOptions {
        local: vec![(URL.to_owned(), root.to_owned())],
        cache: None,
        offline: true,
        network: Default::default(),
        working_directory: root.to_owned(),
    });
    let manifest = json!({
        "metadata": {"name": name},
        "spec": {"destination": {"name": name, "namespace": namespace}, "sources": sources},
    });
    let documents = files::parse_yaml(String::new(), manifest.to_string().into()).unwrap();
    call(
        &ApplicationManifest::read(documents[0].root()).unwrap(),
        &repositories,
    )
}

fn render(root: &Path, sources: Json) -> RenderedApplication {
    let options = "ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS".to_owned();
    let variables = BTreeMap::from([(options, "--enable-helm".to_owned())]);
    let operator = OperatorSettings::from_variables(&variables, std::env::temp_dir());
    with_application(root, ["shop", "sales"], sources, |app, repositories| {
        render_application(
            app,
            repositories,
            &operator,
            &Default::default(),
            &Default::default(),
        )
    })
}

#[test]
fn the_name_is_in_the_key_only_where_the_render_depends_on_it() {
    let tree = write_tree(&[
        ("plain/a.yaml", ""),
        ("overlay/kustomization.yaml", ""),
        ("chart/Chart.yaml", CHART),
        ("own/.argocd-source-a.yaml", "directory: {recurse: true}"),
        (
            "set/.argocd-dag.yaml",
            "kustomize: {images: [$ARGOCD_APP_NAME]}",
        ),
    ]);
    let labelled = |value| json!({"path": "overlay", "kustomize": {"commonLabels": {"a": value}}});
    let cases = [
        (json!({"path": "plain"}), true),
        (labelled("$ARGOCD_APP_NAMESPACE"), true),
        (labelled("${ARGOCD_APP_NAME}"), false),
        (json!({"path": "chart"}), false),
        (json!({"path": "chart", "helm": {"releaseName": "r"}}), true),
        (json!({"chart": "db"}), false),
        (json!({"chart": "db", "helm": {"releaseName": "r"}}), true),
        (json!({"path": "own"}), false),
        (
            json!({"path": "set", "plugin": {"name": "argocd-dag"}}),
            false,
        ),
    ];
    let mut seen = Vec::new();
    for (mut source, is_shared) in cases {
        source["repoURL"] = URL.into();
        let key = |names| with_application(tree.path(), names, json!([source]), render_key);
        assert_eq!(key(["a", "x"]) == key(["b", "x"]), is_shared, "{source}");
        assert_ne!(key(["a", "x"]), key(["a", "y"]), "{source}");
        assert!(!seen.contains(&key(["a", "x"])), "{source}");
        seen.push(key(["a", "x"]));
    }
}

#[test]
fn the_gap_of_a_chart_has_its_release_and_namespace() {
    let repository = "https://me:hunter2@charts.invalid";
    let dependency =
        format!("dependencies: [{{name: db, version: ^1, repository: '{repository}'}}]");
    let inflation = format!("helmCharts: [{{name: db, releaseName: shop, repo: '{repository}'}}]");
    let tree = write_tree(&[
        (
            "chart/Chart.yaml",
            &CHART.replace('}', &format!(", {dependency}}}")),
        ),
        ("overlay/kustomization.yaml", &inflation),
    ]);
    for source in [
        json!({"repoURL": repository, "chart": "db"}),
        json!({"repoURL": URL, "path": "chart"}),
        json!({"repoURL": URL, "path": "overlay"}),
    ] {
        let rendered = render(tree.path(), json!([source]));
        assert!(rendered.error.is_none(), "{:#?}", rendered.error);
        let kinds: Vec<GapKind> = rendered.gaps.into_iter().map(|gap| gap.kind).collect();
        let expected = GapKind::Chart {
            name: "db".to_owned(),
            repository: "https://charts.invalid".to_owned(),
            release: Some("shop".to_owned()),
            namespace: Some("sales".to_owned()),
        };
        assert_eq!(kinds, [expected], "{source}");
    }
}

#[test]
fn an_app_that_is_not_rendered_still_has_its_paths() {
    let tree = write_tree(&[("values/db.yaml", "")]);
    let helm = json!({"valueFiles": ["$own/values/db.yaml"]});
    let sources = json!([
        {"repoURL": "https://charts.invalid", "chart": "db", "helm": helm},
        {"repoURL": URL, "ref": "own", "path": "gone"},
    ]);
    let root = paths::real(tree.path());
    let expected = [root.join("gone"), root.join("values/db.yaml")];
    assert_eq!(render(&root, sources).touched, expected.into());
}
