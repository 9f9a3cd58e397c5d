//! Which paths a render reports as its own, which no command prints.

use std::path::PathBuf;

use super::{Request, paths};

/// Renders `app.yaml`, and checks that each file is reported, itself or by its directory, but `unused/file`.
fn every_file_is_touched(source: &str, files: &[(&str, &str)]) {
    let temporary = tempfile::tempdir().unwrap();
    let root = paths::real(temporary.path());
    let application = format!(
        "kind: Application\nmetadata: {{name: shop}}\nspec:\n  source: {{path: apps/shop, {source}}}\n"
    );
    let files = [files, &[("app.yaml", &application)]].concat();
    for (path, content) in files.iter().chain(&[("unused/file", "")]) {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), content).unwrap();
    }
    let mut findings = Vec::new();
    let (_, _, touched) = Request {
        application: Some(root.join("app.yaml")),
        ..Request::default()
    }
    .load(&mut findings);
    assert!(findings.is_empty(), "{findings:#?}");
    let touched: Vec<PathBuf> = touched.iter().map(|path| paths::real(path)).collect();
    let covered = |path| {
        root.join(path)
            .ancestors()
            .take(2)
            .any(|path| touched.iter().any(|one| one == path))
    };
    assert_eq!(
        files
            .iter()
            .map(|file| file.0)
            .filter(|path| !covered(*path))
            .collect::<Vec<_>>(),
        [""; 0]
    );
    assert!(
        !covered("unused/file") && touched.iter().all(|path| path.starts_with(&root)),
        "{touched:#?}"
    );
}

#[test]
fn of_a_chart() {
    let chart = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'file://../../db'}]}";
    every_file_is_touched(
        "helm: {valueFiles: [/values/a.yaml, '../../more/**/*.yaml'], fileParameters: [{name: a, path: /texts/a}]}",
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
fn of_an_overlay() {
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
fn of_jsonnet() {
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
