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

/// Each step as its target, condition and namespace.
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
            "deployments.apps/proxy --for=condition=Available --namespace=ops".to_owned(),
            2,
            far,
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
        ("apps/Deployment/x", "RESOURCE/[NAMESPACE/]NAME"),
    ] {
        waiting(item, &[]).fails(&[words]);
    }
    render(
        stream(&[object("Secret/x")]),
        &["-n", "shop", "--wait-for", "Secret/x"],
    )
    .fails(&["only after the gate's phase"]);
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
