//! Which needs are hard, the needs that only a webhook or a policy shows, and where a loop is cut.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::object;

/// The strength of what `user` needs of `provider`, which a wave makes wait for `user`.
fn strength(of_user: Vec<Value>, provider: Value, of_provider: Vec<Value>) -> Option<String> {
    let repo = Repo::new(&[
        ("root", vec![app("user"), provider.in_wave(1)]),
        ("user", of_user),
        ("provider", of_provider),
    ]);
    let plan = repo.plan();
    let strength = items(&plan["needs"])
        .find(|it| it["app"] == "user")
        .map(|it| text(&it["strength"]));
    let is_warned = repo
        .findings(&[])
        .iter()
        .any(|it| it.contains("reversed-need"));
    assert_eq!(is_warned, strength == Some("hard"), "{}", plan["needs"]);
    strength.map(str::to_owned)
}

fn of(user: Value, provided: Value) -> Option<String> {
    strength(vec![user], app("provider"), vec![provided])
}

#[test]
fn a_need_is_hard_only_if_argo_cd_would_wait_or_fail_for_it() {
    let mounts = json!([{"name": "a", "configMap": {"name": "settings"}}]);
    let host = json!([{"name": "main", "image": "app", "env": [{"name": "URL", "value": "http://db.shared.svc"}]}]);
    let target = json!({"kind": "Deployment", "name": "db"});
    let (settings, service, workload) = (
        "ConfigMap/shared/settings",
        "Service/shared/db",
        "Deployment/shared/db",
    );
    for (kind, path, value, provided, expected) in [
        (
            "Deployment",
            "spec.template.spec.volumes",
            &mounts,
            settings,
            "hard",
        ),
        (
            "CronJob",
            "spec.jobTemplate.spec.template.spec.volumes",
            &mounts,
            settings,
            "soft",
        ),
        (
            "Deployment",
            "spec.template.spec.containers",
            &host,
            service,
            "soft",
        ),
        (
            "Job",
            "spec.template.spec.containers",
            &host,
            service,
            "hard",
        ),
        (
            "Ingress",
            "spec.defaultBackend.service.name",
            &json!("db"),
            service,
            "soft",
        ),
        (
            "HTTPRoute.gateway.networking.k8s.io",
            "spec.rules",
            &json!([{"backendRefs": [{"name": "db"}]}]),
            service,
            "hard",
        ),
        (
            "HorizontalPodAutoscaler",
            "spec.scaleTargetRef",
            &target,
            workload,
            "hard",
        ),
        (
            "VerticalPodAutoscaler.autoscaling.k8s.io",
            "spec.targetRef",
            &target,
            workload,
            "soft",
        ),
    ] {
        let user = object(&format!("{kind}/shared/user")).with(path, value.clone());
        assert_eq!(
            of(user, object(provided)).unwrap(),
            expected,
            "{kind} with {path}"
        );
    }
}

fn webhook(name: &str, namespace_selector: Value) -> Value {
    let rules = json!([{"apiGroups": [""], "operations": ["CREATE"], "resources": ["pods"]}]);
    let webhooks = json!([{"name": name, "rules": rules, "namespaceSelector": namespace_selector}]);
    object("MutatingWebhookConfiguration.admissionregistration.k8s.io/injector")
        .with("webhooks", webhooks)
}

#[test]
fn an_injector_is_needed_only_by_the_pods_that_ask_for_it() {
    let pods = object("Deployment/user");
    let asking = |key: &str, value: &str| {
        pods.clone()
            .with("spec.template.metadata.annotations", json!({key: value}))
    };
    let linkerd = webhook("linkerd-proxy-injector.linkerd.io", json!({}));
    assert_eq!(
        of(asking("linkerd.io/inject", "enabled"), linkerd.clone()).unwrap(),
        "hard"
    );
    assert_eq!(of(pods.clone(), linkerd.clone()), None);
    assert_eq!(
        of(pods.clone(), webhook("policy.example.test", json!({}))),
        None
    );

    let meshed = object("Namespace/user").annotated("linkerd.io/inject", "enabled");
    for (pods, is_needed) in [
        (pods.clone(), true),
        (asking("linkerd.io/inject", "disabled"), false),
    ] {
        let found = strength(
            vec![pods, meshed.clone()],
            app("provider"),
            vec![linkerd.clone()],
        );
        assert_eq!(found.is_some(), is_needed);
    }
    let labelled = object("Namespace/user").with("metadata.labels.mesh", "on");
    let opt_in = webhook("mesh.example.test", json!({"matchLabels": {"mesh": "on"}}));
    assert!(
        strength(
            vec![pods.clone(), labelled],
            app("provider"),
            vec![opt_in.clone()]
        )
        .is_some()
    );
    assert_eq!(of(pods.clone(), opt_in), None);

    let vault = vec![asking("vault.hashicorp.com/agent-inject", "true")];
    assert!(strength(vault, chart_app("provider", "vault"), Vec::new()).is_some());
}

#[test]
fn the_namespace_that_argo_cd_creates_may_ask_for_an_injector() {
    let user = app("user")
        .with(
            "spec.syncPolicy.syncOptions",
            json!(["CreateNamespace=true"]),
        )
        .with(
            "spec.syncPolicy.managedNamespaceMetadata.labels.istio-injection",
            "enabled",
        );
    let repo = Repo::new(&[
        ("root", vec![user, chart_app("mesh", "istiod")]),
        ("user", vec![object("Deployment/user")]),
    ]);
    assert_eq!(repo.needs(), ["user > mesh: no"]);
}

#[test]
fn what_a_policy_generates_is_needed_of_its_app() {
    let user = user_of("user", "settings");
    for (namespace, is_needed) in [
        ("{{request.object.metadata.name}}", true),
        ("shared", true),
        ("other", false),
    ] {
        let generate = json!({"kind": "ConfigMap", "name": "settings", "namespace": namespace});
        let policy = object("ClusterPolicy.kyverno.io/copy")
            .with("spec.rules", json!([{"generate": generate}]));
        assert_eq!(of(user.clone(), policy).is_some(), is_needed, "{namespace}");
    }
}

#[test]
fn a_namespace_is_needed_of_the_app_with_its_manifest_and_only_by_what_lives_in_it() {
    let to_shop = |name| app(name).with("spec.destination.namespace", "shop");
    let creator = to_shop("creator").with(
        "spec.syncPolicy.syncOptions",
        json!(["CreateNamespace=true"]),
    );
    let repo = Repo::new(&[
        (
            "root",
            vec![creator, app("owner"), to_shop("web"), to_shop("wide")],
        ),
        ("creator", vec![object("ConfigMap/tool")]),
        ("owner", vec![object("Namespace/shop")]),
        ("web", vec![object("ConfigMap/web")]),
        (
            "wide",
            vec![object("APIServer.config.openshift.io/cluster")],
        ),
    ]);
    assert_eq!(repo.needs(), ["web > owner: no"]);
}

#[test]
fn loops_that_share_a_need_are_cut_there_alone() {
    let thing = |name| object(&format!("Thing.example.test/shared/{name}"));
    let repo = Repo::new(&[
        ("root", ["base", "operator", "x", "y"].map(app).to_vec()),
        ("base", vec![config_map("base"), thing("early")]),
        ("x", vec![config_map("x"), user_of("x", "base")]),
        ("y", vec![config_map("y"), user_of("y", "base")]),
        (
            "operator",
            vec![
                crd("Thing", "example.test", "Namespaced"),
                user_of("a", "x"),
                user_of("b", "y"),
            ],
        ),
    ]);
    let report = json_of(&repo.run(&["check", "-o", "json"]));
    let found = items(&report["findings"])
        .find(|it| it["code"] == "need-loop")
        .unwrap();
    let expected = [
        "no order satisfies all of these needs; to make one possible, cut 1 need",
        "base on operator: give the CRDs of operator an app of their own",
    ];
    assert_eq!(found["help"], json!(expected));
}
