//! What no command shows: the paths that a render reports as its own, and renders side by side.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::{env, fs, thread};

use tempfile::TempDir;

use super::checkout::Checkout;
use super::context::{AppSource, Definition};
use super::one_source::{Rendered, render};
use crate::settings::OperatorSettings;
use crate::system::paths;

pub fn write_tree(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = directory.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    directory
}

fn render_cleanly(directory: &Path, definition: Definition) -> Rendered {
    let source = AppSource {
        definition,
        ..AppSource::default()
    };
    let operator = OperatorSettings::from_variables(&BTreeMap::new(), env::temp_dir());
    let rendered = render(&Checkout::local(directory), &source, &operator);
    assert!(rendered.findings.is_empty(), "{:#?}", rendered.findings);
    rendered
}

/// Renders the `app` directory of a checkout, from an Application beside it.
fn render_application(name: &str, checkout: &Path, start: &Barrier) -> Rendered {
    let manifest = format!(
        "kind: Application\n\
         metadata: {{name: {name}}}\n\
         spec: {{destination: {{namespace: {name}-ns}}, source: {{path: app}}}}"
    );
    fs::write(checkout.join("application.yaml"), manifest).unwrap();
    start.wait();
    let definition = Definition::ApplicationFile {
        path: "application.yaml".into(),
        source_position: None,
    };
    render_cleanly(checkout, definition)
}

#[test]
fn two_apps_render_at_once_from_directories_of_their_own() {
    // Both have the same relative paths, none of which is in the working directory.
    assert!(!Path::new("app").exists());
    let shop = write_tree(&[
        (
            "app/.argocd-dag.yaml",
            "helm: {valueFiles: [/prod.yaml]}\nstrict: true",
        ),
        (
            "app/Chart.yaml",
            "{apiVersion: v2, name: shop, version: 1.0.0}",
        ),
        (
            "app/templates/a.yaml",
            "text: {{ .Release.Name }} in {{ .Values.tier }}",
        ),
        ("prod.yaml", "tier: prod"),
    ]);
    let blog = write_tree(&[
        (
            "app/.argocd-dag.yaml",
            "directory: {jsonnet: {extVars: {app: $ARGOCD_APP_NAME}}}",
        ),
        (
            "app/a.jsonnet",
            "{text: std.extVar('app') + importstr '../tier'}",
        ),
        ("tier", " in test"),
    ]);

    let start = Barrier::new(2);
    let (first, second) = thread::scope(|scope| {
        let first = scope.spawn(|| render_application("shop", shop.path(), &start));
        let second = scope.spawn(|| render_application("blog", blog.path(), &start));
        (first.join().unwrap(), second.join().unwrap())
    });

    assert_eq!(first.inputs[0].name, "app/templates/a.yaml (rendered)");
    assert!(String::from_utf8_lossy(&first.inputs[0].bytes).contains("shop in prod"));
    assert_eq!(first.settings.context.namespace.as_deref(), Some("shop-ns"));
    assert!(first.settings.order.strict);
    assert_all_within(&first, shop.path());

    assert_eq!(second.inputs[0].name, "app/a.jsonnet (rendered)");
    assert!(String::from_utf8_lossy(&second.inputs[0].bytes).contains("blog in test"));
    assert_eq!(
        second.settings.context.namespace.as_deref(),
        Some("blog-ns")
    );
    assert!(!second.settings.order.strict);
    assert_all_within(&second, blog.path());
}

fn assert_all_within(rendered: &Rendered, directory: &Path) {
    let directory = paths::real(directory);
    for path in &rendered.touched {
        assert!(paths::real(path).starts_with(&directory), "{path:?}");
    }
}

/// Renders an Application with this source, and checks that each file is reported, itself or by
/// its directory, and that a file which nothing uses is not.
fn every_file_is_touched(source: &str, files: &[(&str, &str)]) {
    let application = format!(
        "kind: Application\nmetadata: {{name: shop}}\n\
         spec:\n  source: {{path: apps/shop, {source}}}\n"
    );
    let used = [files, &[("app.yaml", &application)]].concat();
    let tree = write_tree(&[used.as_slice(), &[("unused/file", "")]].concat());
    let root = paths::real(tree.path());
    let definition = Definition::ApplicationFile {
        path: PathBuf::from("app.yaml"),
        source_position: None,
    };
    let rendered = render_cleanly(&root, definition);

    let touched: Vec<PathBuf> = rendered
        .touched
        .iter()
        .map(|path| paths::real(path))
        .collect();
    let is_reported = |file: &str| {
        let file = root.join(file);
        touched
            .iter()
            .any(|path| *path == file || Some(path.as_path()) == file.parent())
    };
    for (file, _) in used {
        assert!(is_reported(file), "{file} is not in {touched:#?}");
    }
    assert!(!is_reported("unused/file"), "{touched:#?}");
    assert_all_within(&rendered, &root);
}

#[test]
fn touched_paths_of_a_chart() {
    let chart = "{apiVersion: v2, name: shop, version: 1.0.0, \
                 dependencies: [{name: db, version: 1.0.0, repository: 'file://../../db'}]}";
    every_file_is_touched(
        "helm: {valueFiles: [/values/a.yaml, '../../more/**/*.yaml'], \
         fileParameters: [{name: a, path: /texts/a}]}",
        &[
            ("apps/shop/Chart.yaml", chart),
            ("apps/shop/templates/deep/a.yaml", ""),
            (
                "db/Chart.yaml",
                "{apiVersion: v2, name: db, version: 1.0.0}",
            ),
            ("db/templates/a.yaml", ""),
            ("values/a.yaml", ""),
            ("more/deep/a.yaml", ""),
            ("texts/a", ""),
        ],
    );
}

#[test]
fn touched_paths_of_an_overlay() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    every_file_is_touched(
        "kustomize: {components: [../../part], patches: [{path: patches/a.yaml}]}",
        &[
            ("apps/shop/kustomization.yaml", "resources: [../../base]"),
            ("apps/shop/patches/a.yaml", map),
            ("base/kustomization.yaml", "resources: [deep/a.yaml]"),
            ("base/deep/a.yaml", map),
            (
                "part/kustomization.yaml",
                "{kind: Component, secretGenerator: [{name: s, files: [key=texts/a]}]}",
            ),
            ("part/texts/a", ""),
        ],
    );
}

#[test]
fn touched_paths_of_jsonnet() {
    every_file_is_touched(
        "directory: {jsonnet: {libs: [vendor]}}",
        &[
            ("apps/shop/main.jsonnet", "import 'lib/a.libsonnet'"),
            (
                "vendor/lib/a.libsonnet",
                "std.parseJson(importstr '../../texts/a')",
            ),
            ("texts/a", "[]"),
        ],
    );
}
