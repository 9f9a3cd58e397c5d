//! What `check --all-apps` says, and how gravely.

use serde_json::{Value, json};

use crate::common::*;

/// The apps `a`, `b` and `c` each have a ConfigMap of their name.
fn repo(root: Vec<Value>) -> Repo {
    let own = |name| (name, vec![config_map(name)]);
    Repo::new(&[("root", root), own("a"), own("b"), own("c")])
}

#[test]
fn a_declared_cycle_is_an_error_with_each_line_also_through_a_gate() {
    let after = |name, on| app(name).annotated(DEPENDS_ON, on);
    let repo = repo(vec![after("a", "b"), after("b", "c"), after("c", "a")]);
    let found = repo.findings(&[]);
    assert!(
        found.len() == 1 && found[0].starts_with("error cycle: "),
        "{found:?}"
    );
    assert!(
        ["a -> b", "b -> c", "c -> a"]
            .iter()
            .all(|step| found[0].contains(step))
    );
    let report = json_of(&repo.run(&["check", "-o", "json"]));
    let files: Vec<&str> = items(&report["findings"][0]["places"])
        .map(|it| text(&it["file"]))
        .collect();
    assert_eq!(files, ["root/all.yaml"; 3]);
    assert_eq!(repo.run(&["plan"]).code, Some(1));

    repo.write("root", &[after("a", "b"), app("b").with_plugin()]);
    repo.write(
        "b",
        &[config_map("b").annotated("argocd-dag/wait-for", "Application/argocd/a")],
    );
    assert_eq!(
        repo.findings(&[]),
        ["error cycle: dependency cycle: a -> b -> a"]
    );
}

#[test]
fn gates_on_each_others_early_objects_are_no_cycle() {
    let repo = repo(vec![app("a").with_plugin(), app("b").with_plugin()]);
    for (own, other) in [("a", "b"), ("b", "a")] {
        let waiter = user_of(own, other)
            .annotated("argocd-dag/wait-for", &format!("ConfigMap/shared/{other}"));
        repo.write(own, &[config_map(own), waiter.in_wave(5)]);
    }
    assert_eq!(repo.needs(), ["a > b: first-sync", "b > a: first-sync"]);
    assert_eq!(repo.run(&["check"]).code, Some(0));
}

#[test]
fn a_dependency_on_a_later_wave_is_reversed() {
    let repo = repo(vec![
        app("a").annotated(DEPENDS_ON, "b"),
        app("b").in_wave(1),
    ]);
    assert_eq!(repo.needs(), ["a > b: reversed"]);
    let message = "reversed-need: a needs b, which is made to wait for a";
    assert_eq!(repo.findings(&[]), [format!("warning {message}")]);
    assert_eq!(repo.findings(&["--strict"]), [format!("error {message}")]);
    assert_eq!(repo.findings(&["--allow", "reversed-need"]), NOTHING);
    assert_eq!(repo.run(&["check"]).code, Some(0));
    assert_eq!(repo.run(&["check", "--strict"]).code, Some(1));
}

#[test]
fn a_missing_dependency_of_a_sets_apps_is_one_error_in_its_template() {
    let annotations = json!({DEPENDS_ON: "databse"});
    let apps = set("all", &["a", "b"]).with("spec.template.metadata.annotations", annotations);
    let repo = repo(vec![apps.clone()]);
    let report = json_of(&repo.run(&["check", "-o", "json"]));
    let [finding] = report["findings"].as_array().unwrap().as_slice() else {
        panic!("{report}")
    };
    assert_eq!(
        (text(&finding["severity"]), text(&finding["code"])),
        ("error", "missing-reference")
    );
    assert_eq!(finding["apps"], json!(["a", "b"]));
    assert_eq!(finding["places"][0]["file"], "root/all.yaml");

    // An app that was not read may hold it.
    let unread = app("c").with("spec.source.repoURL", "https://git.example.com/other.git");
    repo.write("root", &[apps, unread]);
    assert!(repo.findings(&[])[0].starts_with("warning missing-reference"));
}

#[test]
fn a_declaration_of_a_manual_app_is_for_sync() {
    for (key, value) in [(DEPENDS_ON, "b"), ("argocd-dag/infer-apps", "true")] {
        let declaring = app("a").annotated(key, value).manual();
        let found = repo(vec![declaring, app("b")]).findings(&[]);
        assert!(found.is_empty(), "{found:?}");
    }
}

#[test]
fn a_declaration_that_nothing_enforces_is_a_warning() {
    let declaring = || app("a").annotated(DEPENDS_ON, "b");
    let cases = [
        (
            declaring().annotated("argocd-dag/hold", "false"),
            "keeps the controller off",
        ),
        (
            app("a").with("spec.dependsOn", json!(["b"])),
            "drops `spec.dependsOn`",
        ),
        (
            app("a").annotated(DEPENDS_ON, "b, Secret/db"),
            "renders the parent without the plugin",
        ),
    ];
    for (a, words) in cases {
        let found = repo(vec![a, app("b")]).findings(&[]);
        let is_it = found.len() == 1
            && found[0].starts_with("warning unenforced")
            && found[0].contains(words);
        assert!(is_it, "{found:?}");
    }

    let repo = repo(vec![app("a")]);
    repo.write(
        "a",
        &[config_map("a"), config_map("b").annotated(DEPENDS_ON, "a")],
    );
    let found = repo.findings(&[]);
    assert!(
        found.len() == 1 && found[0].contains("without the plugin"),
        "{found:?}"
    );
    repo.write("root", &[app("a").with_plugin()]);
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn a_dependency_on_an_object_is_no_warning_if_it_is_optional_or_the_plugin_renders_the_parent() {
    let optional = repo(vec![app("a").annotated(DEPENDS_ON, "Secret/db?")]);
    assert_eq!(optional.findings(&[]), NOTHING);

    let repo = repo(vec![app("parent").with_plugin()]);
    let child = app("a").annotated(DEPENDS_ON, "ConfigMap/env");
    repo.write("parent", &[child, config_map("env")]);
    repo.write("a", &[config_map("a")]);
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn an_object_of_two_apps_is_a_warning_unless_it_is_a_hook_or_in_two_clusters() {
    let repo = repo(vec![app("a"), app("b")]);
    repo.write("b", &[config_map("a")]);
    assert_eq!(
        repo.findings(&[]),
        ["warning shared-object: a and b both own ConfigMap/shared/a"]
    );

    let allowing = |name| app(name).annotated("argocd-dag/allow", "shared-object");
    repo.write("root", &[allowing("a"), allowing("b")]);
    assert_eq!(repo.findings(&[]), NOTHING);
    repo.write(
        "root",
        &[
            app("a"),
            app("b").with("spec.destination.server", "https://edge.example.com"),
        ],
    );
    assert_eq!(repo.findings(&[]), NOTHING);
    repo.write("root", &[app("a"), app("b")]);
    repo.write(
        "b",
        &[config_map("a").annotated("argocd.argoproj.io/hook", "PreSync")],
    );
    assert_eq!(repo.findings(&[]), NOTHING);

    repo.write("root", &[set("one", &["a"]), set("two", &["a"])]);
    let twice =
        "warning shared-object: ApplicationSet/one and ApplicationSet/two both make Application/a";
    assert_eq!(repo.findings(&[]), [twice]);
}

#[test]
fn needs_that_nothing_holds_are_one_note_a_provider_and_a_loop_is_another() {
    let repo = repo(vec![app("a"), app("b"), app("c")]);
    repo.write("b", &[config_map("b"), user_of("b", "a")]);
    repo.write("c", &[user_of("c", "a")]);
    assert_eq!(
        repo.findings(&[]),
        ["note unheld-need: b and c need a, and nothing makes them wait"]
    );
    repo.write("a", &[config_map("a"), user_of("a", "b")]);
    assert_eq!(
        repo.findings(&[])[2],
        "note need-loop: a and b need each other"
    );
    assert_eq!(repo.run(&["check", "--strict"]).code, Some(0));
}

#[test]
fn a_broken_app_is_one_finding_that_fails_only_check() {
    let repo = repo(vec![app("a"), app("b"), app("c"), app("gone")]);
    repo.0.write(
        "a/all.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n---\nkind: [\n",
    );
    repo.write("c", &[user_of("c", "b")]);
    let found = repo.findings(&[]);
    let starts = [
        "error syntax: a: ",
        "error unreadable: gone: ",
        "note unheld-need: c needs b",
    ];
    assert_eq!(found.len(), 3, "{found:?}");
    assert!(
        found
            .iter()
            .zip(starts)
            .all(|(line, start)| line.starts_with(start)),
        "{found:?}"
    );
    assert_eq!(repo.run(&["check"]).code, Some(1));

    let plan = repo
        .run(&["plan", "-o", "json"])
        .ok()
        .says(&["warning[syntax]"]);
    assert_eq!(app_of(&json_of(&plan), "gone")["rendered"], "no");
    assert_eq!(repo.run(&["plan", "--strict"]).code, Some(1));
}

#[test]
fn so_is_a_set_that_argo_cd_refuses_and_a_missing_dependency() {
    let bad_set = set("bad", &["b"]).with("spec.goTemplate", true);
    for faulty in [bad_set, app("b").annotated(DEPENDS_ON, "nobody")] {
        let repo = repo(vec![app("a"), faulty]);
        assert_eq!(repo.run(&["check"]).code, Some(1));
        assert!(
            repo.run(&["plan"])
                .ok()
                .says(&["warning["])
                .stdout
                .contains("  a ")
        );
    }
}

#[test]
fn the_only_app_of_a_root_set_may_be_broken_too() {
    let repo = repo(Vec::new());
    repo.0.write("root.yaml", set("all", &["gone"]).to_string());
    assert_eq!(app_of(&repo.plan(), "gone")["rendered"], "no");
}

#[test]
fn the_hazards_within_each_app_are_reported_under_its_name() {
    let repo = repo(vec![app("a")]);
    repo.write("a", &[config_map("a").in_wave(1), user_of("web", "a")]);
    let found = repo.findings(&[]);
    assert!(
        found.len() == 1 && found[0].starts_with("warning wave-hazard: a: "),
        "{found:?}"
    );
}

#[test]
fn an_unread_chart_does_not_excuse_a_missing_dependency() {
    let repo = Repo::new(&[
        (
            "root",
            vec![app("web").needs("typo"), chart_app("chart", "app-template")],
        ),
        ("web", vec![config_map("web")]),
    ]);
    let findings = repo.findings(&[]);
    assert!(
        findings[0].starts_with("error missing-reference"),
        "{findings:?}"
    );
}

#[test]
fn a_reference_to_another_namespace_is_followed_only_with_the_setting() {
    let web = app("web").with("metadata.namespace", "team").needs("db");
    let repo = Repo::new(&[
        ("root", vec![app("db"), web]),
        ("db", vec![config_map("db")]),
        ("web", vec![config_map("web")]),
    ]);
    let check = repo.run(&["check"]).ok();
    assert!(
        check.stdout.contains("warning[bad-reference]"),
        "{}",
        check.stdout
    );
    assert!(check.stdout.contains("cross-namespace"), "{}", check.stdout);
    assert_eq!(repo.needs(), NOTHING);

    assert_eq!(repo.findings(&["--cross-namespace"]), NOTHING);
    let plan = json_of(&repo.run(&["plan", "-o", "json", "--cross-namespace"]).ok());
    assert_eq!(needs_of(&plan), ["web > db: always"]);
}
