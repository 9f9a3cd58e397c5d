//! `plan --all-apps --against`.

use serde_json::{Value, json};

use crate::common::*;

/// `web` needs `zoo`, and both are overlays of `base`. `docs` is an overlay of nothing.
fn repo() -> Repo {
    let repo = Repo::new(&[
        ("root", vec![set("all", &["docs", "web", "zoo"])]),
        ("base", vec![manifest("v1", "ServiceAccount", "runner")]),
        ("docs", vec![config_map("docs")]),
        ("web", vec![user_of("web", "zoo")]),
        ("zoo", vec![config_map("zoo")]),
    ]);
    for (directory, base) in [
        ("base", ""),
        ("docs", ""),
        ("web", ", ../base"),
        ("zoo", ", ../base"),
    ] {
        repo.0.write(
            &format!("{directory}/kustomization.yaml"),
            format!("resources: [all.yaml{base}]\n"),
        );
    }
    commit(&repo);
    repo
}

/// Each as `app action created updated pruned`, and how often Kustomize ran.
fn changes(repo: &Repo) -> (Vec<String>, usize) {
    let run = repo
        .run(&["plan", "--against", "HEAD", "-o", "json", "-vv"])
        .ok();
    let line = |it: &Value| {
        let lists = ["created", "updated", "pruned"]
            .map(|list| Vec::from_iter(items(&it[list]).map(text)).join(","));
        format!(
            "{} {} +{} ~{} -{}",
            text(&it["app"]),
            text(&it["action"]),
            lists[0],
            lists[1],
            lists[2]
        )
    };
    let builds = run.stderr.lines().filter(|line| is_build(line)).count();
    (items(&json_of(&run)["changes"]).map(line).collect(), builds)
}

#[test]
fn a_base_touches_its_overlays_in_order_and_only_they_are_rendered_again() {
    let repo = repo();
    assert_eq!(changes(&repo), (vec![], 3));
    repo.write(
        "base",
        &[manifest("v1", "ServiceAccount", "runner").with("metadata.labels.a", "b")],
    );
    let expected = ["zoo", "web"].map(|app| format!("{app} update + ~ServiceAccount/runner -"));
    assert_eq!(changes(&repo), (expected.to_vec(), 3 + 2));

    let comment = repo
        .run(&["plan", "--against", "HEAD", "-o", "markdown"])
        .ok()
        .stdout;
    assert!(
        comment.contains("web needs zoo (not held)") && !comment.contains("docs"),
        "{comment}"
    );
}

#[test]
fn a_comment_or_another_order_of_keys_touches_nothing() {
    let repo = repo();
    let same =
        "# Docs\nmetadata: {namespace: shared, name: docs}\nkind: ConfigMap\napiVersion: v1\n";
    repo.0.write("docs/all.yaml", same);
    assert_eq!(changes(&repo).0, NOTHING);
}

#[test]
fn apps_that_come_and_go_are_listed_with_their_parent() {
    let repo = repo();
    repo.write("root", &[set("all", &["new", "web", "zoo"])]);
    repo.write("new", &[config_map("new")]);
    let expected = [
        "root update + ~ApplicationSet/all -",
        "new create +ConfigMap/new ~ -",
        "docs delete + ~ -ConfigMap/docs",
    ];
    assert_eq!(changes(&repo).0, expected);
}

#[test]
fn a_file_that_is_added_or_a_directory_that_is_removed_is_seen() {
    let recursive = app("a").with("spec.source.directory.recurse", true);
    let repo = Repo::new(&[
        ("root", vec![recursive]),
        ("a", vec![config_map("a")]),
        ("a/old/deep", vec![config_map("old")]),
    ]);
    commit(&repo);
    std::fs::remove_dir_all(repo.0.path("a/old")).unwrap();
    assert_eq!(changes(&repo).0, ["a update + ~ -ConfigMap/old"]);
    git(&repo, &["checkout", "--", "."]);
    repo.write("a/new/deep", &[config_map("new")]);
    assert_eq!(changes(&repo).0, ["a update +ConfigMap/new ~ -"]);
}

#[test]
fn a_chart_that_is_not_read_is_touched_by_its_version_and_its_values() {
    let db = |version: &str| {
        let helm = json!({"valueFiles": ["$values/values/db.yaml"]});
        let chart = json!({"repoURL": "https://charts.example.com", "chart": "db", "targetRevision": version, "helm": helm});
        app("db").with("spec.source", Value::Null).with(
            "spec.sources",
            json!([chart, {"repoURL": URL, "ref": "values"}]),
        )
    };
    let repo = Repo::new(&[("root", vec![db("1.0.0")])]);
    repo.0.write("values/db.yaml", "size: 1\n");
    commit(&repo);
    let flags = || {
        let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
        let of_db = items(&plan["changes"])
            .find(|it| it["app"] == "db")
            .cloned();
        of_db.map(|it| json!([it["applicationChanges"], it["unreadMayChange"]]))
    };
    repo.0.write("values/other.yaml", "size: 1\n");
    assert_eq!(flags(), None);
    repo.write("root", &[db("2.0.0")]);
    assert_eq!(flags(), Some(json!([true, false])));
    repo.write("root", &[db("1.0.0")]);
    repo.0.write("values/db.yaml", "size: 2\n");
    assert_eq!(flags(), Some(json!([false, true])));
}

#[test]
fn an_unknown_revision_is_an_error_that_a_comment_shows() {
    let repo = repo();
    repo.run(&["plan", "--against", "nope"])
        .fails(&["`nope` can't be read as a git revision"]);
    let comment = repo.run(&["plan", "--against", "nope", "-o", "markdown"]);
    assert!(comment.code == Some(1) && comment.stdout.contains("git revision"));
}

#[test]
fn neither_a_hook_nor_an_object_with_prune_false_is_pruned() {
    let kept = config_map("kept").annotated("argocd.argoproj.io/sync-options", "Prune=false");
    let objects = vec![
        config_map("stays"),
        config_map("gone"),
        kept,
        config_map("hook").hook("PreSync"),
    ];
    let repo = Repo::new(&[("root", vec![app("web")]), ("web", objects)]);
    commit(&repo);
    repo.write("web", &[config_map("stays")]);
    let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
    assert_eq!(plan["changes"][0]["pruned"], json!(["ConfigMap/gone"]));
    assert_eq!(plan["changes"][0]["kept"], json!(["ConfigMap/kept"]));
}
