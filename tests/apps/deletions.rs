//! `deletes-others` and `deletion-order`.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::object;

const TAKES_WEB: &str =
    "error deletes-others: deleting legacy deletes Namespace/shared, and with it objects of web";

fn namespace() -> Value {
    object("Namespace/shared")
}

fn with_code(repo: &Repo, code: &str) -> Vec<String> {
    let mut findings = repo.new_findings();
    findings.retain(|it| it.contains(&format!(" {code}: ")));
    findings
}

/// The errors once the root has lost an app, or a set, that holds the Namespace of `web`.
fn errors_without(legacy: Value, namespace: Value) -> Vec<String> {
    let repo = Repo::committed(&[
        ("root", vec![legacy, app("web")]),
        ("legacy", vec![namespace]),
        ("web", vec![config_map("web")]),
    ]);
    repo.write("root", &[app("web")]);
    let mut findings = repo.new_findings();
    findings.retain(|it| it.starts_with("error"));
    findings
}

#[test]
fn a_namespace_goes_with_its_app_only_if_argo_cd_deletes_it() {
    assert_eq!(
        errors_without(app("legacy").cascading(), namespace())[0],
        TAKES_WEB
    );
    assert_eq!(
        errors_without(set("all", &["legacy"]), namespace())[0],
        TAKES_WEB
    );
    // `Prune=false` on an object doesn't hold when its whole app is deleted.
    let unpruned = namespace().with_options("Prune=false");
    assert_eq!(
        errors_without(app("legacy").cascading(), unpruned)[0],
        TAKES_WEB
    );

    let preserving =
        set("all", &["legacy"]).with("spec.syncPolicy.preserveResourcesOnDeletion", true);
    let never_deleting = app("legacy")
        .cascading()
        .with("spec.syncPolicy.syncOptions", ["Delete=false"]);
    for (legacy, namespace) in [
        (app("legacy"), namespace()),
        (preserving, namespace()),
        (never_deleting, namespace()),
        (
            app("legacy").cascading().with_options("Prune=false"),
            namespace(),
        ),
        (
            app("legacy").cascading(),
            namespace().with_options("Delete=false"),
        ),
        (
            app("legacy").cascading(),
            namespace().annotated("helm.sh/resource-policy", "keep"),
        ),
    ] {
        assert_eq!(
            errors_without(legacy.clone(), namespace),
            NOTHING,
            "{legacy}"
        );
    }
}

#[test]
fn the_deletion_of_a_parent_reaches_only_as_far_as_the_finalizers() {
    for (middle, expected) in [
        (app("middle").cascading(), vec![TAKES_WEB]),
        (app("middle"), vec![]),
    ] {
        let repo = Repo::committed(&[
            ("root", vec![middle, app("web")]),
            ("middle", vec![app("legacy").cascading()]),
            ("legacy", vec![namespace()]),
            ("web", vec![config_map("web")]),
        ]);
        repo.write("root", &[app("web")]);
        assert_eq!(with_code(&repo, "deletes-others"), expected);
    }
}

#[test]
fn a_prune_takes_a_crds_objects_along_but_an_apps_deletion_leaves_the_crd() {
    let repo = Repo::committed(&[
        ("root", vec![app("crds").cascading(), app("web")]),
        ("crds", vec![widget_crd(&["v1"]), config_map("stays")]),
        ("web", vec![widget("v1")]),
    ]);
    repo.write("crds", &[config_map("stays")]);
    let expected = "error deletes-others: crds prunes CustomResourceDefinition/widgets.example.com, and with it objects of web";
    assert_eq!(with_code(&repo, "deletes-others"), [expected]);
    let allowed = [
        "--against",
        "HEAD",
        "--allow",
        "deletes-others",
        "--allow",
        "broken-need",
    ];
    assert_eq!(repo.findings(&allowed), NOTHING);

    repo.write("root", &[app("web")]);
    assert_eq!(with_code(&repo, "deletes-others"), NOTHING);
    let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
    assert_eq!(
        plan["changes"][1]["kept"],
        json!(["CustomResourceDefinition/widgets.example.com"])
    );
    assert_eq!(plan["changes"][1]["pruned"], json!(["ConfigMap/stays"]));
}

#[test]
fn a_namespace_that_is_emptied_is_no_harm_and_one_that_moves_is_a_race() {
    let repo = Repo::committed(&[
        ("root", vec![app("legacy"), app("web")]),
        ("legacy", vec![namespace(), object("ConfigMap/a")]),
        ("web", vec![config_map("web"), object("ConfigMap/b")]),
    ]);
    repo.write("legacy", &[object("ConfigMap/a")]);
    repo.write("web", &[object("ConfigMap/b")]);
    assert_eq!(repo.new_findings(), NOTHING);
    repo.write("web", &[namespace(), config_map("web")]);
    let race = "note deletes-others: legacy prunes Namespace/shared, and with it objects of web";
    assert_eq!(repo.new_findings(), [race]);
}

#[test]
fn a_chart_that_was_not_read_lives_in_its_destination() {
    let web = chart_app("web", "web").with("spec.destination.namespace", "shared");
    let repo = Repo::committed(&[
        ("root", vec![app("legacy").cascading(), web.clone()]),
        ("legacy", vec![namespace()]),
    ]);
    repo.write("root", &[web]);
    assert_eq!(with_code(&repo, "deletes-others"), [TAKES_WEB]);
}

#[test]
fn the_apps_of_a_parent_or_a_set_that_is_broken_now_are_not_deleted() {
    let repo = Repo::committed(&[
        ("root", vec![app("middle").cascading(), app("web")]),
        ("middle", vec![set("all", &["legacy"])]),
        ("legacy", vec![namespace()]),
        ("web", vec![config_map("web")]),
    ]);
    let refused = set("all", &["legacy"]).with("spec.goTemplate", true);
    repo.write("middle", &[refused]);
    let findings = repo.new_findings();
    assert!(
        findings.len() == 1 && findings[0].starts_with("error bad-set"),
        "{findings:?}"
    );
    std::fs::remove_dir_all(repo.0.path("middle")).unwrap();
    let findings = repo.new_findings();
    assert!(
        findings.len() == 1 && findings[0].starts_with("error unreadable"),
        "{findings:?}"
    );
    let plan = json_of(&repo.run(&["plan", "--against", "HEAD", "-o", "json"]).ok());
    assert!(
        items(&plan["changes"]).all(|change| change["action"] == "update"),
        "{plan}"
    );
}

#[test]
fn a_project_must_outlast_its_application() {
    let project = || manifest("argoproj.io/v1alpha1", "AppProject", "team");
    let shop = || app("shop").with("spec.project", "team");
    let hangs = "warning deletion-order: the deletion of Application/shop may hang, since AppProject/team of root may be deleted first";
    for (project, shop, expected) in [
        (project(), shop().cascading(), vec![hangs]),
        (project().in_wave(1), shop().cascading(), vec![hangs]),
        (project(), shop(), vec![]),
        (project().in_wave(-1), shop().cascading(), vec![]),
        (
            project().with_options("PruneLast=true"),
            shop().cascading(),
            vec![],
        ),
        (
            project().with_options("Prune=false"),
            shop().cascading(),
            vec![],
        ),
        (project().cascading(), shop().cascading(), vec![]),
    ] {
        let repo = Repo::committed(&[
            ("root", vec![project.clone(), shop, config_map("stays")]),
            ("shop", vec![config_map("shop")]),
        ]);
        repo.write("root", &[config_map("stays")]);
        assert_eq!(repo.new_findings(), expected, "{project}");
        let alone = repo
            .0
            .run(&["check", "root", "--against", "HEAD", "-o", "json"]);
        assert_eq!(findings_of(&alone), expected, "{project}");
    }
}

#[test]
fn an_operator_must_outlast_its_resources_in_its_own_app_and_in_others() {
    for (wave, count) in [(0, 1), (1, 0)] {
        let objects = [
            widget_operator(),
            vec![widget("v1").in_wave(wave), config_map("stays")],
        ]
        .concat();
        let repo = Repo::committed(&[("root", vec![app("one")]), ("one", objects)]);
        let notes = repo.findings(&[]);
        let note = "note deletion-order: one: deleting the app may hang: Deployment/operator may be deleted before Widget/one, which it has to finalize";
        assert_eq!(notes, vec![note; count]);
        repo.write("one", &[config_map("stays")]);
        assert_eq!(with_code(&repo, "deletion-order").len(), count);

        let repo = Repo::committed(&[
            (
                "root",
                vec![
                    app("operator").cascading(),
                    app("web").cascading().in_wave(wave),
                ],
            ),
            ("operator", widget_operator()),
            ("web", vec![widget("v1")]),
        ]);
        repo.write("root", &[config_map("stays")]);
        assert_eq!(with_code(&repo, "deletion-order").len(), count);
    }
}

#[test]
fn a_rolling_sync_whose_apps_need_each_other_should_delete_in_reverse() {
    let steps = json!({"steps": [{"matchExpressions": []}]});
    let rolling = set("all", &["db", "web"]).with(
        "spec.strategy",
        json!({"type": "RollingSync", "rollingSync": steps}),
    );
    let notes = |set: Value, needed: &str| {
        let repo = Repo::new(&[
            ("root", vec![set]),
            ("db", vec![config_map("db")]),
            ("web", vec![user_of("web", needed)]),
        ]);
        let mut findings = repo.findings(&[]);
        findings.retain(|it| it.contains("deletion-order"));
        findings
    };
    let note = "note deletion-order: deleting ApplicationSet/all would delete its apps all at once, although web needs db";
    assert_eq!(notes(rolling.clone(), "db"), [note]);
    assert_eq!(notes(rolling.clone(), "other"), NOTHING);
    assert_eq!(
        notes(rolling.with("spec.strategy.deletionOrder", "Reverse"), "db"),
        NOTHING
    );
    assert_eq!(notes(set("all", &["db", "web"]), "db"), NOTHING);
}

#[test]
fn a_new_version_of_a_chart_elsewhere_saves_no_namespace() {
    let chart = |version: &str| chart_app("db", "db").with("spec.source.targetRevision", version);
    let repo = Repo::committed(&[
        (
            "root",
            vec![chart("1.0.0"), app("legacy").cascading(), app("web")],
        ),
        ("legacy", vec![namespace()]),
        ("web", vec![config_map("web")]),
    ]);
    repo.write("root", &[chart("1.0.1"), app("web")]);
    let findings = repo.new_findings();
    assert!(
        findings[0] == TAKES_WEB && findings[1].starts_with("error broken-need"),
        "{findings:?}"
    );
}
