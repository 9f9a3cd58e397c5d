//! A local chart is rendered, or refused, as it is for one app.

use std::process::Command;

use serde_json::json;

use crate::common::*;
use crate::support::run;

fn write_chart(repo: &Repo, name: &str, version: &str, rest: &str) {
    let chart = format!("apiVersion: v2\nname: {name}\nversion: {version}\n{rest}");
    repo.0.write(&format!("{name}/Chart.yaml"), chart);
}

/// The chart `web`, which depends on a version of the chart `db` beside it.
fn write_dependent(repo: &Repo, version: &str) {
    let dependency = json!({"name": "db", "version": version, "repository": "file://../db"});
    write_chart(
        repo,
        "web",
        "1.0.0",
        &format!("dependencies: [{dependency}]"),
    );
}

fn two_charts() -> Repo {
    let repo = Repo::new(&[
        ("root", vec![app("web")]),
        ("db/templates", vec![config_map("db")]),
    ]);
    write_chart(&repo, "db", "1.0.0", "");
    write_dependent(&repo, "1.0.0");
    repo
}

#[track_caller]
fn is_refused_both_ways(repo: &Repo, words: &str) {
    assert_eq!(repo.0.run(&["check", "web"]).code, Some(1));
    let findings = repo.findings(&[]);
    assert!(
        findings[0].starts_with("error renderer: web: "),
        "{findings:?}"
    );
    assert!(findings[0].contains(words), "{findings:?}");
}

#[test]
fn a_lock_file_must_be_in_step_with_the_chart() {
    let repo = two_charts();
    let mut helm = Command::new("helm");
    helm.args(["dependency", "update", "--skip-refresh", "web"]);
    run(helm.current_dir(repo.0.path("")), None).ok();
    std::fs::remove_dir_all(repo.0.path("web/charts")).unwrap();
    assert_eq!(repo.findings(&[]), NOTHING);

    write_chart(&repo, "db", "1.1.0", "");
    write_dependent(&repo, "1.1.0");
    is_refused_both_ways(&repo, "Chart.lock");
}

#[test]
fn a_local_dependency_must_have_the_version_that_is_asked_for() {
    let repo = two_charts();
    write_chart(&repo, "db", "2.0.0", "");
    is_refused_both_ways(&repo, "has version 2.0.0");
}

#[test]
fn values_that_are_named_like_skimmed_fields_reach_helm_whole() {
    for key in [
        "data",
        "binaryData",
        "stringData",
        "schema",
        "openAPIV3Schema",
    ] {
        let values = json!({"persistence": {key: {"name": "hello"}}});
        let web = app("web").with("spec.source.helm.valuesObject", values);
        let named = config_map(&format!("{{{{ .Values.persistence.{key}.name }}}}"));
        let repo = Repo::new(&[("root", vec![web]), ("web/templates", vec![named])]);
        write_chart(&repo, "web", "1.0.0", "");
        assert_eq!(
            app_of(&repo.plan(), "web")["objects"][0]["name"],
            "hello",
            "{key}"
        );
    }
}
