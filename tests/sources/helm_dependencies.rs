//! Charts whose dependencies are not vendored.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use crate::common::*;
use crate::support::*;

fn depending_on(repository: &str) -> String {
    format!(
        "{CHART}dependencies:\n  - {{name: db, version: 1.0.0, repository: \"{repository}\"}}\n"
    )
}

fn two_charts() -> Tree {
    chart_in(
        "app",
        &[
            ("db/Chart.yaml", &CHART.replace("shop", "db")),
            ("db/templates/a.yaml", &yaml("StatefulSet/db")),
        ],
    )
}

/// Serves a directory on loopback until the tests end, to requests that hold a text.
fn serve(directory: PathBuf, required: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let request: String = lines.collect();
            let path = request
                .split(' ')
                .nth(1)
                .unwrap_or_default()
                .trim_start_matches('/');
            let body = std::fs::read(directory.join(path))
                .ok()
                .filter(|_| request.contains(required));
            let status = if body.is_some() {
                "200 OK"
            } else {
                "404 Not Found"
            };
            write!(stream, "HTTP/1.0 {status}\r\n\r\n")
                .and_then(|()| stream.write_all(&body.unwrap_or_default()))
                .ok();
        }
    });
    url
}

fn publish(tree: &Tree, required: &'static str) -> String {
    tool(&tree.path(""), "helm package db --destination served");
    tool(&tree.path(""), "helm repo index served");
    serve(tree.path("served"), required)
}

/// With Helm's own directories in the tree too, so that a write to them shows.
fn render_untouched(tree: &Tree, flags: &[&str]) -> Run {
    let before = contents(tree);
    let mut command = dag(&["render", "app"]);
    command
        .args(flags)
        .current_dir(tree.path(""))
        .env("HELM_CONFIG_HOME", tree.path("home"))
        .env("HOME", tree.path("home"));
    let done = run(&mut command, None);
    assert_eq!(contents(tree), before);
    done
}

#[test]
fn a_local_dependency_is_built_in_a_copy() {
    let tree = two_charts();
    tree.write("app/Chart.yaml", depending_on("file://../db"));
    tree.write("shared/job.yaml", yaml("Job/linked"));
    std::os::unix::fs::symlink("../../shared/job.yaml", tree.path("app/templates/job.yaml"))
        .unwrap();
    assert_eq!(
        names(&render_untouched(&tree, &[]).quiet()),
        ["probe", "db", "linked"]
    );
    tree.write("app/Chart.yaml", depending_on("file://../gone"));
    render_untouched(&tree, &[]).fails(&["helm dependency build failed", "gone", "!mirror"]);
}

#[test]
fn a_locked_dependency_is_fetched_from_its_repository() {
    let tree = two_charts();
    let url = publish(&tree, "GET");
    tree.write("app/Chart.yaml", depending_on(&url));
    tool(
        &tree.path(""),
        "helm dependency update app --repository-config none.yaml --repository-cache cache",
    );
    std::fs::remove_dir_all(tree.path("app/charts")).unwrap();
    tree.write("served/values.yaml", "remote: true");
    let done = render_untouched(&tree, &["--values", &format!("{url}/values.yaml")]).quiet();
    assert_eq!(
        (names(&done), &values(&done)["remote"]),
        (vec!["probe".to_owned(), "db".to_owned()], &true.into())
    );
}

#[test]
fn a_repository_that_helm_knows_keeps_its_name_and_credentials() {
    let tree = two_charts();
    // The Basic credentials `a:b`.
    let url = publish(&tree, "YTpi");
    tree.write("app/Chart.yaml", depending_on(&url));
    render_untouched(&tree, &[]).fails(&["helm dependency build failed"]);
    tree.write(
        "home/repositories.yaml",
        format!("repositories: [{{name: own, url: '{url}', username: a, password: b}}]"),
    );
    for repository in [&url, "@own"] {
        tree.write("app/Chart.yaml", depending_on(repository));
        assert_eq!(names(&render_untouched(&tree, &[])), ["probe", "db"]);
    }
}

#[test]
fn kustomize_downloads_a_bases_chart_into_a_copy() {
    let tree = two_charts();
    tree.write("db/values.yaml", "a: 1");
    let url = publish(&tree, "GET");
    tree.write(
        "app/kustomization.yaml",
        "{resources: [../base], namePrefix: p-}",
    );
    tree.write(
        "base/kustomization.yaml",
        format!("helmCharts: [{{name: db, version: 1.0.0, repo: '{url}'}}]"),
    );
    assert_eq!(
        names(&render_untouched(
            &tree,
            &["--kustomize-build-options", "--enable-helm"]
        )),
        ["p-db"]
    );
}
