//! The inferred rules one by one, beyond what `tests/data/cases/safety` shows.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

/// Renders with the first object made to wait for a Job, and returns the wave of the last.
fn wave_of_last(objects: &[Value], args: &[&str]) -> i64 {
    let all = [
        &[object("Job/first"), objects[0].clone().needs("Job/first")],
        &objects[1..],
    ]
    .concat();
    wave(render(stream(&all), args).objects().last().unwrap())
}

fn operator(rule: Value, binding: &str) -> Vec<Value> {
    let subjects = json!([{"kind": "ServiceAccount", "name": "default", "namespace": "ops"}]);
    let binding = object(binding)
        .with("roleRef", json!({"kind": "ClusterRole", "name": "r"}))
        .with("subjects", subjects);
    vec![
        object("Deployment/ops/operator"),
        object("ClusterRole/r").with("rules", json!([rule])),
        binding,
    ]
}

fn guard(webhook: Value) -> Vec<Value> {
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "operations": ["CREATE"]}]);
    let webhook = webhook.with("rules", rules).with(
        "clientConfig.service",
        json!({"name": "guard", "namespace": "ops"}),
    );
    let configuration =
        object("ValidatingWebhookConfiguration/check").with("webhooks", json!([webhook]));
    vec![
        object("Deployment/ops/guard"),
        object("Service/ops/guard"),
        configuration,
    ]
}

#[test]
fn a_pod_follows_what_it_names_wherever_its_spec_sits() {
    let named = json!({"name": "x"});
    let ways = [
        (
            "ConfigMap",
            json!({"containers": [{"env": [{"valueFrom": {"configMapKeyRef": named}}]}]}),
        ),
        (
            "Secret",
            json!({
                "containers": [],
                "initContainers": [{"env": [{"valueFrom": {"secretKeyRef": named}}]}],
            }),
        ),
        (
            "ConfigMap",
            json!({"containers": [], "volumes": [{"configMap": named}]}),
        ),
        (
            "Secret",
            json!({"containers": [], "volumes": [{"secret": {"secretName": "x"}}]}),
        ),
        (
            "Secret",
            json!({"containers": [], "volumes": [{"projected": {"sources": [{"secret": named}]}}]}),
        ),
        (
            "Secret",
            json!({"containers": [], "volumes": [{"csi": {"nodePublishSecretRef": named}}]}),
        ),
        (
            "SealedSecret.bitnami.com",
            json!({"containers": [], "imagePullSecrets": [named]}),
        ),
        (
            "ServiceAccount",
            json!({"containers": [], "serviceAccount": "x"}),
        ),
        (
            "PriorityClass.scheduling.k8s.io",
            json!({"containers": [], "priorityClassName": "x"}),
        ),
        (
            "RuntimeClass.node.k8s.io",
            json!({"containers": [], "runtimeClassName": "x"}),
        ),
    ];
    let places = [
        ("Pod", "spec"),
        ("Rollout", "spec.template.spec"),
        ("DeploymentConfig.apps.openshift.io", "spec.template.spec"),
    ];
    for ((kind, pod), (holder, path)) in
        ways.iter().flat_map(|way| places.map(|place| (way, place)))
    {
        let objects = [
            object(&format!("{kind}/x")),
            object(&format!("{holder}/user")).with(path, pod.clone()),
        ];
        assert_eq!(wave_of_last(&objects, &[]), 1, "{holder} with {pod}");
    }
    let optional =
        json!({"containers": [{"envFrom": [{"configMapRef": {"name": "x", "optional": true}}]}]});
    assert_eq!(
        wave_of_last(
            &[
                object("ConfigMap/x"),
                object("Pod/user").with("spec", optional)
            ],
            &[]
        ),
        0
    );
    assert_eq!(
        wave_of_last(
            &[
                object("ConfigMap/a/x"),
                object("Pod/b/user").with("spec", ways[0].1.clone())
            ],
            &[]
        ),
        0
    );
}

#[test]
fn each_row_of_the_table_is_followed_and_strict_ones_wait_under_full() {
    let gateway = "gateway.networking.k8s.io";
    let rows = [
        (
            "PersistentVolume/x",
            "PersistentVolumeClaim".to_owned(),
            "spec.volumeName",
            json!("x"),
            false,
        ),
        (
            "Role/x",
            "RoleBinding".to_owned(),
            "roleRef",
            json!({"kind": "Role", "name": "x"}),
            false,
        ),
        (
            "Deployment/x",
            "ScaledObject.keda.sh".to_owned(),
            "spec.scaleTargetRef.name",
            json!("x"),
            false,
        ),
        (
            "IngressClass/x",
            "Ingress".to_owned(),
            "spec.ingressClassName",
            json!("x"),
            false,
        ),
        (
            "Service/x",
            "Route.route.openshift.io".to_owned(),
            "spec.to.name",
            json!("x"),
            false,
        ),
        (
            "Gateway.gateway.networking.k8s.io/edge/x",
            format!("HTTPRoute.{gateway}"),
            "spec.parentRefs",
            json!([{"name": "x", "namespace": "edge"}]),
            false,
        ),
        (
            "GatewayClass.gateway.networking.k8s.io/x",
            format!("Gateway.{gateway}"),
            "spec.gatewayClassName",
            json!("x"),
            false,
        ),
        (
            "OperatorGroup.operators.coreos.com/any",
            "Subscription.operators.coreos.com".to_owned(),
            "spec.name",
            json!("y"),
            false,
        ),
        (
            "CatalogSource.operators.coreos.com/olm/x",
            "Subscription.operators.coreos.com".to_owned(),
            "spec",
            json!({"source": "x", "sourceNamespace": "olm"}),
            false,
        ),
        (
            "ClusterIssuer.cert-manager.io/x",
            "Certificate.cert-manager.io".to_owned(),
            "spec.issuerRef",
            json!({"kind": "ClusterIssuer", "name": "x"}),
            true,
        ),
        (
            "VaultIssuer.example.test/x",
            "Certificate.cert-manager.io".to_owned(),
            "spec.issuerRef",
            json!({"kind": "VaultIssuer", "name": "x"}),
            true,
        ),
        (
            "SecretStore.external-secrets.io/x",
            "ExternalSecret.external-secrets.io".to_owned(),
            "spec.secretStoreRef.name",
            json!("x"),
            true,
        ),
        (
            "AppProject/argocd/x",
            "Application".to_owned(),
            "spec.project",
            json!("x"),
            true,
        ),
    ];
    for (named, kind, path, value, strict) in rows {
        let objects = [
            object(named),
            object(&format!("{kind}/user")).with(path, value),
        ];
        let waves =
            ["none", "preserve", "full"].map(|infer| wave_of_last(&objects, &["--infer", infer]));
        assert_eq!(waves, [0, 1, 1 + i64::from(strict)], "{kind} and {named}");
    }
}

#[test]
fn a_controller_is_known_by_a_rule_that_names_the_group() {
    let rule = |group, resource, verb| {
        json!({
            "apiGroups": [group],
            "resources": [resource],
            "verbs": [verb],
        })
    };
    for (rule, binding, follows) in [
        (
            rule("example.test", "widgets/status", "patch"),
            "ClusterRoleBinding/b",
            1,
        ),
        (rule("example.test", "*", "*"), "RoleBinding/shop/b", 1),
        (rule("example.test", "*", "*"), "RoleBinding/other/b", 0),
        (
            rule("example.test", "widgets", "update"),
            "ClusterRoleBinding/b",
            0,
        ),
        (
            rule("example.test", "widgets/status", "get"),
            "ClusterRoleBinding/b",
            0,
        ),
        (rule("*", "*", "*"), "ClusterRoleBinding/b", 0),
    ] {
        let objects = [
            operator(rule.clone(), binding),
            vec![object("Widget.example.test/shop/w")],
        ]
        .concat();
        assert_eq!(wave_of_last(&objects, &[]), follows, "{rule} by {binding}");
    }
}

#[test]
fn a_webhook_orders_only_what_it_would_reject() {
    let other_namespace = json!({
        "matchExpressions": [
            {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["shop"]},
        ],
    });
    for (webhook, follows) in [
        (json!({}), 2),
        (json!({"failurePolicy": "Ignore"}), 0),
        (
            json!({"objectSelector": {"matchLabels": {"checked": "a"}}}),
            0,
        ),
        (json!({"namespaceSelector": other_namespace}), 0),
    ] {
        let objects = [
            guard(webhook.clone()),
            vec![object("Widget.example.test/shop/w")],
        ]
        .concat();
        assert_eq!(
            wave_of_last(&objects, &["--infer", "full"]),
            follows,
            "{webhook}"
        );
    }
}

#[test]
fn a_webhook_that_gets_its_ca_after_the_sync_goes_last_and_orders_nothing() {
    let patch = object("Job/ops/patch").hook("PostSync").with(
        "spec.template.spec.containers",
        json!([{"args": ["--webhook-name=check"]}]),
    );
    let others = [
        patch,
        object("Job/a"),
        object("Ingress/web").needs("Job/a"),
        object("Job/b").needs("Ingress/web"),
    ];
    let done = render(
        stream(&[&guard(json!({})), &others[..]].concat()),
        &["--infer", "full"],
    )
    .quiet();
    assert_eq!(
        done.waves([
            "Deployment/guard",
            "Ingress/web",
            "ValidatingWebhookConfiguration/check"
        ]),
        [0, 1, 2]
    );
}

#[test]
fn a_claim_goes_with_the_consumer_that_ends_up_first() {
    let volumes = json!([{"persistentVolumeClaim": {"claimName": "data"}}]);
    let user = |name: &str| {
        object(&format!("Deployment/{name}")).with("spec.template.spec.volumes", volumes.clone())
    };
    let flaky = user("a-flaky").annotated("argocd.argoproj.io/ignore-healthcheck", "true");
    let objects = [
        object("PersistentVolumeClaim/data"),
        flaky,
        user("b").needs("Job/j"),
        object("Job/j"),
        object("Job/k").needs("b"),
    ];
    assert_eq!(
        render(stream(&objects), &[]).quiet().waves([
            "PersistentVolumeClaim/data",
            "Deployment/b",
            "Deployment/a-flaky"
        ]),
        [1, 1, 2]
    );

    let set = object("StatefulSet/db").with(
        "spec.volumeClaimTemplates",
        json!([{"metadata": {"name": "data"}}]),
    );
    assert_eq!(
        wave_of_last(
            &[
                set,
                object("Widget.example.test/w"),
                object("PersistentVolumeClaim/data-db-0")
            ],
            &[]
        ),
        1
    );

    let objects = [
        object("PersistentVolumeClaim/data"),
        object("Job/j").needs("pvc/data"),
        user("b").needs("Job/j"),
    ];
    render(stream(&objects), &[])
        .ok()
        .says(&["unbound-claim", "Deployment/b, comes only in wave 2"]);
}

#[test]
fn a_claim_that_an_operator_may_mount_stays_with_a_note() {
    let objects = [
        object("PersistentVolumeClaim/data"),
        object("Widget.example.test/w"),
        object("Job/a"),
        object("Job/b").needs("a"),
    ];
    let input = stream(&objects);
    assert_eq!(
        render(&input, &[]).waves(["PersistentVolumeClaim/data"]),
        [0]
    );
    run(&mut dag(&["plan", "-"]), Some(input.as_bytes()))
        .says(&["note[unbound-claim]", "may stay Pending in wave 0"]);
}

#[test]
fn an_operator_that_lacks_a_secret_follows_other_resources_but_not_its_own() {
    let mut objects = operator(
        json!({
            "apiGroups": ["example.test"],
            "resources": ["widgets/status"],
            "verbs": ["update"],
        }),
        "ClusterRoleBinding/b",
    );
    objects[0] = objects[0].clone().with(
        "spec.template.spec.imagePullSecrets",
        json!([{"name": "unseen"}]),
    );
    objects.extend([
        object("Job/a"),
        object("Job/b").needs("a"),
        object("Vault.example.test/v").needs("Job/a"),
        object("Widget.example.test/w").needs("Job/b"),
    ]);
    assert_eq!(
        render(stream(&objects), &[])
            .quiet()
            .waves(["Vault/v", "Deployment/operator", "Widget/w"]),
        [1, 1, 2]
    );
}

#[test]
fn one_cause_gives_one_warning_and_a_declaration_ends_it() {
    let user = |name: &str| {
        object(&format!("Job/{name}")).with(
            "spec.template.spec.volumes",
            json!([{"configMap": {"name": "env"}}]),
        )
    };
    let done = render(
        stream(&[
            object("ConfigMap/env").in_wave(5),
            user("a"),
            user("b"),
            user("c").needs("env"),
        ]),
        &[],
    )
    .ok();
    assert_eq!(done.stderr.matches("warning[").count(), 1);
    assert_eq!(
        annotation(
            &done
                .says(&["wave-hazard", "also affects Job/b", "!Job/c"])
                .object("Job/b"),
            "argocd-dag/warning"
        ),
        Some("wave-hazard ConfigMap/env")
    );
}

#[test]
fn a_strict_rule_is_weakened_before_it_is_dropped() {
    let certificate = object("Certificate.cert-manager.io/c").with("spec.issuerRef.name", "i");
    let with = |issuer: Value| render(stream(&[issuer, certificate.clone()]), &["--infer", "full"]);
    let issuer = object("Issuer.cert-manager.io/i");
    assert_eq!(
        with(issuer.clone().dag("same-wave-as", "c"))
            .says(&["rule-weakened"])
            .waves(["Issuer/i", "Certificate/c"]),
        [0, 0]
    );
    assert_eq!(
        with(issuer.clone().needs("c"))
            .says(&["rule-dropped"])
            .waves(["Issuer/i", "Certificate/c"]),
        [1, 0]
    );
    assert_eq!(
        with(issuer.in_wave(7)).quiet().waves(["Certificate/c"]),
        [8]
    );
}

#[test]
fn waves_that_hold_nothing_back_are_pointed_out() {
    let with = |label: &str, args: &[&str]| {
        render(stream(&[object(label), object("Job/j").needs("x")]), args).ok()
    };
    with("Subscription.operators.coreos.com/x", &[]).says(&["no-health-check", "installs-crds"]);
    with("ApplicationSet/x", &[]).says(&["no-health-check", "wait-for"]);
    with(
        "Widget.example.test/x",
        &["--health-checked", "example.test/*"],
    )
    .quiet();
    with("Bucket.s3.aws.upbound.io/x", &[]).quiet();
    with("Application/x", &["--strict"]).quiet();
    let paused = object("Deployment/x").with("spec.paused", true);
    render(stream(&[paused, object("Job/j").needs("x")]), &[])
        .ok()
        .says(&["Deployment/x is paused"]);
}
