//! What one app is found to need of another, and what is no need.

use serde_json::{Value, json};

use crate::common::*;

/// The rules by which `user` needs `provider`, with the object that provides.
fn rules(provider: Vec<Value>, user: Vec<Value>) -> Vec<String> {
    let root = vec![app("provider"), app("user")];
    rules_in(
        &Repo::new(&[("root", root), ("provider", provider), ("user", user)]),
        &[],
    )
}

fn rules_in(repo: &Repo, args: &[&str]) -> Vec<String> {
    let plan = json_of(&repo.run(&[&["plan", "-o", "json"], args].concat()).ok());
    let needs = items(&plan["needs"]).filter(|need| need["app"] == "user");
    needs
        .flat_map(|need| items(&need["evidence"]))
        .map(|it| format!("{} {}", text(&it["rule"]), text(&it["provider"])))
        .collect()
}

fn widget() -> Value {
    manifest("example.com/v1", "Widget", "one")
}

fn claim(spec: Value) -> Value {
    manifest("v1", "PersistentVolumeClaim", "data").with("spec", spec)
}

fn class(name: &str) -> Value {
    manifest("storage.k8s.io/v1", "StorageClass", name)
}

#[test]
fn each_sort_of_need_is_found_with_its_rule() {
    let issuer_ref = json!({"kind": "ClusterIssuer", "name": "ca"});
    let store_ref = json!({"kind": "ClusterSecretStore", "name": "vault"});
    let secret_volume = json!({"volumes": [{"name": "v", "secret": {"secretName": "key"}}]});
    let claim_volume =
        json!({"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]});
    let route = "gateway.networking.k8s.io/v1";
    let cases = [
        (
            crd("Widget", "example.com", "Namespaced"),
            widget(),
            "crd CustomResourceDefinition/widgets.example.com",
        ),
        (
            manifest("v1", "Namespace", "shared"),
            config_map("a"),
            "namespace Namespace/shared",
        ),
        (config_map("a"), user_of("web", "a"), "pod-uses ConfigMap/a"),
        (
            manifest("cert-manager.io/v1", "ClusterIssuer", "ca"),
            manifest("cert-manager.io/v1", "Certificate", "tls").with("spec.issuerRef", issuer_ref),
            "issuer ClusterIssuer/ca",
        ),
        (
            manifest("external-secrets.io/v1", "ClusterSecretStore", "vault"),
            manifest("external-secrets.io/v1", "ExternalSecret", "key")
                .with("spec.secretStoreRef", store_ref),
            "secret-store ClusterSecretStore/vault",
        ),
        (
            manifest("bitnami.com/v1alpha1", "SealedSecret", "key")
                .with("metadata.namespace", "shared"),
            deployment("web", secret_volume),
            "secret-producer SealedSecret/key",
        ),
        (
            class("fast"),
            claim(json!({"storageClassName": "fast"})),
            "claim-storage StorageClass/fast",
        ),
        (
            class("usual").annotated("storageclass.kubernetes.io/is-default-class", "true"),
            claim(json!({})),
            "claim-storage StorageClass/usual",
        ),
        (
            claim(json!({"storageClassName": ""})).with("metadata.namespace", "shared"),
            deployment("web", claim_volume),
            "pod-uses PersistentVolumeClaim/data",
        ),
        (
            manifest("scheduling.k8s.io/v1", "PriorityClass", "high"),
            deployment("web", json!({"priorityClassName": "high"})),
            "pod-uses PriorityClass/high",
        ),
        (
            manifest(route, "Gateway", "public"),
            manifest(route, "HTTPRoute", "web").with(
                "spec.parentRefs",
                json!([{"name": "public", "namespace": "provider"}]),
            ),
            "route-parent Gateway/public",
        ),
        (
            manifest("example.com/v1", "Database", "main"),
            widget().with(
                "spec.databaseRef",
                json!({"name": "main", "namespace": "provider"}),
            ),
            "reference Database/main",
        ),
        (
            manifest("v1", "Service", "db"),
            widget().with("spec.url", "postgres://db.provider.svc:5432"),
            "service-host Service/db",
        ),
        (
            manifest("operators.coreos.com/v1alpha1", "Subscription", "sub")
                .with("spec.name", "amq-streams"),
            manifest("kafka.strimzi.io/v1", "Kafka", "events"),
            "kind-source Subscription/sub",
        ),
        (
            manifest("operators.coreos.com/v1alpha1", "Subscription", "sub")
                .with("spec.name", "acme-operator"),
            manifest("acme.io/v1", "Rocket", "one"),
            "kind-source Subscription/sub",
        ),
        (
            deployment("agent", json!({})).with(
                "metadata.labels",
                json!({"helm.sh/chart": "cilium-1.16.0-rc.1"}),
            ),
            manifest("cilium.io/v2", "CiliumNetworkPolicy", "deny"),
            "kind-source Deployment/agent",
        ),
    ];
    for (provider, user, expected) in cases {
        assert_eq!(rules(vec![provider], vec![user]), [expected]);
    }
}

#[test]
fn a_load_balancer_needs_a_pool_of_its_own_sort() {
    let service = || vec![manifest("v1", "Service", "web").with("spec.type", "LoadBalancer")];
    let pool = |api_version| vec![manifest(api_version, "AddressPool", "main")];
    let found = rules(pool("metallb.io/v1beta1"), service());
    assert_eq!(found, ["address-pool AddressPool/main"]);
    assert_eq!(rules(pool("coil.cybozu.com/v2"), service()), NOTHING);
}

#[test]
fn an_operator_is_needed_beside_the_app_of_its_crds() {
    let rule = json!([{"apiGroups": ["cert-manager.io"], "resources": ["issuers/status"], "verbs": ["update"]}]);
    let role =
        manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "operator").with("rules", rule);
    let issuer = || vec![manifest("cert-manager.io/v1", "Issuer", "ca")];
    let operator = vec![role.clone(), deployment("operator", json!({}))];
    assert_eq!(
        rules(operator, issuer()),
        ["controller ClusterRole/operator"]
    );
    assert_eq!(rules(vec![role], issuer()), NOTHING);
}

#[test]
fn what_an_app_has_itself_or_a_cluster_always_has_is_no_need() {
    let namespace = |name| manifest("v1", "Namespace", name);
    let within = |name| config_map("a").with("metadata.namespace", name);
    let widgets = || crd("Widget", "example.com", "Namespaced");
    let cases = [
        (
            vec![namespace("shared")],
            vec![namespace("shared"), config_map("a")],
        ),
        (vec![namespace("kube-system")], vec![within("kube-system")]),
        (vec![namespace("argocd")], vec![within("argocd")]),
        (vec![widgets()], vec![widgets(), widget()]),
        (vec![within("other")], vec![user_of("web", "a")]),
        (
            vec![config_map("a").annotated("argocd.argoproj.io/hook", "Skip")],
            vec![user_of("web", "a")],
        ),
        (
            vec![manifest("v1", "ServiceAccount", "default").with("metadata.namespace", "shared")],
            vec![deployment("web", json!({}))],
        ),
    ];
    for (provider, user) in cases {
        assert_eq!(rules(provider, user.clone()), NOTHING, "{user:?}");
    }
}

#[test]
fn a_kind_whose_crd_is_in_another_app_gets_its_scope_from_there() {
    let root = vec![app("provider"), app("user"), app("spaces")];
    let repo = Repo::new(&[
        ("root", root),
        ("user", vec![widget()]),
        ("spaces", vec![manifest("v1", "Namespace", "user")]),
    ]);
    repo.write("provider", &[crd("Widget", "example.com", "Namespaced")]);
    assert_eq!(repo.needs(), ["user > provider: no", "user > spaces: no"]);
    repo.write("provider", &[crd("Widget", "example.com", "Cluster")]);
    assert_eq!(repo.needs(), ["user > provider: no"]);
}

#[test]
fn create_namespace_provides_it_to_the_app_itself_and_to_others() {
    let creating = |name| {
        app(name).with("spec.destination.namespace", "shared").with(
            "spec.syncPolicy.syncOptions",
            json!(["CreateNamespace=true"]),
        )
    };
    let repo = Repo::new(&[
        ("provider", vec![config_map("a")]),
        ("user", vec![config_map("b")]),
    ]);
    repo.write("root", &[creating("provider"), app("user")]);
    assert_eq!(rules_in(&repo, &[]), ["namespace Namespace/shared"]);
    repo.write("root", &[creating("provider"), creating("user")]);
    assert_eq!(rules_in(&repo, &[]), NOTHING);
}

#[test]
fn only_apps_of_one_cluster_meet_needs_whether_it_is_named_or_addressed() {
    let repo = Repo::new(&[
        ("provider", vec![config_map("a")]),
        ("user", vec![user_of("web", "a")]),
    ]);
    let by_name = app("provider").with("spec.destination", json!({"name": "edge"}));
    let by_server = app("user").with("spec.destination.server", "https://edge.example.com/");
    repo.write("root", &[by_name.clone(), by_server.clone()]);
    assert_eq!(repo.needs(), NOTHING);

    let secret = manifest("v1", "Secret", "edge")
        .with(
            "metadata.labels",
            json!({"argocd.argoproj.io/secret-type": "cluster"}),
        )
        .with(
            "stringData",
            json!({"name": "edge", "server": "https://edge.example.com"}),
        );
    repo.write("root", &[by_name, by_server, secret]);
    assert_eq!(repo.needs(), ["user > provider: no"]);
}

#[test]
fn a_chart_that_is_not_read_brings_what_the_table_or_the_user_says() {
    let user = vec![widget(), claim(json!({"storageClassName": "longhorn"}))];
    let repo = Repo::new(&[("user", user)]);
    repo.write(
        "root",
        &[
            chart_app("disks", "longhorn"),
            chart_app("gizmos", "gizmos"),
            app("user"),
        ],
    );
    let of_table = "claim-storage the package longhorn";
    assert_eq!(rules_in(&repo, &[]), [of_table]);
    let of_user = "kind-source the package gizmos";
    assert_eq!(
        rules_in(&repo, &["--brings", "gizmos=example.com"]),
        [of_table, of_user]
    );

    repo.0.write(
        "root/.argocd-dag.yaml",
        "brings:\n  gizmos: a.io, *.com\n  longhorn: longhorn.io\n",
    );
    assert_eq!(rules_in(&repo, &[]), [of_user]);
}

#[test]
fn of_charts_that_are_named_like_a_group_the_operator_brings_it() {
    let repo = Repo::new(&[("user", vec![manifest("acme.io/v1", "Rocket", "one")])]);
    let server = chart_app("server", "acme");
    repo.write(
        "root",
        &[server.clone(), chart_app("ui", "acme-ui"), app("user")],
    );
    assert_eq!(repo.needs(), ["user > server: no"]);
    repo.write(
        "root",
        &[
            server,
            chart_app("operator", "acme-worker-controller"),
            app("user"),
        ],
    );
    assert_eq!(repo.needs(), ["user > operator: no"]);
}

#[test]
fn an_app_needs_its_project_and_an_unread_one_its_destination() {
    let project =
        manifest("argoproj.io/v1alpha1", "AppProject", "team").with("metadata.namespace", "argocd");
    let user = chart_app("user", "gizmos").with("spec.project", "team");
    let provider = vec![project, manifest("v1", "Namespace", "user")];
    let repo = Repo::new(&[
        ("root", vec![app("provider"), user]),
        ("provider", provider),
    ]);
    let mut found = rules_in(&repo, &[]);
    found.sort();
    assert_eq!(
        found,
        ["app-project AppProject/team", "namespace Namespace/user"]
    );
}

#[test]
fn an_app_that_infers_nothing_for_itself_still_has_needs() {
    let root = vec![app("provider"), app("user").with_plugin()];
    let repo = Repo::new(&[
        ("root", root),
        ("provider", vec![config_map("a")]),
        ("user", vec![user_of("web", "a")]),
    ]);
    repo.0.write("user/.argocd-dag.yaml", "infer: none\n");
    assert_eq!(repo.needs(), ["user > provider: no"]);
}

#[test]
fn of_several_providers_the_one_that_is_waited_for_counts() {
    let widgets = || vec![crd("Widget", "example.com", "Namespaced")];
    let root = vec![
        app("late").in_wave(2),
        app("user").in_wave(1),
        app("timely"),
    ];
    let repo = Repo::new(&[
        ("root", root),
        ("late", widgets()),
        ("timely", widgets()),
        ("user", vec![widget()]),
    ]);
    assert_eq!(repo.needs(), ["user > timely: first-sync"]);
}

#[test]
fn a_host_name_in_a_config_map_is_followed_to_the_app_of_its_service() {
    let settings = config_map("settings").with("data.url", "http://store.data.svc:9000");
    let store =
        ["Service/data/store", "Deployment/data/store"].map(crate::support::objects::object);
    let repo = Repo::new(&[
        ("root", vec![app("agent"), app("store")]),
        ("agent", vec![settings, user_of("agent", "settings")]),
        ("store", store.to_vec()),
    ]);
    assert_eq!(repo.needs(), ["agent > store: no"]);
}
