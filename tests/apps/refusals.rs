//! What the API server refuses, or a cluster lacks, in any order. `tests/updates` holds the table of
//! immutable fields against a real one.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::object;

#[test]
fn a_version_that_the_crd_does_not_serve_is_found_within_an_app_and_between_apps() {
    let crd = widget_crd(&["v1"]);
    let repo = Repo::new(&[
        ("root", vec![app("crds").in_wave(-1), app("web")]),
        ("crds", vec![crd.clone()]),
        ("web", vec![widget("v1beta1")]),
    ]);
    let said = "the CRD of Widget doesn't serve `example.com/v1beta1`, so the sync of";
    assert_eq!(
        repo.findings(&[]),
        [format!("warning unserved-version: {said} web fails")]
    );
    repo.write("web", &[widget("v1")]);
    assert_eq!(repo.findings(&[]), NOTHING);

    repo.write("crds", &[crd, widget("v1beta1")]);
    assert_eq!(
        repo.findings(&[]),
        [format!(
            "warning unserved-version: crds: {said} Widget/one fails"
        )]
    );
    assert_eq!(repo.0.run(&["check", "crds", "--strict"]).code, Some(1));
    repo.0.run(&["render", "crds", "--strict"]).quiet();
}

#[test]
fn a_need_that_only_another_cluster_meets_is_a_note() {
    let spoke = |name: &str| app(name).with("spec.destination.server", "https://spoke.example.com");
    let repo = Repo::new(&[
        ("root", vec![app("crds"), spoke("web")]),
        ("crds", vec![widget_crd(&["v1"])]),
        ("web", vec![widget("v1"), user_of("web", "nowhere")]),
    ]);
    let note = "note unmet-need: web needs CustomResourceDefinition/widgets.example.com, which the repository has only for another cluster";
    assert_eq!(repo.findings(&[]), [note]);
    let copy = spoke("copy").with("spec.source.path", "crds").in_wave(-1);
    repo.write("root", &[app("crds"), copy, spoke("web")]);
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn an_object_is_too_large_only_for_client_side_apply() {
    let of_size = |bytes: usize| config_map("big").with("data.text", "x".repeat(bytes));
    let findings = |app: Value, object: Value| {
        Repo::new(&[("root", vec![app]), ("web", vec![object])]).findings(&[])
    };
    let warning = "warning too-large: web: ConfigMap/big is too large for client-side apply";
    let server_side = app("web").with("spec.syncPolicy.syncOptions", ["ServerSideApply=true"]);
    assert_eq!(findings(app("web"), of_size(262_144)), [warning]);
    assert_eq!(findings(app("web"), of_size(261_000)), NOTHING);
    assert_eq!(findings(server_side.clone(), of_size(262_144)), NOTHING);
    assert_eq!(
        findings(app("web"), of_size(262_144).with_options("Replace=true")),
        NOTHING
    );
    assert_eq!(
        findings(
            server_side,
            of_size(262_144).with_options("ServerSideApply=false")
        ),
        [warning]
    );

    let repo = Repo::new(&[("web", vec![of_size(262_144)])]);
    let alone = findings_of(&repo.0.run(&["check", "web", "--strict", "-o", "json"]));
    assert_eq!(
        alone,
        ["note too-large: ConfigMap/big is too large for client-side apply"]
    );
}

fn after_update(app: Value, old: Value, new: Value) -> Vec<String> {
    let repo = Repo::committed(&[("root", vec![app]), ("web", vec![old])]);
    repo.write("web", &[new]);
    repo.new_findings()
}

#[test]
fn an_immutable_field_is_a_warning_unless_the_object_is_recreated() {
    let old = object("Deployment/web");
    let new = old.clone().with("spec.selector.matchLabels.tier", "front");
    let warning = "warning immutable-field: web: Deployment/web changes in `spec.selector.matchLabels.tier`, which the API server refuses to update";
    for app in [app("web"), app("web").with_plugin()] {
        assert_eq!(after_update(app, old.clone(), new.clone()), [warning]);
    }
    for new in [
        new.clone().with_options("Force=true,Replace=true"),
        new.clone().dag("allow", "immutable-field"),
        old.clone().with("spec.replicas", 2),
    ] {
        assert_eq!(after_update(app("web"), old.clone(), new), NOTHING);
    }
}

#[test]
fn a_change_to_the_application_alone_is_compared_field_by_field() {
    let with_tier = |tier: &str| app("web").with("spec.source.helm.valuesObject.tier", tier);
    let repo = Repo::new(&[("root", vec![with_tier("a")])]);
    let template =
        object("Deployment/web").with("spec.selector.matchLabels.tier", "{{ .Values.tier }}");
    repo.0.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    repo.0.write("web/templates/a.yaml", template.to_string());
    commit(&repo);
    repo.write("root", &[with_tier("b")]);
    assert!(repo.new_findings()[0].starts_with("warning immutable-field: web: Deployment/web"));
}

#[test]
fn argo_cd_recreates_a_binding_itself_unless_it_applies_on_the_server() {
    let binding = |role: &str| {
        object("RoleBinding/web").with("roleRef", json!({"kind": "Role", "name": role}))
    };
    let server_side = app("web").with("spec.syncPolicy.syncOptions", ["ServerSideApply=true"]);
    for (app, severity) in [(app("web"), "note"), (server_side, "warning")] {
        let findings = after_update(app, binding("a"), binding("b"));
        assert!(
            findings[0].starts_with(&format!("{severity} immutable-field")),
            "{findings:?}"
        );
    }
}

#[test]
fn a_delete_policy_has_no_effect_on_what_is_no_hook() {
    let job =
        object("Job/once").annotated("argocd.argoproj.io/hook-delete-policy", "HookSucceeded");
    let findings = |job: Value| Repo::new(&[("root", vec![job])]).findings(&[]);
    let warning = "warning no-effect: root: `argocd.argoproj.io/hook-delete-policy` has no effect, since Job/once is no hook";
    assert_eq!(findings(job.clone()), [warning]);
    assert_eq!(findings(job.clone().hook("Sync")), NOTHING);
    assert_eq!(
        findings(job.annotated("helm.sh/hook", "post-install")),
        NOTHING
    );
}

#[test]
fn a_clusters_generator_that_matches_nothing_says_which_labels_it_wants() {
    let selector = json!({
        "matchLabels": {"env": "prod"},
        "matchExpressions": [{"key": "region", "operator": "In", "values": ["eu", "us"]}],
    });
    let fleet = set("fleet", &[]).with(
        "spec.generators",
        [json!({"clusters": {"selector": selector}})],
    );
    let said = "not-expanded: ApplicationSet/fleet wants a cluster with the labels `env=prod, region in (eu, us)`, and none is known";
    let repo = Repo::new(&[("root", vec![fleet.clone()])]);
    assert_eq!(repo.findings(&[]), [format!("warning {said}")]);
    let labels = json!({"argocd.argoproj.io/secret-type": "cluster", "env": "dev"});
    let secret = object("Secret/dev")
        .with("metadata.labels", labels)
        .with("stringData.name", "dev");
    repo.write("root", &[fleet, secret]);
    assert_eq!(repo.findings(&[]), [format!("note {said}")]);
}
