//! What gates look like. `tests/gates` runs them against a real API server.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

fn waiting(items: &str, args: &[&str]) -> Run {
    render(
        stream(&[object("Deployment/api").dag("wait-for", items)]),
        &[&["-n", "shop"], args].concat(),
    )
}

/// As the plugin renders it for a cluster that serves these APIs.
fn waiting_on(apis: &str, items: &str, namespace: &str) -> Run {
    let input = stream(&[object("Deployment/api").dag("wait-for", items)]);
    let mut command = dag(&["render", "-", "-n", namespace]);
    run(
        command.env("KUBE_API_VERSIONS", apis),
        Some(input.as_bytes()),
    )
    .quiet()
}

/// Each step without its first word and the flags that all have.
fn steps(job: &Value) -> Vec<String> {
    let pod = &job["spec"]["template"]["spec"];
    let containers = ["initContainers", "containers"]
        .into_iter()
        .flat_map(|key| pod[key].as_array().cloned().unwrap_or_default());
    let words = |container: Value| {
        serde_json::from_value::<Vec<String>>(container["args"].clone()).unwrap()
    };
    containers
        .map(words)
        .map(|args| args[1..args.len() - 2].join(" "))
        .collect()
}

fn kinds(done: &Run) -> String {
    done.objects()[1..]
        .iter()
        .map(|one| one["kind"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_item_gets_its_steps_and_the_least_rights() {
    let crds = "customresourcedefinitions.apiextensions.k8s.io";
    let (near, far) = (
        "ServiceAccount Role RoleBinding Job",
        "ServiceAccount ClusterRole ClusterRoleBinding Job",
    );
    for (item, last, count, objects) in [
        (
            "Secret/login",
            "secrets/login --for=create --namespace=shop".to_owned(),
            1,
            near,
        ),
        (
            "job/old delete",
            "jobs.batch/old --for=delete --namespace=shop".to_owned(),
            1,
            near,
        ),
        (
            "deploy/ops/proxy",
            "status deployments.apps/proxy --namespace=ops".to_owned(),
            3,
            far,
        ),
        (
            "deploy/proxy condition=Available",
            "deployments.apps/proxy --for=condition=Available --namespace=shop".to_owned(),
            2,
            near,
        ),
        (
            "sts/db rollout",
            "status statefulsets.apps/db --namespace=shop".to_owned(),
            2,
            near,
        ),
        (
            "crd/a.example.test",
            format!("{crds}/a.example.test --for=condition=Established"),
            2,
            far,
        ),
        (
            "ns/x jsonpath='{.status.phase}'=Active",
            "namespaces/x --for=jsonpath={.status.phase}=Active".to_owned(),
            2,
            far,
        ),
        (
            "app/argocd/a",
            "applications.argoproj.io/a --for=jsonpath={.status.health.status}=Healthy \
             --namespace=argocd"
                .to_owned(),
            3,
            far,
        ),
        (
            "ClusterIssuer/ca",
            "clusterissuers.cert-manager.io/ca --for=create".to_owned(),
            3,
            far,
        ),
        (
            "Policy.example.test/p jsonpath={.a}=$(HOME)",
            "policies.example.test/p --for=jsonpath={.a}=$$(HOME) --namespace=shop".to_owned(),
            4,
            "ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding Job",
        ),
    ] {
        let done = waiting(item, &[]).quiet();
        let steps = steps(&done.object("Job/wait-*"));
        assert_eq!(
            (steps.last(), steps.len(), kinds(&done).as_str()),
            (Some(&last), count, objects),
            "{item}",
        );
    }
}

#[test]
fn names_that_yaml_could_misread_stay_text() {
    let objects = read_in_go(&waiting("Secret/on", &["-n", "0644"]).stdout);
    assert_eq!(
        (
            &objects[2]["rules"][0]["resourceNames"],
            &objects[2]["metadata"]["namespace"]
        ),
        (&json!(["on"]), &json!("0644"))
    );
}

#[test]
fn settings_shape_the_gate() {
    let done = waiting(
        "Secret/x",
        &[
            "--gate-service-account",
            "mine",
            "--gate-image",
            "mirror/kubectl",
            "--gate-timeout",
            "2m",
        ],
    );
    let spec = &done.object("Job/*")["spec"];
    let pod = &spec["template"]["spec"];
    assert_eq!(
        json!([
            kinds(&done),
            pod["serviceAccountName"],
            pod["containers"][0]["image"],
            spec["activeDeadlineSeconds"]
        ]),
        json!(["Job", "mine", "mirror/kubectl", 120])
    );
}

#[test]
fn a_name_says_what_it_waits_for_and_differs_between_apps() {
    let named =
        |items: &str, app| name(&waiting(items, &["--app-name", app]).object("Job/*")).to_owned();
    assert!(named("Deployment/proxy", "a").starts_with("wait-deployments-proxy-"));
    assert_ne!(
        named("Deployment/proxy", "a"),
        named("Deployment/proxy", "b")
    );
    assert_eq!(
        named("Deployment/proxy", "a"),
        named("deploy/shop/proxy condition=Available", "a")
    );
    assert_eq!(named(&format!("Secret/{}", "x".repeat(200)), "a").len(), 63);
}

/// These are the names that release 0.1 gives. They are in users' clusters and rendered streams.
#[test]
fn names_never_change() {
    for (item, expected) in [
        ("Secret/login", "wait-secrets-login-98e917c6"),
        ("Secret/login delete", "wait-secrets-login-7a9b83d5"),
        ("Deployment/proxy", "wait-deployments-proxy-25c962f0"),
        ("Deployment/ops/proxy", "wait-deployments-proxy-b5b4d0a9"),
        (
            "Deployment/proxy condition=Available",
            "wait-deployments-proxy-25c962f0",
        ),
        ("Deployment/proxy create", "wait-deployments-proxy-d2fb20df"),
        ("StatefulSet/db", "wait-statefulsets-db-48784d5a"),
        ("DaemonSet/ops/agent", "wait-daemonsets-agent-07f5d655"),
        ("Job/migrate", "wait-jobs-migrate-7e119fb5"),
        ("Namespace/ops", "wait-namespaces-ops-19e3961c"),
        (
            "crd/widgets.example.test",
            "wait-crd-widgets-example-test-9682ed31",
        ),
        (
            "APIService/v1beta1.metrics.k8s.io",
            "wait-apiservices-v1beta1-metrics-k8s-io-fe817287",
        ),
        ("Application/argocd/db", "wait-applications-db-c958f563"),
        ("ClusterIssuer/ca", "wait-clusterissuers-ca-bc398d1a"),
        ("Route/web", "wait-routes-web-7bd545f3"),
        (
            "clusters.example.test/db condition=Ready=False",
            "wait-clusters-db-ee25d52c",
        ),
        (
            "Pod/db jsonpath='{.status.phase}'=Running",
            "wait-pods-db-3cc23ae9",
        ),
        (
            r#"Pod/db jsonpath={.status.conditions[?(@.type=="Ready")].status}=True"#,
            "wait-pods-db-f99ec70d",
        ),
    ] {
        let done = waiting(item, &["--app-name", "store"]);
        assert_eq!(name(&done.object("Job/*")), expected, "{item}");
    }
    for (example, namespace, expected) in [
        (
            "examples/other-app",
            "shop",
            "wait-applications-cert-manager-410083da",
        ),
        (
            "examples/operator-crds",
            "monitoring",
            "wait-crd-grafanas-grafana-integreatly-org-fb8cfe9e",
        ),
    ] {
        let done = run(
            dag(&["render", "-n", namespace]).arg(project(example)),
            None,
        );
        assert_eq!(name(&done.object("Job/wait-*")), expected);
    }
}

#[test]
fn a_stream_of_the_first_release_renders_unchanged() {
    let input = include_str!("../data/rendered-by-0.1.yaml");
    assert_eq!(render(input, &["-n", "shop"]).quiet().stdout, input);
}

#[test]
fn items_that_share_a_name_share_the_stricter_gate() {
    let (plain, written) = ("Deployment/db", "Deployment/db condition=Available");
    for items in [format!("{plain}\n{written}"), format!("{written}\n{plain}")] {
        let done = waiting(&items, &[]).quiet();
        assert_eq!(kinds(&done), "ServiceAccount Role RoleBinding Job");
        assert_eq!(
            steps(&done.object("Job/*"))[2],
            "status deployments.apps/db --namespace=shop"
        );
    }
}

#[test]
fn a_kind_of_an_aggregated_api_waits_for_its_api_service() {
    let second_step = |done: &Run, job: &str| steps(&done.object(job))[1].clone();
    let available =
        |name: &str| format!("apiservices.apiregistration.k8s.io/{name} --for=condition=Available");
    let known = waiting("Route/web", &[]).quiet();
    assert_eq!(
        second_step(&known, "Job/*"),
        available("v1.route.openshift.io")
    );

    let (report, api) = ("reports.example.test/daily", "APIService/v2.example.test");
    let awaited = waiting(&format!("{report}\n{api}"), &[]).quiet();
    assert_eq!(
        second_step(&awaited, "Job/wait-reports-*"),
        available("v2.example.test")
    );

    let objects = [
        object("Job/first"),
        object(api).needs("first"),
        object("Job/last").dag("wait-for", report),
    ];
    let own = render(stream(&objects), &["-n", "shop"]).quiet();
    assert_eq!(
        second_step(&own, "Job/wait-*"),
        available("v2.example.test")
    );
    assert_eq!(own.waves([api, "Job/wait-*", "Job/last"]), [1, 1, 2]);
}

/// A type can come to be served between two renders of one sync.
#[test]
fn a_served_type_is_not_awaited_but_the_gate_keeps_its_objects() {
    let item = "policies.example.test/p";
    let before = waiting_on("example.test/v1,example.test/v1/Other", item, "shop");
    let after = waiting_on("example.test/v1,example.test/v1/Policy", item, "shop");
    assert_eq!(steps(&before.object("Job/*")).len(), 3);
    assert_eq!(
        steps(&after.object("Job/*")),
        [format!("{item} --for=create --namespace=shop")]
    );
    assert_eq!(before.objects()[..6], after.objects()[..6]);
}

#[test]
fn the_pod_names_a_user_unless_openshift_gives_it_one() {
    for (apis, namespace, user) in [
        ("apps/v1,route.openshift.io/v1", "shop", json!(65532)),
        ("apps/v1,security.openshift.io/v1", "shop", Value::Null),
        ("apps/v1,security.openshift.io/v1", "default", json!(65532)),
    ] {
        let job = waiting_on(apis, "Secret/x", namespace).object("Job/*");
        let security = &job["spec"]["template"]["spec"]["securityContext"];
        assert_eq!(
            [&security["runAsUser"], &security["runAsNonRoot"]],
            [&user, &json!(true)],
            "{apis} in {namespace}"
        );
    }
}

#[test]
fn each_phase_gets_a_gate_in_the_tier_of_its_first_waiter() {
    let waiter = |name: &str| object(&format!("Job/{name}")).dag("wait-for", "Secret/x");
    let done = render(
        stream(&[
            waiter("a").hook("PreSync"),
            waiter("b").in_wave(10),
            waiter("c").in_wave(20),
            object("Job/d"),
        ]),
        &["-n", "shop"],
    );
    let gates = done
        .objects()
        .into_iter()
        .filter(|one| is_called(one, "Job/wait-*"));
    let gates: Vec<String> = gates
        .map(|one| {
            format!(
                "{} {}",
                annotation(&one, "argocd.argoproj.io/hook").unwrap(),
                wave(&one)
            )
        })
        .collect();
    assert_eq!(gates, ["PreSync 0", "Sync 10"]);
    assert_eq!(
        done.waves(["Job/a", "Job/b", "Job/c", "Job/d"]),
        [1, 11, 20, 0]
    );
}

#[test]
fn a_gate_does_not_hold_back_the_resource_that_may_make_its_secret() {
    let api = object("Deployment/api")
        .dag("wait-for", "Secret/db-app")
        .with(
            "spec.template.spec.imagePullSecrets",
            json!([{"name": "db-app"}]),
        );
    let objects = [
        object("Job/first"),
        object("Cluster.postgresql.cnpg.io/db").needs("first"),
        api,
    ];
    assert_eq!(
        render(stream(&objects), &["-n", "shop"]).waves([
            "Cluster/db",
            "Job/wait-*",
            "Deployment/api"
        ]),
        [1, 1, 2]
    );
}

#[test]
fn the_setting_gates_the_whole_app_ahead_of_every_hook() {
    let args = ["-n", "shop", "--wait-for", "Application/argocd/db"];
    let input = stream(&[
        object("Job/early").hook("PreSync").in_wave(-5000),
        object("Deployment/api"),
    ]);
    let done = render(&input, &args).quiet();
    assert!(done.stdout.starts_with(&input));
    assert_eq!(
        (
            done.waves(["Job/wait-*", "ServiceAccount/*"]),
            annotation(&done.object("Job/wait-*"), "argocd.argoproj.io/hook")
        ),
        ([-5001; 2], Some("PreSync"))
    );
    assert_eq!(
        Tree::new(&[])
            .run(&[&["render"], &args[..]].concat())
            .quiet()
            .objects()
            .len(),
        4
    );
}

#[test]
fn the_setting_lets_the_gate_run_before_a_kind_is_known() {
    let done = run(
        dag(&["render", "-n", "shop"]).arg(project("examples/other-app")),
        None,
    )
    .quiet();
    let options = "argocd.argoproj.io/sync-options";
    assert_eq!(
        annotation(&done.object("Issuer/*"), options),
        Some("SkipDryRunOnMissingResource=true")
    );
}

#[test]
fn a_gate_that_could_never_pass_is_refused() {
    for (item, words) in [
        ("Deployment/api", "the object itself"),
        ("Deploymnt/x", "did you mean `Deployment`?"),
        ("Widget/x", "plural.group"),
        ("Secret/--all", "name one object"),
        ("Secret/a, Secret/b", "one item a line"),
        ("Secret/x condition=Ready=maybe", "is no condition"),
        (
            "Secret/x jsonpath={.metadata.name}=a=b",
            "a value can't hold one",
        ),
        (
            "Pod/x jsonpath={.a[?(@.type==Ready)].b}",
            "put text in quotes",
        ),
        ("Job/x rollout", "only a Deployment"),
        ("apps/Deployment/x", "RESOURCE/[NAMESPACE/]NAME"),
    ] {
        waiting(item, &[]).fails(&[words]);
    }
    render(
        stream(&[object("Secret/x")]),
        &["-n", "shop", "--wait-for", "Secret/x"],
    )
    .fails(&["only after the gate's phase"]);
    let db = object("StatefulSet/db").with("spec.updateStrategy.type", "OnDelete");
    render(
        stream(&[db, object("Job/j").dag("wait-for", "sts/db rollout")]),
        &["-n", "shop"],
    )
    .fails(&["OnDelete", "depends-on"]);
    render(stream(&[object("Job/j").dag("wait-for", "ns/x")]), &[]).fails(&["-n NAMESPACE"]);
    let input = stream(&[object("Job/shop/j").dag("wait-for", "Application/argocd/a")]);
    let on = |apis| {
        run(
            dag(&["render", "-"]).env("KUBE_API_VERSIONS", apis),
            Some(input.as_bytes()),
        )
    };
    on("apps/v1,argoproj.io/v1alpha1/Rollout")
        .fails(&["has no Applications", "Deployments or CRDs"]);
    on("apps/v1,argoproj.io/v1alpha1/Application").quiet();
}

#[test]
fn an_application_without_its_namespace_is_pointed_out() {
    waiting("Application/db", &[])
        .ok()
        .says(&["warning[bad-gate]", "Application/argocd/db"]);
    waiting("Application/shop/db", &[]).quiet();
}

#[test]
fn installs_crds_takes_an_irregular_plural() {
    let objects = [
        object("Job/install").dag("installs-crds", "Mouse=mice.example.test"),
        object("Mouse.example.test/m"),
    ];
    let done = render(stream(&objects), &["-n", "shop"]).quiet();
    assert_eq!(
        done.waves(["Job/wait-crd-mice-example-test-*", "Mouse/m"]),
        [0, 1]
    );
}
