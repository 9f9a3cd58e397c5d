//! `plan --all-apps --against -o markdown`.

use serde_json::{Value, json};

use crate::common::*;

fn comment(repo: &Repo) -> String {
    repo.run(&["plan", "--against", "HEAD", "-o", "markdown"])
        .ok()
        .stdout
}

#[test]
fn it_starts_with_what_breaks_and_then_has_the_fields_and_charts_but_no_old_finding() {
    let db =
        |version: &str| chart_app("db", "postgres").with("spec.source.targetRevision", version);
    let old_fault = config_map("old").hook("PreSink");
    let repo = Repo::committed(&[
        ("root", vec![db("1.0.0"), app("platform"), app("web")]),
        ("platform", vec![config_map("env")]),
        ("web", vec![user_of("web", "env"), old_fault.clone()]),
    ]);
    repo.write("root", &[db("2.0.0"), app("platform"), app("web")]);
    repo.write("platform", &[config_map("env-v2")]);
    repo.write(
        "web",
        &[user_of("web", "env").with("spec.replicas", 3), old_fault],
    );
    insta::assert_snapshot!(comment(&repo));

    let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
    let of = |app: &str| {
        items(&plan["changes"])
            .find(|change| change["app"] == app)
            .unwrap()
    };
    assert_eq!(
        of("db")["charts"],
        json!([{"name": "postgres", "from": "1.0.0", "to": "2.0.0"}])
    );
    assert_eq!(
        of("web")["fields"],
        json!({"Deployment/web": ["spec.replicas"]})
    );
}

#[test]
fn the_versions_of_a_dependency_and_of_an_inflated_chart_are_given() {
    let repo = Repo::new(&[("root", vec![app("overlay"), app("umbrella")])]);
    let write = |version: &str| {
        let dependency = json!({"name": "redis", "repository": "https://charts.example.com", "version": version});
        let chart = json!({"apiVersion": "v2", "name": "umbrella", "version": "1.0.0", "dependencies": [dependency]});
        repo.0.write("umbrella/Chart.yaml", chart.to_string());
        let inflated =
            json!({"name": "nats", "repo": "https://charts.example.com", "version": version});
        repo.0.write(
            "overlay/kustomization.yaml",
            json!({"helmCharts": [inflated]}).to_string(),
        );
    };
    write("1.0.0");
    commit(&repo);
    write("1.1.0");
    let comment = comment(&repo);
    for chart in ["redis", "nats"] {
        assert!(
            comment.contains(&format!("chart {chart} 1.0.0 → 1.1.0")),
            "{comment}"
        );
    }
}

/// What the comment says of the order of `db` and `web`, which needs it, when both change through
/// their Applications or else in their own files.
fn order(db_wave: i64, through_parent: bool) -> &'static str {
    let apps = |label: &str| {
        let labelled = |app: Value| app.with("spec.source.kustomize.commonAnnotations.rev", label);
        [labelled(app("db").in_wave(db_wave)), labelled(app("web"))]
    };
    let repo = Repo::new(&[
        ("root", apps("1").to_vec()),
        ("db", vec![config_map("db")]),
        ("web", vec![user_of("web", "db")]),
    ]);
    for directory in ["db", "web"] {
        repo.0.write(
            &format!("{directory}/kustomization.yaml"),
            "resources: [all.yaml]\n",
        );
    }
    commit(&repo);
    if through_parent {
        repo.write("root", &apps("2"));
    } else {
        repo.write("db", &[config_map("db").with("data.a", "b")]);
        repo.write("web", &[user_of("web", "db").with("spec.replicas", 2)]);
    }
    let comment = comment(&repo);
    let said = ["in either order", "in the wrong order"]
        .into_iter()
        .find(|it| comment.contains(it));
    said.unwrap_or("nothing")
}

#[test]
fn a_parents_waves_order_only_what_changes_through_it() {
    assert_eq!(order(-1, true), "nothing");
    assert_eq!(order(0, true), "in either order");
    assert_eq!(order(1, true), "in the wrong order");
    assert_eq!(order(-1, false), "in either order");
}

#[test]
fn a_child_that_changes_through_its_parent_does_not_race_with_it() {
    let child = |path: &str| app("web").with("spec.source.path", path);
    let repo = Repo::committed(&[
        ("root", vec![config_map("env"), child("v1")]),
        ("v1", vec![user_of("web", "env")]),
        ("v2", vec![user_of("web", "env").with("spec.replicas", 2)]),
    ]);
    let changed = config_map("env").with("data.a", "b");
    repo.write("root", &[changed.clone(), child("v2")]);
    assert!(!comment(&repo).contains("order:"));
    repo.write("root", &[changed, child("v1")]);
    repo.write("v1", &[user_of("web", "env").with("spec.replicas", 3)]);
    assert!(comment(&repo).contains("in either order:\n- web needs root"));
}

#[test]
fn it_fits_a_comment_however_much_breaks() {
    let names = Vec::from_iter((0..300).map(|it| format!("{}-{it}", "long".repeat(40))));
    let users = names.iter().map(|name| user_of(name, name));
    let repo = Repo::committed(&[
        ("root", vec![app("platform"), app("web")]),
        (
            "platform",
            names.iter().map(|name| config_map(name)).collect(),
        ),
        ("web", users.collect()),
    ]);
    repo.write("platform", &[config_map("other")]);
    let comment = comment(&repo);
    assert!(
        comment.len() < 65_000 && comment.contains("more, which `argocd-dag check -o json` lists")
    );
    assert!(comment.contains("### Sync plan"));
}
