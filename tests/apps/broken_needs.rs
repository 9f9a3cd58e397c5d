//! `broken-need`.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::object;

const BROKEN: &str =
    "error broken-need: web needs ConfigMap/env, which platform no longer provides";

fn repo() -> Repo {
    Repo::committed(&[
        ("root", vec![app("platform"), app("web")]),
        ("platform", vec![config_map("env"), config_map("other")]),
        ("web", vec![user_of("web", "env")]),
    ])
}

/// The findings once `platform` has lost the provider of what `web` holds.
fn without(provider: Value, user: Value) -> Vec<String> {
    let repo = Repo::committed(&[
        ("root", vec![app("platform"), app("web")]),
        ("platform", vec![provider, config_map("other")]),
        ("web", vec![user]),
    ]);
    repo.write("platform", &[config_map("other")]);
    repo.new_findings()
}

#[test]
fn a_rename_is_one_error_that_points_at_both_ends() {
    let repo = Repo::committed(&[
        ("root", vec![app("platform"), app("shop"), app("web")]),
        ("platform", vec![config_map("env")]),
        ("shop", vec![user_of("shop", "env")]),
        ("web", vec![user_of("api", "env"), user_of("web", "env")]),
    ]);
    repo.write("platform", &[config_map("env-v2")]);
    let run = repo.run(&["check", "--against", "HEAD", "-o", "json"]);
    let expected =
        "error broken-need: shop and web need ConfigMap/env, which platform no longer provides";
    assert_eq!(findings_of(&run), [expected]);
    let finding = &json_of(&run)["findings"][0];
    assert_eq!(finding["apps"], json!(["shop", "web"]));
    let files = items(&finding["places"]).map(|place| text(&place["file"]));
    assert_eq!(
        Vec::from_iter(files),
        ["platform/all.yaml", "shop/all.yaml"]
    );
    assert!(text(&finding["help"][0]).contains("ConfigMap/env-v2"));

    let annotations = repo
        .run(&["check", "--against", "HEAD", "-o", "github"])
        .stdout;
    assert!(
        annotations.contains(",file=platform/all.yaml,line=4::"),
        "{annotations}"
    );
}

#[test]
fn it_is_no_news_once_it_is_merged_or_its_users_have_followed() {
    let repo = repo();
    repo.write("platform", &[config_map("env-v2")]);
    assert_eq!(repo.new_findings(), [BROKEN]);
    repo.write("web", &[user_of("web", "env-v2")]);
    assert_eq!(repo.new_findings(), NOTHING);
    repo.write("web", &[user_of("web", "env")]);
    commit(&repo);
    assert_eq!(repo.new_findings(), NOTHING);
}

#[test]
fn a_provider_may_move_to_another_app_of_the_same_cluster() {
    let repo = repo();
    repo.write("platform", &[config_map("other")]);
    repo.write("config", &[config_map("env")]);
    repo.write(
        "root",
        &[app("config").in_wave(-1), app("platform"), app("web")],
    );
    assert_eq!(repo.new_findings(), NOTHING);
    let elsewhere = app("config").with("spec.destination.server", "https://other.example.com");
    repo.write("root", &[elsewhere, app("platform"), app("web")]);
    assert_eq!(repo.new_findings()[0], BROKEN);
}

#[test]
fn each_sort_of_provider_is_missed() {
    let secret = json!({"volumes": [{"name": "a", "secret": {"secretName": "login"}}]});
    let shared = |label: &str| object(label).with("metadata.namespace", "shared");
    let route = shared("HTTPRoute.gateway.networking.k8s.io/web");
    let store = json!({"kind": "ClusterSecretStore", "name": "vault"});
    let cases = [
        (
            shared("SealedSecret.bitnami.com/login"),
            deployment("web", secret),
            "Secret/login",
        ),
        (
            widget_crd(&["v1"]),
            widget("v1"),
            "CustomResourceDefinition/widgets.example.com",
        ),
        (
            object("StorageClass/fast"),
            shared("PersistentVolumeClaim/data").with("spec.storageClassName", "fast"),
            "StorageClass/fast",
        ),
        (
            shared("Gateway.gateway.networking.k8s.io/edge"),
            route.with("spec.parentRefs", [json!({"name": "edge"})]),
            "Gateway/edge",
        ),
        (
            object("ClusterSecretStore.external-secrets.io/vault"),
            shared("ExternalSecret.external-secrets.io/login").with("spec.secretStoreRef", store),
            "ClusterSecretStore/vault",
        ),
    ];
    for (provider, user, name) in cases {
        let expected =
            format!("error broken-need: web needs {name}, which platform no longer provides");
        let findings = without(provider, user);
        assert!(findings.contains(&expected), "{findings:?}");
    }
}

#[test]
fn a_soft_need_or_a_provider_that_is_kept_on_purpose_is_a_warning() {
    let calls = json!([{"name": "main", "env": [{"name": "DB_HOST", "value": "db.shared.svc"}]}]);
    let caller = deployment("web", json!({})).with("spec.template.spec.containers", calls);
    let soft = "warning broken-need: web needs Service/db, which platform no longer provides";
    assert_eq!(without(object("Service/shared/db"), caller), [soft]);
    let kept = config_map("env").with_options("Prune=false");
    assert_eq!(
        without(kept, user_of("web", "env")),
        [BROKEN.replace("error", "warning")]
    );
}

#[test]
fn an_app_is_missed_with_its_chart_and_a_project_by_its_apps() {
    let project = manifest("argoproj.io/v1alpha1", "AppProject", "team");
    let web = app("web").with("spec.project", "team");
    let certificate = object("Certificate.cert-manager.io/web");
    let repo = Repo::committed(&[
        (
            "root",
            vec![chart_app("tls", "cert-manager"), project, web.clone()],
        ),
        ("web", vec![certificate]),
    ]);
    repo.write("root", &[web]);
    let expected = [
        "error broken-need: web needs AppProject/team, which root no longer provides",
        "error broken-need: web needs the package cert-manager, whose app tls is removed",
    ];
    assert_eq!(repo.new_findings(), expected);
}

#[test]
fn a_chart_that_skips_its_crds_does_not_replace_the_app_that_brings_them() {
    let findings = |skips_crds: bool, removed: &str| {
        let stack = chart_app("stack", "kube-prometheus-stack");
        let mut apps = vec![
            chart_app("crds", "prometheus-operator-crds"),
            stack.with("spec.source.helm.skipCrds", skips_crds),
            app("web"),
        ];
        let monitor = object("ServiceMonitor.monitoring.coreos.com/web");
        let repo = Repo::committed(&[("root", apps.clone()), ("web", vec![monitor])]);
        apps.retain(|app| app["metadata"]["name"] != removed);
        repo.write("root", &apps);
        let mut findings = repo.new_findings();
        findings.retain(|it| it.contains("broken-need"));
        findings
    };
    let expected = "error broken-need: web needs the package prometheus-operator-crds, whose app crds is removed";
    assert_eq!(findings(true, "crds"), [expected]);
    assert_eq!(findings(false, "crds"), NOTHING);
    assert_eq!(findings(true, "stack"), NOTHING);
}

#[test]
fn a_gate_misses_what_it_waits_for() {
    let waiter = config_map("web").dag("wait-for", "ConfigMap/shared/env");
    let repo = Repo::committed(&[
        ("root", vec![app("platform"), app("web").with_plugin()]),
        ("platform", vec![config_map("env"), config_map("other")]),
        ("web", vec![waiter]),
    ]);
    repo.write("platform", &[config_map("other")]);
    assert_eq!(repo.new_findings(), [BROKEN]);
}

#[test]
fn a_version_that_is_no_longer_served_is_one_error() {
    let repo = Repo::committed(&[
        ("root", vec![app("platform"), app("web")]),
        ("platform", vec![widget_crd(&["v1beta1", "v1"])]),
        ("web", vec![widget("v1beta1")]),
    ]);
    repo.write("platform", &[widget_crd(&["v1"])]);
    let expected = "error broken-need: web needs Widget in `example.com/v1beta1`, which its CRD in platform no longer serves";
    assert_eq!(repo.new_findings(), [expected]);
    repo.write("web", &[widget("v1")]);
    assert_eq!(repo.new_findings(), NOTHING);
}

#[test]
fn it_can_be_allowed_by_a_flag_an_app_or_the_object_with_the_need() {
    let repo = repo();
    repo.write("platform", &[config_map("other")]);
    assert_eq!(
        repo.findings(&["--against", "HEAD", "--allow", "broken-need"]),
        NOTHING
    );
    repo.write("web", &[user_of("web", "env").dag("allow", "broken-need")]);
    assert_eq!(repo.new_findings(), NOTHING);
    repo.write("web", &[user_of("web", "env")]);
    repo.write(
        "root",
        &[app("platform"), app("web").dag("allow", "broken-need")],
    );
    assert_eq!(repo.new_findings(), NOTHING);
}

#[test]
fn it_is_a_note_only_if_what_was_not_read_has_changed_too() {
    let kustomization = |resources: &str, size: u32| {
        let chart = format!(
            "{{name: db, repo: 'https://charts.example.com', version: 1.0.0, valuesInline: {{size: {size}}}}}"
        );
        format!("resources: [{resources}]\nhelmCharts: [{chart}]\n")
    };
    let repo = repo();
    repo.0
        .write("platform/kustomization.yaml", kustomization("all.yaml", 1));
    commit(&repo);
    repo.0
        .write("platform/kustomization.yaml", kustomization("", 1));
    assert_eq!(repo.new_findings(), [BROKEN]);
    repo.0
        .write("platform/kustomization.yaml", kustomization("", 2));
    assert_eq!(repo.new_findings(), [BROKEN.replace("error", "note")]);
    let said = repo.run(&["check", "--against", "HEAD"]).stdout;
    assert!(
        said.contains("platform changes too, and may now provide it"),
        "{said}"
    );
}

#[test]
fn a_new_chart_may_provide_anything_but_a_new_version_keeps_to_its_namespace() {
    let apps = |chart: Value| [chart, app("platform"), app("web")];
    let repo = repo();
    repo.write("platform", &[config_map("other")]);
    repo.write("root", &apps(chart_app("db", "db")));
    assert_eq!(repo.new_findings()[0], BROKEN.replace("error", "note"));

    repo.write("platform", &[config_map("env")]);
    commit(&repo);
    repo.write("platform", &[config_map("other")]);
    repo.write(
        "root",
        &apps(chart_app("db", "db").with("spec.source.targetRevision", "2.0.0")),
    );
    assert_eq!(repo.new_findings(), [BROKEN]);
}

#[test]
fn a_provider_that_does_not_render_is_one_error_and_breaks_no_need() {
    let repo = repo();
    repo.0.write(
        "platform/all.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [}\n",
    );
    let findings = repo.new_findings();
    assert!(
        findings.len() == 1 && findings[0].starts_with("error syntax: platform"),
        "{findings:?}"
    );
}

#[test]
fn neither_a_name_of_its_own_nor_a_volume_under_a_claim_template_is_a_need() {
    let route = |name: &str| {
        let rules = json!([{"backendRefs": [{"name": name}]}]);
        object(&format!("HTTPRoute.gateway.networking.k8s.io/{name}")).with("spec.rules", rules)
    };
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    let db = object("StatefulSet/db")
        .with("spec.template.spec.volumes", volumes)
        .with(
            "spec.volumeClaimTemplates",
            [json!({"metadata": {"name": "data"}})],
        );
    let staying = [db, route("a"), route("b")];
    let before = [&staying[..], &[object("PersistentVolumeClaim/data")]].concat();
    let repo = Repo::committed(&[("root", vec![app("web")]), ("web", before)]);
    repo.write("web", &staying);
    assert_eq!(repo.new_findings(), NOTHING);
}

#[test]
fn one_app_is_checked_in_the_same_way() {
    let repo = Repo::committed(&[("web", vec![config_map("env"), user_of("web", "env")])]);
    repo.write("web", &[config_map("env-v2"), user_of("web", "env")]);
    let run = |command, more: &[&str]| {
        repo.0
            .run(&[&[command, "web", "--against", "HEAD"], more].concat())
    };
    let expected = "error broken-need: web needs ConfigMap/env, which it no longer has";
    assert_eq!(findings_of(&run("check", &["-o", "json"])), [expected]);
    run("check", &["--allow", "broken-need"]).ok();
    let comment = run("plan", &["-o", "markdown"]).ok().stdout;
    assert!(
        comment.starts_with("### What breaks\n\n- **error** `broken-need`"),
        "{comment}"
    );
    assert_eq!(run("plan", &["--strict"]).code, Some(1));
}

#[test]
fn an_old_error_in_the_order_of_an_app_hides_neither_a_break_nor_a_second_error() {
    let faulty = || config_map("faulty").needs("ConfigMap/nope");
    let repo = Repo::committed(&[
        ("root", vec![app("platform").with_plugin(), app("web")]),
        ("platform", vec![config_map("env"), faulty()]),
        ("web", vec![user_of("web", "env")]),
    ]);
    let alone = || {
        findings_of(
            &repo
                .0
                .run(&["check", "platform", "--against", "HEAD", "-o", "json"]),
        )
    };
    repo.write("platform", &[faulty()]);
    assert_eq!(repo.new_findings(), [BROKEN]);
    assert_eq!(alone(), NOTHING);
    repo.write(
        "platform",
        &[faulty(), config_map("env").needs("ConfigMap/other")],
    );
    assert!(repo.new_findings()[0].starts_with("error missing-reference"));
    assert!(alone()[0].contains("ConfigMap/other"));
}

#[test]
fn it_is_found_although_the_user_changes_its_kind_or_its_app() {
    let repo = repo();
    repo.write("platform", &[config_map("other")]);
    repo.write(
        "root",
        &[app("platform"), app("site").with("spec.source.path", "web")],
    );
    assert_eq!(repo.new_findings(), [BROKEN.replace("web", "site")]);
    repo.write("root", &[app("platform"), app("web")]);
    repo.write("web", &[user_of("web", "env").with("kind", "StatefulSet")]);
    assert_eq!(repo.new_findings(), [BROKEN]);
}

#[test]
fn a_cluster_stays_the_same_when_it_gets_a_name() {
    let server = "https://spoke.example.com";
    let remote = |name: &str| app(name).with("spec.destination.server", server);
    let repo = repo();
    repo.write("root", &[remote("platform"), remote("web")]);
    commit(&repo);
    let by_name = app("platform").with(
        "spec.destination",
        json!({"name": "spoke", "namespace": "platform"}),
    );
    repo.write("root", &[by_name, remote("web")]);
    assert_eq!(repo.new_findings(), [BROKEN.replace("error", "note")]);

    let secret = object("Secret/spoke")
        .with(
            "metadata.labels",
            json!({"argocd.argoproj.io/secret-type": "cluster"}),
        )
        .with("stringData", json!({"name": "spoke", "server": server}));
    repo.write("root", &[secret, remote("platform"), remote("web")]);
    repo.write("platform", &[config_map("other")]);
    assert_eq!(repo.new_findings(), [BROKEN]);
}
