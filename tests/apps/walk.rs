//! Finding the apps: roots, nesting, clusters, limits, and rendering each source once.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::stream;

fn cluster_secret(name: &str) -> Value {
    let data =
        json!({"name": name, "server": format!("https://{name}.example.com"), "config": "hunter2"});
    manifest("v1", "Secret", name)
        .with(
            "metadata.labels",
            json!({"argocd.argoproj.io/secret-type": "cluster", "fleet": "edge"}),
        )
        .with("stringData", data)
}

/// The app `web-CLUSTER` for each cluster of the fleet.
fn fleet() -> Value {
    let generator = json!([{"clusters": {"selector": {"matchLabels": {"fleet": "edge"}}}}]);
    set("fleet", &[])
        .with("spec.generators", generator)
        .with("spec.template.metadata.name", "web-{{name}}")
        .with("spec.template.spec.source.path", "web")
        .with(
            "spec.template.spec.destination",
            json!({"server": "{{server}}", "namespace": "web"}),
        )
}

#[test]
fn apps_and_sets_are_followed_to_any_depth() {
    let repo = Repo::new(&[
        ("root", vec![set("teams", &["team"])]),
        ("team", vec![set("services", &["level-0"])]),
        ("level-30", vec![config_map("leaf")]),
    ]);
    for level in 0..30 {
        repo.write(
            &format!("level-{level}"),
            &[app(&format!("level-{}", level + 1))],
        );
    }
    let plan = repo.plan();
    assert_eq!(names_of(&plan).len(), 33);
    let place = |name| {
        ["parent", "set", "cluster", "rendered"].map(|field| app_of(&plan, name)[field].clone())
    };
    assert_eq!(
        json!(place("root")),
        json!([null, null, "in-cluster", "whole"])
    );
    assert_eq!(
        json!(place("level-0")),
        json!(["team", "services", "in-cluster", "whole"])
    );
    assert_eq!(
        json!(place("level-30")),
        json!(["level-29", null, "in-cluster", "whole"])
    );
}

#[test]
fn a_root_may_be_several_applications_a_set_or_a_path() {
    let repo = Repo::new(&[
        ("root", vec![app("a")]),
        ("a", vec![config_map("a")]),
        ("b", vec![config_map("b")]),
    ]);
    let names = |args: &[&str]| {
        let plan = json_of(
            &repo
                .run_bare(&[&["plan", "-o", "json"], args].concat())
                .ok(),
        );
        names_of(&plan).join(" ")
    };
    repo.0.write("two.yaml", stream(&[app("a"), app("b")]));
    assert_eq!(names(&["--application", "two.yaml"]), "a b");
    repo.0.write("set.yaml", stream(&[set("all", &["a", "b"])]));
    assert_eq!(names(&["--application", "set.yaml"]), "a b");
    let checkout = format!("{URL}=.");
    assert_eq!(names(&["root", "--repo", &checkout]), "root a");
    assert_eq!(
        names(&["root", "--repo", &checkout, "--app-name", "a"]),
        "a (root) a"
    );
    assert_eq!(names(&["b", "--application", "root.yaml"]), "root");
}

#[test]
fn the_current_checkout_stands_for_its_remotes_in_any_spelling() {
    let repo = Repo::new(&[("root", vec![app("a")]), ("a", vec![config_map("a")])]);
    let extent = || {
        app_of(
            &json_of(&repo.run_bare(&["plan", "root", "-o", "json"]).ok()),
            "a",
        )["rendered"]
            .clone()
    };
    assert_eq!(extent(), "no");
    assert!(
        repo.run_bare(&["check", "root"])
            .ok()
            .stdout
            .contains("--repo URL=PATH")
    );
    git(&repo, &["init", "--quiet"]);
    git(
        &repo,
        &["remote", "add", "upstream", "git@git.example.com:platform"],
    );
    assert_eq!(extent(), "whole");
}

#[test]
fn a_root_set_finds_its_repository_from_another_directory() {
    let generator =
        json!([{"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}}]);
    let root = set("all", &[])
        .with("spec.generators", generator)
        .with("spec.template.metadata.name", "{{path.basename}}")
        .with("spec.template.spec", app("{{path}}")["spec"].take());
    let (repo, elsewhere) = (
        Repo::new(&[("apps/a", vec![config_map("a")])]),
        Repo::new(&[]),
    );
    repo.0.write("root.yaml", root.to_string());
    let file = repo.0.path("root.yaml");
    let run = elsewhere.run_bare(&[
        "plan",
        "-o",
        "json",
        "--application",
        file.to_str().unwrap(),
    ]);
    assert_eq!(app_of(&json_of(&run.ok()), "a")["rendered"], "whole");
}

#[test]
fn a_root_that_contains_itself_is_one_app() {
    let repo = Repo::new(&[
        ("root", vec![app("root"), app("a")]),
        ("a", vec![config_map("a")]),
    ]);
    assert_eq!(names_of(&repo.plan()), ["root", "a"]);
    let as_path = repo.run_bare(&["plan", "root", "--repo", &format!("{URL}=."), "-o", "json"]);
    assert_eq!(names_of(&json_of(&as_path.quiet())), ["root", "a"]);
    repo.write("root", &[app("a")]);
    repo.write("a", &[app("root")]);
    assert_eq!(names_of(&repo.plan()), ["root", "a"]);
}

#[test]
fn a_directory_that_holds_its_own_application_is_rendered_with_those_settings() {
    let repo = Repo::new(&[
        ("web", vec![config_map("web")]),
        ("db", vec![config_map("db")]),
    ]);
    std::fs::remove_file(repo.0.path("root.yaml")).unwrap();
    let root = app("root")
        .with("spec.source.path", "apps")
        .with("spec.source.helm.valuesObject.db", true);
    let optional = format!("{{{{ if .Values.db }}}}\n{}\n{{{{ end }}}}", app("db"));
    let chart = "{apiVersion: v2, name: apps, version: 1.0.0}";
    repo.0.write("apps/Chart.yaml", chart);
    repo.0.write("apps/templates/db.yaml", optional);
    repo.write("apps/templates", &[root, app("web")]);
    let own = format!("--repo={URL}=.");
    for given in [&[][..], &["apps"], &["./apps/", "--strict"]] {
        let run = |command| repo.run_bare(&[&[command, "-o", "json", &own], given].concat());
        let plan = json_of(&run("plan").ok());
        assert_eq!(names_of(&plan).len(), 3, "{given:?}");
        assert_eq!(app_of(&plan, "db")["parent"], "root");
        assert_eq!(findings_of(&run("check")), NOTHING);
    }
}

#[test]
fn a_chart_that_makes_ever_new_apps_of_itself_is_stopped() {
    let repo = Repo::new(&[]);
    repo.0.write(
        "root/Chart.yaml",
        "apiVersion: v2\nname: root\nversion: 1.0.0\n",
    );
    let child = app("root").with("metadata.name", "{{ .Release.Name }}-x");
    repo.0.write("root/templates/app.yaml", child.to_string());
    let run = repo
        .run(&["plan"])
        .says(&["limit of 8 apps with the same source"]);
    assert_eq!(run.code, Some(1));
}

#[test]
fn a_set_past_the_limit_is_refused_and_the_rest_is_checked() {
    let list = |key: &str| json!({"list": {"elements": Vec::from_iter((0..400).map(|n| json!({key: n.to_string()})))}});
    let huge = set("huge", &[])
        .with(
            "spec.generators",
            json!([{"matrix": {"generators": [list("name"), list("other")]}}]),
        )
        .with("spec.template.metadata.name", "a-{{name}}-{{other}}");
    let repo = Repo::new(&[("root", vec![huge, app("a")]), ("a", vec![config_map("a")])]);
    let run = repo
        .run(&["plan", "-o", "json"])
        .says(&["error[limit]", "ApplicationSet/huge"]);
    assert_eq!(
        (run.code, names_of(&json_of(&run))),
        (Some(1), vec!["root", "a"])
    );
}

#[test]
fn clusters_come_from_a_file_or_from_any_app_and_one_source_is_rendered_once() {
    let repo = Repo::new(&[("root", vec![fleet()]), ("web", vec![config_map("web")])]);
    repo.0
        .write("web/kustomization.yaml", "resources: [all.yaml]\n");
    assert!(repo.findings(&[])[0].starts_with("warning not-expanded"));

    let secrets = json!({"apiVersion": "v1", "kind": "List", "items": [cluster_secret("east")]});
    repo.0.write("clusters.json", secrets.to_string());
    repo.write("root", &[fleet(), app("deep")]);
    repo.write("deep", &[app("secrets")]);
    repo.write("secrets", &[cluster_secret("west")]);
    let run = repo
        .run(&["plan", "-o", "json", "--clusters", "clusters.json", "-vv"])
        .ok();
    let plan = json_of(&run);
    assert_eq!(
        names_of(&plan),
        ["root", "deep", "web-east", "web-west", "secrets"]
    );
    assert_eq!(app_of(&plan, "web-west")["cluster"], "west");
    assert_eq!(
        run.stderr.lines().filter(|line| is_build(line)).count(),
        1,
        "{}",
        run.stderr
    );
}

#[test]
fn an_application_in_another_cluster_is_for_the_argo_cd_there() {
    let spoke = app("spoke").with("spec.destination.server", "https://edge.example.com");
    let repo = Repo::new(&[
        ("root", vec![spoke, app("a")]),
        ("spoke", vec![app("a")]),
        ("a", vec![config_map("a")]),
    ]);
    let plan = repo.plan();
    assert_eq!(
        app_of(&plan, "in-cluster/argocd/a")["cluster"],
        "in-cluster"
    );
    assert_eq!(
        app_of(&plan, "https://edge.example.com/argocd/a")["cluster"],
        "https://edge.example.com"
    );
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn source_flags_are_the_roots_alone() {
    let repo = Repo::new(&[]);
    for (chart, object) in [
        ("root", app("{{ .Values.name }}")),
        ("b", config_map("{{ .Values.name }}")),
    ] {
        repo.0.write(
            &format!("{chart}/Chart.yaml"),
            "apiVersion: v2\nname: c\nversion: 1.0.0\n",
        );
        repo.0.write(&format!("{chart}/values.yaml"), "name: a\n");
        repo.0
            .write(&format!("{chart}/templates/one.yaml"), object.to_string());
    }
    let plan = json_of(
        &repo
            .run(&["plan", "-o", "json", "--helm-set", "name=b"])
            .ok(),
    );
    assert_eq!(app_of(&plan, "b")["objects"][0]["name"], "a");
}

#[test]
fn a_root_given_as_a_path_may_declare_what_only_the_controller_resolves() {
    let root = vec![set("dbs", &["db"]), app("web").annotated(DEPENDS_ON, "db")];
    let repo = Repo::new(&[
        ("root", root),
        ("db", vec![config_map("db")]),
        ("web", vec![config_map("web")]),
    ]);
    let run = repo.run_bare(&["plan", "root", "--repo", &format!("{URL}=."), "-o", "json"]);
    assert_eq!(needs_of(&json_of(&run.quiet())), ["web > db: always"]);
}

#[test]
fn no_view_shows_a_secrets_values() {
    let with_password = app("a").with(
        "spec.source.repoURL",
        "https://user:hunter2@git.example.com/other.git",
    );
    let root = vec![
        fleet(),
        cluster_secret("east"),
        with_password,
        app("b"),
        app("c"),
    ];
    let secret = manifest("v1", "Secret", "key")
        .with("metadata.namespace", "shared")
        .with("stringData.password", "hunter2");
    let repo = Repo::new(&[
        ("root", root),
        ("web", vec![secret.clone()]),
        ("b", vec![secret.clone(), secret.clone()]),
    ]);
    repo.0.write("c/all.yaml", format!("{secret}: ["));
    let views: [&[&str]; 9] = [
        &["plan", "-vv"],
        &["plan", "-o", "json"],
        &["plan", "-o", "markdown"],
        &["check"],
        &["check", "-o", "json"],
        &["check", "-o", "github"],
        &["graph"],
        &["graph", "-o", "html"],
        &["explain", "a"],
    ];
    for args in views {
        let run = repo.run(args);
        assert!(run.stdout.len() > 50, "{args:?}: {run:?}");
        assert!(!format!("{run:?}").contains("hunter2"), "{args:?}: {run:?}");
    }
}

#[test]
fn bad_roots_and_flags_get_a_clear_error() {
    let repo = Repo::new(&[("a", vec![config_map("a")])]);
    repo.run(&["plan"]).fails(&["has no directory `root`"]);
    repo.run_bare(&["plan", "nowhere"]).fails(&["nowhere"]);
    repo.run_bare(&["plan", "--application", "a/all.yaml"])
        .fails(&["holds no Application"]);
    repo.run(&["plan", "--clusters", "a/all.yaml"])
        .fails(&["holds no cluster Secret"]);
    repo.write("root", &[app("a")]);
    repo.run(&["explain", "b"])
        .fails(&["there is no app `b`", "did you mean `a`"]);
    assert_eq!(repo.run(&["check", "--allow", "nonsense"]).code, Some(1));
    assert_eq!(
        repo.run(&["plan", "--repo", "no-path"])
            .says(&["URL=PATH"])
            .code,
        Some(2)
    );
    assert_eq!(
        repo.0
            .run(&["plan", "--offline"])
            .says(&["--all-apps"])
            .code,
        Some(2)
    );
}

#[test]
fn no_shape_of_an_application_is_a_panic() {
    let repo = Repo::new(&[("a", vec![config_map("a")])]);
    let paths = [
        "spec",
        "spec.source",
        "spec.sources",
        "spec.destination",
        "spec.syncPolicy",
        "spec.project",
        "metadata.labels",
        "metadata.name",
        "status",
    ];
    for value in [json!(null), json!(7), json!([[]]), json!("\u{1b}[")] {
        let declaring = |position| {
            app("a")
                .with("metadata.name", format!("a{position}"))
                .annotated(DEPENDS_ON, "a0?")
        };
        let apps = paths
            .iter()
            .enumerate()
            .map(|(position, path)| declaring(position).with(path, value.clone()));
        repo.write("root", &Vec::from_iter(apps));
        for view in ["plan", "check", "graph"] {
            let run = repo.run(&[view]).says(&["!panicked"]);
            assert!(
                matches!(run.code, Some(0 | 1)) && !run.stdout.contains('\u{1b}'),
                "{run:?}"
            );
        }
    }
}
