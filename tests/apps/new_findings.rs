//! Which findings `--against` takes for new, and which findings are merged into one.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::object;

fn misspelt(name: &str) -> Value {
    config_map(name).hook("PreSink")
}

#[test]
fn what_was_already_so_is_one_count_and_fails_nothing() {
    let repo = Repo::committed(&[
        ("root", vec![app("gone"), app("web"), misspelt("root")]),
        ("web", vec![misspelt("a")]),
    ]);
    assert_eq!(repo.findings(&[]).len(), 3);
    // The old finding moves to another line.
    repo.write("web", &[config_map("first"), misspelt("a")]);
    let said = repo
        .run(&["check", "--against", "HEAD", "--strict"])
        .ok()
        .stdout;
    assert!(
        said.ends_with("3 findings that `HEAD` has too are not shown.\n"),
        "{said}"
    );
    let report = json_of(&repo.run(&["check", "--against", "HEAD", "-o", "json"]));
    assert_eq!(
        (&report["findings"], &report["oldFindings"]),
        (&json!([]), &json!(3))
    );

    repo.write("web", &[misspelt("a"), misspelt("b")]);
    let findings = repo.findings(&["--against", "HEAD", "--strict"]);
    assert!(
        findings.len() == 1 && findings[0].starts_with("error bad-hook: web: ConfigMap/b "),
        "{findings:?}"
    );
    let alone = |more: &[&str]| {
        repo.0
            .run(&[&["check", "web", "--against", "HEAD", "-o", "json"], more].concat())
    };
    assert_eq!(findings_of(&alone(&[])).len(), 1);
    assert!(findings_of(&alone(&["--strict"]))[0].starts_with("error bad-hook: ConfigMap/b "));
}

#[test]
fn a_second_missing_dependency_or_a_second_broken_set_is_new() {
    let broken_set = |name: &str| set(name, &["a"]).with("spec.goTemplate", true);
    let repo = Repo::committed(&[
        ("root", vec![app("web").needs("one"), broken_set("first")]),
        ("web", vec![config_map("web")]),
    ]);
    repo.write(
        "root",
        &[
            app("web").needs("one, two"),
            broken_set("first"),
            broken_set("second"),
        ],
    );
    let findings = repo.new_findings();
    assert_eq!(findings.len(), 2, "{findings:?}");
    assert!(
        findings[0].contains("ApplicationSet/second") && findings[1].contains("`two`"),
        "{findings:?}"
    );
}

#[test]
fn an_old_side_that_cannot_be_read_is_an_error() {
    let repo = Repo::new(&[("root", vec![app("web")]), ("web", vec![config_map("web")])]);
    for file in ["root.yaml", "root/all.yaml"] {
        let good = std::fs::read(repo.0.path(file)).unwrap();
        repo.0
            .write(file, "apiVersion: v1\nkind: A\nmetadata: {name: [}\n");
        commit(&repo);
        repo.0.write(file, good);
        let findings = repo.new_findings();
        assert_eq!(
            findings[0],
            "error unreadable: can't compare with `HEAD`, which has the errors below"
        );
        assert!(findings[1].starts_with("error syntax"), "{findings:?}");
    }
    assert!(repo.findings(&["--against", "nope"])[0].contains("can't be read as a git revision"));
}

#[test]
fn a_root_that_has_moved_is_the_same_and_one_that_is_new_is_checked_whole() {
    let repo = Repo::committed(&[("root", vec![app("gone")])]);
    std::fs::rename(repo.0.path("root.yaml"), repo.0.path("moved.yaml")).unwrap();
    let check = |file| {
        findings_of(&repo.run_bare(&[
            "check",
            "-o",
            "json",
            "--against",
            "HEAD",
            "--application",
            file,
        ]))
    };
    assert_eq!(check("moved.yaml"), NOTHING);
    repo.0.write("new.yaml", app("nowhere").to_string());
    assert!(check("new.yaml")[0].contains("has no directory `nowhere`"));
}

#[test]
fn findings_from_one_template_are_one_and_a_new_app_is_named_alone() {
    let of_chart = |name: &str| app(name).with("spec.source.path", "chart");
    let repo = Repo::new(&[("root", vec![of_chart("one"), of_chart("two")])]);
    repo.0.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: chart, version: 1.0.0}",
    );
    repo.0.write(
        "chart/templates/a.yaml",
        misspelt("{{ .Release.Name }}-env").to_string(),
    );
    commit(&repo);
    let findings = repo.findings(&[]);
    assert!(
        findings.len() == 1 && findings[0].starts_with("warning bad-hook: one and two: "),
        "{findings:?}"
    );
    repo.write(
        "root",
        &[of_chart("one"), of_chart("two"), of_chart("three")],
    );
    let findings = repo.new_findings();
    assert!(
        findings.len() == 1 && findings[0].starts_with("warning bad-hook: three: "),
        "{findings:?}"
    );
}

#[test]
fn findings_in_different_files_stay_apart() {
    let objects = || vec![object("ConfigMap/env").hook("PreSink")];
    let repo = Repo::new(&[
        ("root", vec![app("a"), app("b")]),
        ("a", objects()),
        ("b", objects()),
    ]);
    assert_eq!(repo.findings(&[]).len(), 2);
}

#[test]
fn a_host_in_a_variable_is_a_guess_and_gives_no_warning() {
    let job = |container: Value| {
        let job = object("Job/shared/schema");
        job.with("spec.template.spec.containers", [container])
    };
    let by_variable = json!({"name": "main", "env": [{"name": "DB_URL", "value": "pg://db"}]});
    let by_command = json!({"name": "main", "command": ["psql", "pg://db"]});
    for (container, severity) in [(by_variable, "note"), (by_command, "warning")] {
        let (job, db) = (job(container), object("Service/shared/db"));
        let repo = Repo::new(&[
            ("root", vec![app("web")]),
            ("web", vec![job.clone().hook("PreSync"), db.clone()]),
        ]);
        assert!(repo.findings(&[])[0].starts_with(&format!("{severity} phase-hazard")));
        let repo = Repo::new(&[
            ("root", vec![app("web"), app("db").in_wave(1)]),
            ("web", vec![job]),
            ("db", vec![db]),
        ]);
        assert!(repo.findings(&[])[0].starts_with(&format!("{severity} reversed-need")));
    }
}

#[test]
fn a_dependency_on_an_app_that_is_removed_is_an_error_even_if_some_apps_are_unknown() {
    let unknown = set("previews", &[]).with("spec.generators", [json!({"pullRequest": {}})]);
    let repo = Repo::committed(&[
        (
            "root",
            vec![app("db"), app("web").needs("db"), unknown.clone()],
        ),
        ("db", vec![config_map("db")]),
        ("web", vec![config_map("web")]),
    ]);
    repo.write("root", &[app("web").needs("db"), unknown.clone()]);
    assert!(repo.new_findings()[0].starts_with("error missing-reference"));
    repo.write(
        "root",
        &[app("db"), app("web").needs("db, preview-1"), unknown],
    );
    assert!(repo.new_findings()[0].starts_with("warning missing-reference"));
}

#[test]
fn a_renamed_app_keeps_its_old_findings() {
    let web = vec![misspelt("a"), config_map("b")];
    let repo = Repo::committed(&[("root", vec![app("web")]), ("web", web)]);
    repo.write("root", &[app("site").with("spec.source.path", "web")]);
    assert_eq!(repo.new_findings(), NOTHING);
}

#[test]
fn a_set_that_stops_generating_all_the_apps_is_an_error() {
    let repo = Repo::new(&[("web", vec![config_map("web")])]);
    repo.0.write("root.yaml", set("all", &["web"]).to_string());
    commit(&repo);
    repo.0.write("root.yaml", set("all", &[]).to_string());
    assert_eq!(
        repo.new_findings(),
        ["error no-manifests: the roots lead to no app, where `HEAD` has 1 app"]
    );
}

#[test]
fn the_old_side_is_read_under_the_url_that_it_had() {
    let moved =
        |name: &str| app(name).with("spec.source.repoURL", "https://git.example.com/moved.git");
    let repo = Repo::committed(&[("root", vec![app("web")]), ("web", vec![misspelt("a")])]);
    repo.0.write("root.yaml", moved("root").to_string());
    repo.write("root", &[moved("web")]);
    assert_eq!(repo.new_findings(), NOTHING);
}
