//! From one app to another, and from many apps to one cause.

use serde_json::{Value, json};

use crate::cluster::api::items;
use crate::fixtures::*;
use crate::support::objects::{Build, object};
use crate::support::{name, project};

fn gated(app_name: &str, item: &str, state: &str) -> [Value; 2] {
    let job = gate(app_name, item);
    let app = app(app_name).at_hook(&format!("Job/{}", name(&job)), state);
    [app.queues("Deployment/api", 0), job]
}

/// shop is stuck, api is held for it, and web for api.
pub fn three_deep() -> Vec<Value> {
    let held = |name, other| app(name).held_for(other);
    let others = [held("api", "shop"), held("web", "api"), app("docs")];
    [&stuck("shop")[..], &others].concat()
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = std::fs::read_to_string(project("docs/guides/status.md")).unwrap();
    let shown = page.split("```text\n").nth(1).unwrap().split("```").next();
    let printed = status(&three_deep(), &[]).quiet().stdout;
    let timeless = |text: &str| {
        let (before, after) = text.split_once("Since   ").unwrap();
        format!("{before}{}", after.split_once(" ago").unwrap().1)
    };
    assert_eq!(timeless(&printed), timeless(shown.unwrap()));
}

#[test]
fn a_refusal_that_stays_is_a_reason_to_doubt_the_controller() {
    let doubts = |api: Value| {
        let printed = status(&[&stuck("shop")[..], &[api]].concat(), &[]).stdout;
        printed.contains("whether `argocd-dag controller` runs")
    };
    let mut api = app("api").needs("shop").held();
    assert!(doubts(api.clone()));
    // The controller wrote its reason before it stopped.
    assert!(doubts(api.clone().awaits(
        "shop",
        "DependencyNotReady",
        "Waits for shop"
    )));
    api["status"]["conditions"][0]["lastTransitionTime"] = NOT_YET.into();
    assert!(!doubts(api));
}

#[test]
fn naming_an_app_shows_what_it_waits_for_and_what_waits_for_that() {
    let objects = [three_deep(), stuck("other").to_vec()].concat();
    let report = report(&objects, &["api"]);
    let [cause] = items(&report["causes"]) else {
        panic!("{report:#}");
    };
    assert_eq!(cause["apps"], json!(["argocd/shop"]));
    assert_eq!(cause["behind"], json!(["argocd/api", "argocd/web"]));
    assert_eq!(cause["chain"][0]["app"], "argocd/api");
    assert_eq!(report["apps"][0]["waitsFor"], json!(["argocd/shop"]));
}

#[test]
fn a_hold_is_followed_past_a_settled_app_and_by_the_controllers_condition() {
    let [shop, pod] = stuck("shop");
    let by_graph = [app("api").needs("shop"), app("web").needs("api").held()];
    let by_state = app("web").with("status.sync.status", "OutOfSync");
    let message = "Waits for shop, which is syncing";
    let by_state = [by_state.awaits("shop", "DependencyNotReady", message)];
    for others in [&by_graph[..], &by_state] {
        let found = cause(&[&[shop.clone(), pod.clone()], others].concat());
        assert_eq!(found["behind"], json!(["argocd/web"]));
    }
    status(&by_state, &[]).prints(&["Held: web", message]);
}

#[test]
fn a_gate_leads_to_the_app_that_it_waits_for_with_or_without_its_job() {
    let long = "a.very-long-name-that-is-cut-short-in-the-name-of-its-gate";
    for target in ["shop", long] {
        let [waiter, job] = gated("web", &format!("Application/argocd/{target}"), "Running");
        for extra in [&[job][..], &[]] {
            let objects = [&stuck(target)[..], std::slice::from_ref(&waiter), extra].concat();
            let found = cause(&objects);
            assert_eq!(found["reason"], "ImagePullBackOff");
            assert_eq!(found["chain"][0]["app"], "argocd/web");
            assert_eq!(found["chain"][0]["gate"]["kind"], "Job");
        }
    }
}

#[test]
fn a_gate_leads_to_an_object_or_to_the_app_that_has_yet_to_apply_it() {
    for item in ["Deployment/shop/db", "Job/shop/migrate"] {
        let found = cause(&[stuck("shop"), gated("web", item, "Running")].concat());
        assert_eq!(found["objects"][0]["name"], "db");
        assert_eq!(found["apps"][0], "argocd/shop");
    }
    status(&gated("web", "Secret/licence", "Running"), &[]).prints(&[
        "GateWaiting: Secret/licence, awaited by web",
        "until it exists",
        "in web: Deployment/api",
    ]);
}

#[test]
fn a_gate_that_cannot_run_is_itself_the_cause() {
    let [waiter, job] = gated("web", "Application/argocd/shop", "Running");
    let about = format!("Job/web/{}", name(&job));
    let event = warning(&about, "FailedCreate", "serviceaccount \"gates\" not found");
    status(&[waiter, job, event, app("shop")], &[]).prints(&["FailedCreate: Job/wait-"]);
}

#[test]
fn a_gate_that_gave_up_needs_a_new_sync() {
    let [waiter, _] = gated("web", "Application/argocd/shop", "Failed");
    status(&[waiter.clone(), app("shop")], &[]).prints(&[
        "GateFailed",
        "shop is settled now",
        "argocd app sync web",
    ]);
    status(&[&stuck("shop")[..], &[waiter]].concat(), &[]).prints(&[
        "ImagePullBackOff",
        "Then sync web again",
        "!GateFailed",
    ]);
}

#[test]
fn a_hook_that_is_only_named_like_a_gate_is_a_hook() {
    let hook = app("web").at_hook("Job/wait-for-db-1a2b3c4d", "Failed");
    assert_eq!(cause(&[hook])["reason"], "HookFailed");
}

#[test]
fn a_parent_leads_to_its_child_unless_that_is_in_another_cluster() {
    let child = "Application/argocd/shop";
    let syncing = app("root")
        .waits_for(child)
        .queues("Application/argocd/web", 1);
    let unhealthy = app("root").lists(child, json!({}));
    for parent in [
        syncing.clone(),
        unhealthy.with("status.health.status", "Progressing"),
    ] {
        let found = cause(&[&stuck("shop")[..], &[parent]].concat());
        assert_eq!(found["behind"], json!(["argocd/root"]));
    }
    let far = syncing.deploys_to("https://far.example");
    let report = report(&[&stuck("shop")[..], &[far]].concat(), &[]);
    assert_eq!(report["causes"][0]["behind"], json!([]));
}

#[test]
fn apps_that_wait_for_each_other_are_a_deadlock() {
    let [child, _] = gated("child", "Application/argocd/root", "Running");
    let root = app("root").waits_for("Application/argocd/child");
    status(&[root, child, app("web").needs("child").held()], &[]).prints(&[
        "Deadlock: child and root",
        "root waits in wave 0 for child",
        "1 app: web",
    ]);
    let own = app("root").waits_for("Application/argocd/root");
    assert_eq!(cause(&[own])["message"], "root waits for itself");
}

#[test]
fn a_deletion_leads_to_the_object_with_a_finalizer() {
    let deleted = |object: Value| object.with("metadata.deletionTimestamp", at(0));
    let claim = deleted(object("PersistentVolumeClaim/web/data"));
    let objects = [
        deleted(app("shop")).awaits("web", "DependentRemains", "Waits for web"),
        deleted(app("web")).lists("PersistentVolumeClaim/data", json!({})),
        claim.push("metadata.finalizers", "kubernetes.io/pvc-protection".into()),
    ];
    status(&objects, &[]).prints(&["pvc-protection", "shop is being deleted, and waits for web"]);
}

#[test]
fn many_apps_with_one_cause_take_few_lines_and_the_widest_fault_is_first() {
    let mut objects = vec![app("slow").waits_for("Deployment/db")];
    for number in 0..300 {
        objects.extend(stuck(&format!("shop-{number}")));
        let message = "rpc error: code = Unavailable desc = connection refused";
        objects.push(
            app(&format!("blind-{number}"))
                .held()
                .condition("ComparisonError", message),
        );
    }
    let text = status(&objects, &[])
        .prints(&["Why     connection refused", "296 more causes"])
        .stdout;
    assert!(text.lines().nth(2).unwrap().starts_with("ComparisonError"));
    assert!(text.lines().count() < 80, "{text}");
    assert_eq!(items(&report(&objects, &[])["causes"]).len(), 302);
}

#[test]
fn a_long_chain_is_cut_in_the_middle() {
    let mut objects = stuck("app-0").to_vec();
    for number in 1..2000 {
        let earlier = format!("app-{}", number - 1);
        objects.push(app(&format!("app-{number}")).needs(&earlier).held());
    }
    status(&objects, &[]).prints(&["app-1999 is held", "(1992 more)", "1999 apps: app-1, "]);
}

#[test]
fn the_config_map_of_the_apps_is_read_as_the_controller_reads_it() {
    let causes = |hold: &str, baseline: Value| {
        let text = format!("web: {{depends-on: [shop, db], hold: {hold}}}");
        let file =
            object("ConfigMap/argocd/argocd-dag-apps").with("data", json!({"apps.yaml": text}));
        let db = app("db")
            .with("status.health.status", "Degraded")
            .with("status.operationState", Value::Null)
            .with("status.conditions", baseline);
        let objects = [&stuck("shop")[..], &[app("web").held(), db, file]].concat();
        let report = report(&objects, &["web"]);
        let web = items(&report["apps"])
            .iter()
            .find(|it| it["app"] == "argocd/web");
        items(&web.unwrap()["waitsFor"]).len()
    };
    let message = r#"{"healthyWith":null,"syncStartedAt":null}"#;
    let was_healthy = json!([{"type": "DependencyBaseline", "message": message}]);
    assert_eq!(causes("always", was_healthy.clone()), 2);
    assert_eq!(causes("changes", was_healthy), 1);
    assert_eq!(causes("changes", json!([])), 2);
}
