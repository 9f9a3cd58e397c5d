//! What a record of the controller can't show: findings, work trees and Secrets.

use super::common::*;
use crate::appset::{Cluster, expand};
use crate::finding::{Code, Severity};

#[test]
fn a_generator_that_needs_a_server_is_named_and_the_others_go_on() {
    for kind in [
        "scmProvider",
        "pullRequest",
        "plugin",
        "clusterDecisionResource",
    ] {
        let alone = format!("{{{kind}: {{any: thing}}}}");
        let merged = format!("{{merge: {{mergeKeys: [id], generators: [{ONE}, {alone}]}}}}");
        for generator in [&alone, &matrix(ONE, &alone), &merged] {
            let generators = format!("{generator}, {}", list("id", 1));
            let expansion = expand_in(&set(&generators, "{{.id}}"), None);
            assert_eq!(names(&expansion), ["x0"]);
            assert!(!expansion.is_whole);
            assert_finding(&expansion, Severity::Warning, Code::NotExpanded, 4, kind);
        }
    }
}

#[test]
fn a_function_that_is_not_evaluated_costs_only_the_apps_that_call_it() {
    let name = r#"{{if eq .id "x1"}}one{{else}}{{randAlpha 3}}{{end}}"#;
    let expansion = expand_in(&set(&list("id", 3), name), None);
    assert_eq!(names(&expansion), ["one"]);
    assert!(!expansion.is_whole);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        7,
        "`randAlpha`",
    );
}

#[test]
fn a_repository_that_cant_be_had_is_named() {
    let git = "{git: {repoURL: there, revision: HEAD, files: [{path: a}]}}";
    let expansion = expand_in(&set(git, "a"), None);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        4,
        "there is far",
    );
}

#[test]
fn a_refusal_points_at_its_cause() {
    for (text, line, words) in [
        (set(ONE, "{{.id | lowr}}"), 7, "did you mean `lower`"),
        (set("{matrix: {generators: []}}", "a"), 4, "two generators"),
        (
            set(ONE, "a").replace("default", "1"),
            8,
            "project` must be text",
        ),
        (
            "metadata: {name: demo}\nspec: []\n".to_owned(),
            2,
            "must be a mapping",
        ),
    ] {
        let expansion = expand_in(&text, None);
        assert!(!expansion.is_whole);
        assert_finding(&expansion, Severity::Error, Code::BadSet, line, words);
    }
}

#[test]
fn without_cluster_secrets_a_missing_label_is_no_error() {
    let expansion = expand_in(
        &set("{clusters: {}}", "{{upper .metadata.labels.env}}"),
        None,
    );
    assert!(expansion.uses_clusters);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        7,
        "cluster Secrets",
    );
    assert!(!expand_in(&set(ONE, "a"), None).uses_clusters);
}

#[test]
fn a_secret_for_argo_cds_own_cluster_replaces_the_implicit_one_and_shows_no_values() {
    let secret = document(
        "apiVersion: v1
kind: Secret
metadata:
  labels: {argocd.argoproj.io/secret-type: cluster}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}
data:
  name: aHVi
  server: aHVudGVyMg==
stringData: {server: 'https://kubernetes.default.svc', config: hunter2}
",
    );
    let clusters = [Cluster::from_secret(secret.root()).unwrap()];
    assert!(!format!("{clusters:?}").contains("hunter2"));
    let set = document(&set("{clusters: {}}", "{{.name}}"));
    let expansion = expand(
        set.root(),
        &clusters,
        &crate::appset::Checkouts::new(|_, _| Err(String::new())),
    );
    assert_eq!(names(&expansion), ["hub"]);
}

#[test]
fn a_skimmed_mapping_is_read() {
    let text = set("\n", "{{.data.a.b}}").replace(
        "[\n]",
        "
  - list:
      elements:
      - data:
          a:
            b: deep
          c: d",
    );
    assert_eq!(names(&expand_in(&text, None)), ["deep"]);
}

#[cfg(unix)]
#[test]
fn a_work_tree_counts_as_it_would_be_committed() {
    use std::fs;
    use std::process::Command;

    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().join("checkout");
    let git = |args: &[&str]| {
        let output = Command::new("git").current_dir(&root).args(args).output();
        assert!(output.unwrap().status.success());
    };
    for name in ["tracked", "forced", "deleted", "new", "ignored"] {
        fs::create_dir_all(root.join(name)).unwrap();
        fs::write(root.join(name).join("app.yaml"), "{}").unwrap();
    }
    fs::write(root.join(".gitignore"), "ignored\nforced\n").unwrap();
    git(&["init"]);
    git(&["add", "--force", "tracked", "forced", "deleted"]);
    fs::remove_file(root.join("deleted/app.yaml")).unwrap();

    let expand_git = |field: &str, pattern: &str| {
        let git = format!("{{git: {{repoURL: a, revision: b, {field}: [{{path: '{pattern}'}}]}}}}");
        expand_in(&set(&git, "{{.path.basename}}"), Some(&root))
    };
    let wanted = ["forced", "new", "tracked"];
    assert_eq!(names(&expand_git("directories", "*")), wanted);
    let files = expand_git("files", "*.yaml");
    assert_eq!(names(&files), wanted);
    assert_eq!(
        files.touched,
        wanted.map(|name| root.join(name).join("app.yaml")).into()
    );

    fs::write(directory.path().join("outside.yaml"), "{}").unwrap();
    std::os::unix::fs::symlink("../outside.yaml", root.join("link.yaml")).unwrap();
    let linked = expand_git("files", "*.yaml");
    assert_eq!(names(&linked), [""; 0]);
    assert_finding(
        &linked,
        Severity::Warning,
        Code::NotExpanded,
        4,
        "leads out of",
    );
}
