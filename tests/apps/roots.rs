//! The roots of a run: found, listed in the settings file, or given several times.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::stream;
use crate::support::{Run, Tree};

/// A git repository with these files, and no remote.
fn repo(files: &[(&str, Vec<Value>)]) -> Repo {
    let repo = Repo(Tree::new(&[("README.md", "")]));
    for (file, objects) in files {
        repo.0.write(file, stream(objects));
    }
    commit(&repo);
    repo
}

fn at(name: &str, path: &str) -> Value {
    app(name).with("spec.source.path", path)
}

fn plan(repo: &Repo, arguments: &[&str]) -> Run {
    repo.run_bare(&[&["plan", "-o", "json"], arguments].concat())
}

fn apps(run: &Run) -> Vec<String> {
    names_of(&json_of(run))
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn against(repo: &Repo) -> Vec<String> {
    findings_of(&repo.run_bare(&["check", "--against", "HEAD", "-o", "json"]))
}

/// `web` needs `platform` in each of two environments, which have the same names.
fn two_environments() -> Repo {
    let mut files = vec![("web/all.yaml", vec![user_of("web", "env")])];
    for (root, children, platform) in [
        (
            "clusters/production/root.yaml",
            "apps/production/all.yaml",
            "platform/production/all.yaml",
        ),
        (
            "clusters/staging/root.yaml",
            "apps/staging/all.yaml",
            "platform/staging/all.yaml",
        ),
    ] {
        let directory = |file: &'static str| file.trim_end_matches("/all.yaml");
        files.push((root, vec![at("root", directory(children))]));
        files.push((
            children,
            vec![at("platform", directory(platform)), app("web")],
        ));
        files.push((platform, vec![config_map("env")]));
    }
    repo(&files)
}

const BROKEN_IN_STAGING: &str =
    "error broken-need: staging/web needs ConfigMap/env, which staging/platform no longer provides";

#[test]
fn they_are_what_no_app_renders_but_for_samples_and_what_a_list_leaves_out() {
    let repo = repo(&[
        ("bootstrap/root.yaml", vec![at("root", "apps")]),
        ("tenants/docs/alone.yaml", vec![at("alone", "other")]),
        ("bootstrap/copy.yaml", vec![app("web")]),
        ("apps/web.yaml", vec![app("web")]),
        ("apps/off.yaml", vec![app("off")]),
        ("examples/demo.yaml", vec![app("demo")]),
        (
            "saved/live.yaml",
            vec![app("live").with("metadata.uid", "1")],
        ),
        (
            "patches/patch.yaml",
            vec![manifest("argoproj.io/v1alpha1", "Application", "web")],
        ),
        ("web/all.yaml", vec![config_map("web")]),
        ("other/all.yaml", vec![config_map("other")]),
    ]);
    repo.0
        .write("apps/kustomization.yaml", "resources: [web.yaml]\n");
    commit(&repo);
    let run = plan(&repo, &[]).says(&[
        "Took `bootstrap/root.yaml` and `tenants/docs/alone.yaml` as the roots.",
        "Left out `examples/demo.yaml` and `apps/off.yaml`, taking them for samples or unused files.",
    ]);
    assert_eq!(apps(&run), ["root", "alone", "web"]);
    // The old side, whose renders are those of the new, must come to the same roots.
    assert_eq!(
        json_of(&plan(&repo, &["--against", "HEAD"]))["changes"],
        json!([])
    );
}

#[test]
fn a_root_that_manages_itself_through_a_child_is_found() {
    let repo = repo(&[
        ("argocd/root.yaml", vec![at("root", "apps")]),
        ("apps/all.yaml", vec![app("argocd"), app("web")]),
        ("web/all.yaml", vec![config_map("web")]),
    ]);
    let mut names = apps(&plan(&repo, &[]).says(&["as the root."]));
    names.sort();
    assert_eq!(names, ["argocd", "root", "web"]);
}

#[test]
fn a_chart_is_a_root_with_its_defaults_or_else_with_each_file_of_values() {
    let repo = repo(&[("web/all.yaml", vec![config_map("web")])]);
    git(&repo, &["remote", "add", "origin", URL]);
    repo.0.write(
        "envs/Chart.yaml",
        "{apiVersion: v2, name: envs, version: 1.0.0}",
    );
    let template = format!(
        "{{{{ if .Values.isOn }}}}\n{}{{{{ end }}}}",
        stream(&[app("web")])
    );
    repo.0.write("envs/templates/web.yaml", template);
    plan(&repo, &[]).fails(&["there is no Application", "Left out `envs`"]);
    for name in ["dev", "prod"] {
        repo.0
            .write(&format!("envs/values-{name}.yaml"), "isOn: true\n");
    }
    let run =
        plan(&repo, &[]).says(&["Took `envs --values values-dev.yaml` as the root of `dev`."]);
    assert_eq!(apps(&run), ["dev/envs", "dev/web", "prod/envs", "prod/web"]);
    repo.0.write("envs/values.yaml", "isOn: true\n");
    assert_eq!(apps(&plan(&repo, &[])), ["envs", "web"]);
}

#[test]
fn a_run_that_reads_no_app_does_not_pass() {
    let errors = |repo: &Repo| {
        [
            findings_of(&repo.run_bare(&["check", "-o", "json"])),
            against(repo),
        ]
        .map(|it| it[0].clone())
    };
    let without = repo(&[("all.yaml", vec![config_map("a")])]);
    let nothing = "error no-manifests: there is no Application and no ApplicationSet to start from";
    assert_eq!(errors(&without), [nothing; 2]);
    let elsewhere = repo(&[("bootstrap/root.yaml", vec![app("not-here")])]);
    assert_eq!(
        errors(&elsewhere),
        ["error no-manifests: the roots lead to no app that could be read"; 2]
    );
}

#[test]
fn the_working_directory_is_still_the_root_if_it_holds_an_application() {
    let repo = repo(&[
        ("root.yaml", vec![app("web")]),
        ("other/root.yaml", vec![at("other", "web")]),
        ("web/all.yaml", vec![config_map("web")]),
    ]);
    let run = plan(&repo, &[]).says(&["Took `.` as the root."]);
    assert_eq!(apps(&run)[1..], ["web"]);
    assert_eq!(app_of(&json_of(&run), "web")["rendered"], "whole");
}

#[test]
fn found_roots_with_the_same_apps_are_environments_that_keep_their_names_when_they_move() {
    let repo = two_environments();
    assert_eq!(
        apps(&plan(&repo, &["--root", "staging"])),
        ["root", "platform", "web"]
    );
    repo.run_bare(&["migrate"])
        .fails(&["pick one with `--root`: `production` or `staging`"]);
    repo.run_bare(&["migrate", "--root", "staging"]).ok();
    repo.write("platform/staging", &[config_map("other")]);
    assert_eq!(against(&repo), [BROKEN_IN_STAGING]);

    repo.write("platform/staging", &[config_map("env")]);
    git(&repo, &["mv", "clusters/production", "clusters/zone"]);
    assert_eq!(
        json_of(&plan(&repo, &["--against", "HEAD"]))["changes"],
        json!([])
    );
}

#[test]
fn listed_roots_are_checked_by_one_command_with_the_files_other_settings() {
    let repo = two_environments();
    let list = |staging: &str, more: &str| {
        let roots = format!("staging: {{application: {staging}}}, live: {{path: apps/production}}");
        repo.0
            .write(".argocd-dag.yaml", format!("roots: {{{roots}}}\n{more}"));
    };
    list("clusters/staging/root.yaml", "");
    git(&repo, &["remote", "add", "origin", URL]);
    let expected = [
        "root",
        "staging/platform",
        "staging/web",
        "production",
        "live/platform",
        "live/web",
    ];
    assert_eq!(apps(&plan(&repo, &[]).says(&["!Took"])), expected);
    assert_eq!(
        apps(&plan(&repo, &["--root", "live"])),
        ["production", "platform", "web"]
    );
    plan(&repo, &["--root", "test"]).fails(&["there is no root `test`", "`staging` or `live`"]);

    repo.write("platform/staging", &[config_map("other")]);
    assert_eq!(against(&repo), [BROKEN_IN_STAGING]);
    list(
        "clusters/staging/root.yaml",
        "allow: [broken-need, unmet-need]",
    );
    assert_eq!(against(&repo), NOTHING);

    // The old side goes by its own list.
    repo.write("platform/staging", &[config_map("env")]);
    list("clusters/staging/root.yaml", "");
    commit(&repo);
    repo.0
        .write("next/root.yaml", stream(&[at("root", "next/apps")]));
    repo.write("next/apps", &[app("web")]);
    list("next/root.yaml", "");
    let broken =
        "error broken-need: staging/web needs ConfigMap/env, whose app staging/platform is removed";
    assert_eq!(against(&repo), [broken]);
}

#[test]
fn application_may_be_repeated_for_all_apps_only() {
    let repo = repo(&[
        ("a.yaml", vec![app("db")]),
        ("b.yaml", vec![app("web")]),
        ("db/all.yaml", vec![config_map("db")]),
        ("web/all.yaml", vec![user_of("web", "db")]),
    ]);
    let both = ["--application", "a.yaml", "--application", "b.yaml"];
    assert_eq!(needs_of(&json_of(&plan(&repo, &both))), ["web > db: no"]);
    assert_eq!(repo.0.run(&[&["render"], &both[..]].concat()).code, Some(2));
}

#[test]
fn a_skipped_app_counts_as_not_read() {
    let repo = Repo::new(&[
        ("root", vec![app("legacy-1"), app("web")]),
        ("web", vec![config_map("web")]),
    ]);
    repo.0.write(
        "legacy-1/all.yaml",
        "apiVersion: v1\nkind: A\nmetadata: {name: [}\n",
    );
    assert!(repo.findings(&[])[0].starts_with("error syntax"));
    repo.0.write(".argocd-dag.yaml", "skip-apps: [legacy-*]\n");
    assert_eq!(
        repo.findings(&[]),
        ["note partly-rendered: 1 app couldn't be read in full, so some needs may be missing"]
    );
    assert_eq!(app_of(&repo.plan(), "legacy-1")["rendered"], "no");
    // A render of one app passes over these keys.
    repo.0.run(&["render", "."]).quiet();
}

#[test]
fn the_file_may_name_a_checkout_beside_the_repository_and_nothing_else_outside() {
    let other = "https://git.example.com/charts.git";
    let tree = Tree::new(&[
        (
            "repo/root.yaml",
            &stream(&[
                app("web").with("spec.source.repoURL", other),
                at("own", "own"),
            ]),
        ),
        ("repo/own/all.yaml", &stream(&[config_map("own")])),
        ("charts/web/all.yaml", &stream(&[config_map("beside")])),
        (".hidden/web/all.yaml", &stream(&[config_map("canary")])),
        ("charts/root.yaml", &stream(&[app("canary")])),
    ]);
    let plan = |settings: String| {
        tree.write("repo/.argocd-dag.yaml", settings);
        let mut command = crate::support::dag(&["plan", "--all-apps", "--offline", "-o", "json"]);
        crate::support::run(command.current_dir(tree.path("repo")), None)
    };
    let with_checkout = |path: &str| {
        format!("roots: {{a: {{application: root.yaml}}}}\nrepos: {{'{other}': {path}}}")
    };
    assert!(
        plan(with_checkout("../charts"))
            .ok()
            .stdout
            .contains("beside")
    );
    for settings in [
        with_checkout("../.hidden"),
        with_checkout(".."),
        with_checkout("/"),
        "roots: {a: {application: ../charts/root.yaml}}".to_owned(),
        "roots: {a: {path: own, values: [../../charts/root.yaml]}}".to_owned(),
        "roots: {a: {path: own, clusters: ../charts/root.yaml}}".to_owned(),
    ] {
        plan(settings).fails(&["[outside-repository]", "!canary"]);
    }
    plan("root: {a: {path: own}}".to_owned()).fails(&["did you mean `roots`?"]);
    plan("roots: {a: {paths: own}}".to_owned()).fails(&["did you mean `path`?"]);
    plan("roots: [own]".to_owned()).fails(&["`roots` must be a mapping"]);
}

#[test]
fn an_environment_that_stays_broken_does_not_keep_the_other_from_being_checked() {
    let repo = two_environments();
    repo.0.write(
        "clusters/production/root.yaml",
        stream(&[at("root", "gone")]),
    );
    std::fs::remove_dir_all(repo.0.path("apps/production")).unwrap();
    commit(&repo);
    assert_eq!(against(&repo), NOTHING);
    repo.write("platform/staging", &[config_map("other")]);
    assert!(against(&repo)[0].starts_with("error broken-need"));
    repo.write("gone", &[config_map("back")]);
    assert!(against(&repo)[0].starts_with("error unreadable: can't compare"));
}

#[test]
fn a_listed_root_may_be_renamed_but_not_stay_unreadable() {
    let repo = two_environments();
    let list = |name: &str| {
        let root = |name: &str| format!("{name}: {{application: clusters/{name}/root.yaml}}");
        repo.0.write(
            ".argocd-dag.yaml",
            format!("roots: {{{}, {}}}", root(name), root("staging")),
        );
    };
    list("production");
    commit(&repo);
    git(&repo, &["mv", "clusters/production", "clusters/live"]);
    list("live");
    repo.write("platform/production", &[config_map("other")]);
    assert_eq!(
        against(&repo),
        [BROKEN_IN_STAGING.replace("staging", "live")]
    );
    list("typo");
    commit(&repo);
    assert!(against(&repo)[0].starts_with("error unreadable: can't compare"));
}

#[test]
fn other_files_at_the_top_do_not_break_a_root_beside_them() {
    let repo = repo(&[
        ("root.yaml", vec![app("web")]),
        ("web/all.yaml", vec![config_map("web")]),
    ]);
    repo.0.write("package.json", r#"{"name": "docs"}"#);
    assert_eq!(against(&repo), NOTHING);
    plan(&repo, &[])
        .ok()
        .says(&["Took `root.yaml` as the root."]);
}
