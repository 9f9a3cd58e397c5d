//! What `check` says of an order, and what it keeps quiet about. `tests/data/cases/hazards` has more.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

const OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// Each finding as `severity code`.
fn found(objects: &[Value], args: &[&str]) -> Vec<String> {
    let done = run(
        dag(&["check", "-", "-o", "json"]).args(args),
        Some(stream(objects).as_bytes()),
    );
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    findings
        .map(|one| format!("{} {}", text(&one["severity"]), text(&one["code"])))
        .collect()
}

const NOTHING: [&str; 0] = [];

fn mounting(workload: &str, claim: &str) -> Value {
    let volumes = json!([{"persistentVolumeClaim": {"claimName": claim}}]);
    object(workload).with("spec.template.spec.volumes", volumes)
}

#[test]
fn a_claim_gets_a_warning_only_if_its_class_is_likely_to_wait_for_a_pod() {
    let app = |class: &str| {
        let claim = object("PersistentVolumeClaim/data").with("spec.storageClassName", class);
        [claim, mounting("Deployment/db", "data").in_wave(1)]
    };
    assert_eq!(found(&app("gp3"), &[]), ["warning unbound-claim"]);
    assert_eq!(found(&app("longhorn"), &[]), ["note unbound-claim"]);
    let for_a_child = [
        object("PersistentVolumeClaim/data"),
        object("Application/db").in_wave(1),
    ];
    assert_eq!(found(&for_a_child, &[]), ["note unbound-claim"]);
}

#[test]
fn a_load_balancer_needs_some_pool_in_time() {
    let service = object("Service/web").with("spec.type", "LoadBalancer");
    let pool =
        |name: &str, wave| object(&format!("IPAddressPool.metallb.io/ops/{name}")).in_wave(wave);
    assert_eq!(
        found(&[service.clone(), pool("late", 1)], &[]),
        ["warning wave-hazard"]
    );
    assert_eq!(
        found(&[service, pool("late", 1), pool("early", 0)], &[]),
        NOTHING
    );
}

#[test]
fn a_reference_to_a_later_wave_matters_only_where_a_wave_waits() {
    let app = |kind: &str, field: &str| {
        let user = object(&format!("{kind}/x")).with(field, "v");
        [user, object("Vault.example.test/v").in_wave(1)]
    };
    let checked = "Issuer.cert-manager.io";
    assert_eq!(
        found(&app(checked, "spec.vaultRef.name"), &[]),
        ["warning wave-hazard"]
    );
    assert_eq!(
        found(&app(checked, "spec.vaultName"), &[]),
        ["note wave-hazard"]
    );
    assert_eq!(
        found(&app("Thing.example.test", "spec.vaultRef.name"), &[]),
        NOTHING
    );
}

#[test]
fn a_manual_subscription_is_fine_beside_its_approver_or_in_the_last_wave() {
    let manual =
        object("Subscription.operators.coreos.com/op").with("spec.installPlanApproval", "Manual");
    let command = json!([{"args": ["oc", "patch", "installplan"]}]);
    let approver = object("Job/approve").with("spec.template.spec.containers", command);
    let later = object("ConfigMap/later").in_wave(1);
    assert_eq!(found(std::slice::from_ref(&manual), &[]), NOTHING);
    assert_eq!(
        found(&[manual.clone(), approver, later.clone()], &[]),
        NOTHING
    );
    assert_eq!(found(&[manual, later], &[]), ["warning wave-hazard"]);
}

#[test]
fn a_hook_that_only_other_hooks_use_or_that_stays_is_not_lasting() {
    let claim = object("PersistentVolumeClaim/work").hook("PreSync");
    assert_eq!(
        found(
            &[claim, mounting("Job/prepare", "work").hook("PreSync")],
            &[]
        ),
        NOTHING
    );
    let policy = |policy: &str| {
        [object("Deployment/proxy")
            .hook("PreSync")
            .annotated("helm.sh/hook-delete-policy", policy)]
    };
    assert_eq!(found(&policy("hook-succeeded"), &[]), NOTHING);
    assert_eq!(found(&policy("hook-failed"), &[]), NOTHING);
    assert_eq!(
        found(&policy("before-hook-creation"), &[]),
        ["warning lasting-hook"]
    );
}

#[test]
fn no_help_advises_making_a_lasting_object_a_hook() {
    let account =
        |workload: &str| object(workload).with("spec.template.spec.serviceAccountName", "app");
    let hook = || account("Job/migrate").hook("PreSync");
    let advice = "`argocd.argoproj.io/hook: PreSync`";
    render(stream(&[object("ServiceAccount/app"), hook()]), &[]).says(&[advice]);
    let apps = [
        vec![
            object("ServiceAccount/app"),
            hook(),
            account("Deployment/web"),
        ],
        vec![
            object("StatefulSet/db"),
            object("Job/migrate").hook("PreSync").needs("db"),
        ],
        vec![
            object("Deployment/web").needs("seed"),
            object("Job/seed").hook("PostSync"),
        ],
        vec![object("StatefulSet/db").dag("phase", "PreSync")],
    ];
    for objects in apps {
        render(stream(&objects), &[]).says(&["help:", "!`argocd.argoproj.io/hook: P"]);
    }
}

#[test]
fn an_unknown_kind_is_found_by_what_brings_it() {
    let definition = object("CompositeResourceDefinition.apiextensions.crossplane.io/x").with(
        "spec",
        json!({"group": "example.test", "names": {"plural": "xdatabases"}}),
    );
    let subscription =
        |name: &str| object("Subscription.operators.coreos.com/op").with("spec.name", name);
    let provider = |image: &str| object("Provider.pkg.crossplane.io/p").with("spec.package", image);
    let cases = [
        (definition, "XDatabase.example.test", true),
        (subscription("amq-streams"), "Kafka.kafka.strimzi.io", true),
        (
            subscription("grafana-operator"),
            "Kafka.kafka.strimzi.io",
            false,
        ),
        (
            subscription("cluster-monitoring-extras"),
            "ServiceMonitor.monitoring.coreos.com",
            false,
        ),
        (
            provider("example.test/provider-aws-s3:v1"),
            "Bucket.s3.aws.upbound.io",
            true,
        ),
        (
            provider("example.test/provider-helm:v1"),
            "Bucket.s3.aws.upbound.io",
            false,
        ),
    ];
    for (source, kind, brings_it) in cases {
        let expected = Vec::from_iter(brings_it.then_some("warning unknown-kind"));
        assert_eq!(
            found(&[source, object(&format!("{kind}/x"))], &[]),
            expected,
            "{kind}"
        );
    }
}

#[test]
fn the_applications_own_options_count() {
    let objects = [
        object("Subscription.operators.coreos.com/op").with("spec.name", "grafana-operator"),
        object("Grafana.grafana.integreatly.org/g"),
        object("Job/seed"),
    ];
    let check = |option: &str| {
        let spec = json!({"source": {"path": "app"}, "syncPolicy": {"syncOptions": [option]}});
        let application = stream(&[object("Application/app").with("spec", spec)]);
        let tree = Tree::new(&[
            ("app/all.yaml", &stream(&objects)),
            ("app.yaml", &application),
        ]);
        tree.run(&["render", "--application", "app.yaml"])
    };
    check("SkipDryRunOnMissingResource=true").quiet();
    check("Replace=true").says(&["unknown-kind", "immutable-job"]);
}

#[test]
fn a_job_that_is_forced_or_a_hook_can_be_replaced() {
    let job = |options: &str| object("Job/seed").annotated(OPTIONS, options);
    assert_eq!(found(&[job("Force=true,Replace=true")], &[]), NOTHING);
    assert_eq!(found(&[job("Replace=true").hook("Sync")], &[]), NOTHING);
}

#[test]
fn a_wave_in_a_pod_template_does_nothing() {
    let inside = json!({WAVE: "2"});
    let deployment = object("Deployment/web").with("spec.template.metadata.annotations", inside);
    assert_eq!(
        found(std::slice::from_ref(&deployment), &[]),
        ["warning no-effect"]
    );
    assert_eq!(found(&[deployment.in_wave(2)], &[]), NOTHING);
}

#[test]
fn waves_between_applications_get_a_note_until_their_check_is_listed() {
    let objects = [object("Application/a"), object("Application/b").in_wave(1)];
    assert_eq!(found(&objects, &[]), ["note application-health"]);
    assert_eq!(
        found(&objects, &["--health-checked", "argoproj.io/Application"]),
        NOTHING
    );
}

#[test]
fn a_weight_that_helms_own_hook_explains_is_no_leftover() {
    let job = object("Job/init")
        .annotated("helm.sh/hook", "pre-install")
        .annotated("helm.sh/hook-weight", "5");
    assert_eq!(found(&[job.hook("PreSync")], &[]), NOTHING);
}

#[test]
fn a_hook_that_moves_to_the_sync_phase_says_what_it_no_longer_precedes() {
    let migrate = object("Job/migrate")
        .hook("PreSync")
        .dag("phase", "Sync")
        .needs("db");
    let app = |api: Value| [object("StatefulSet/db"), migrate.clone(), api];
    render(stream(&app(object("Deployment/api"))), &[]).says(&[
        "no longer runs before Deployment/api",
        "!before StatefulSet/db",
    ]);
    assert_eq!(
        found(&app(object("Deployment/api").needs("migrate")), &[]),
        NOTHING
    );
    let smoke = object("Job/smoke").hook("PostSync").dag("phase", "Sync");
    render(stream(&[smoke, object("Deployment/api")]), &[])
        .says(&["no longer runs after Deployment/api"]);
}

#[test]
fn replace_says_what_a_hook_now_passes_and_nothing_of_the_first_wave() {
    let replace = ["--existing-waves", "replace"];
    let objects = [
        object("StatefulSet/db").in_wave(-2),
        object("Job/seed").hook("Sync").in_wave(-1),
    ];
    assert_eq!(found(&objects, &replace), ["warning order-reversed"]);
    let objects = [
        object("StatefulSet/db").in_wave(5),
        object("Job/seed").in_wave(6),
    ];
    render(stream(&objects), &replace).says(&["Job/seed loses", "!StatefulSet/db loses"]);
}

#[test]
fn a_gate_for_its_own_app_can_never_pass() {
    let objects = [object("Job/j").dag("wait-for", "Application/argocd/shop")];
    assert_eq!(
        found(&objects, &["-n", "shop", "--app-name", "shop"]),
        ["warning bad-gate"]
    );
    assert_eq!(
        found(&objects, &["-n", "shop", "--app-name", "other"]),
        NOTHING
    );
}

#[test]
fn allow_passes_over_a_warning_for_the_app_or_for_one_object() {
    let job = |name: &str| object(name).annotated(OPTIONS, "Replace=true");
    let objects = [
        job("Job/a").dag("allow", "wave-hazard, immutable-job"),
        job("Job/b"),
    ];
    let input = stream(&objects);
    // It is no declaration, so not even the other's warning is written.
    assert_eq!(render(&input, &[]).says(&["Job/b", "!Job/a"]).stdout, input);
    render(&input, &["--allow", "immutable-job", "--strict"]).quiet();

    let settings = "objects: {Job/b: {allow: [immutable-job]}}";
    Tree::new(&[("app.yaml", &input), (".argocd-dag.yaml", settings)])
        .run(&["render"])
        .quiet();
}

#[test]
fn allow_takes_no_error_and_no_unknown_code() {
    let cycle = stream(&[object("Job/a").needs("b"), object("Job/b").needs("a")]);
    render(&cycle, &["--allow", "cycle"]).fails(&["error[cycle]", "can't silence an error"]);
    render(stream(&[object("Job/a")]), &["--allow", "wave-hazards"]).fails(&["`wave-hazard`?"]);
    render(
        stream(&[object("Job/a").dag("allow", "lasting-hooks")]),
        &[],
    )
    .fails(&["`lasting-hook`?"]);
}

#[test]
fn plan_names_an_autoscaler_that_a_wave_waits_for() {
    let objects = [
        object("HorizontalPodAutoscaler/web"),
        object("Application.app.k8s.io/shop"),
        object("ConfigMap/later").in_wave(1),
    ];
    let plan = run(&mut dag(&["plan", "-"]), Some(stream(&objects).as_bytes()))
        .ok()
        .stdout;
    assert!(
        plan.contains("waits for HorizontalPodAutoscaler/web;"),
        "{plan}"
    );
    assert!(plan.contains("Sync wave 0: 2 objects, 0 s"), "{plan}");
}

#[test]
fn a_second_render_finds_no_warning_that_the_first_missed() {
    let account = json!([{"kind": "ServiceAccount", "name": "default"}]);
    let binding = |name: &str| object(name).with("subjects", account.clone());
    let apps = [
        // The pod is put behind one later binding, while the other moves on past it.
        vec![
            object("Deployment/web").needs("RoleBinding/b"),
            binding("RoleBinding/a").in_wave(1).needs("ConfigMap/late"),
            binding("RoleBinding/b").in_wave(1),
            object("ConfigMap/late").in_wave(5),
        ],
        // The wave that the Application gets is no attempt to wait for the set.
        vec![
            object("ApplicationSet/set"),
            object("Job/first"),
            object("Application/web").needs("first"),
        ],
    ];
    for objects in apps {
        let first = render(stream(&objects), &[]).ok().stdout;
        assert_eq!(render(&first, &[]).ok().stdout, first);
    }
}
