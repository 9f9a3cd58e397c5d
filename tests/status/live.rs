//! One look at a cluster.

use serde_json::{Value, json};

use crate::cluster::objects::crd;
use crate::cluster::wait::eventually;
use crate::fixtures::*;
use crate::server::Server;
use crate::support::name;
use crate::support::objects::{Build, object};

#[test]
fn says_that_there_is_no_argo_cd() {
    let server = &Server::without_applications();
    let account = server.admin("no-argo-cd");
    for args in [&[][..], &["--watch"], &["--wait", "shop"]] {
        account.status(args).fails(&["has no Argo CD", "--context"]);
    }
}

#[test]
fn says_that_there_is_no_app() {
    let server = &Server::start();
    let account = server.admin("no-app");
    account
        .status(&["--wait"])
        .fails(&["no Application in the namespace `argocd`"]);
    server.cluster.api.create(&app("docs"));
    for args in [&["dcos"][..], &["dcos", "--wait"], &["dcos", "--watch"]] {
        account
            .status(args)
            .fails(&["no Application `dcos`", "did you mean `docs`?"]);
    }
    account
        .status(&[])
        .quiet()
        .prints(&["docs is Synced and Healthy"]);
}

#[test]
fn finds_the_pods_own_reason() {
    let server = &Server::start();
    server.create_stuck("shop");
    server.create_stuck("unrelated");
    let account = server.admin("reason");
    account.status(&["shop"]).quiet().prints(&[
        "ImagePullBackOff: Deployment/db in shop",
        "Job/migrate (wave 1)",
        "!Could not",
    ]);
    account.until_it_has(1, "list", "pods");
    assert!(
        account
            .requests("list")
            .iter()
            .all(|it| it.namespace != "unrelated")
    );
    assert!(account.requests("watch").is_empty());
}

#[test]
fn finds_the_event_of_a_job_with_no_account() {
    let server = &Server::start();
    let api = &server.cluster.api;
    api.create(&object("Namespace/jobs"));
    api.create(&object("Job/jobs/seed").with("spec.template.spec.serviceAccountName", "absent"));
    api.create(&app("jobs").at_hook("Job/seed", "Running"));
    eventually(|| api.list("Event/jobs/*").pop().ok_or("no Event"));
    server.admin("event").status(&["jobs"]).prints(&[
        "FailedCreate: Job/seed in jobs",
        "serviceaccount \"absent\" not found",
        "Create the ServiceAccount",
    ]);
}

#[test]
fn follows_gates_and_never_asks_for_a_secret() {
    let server = &Server::start();
    server.create_stuck("shop");
    let api = &server.cluster.api;
    api.create(&object("Namespace/gates"));
    let mut mice = crd("Mouse", "example.test", "v2");
    mice["metadata"]["name"] = "mice.example.test".into();
    api.install(&mice.with("spec.names.plural", "mice"));
    let hungry = json!({"type": "Ready", "status": "False", "reason": "Hungry"});
    let mouse = object("Mouse.example.test/gates/one").with("apiVersion", "example.test/v2");
    let mouse = mouse.push("status.conditions", hungry);
    let mice = "/apis/example.test/v2/namespaces/gates/mice";
    api.request("POST", mice, Some(&mouse)).unwrap();
    api.create(&app("abroad").held().with("metadata.namespace", "gates"));

    let account = server.admin("gates");
    let cases = [
        ("Secret/licence", "GateWaiting: Secret/licence"),
        ("Application/argocd/absent", "NotFound: Application/absent"),
        ("Application/gates/abroad", "Held: gates/abroad"),
        (
            "crd/rats.example.test",
            "NotFound: CustomResourceDefinition/rats.example.test",
        ),
        ("rats.other.test/one", "NotFound: rats/one"),
        ("mice.example.test/one condition=Ready", "Hungry: Mouse/one"),
        (
            "Deployment/shop/db",
            "ImagePullBackOff: Deployment/db, awaited by",
        ),
    ];
    for (number, (item, headline)) in cases.into_iter().enumerate() {
        // With no pod, the gate itself makes no request.
        let job = gate("gates", item).with("spec.suspend", true);
        api.create(&job);
        let waiter = format!("gated-{number}");
        api.create(&app(&waiter).at_hook(&format!("Job/gates/{}", name(&job)), "Running"));
        account.status(&[&waiter]).quiet().prints(&[headline]);
    }
}

#[test]
fn says_what_it_may_not_read_and_shows_the_rest() {
    let server = &Server::start();
    server.create_stuck("shop");
    let reader = server.account("apps-only", &["applications"], &["list"]);
    reader.status(&["shop"]).quiet().prints(&[
        "shop waits in wave 0 for Deployment/db",
        "Job/migrate",
        "deployments and pods in shop, because you may not list them",
    ]);
    let report = reader.status(&["shop", "-o", "json"]).json();
    assert_eq!(report["unseen"][0]["why"], "forbidden");
    reader
        .status(&["shop", "--wait"])
        .fails(&["the right to watch Applications"]);

    let stranger = server.account("no-apps", &["pods"], &["list"]);
    stranger
        .status(&[])
        .fails(&["cannot list resource \"applications\"", "--from"]);

    let far = stuck("shop")[0].clone().with("metadata.name", "far");
    server
        .cluster
        .api
        .create(&far.deploys_to("https://far.example"));
    let account = server.admin("far");
    account
        .status(&["far"])
        .prints(&["in the cluster https://far.example", "!ImagePull"]);
    assert!(
        account
            .requests("list")
            .iter()
            .all(|it| it.resource == "applications")
    );
}

#[test]
fn takes_the_context_and_the_namespace() {
    let server = &Server::start();
    server.create_stuck("shop");
    let api = &server.cluster.api;
    api.create(&object("Namespace/gates"));
    api.create(&app("abroad").held().with("metadata.namespace", "gates"));
    let account = server.admin("contexts");
    let text = std::fs::read_to_string(&account.kubeconfig).unwrap();
    let config: Value = serde_json::from_str(&text).unwrap();
    let context = |name, user| {
        let context = json!({"cluster": "test", "user": user, "namespace": "gates"});
        json!({"name": name, "context": context})
    };
    let config = config
        .push(
            "users",
            json!({"name": "expired", "user": {"token": "expired"}}),
        )
        .push("contexts", context("expired", "expired"))
        .push("contexts", context("team", "test"));
    std::fs::write(&account.kubeconfig, config.to_string()).unwrap();

    account
        .status(&["--context", "expired"])
        .fails(&["log in again"]);
    account
        .status(&["--context", "team"])
        .prints(&["abroad is", "!shop"]);
    account
        .status(&["-n", "gates"])
        .prints(&["abroad is", "!shop"]);
    account
        .status(&["-n", "shop"])
        .fails(&["no Application in the namespace `shop`"]);
    account.status(&["gates/abroad"]).prints(&["abroad is"]);
    account
        .status(&["-A", "abroad", "shop"])
        .prints(&["gates/abroad", "argocd/shop"]);
    let job = gate("gates", "Secret/licence").with("spec.suspend", true);
    api.create(&job);
    api.create(&app("gated").at_hook(&format!("Job/gates/{}", name(&job)), "Running"));
    account
        .status(&["--context", "team", "argocd/gated"])
        .prints(&["--context team\n"]);
}

#[test]
fn reads_long_lists_in_pages() {
    let server = &Server::start();
    server.cluster.api.create(&object("Namespace/many"));
    for number in 0..510 {
        let app = app(&format!("app-{number}")).with("metadata.namespace", "many");
        server.cluster.api.create(&app);
    }
    let account = server.admin("pages");
    account.status(&["-n", "many"]).prints(&["All 510 apps"]);
    account.until_it_has(2, "list", "applications");
}
