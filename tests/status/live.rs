//! One look at a cluster.

use serde_json::{Value, json};

use crate::cluster::objects::crd;
use crate::cluster::wait::eventually;
use crate::fixtures::*;
use crate::server::{ACCOUNTS, Server};
use crate::support::name;
use crate::support::objects::{Build, object};

pub fn says_that_there_is_no_argo_cd(server: &Server) {
    let account = server.admin("no-argo-cd");
    for args in [&[][..], &["--watch"], &["--wait", "shop"]] {
        account.status(args).fails(&["has no Argo CD", "--context"]);
    }
}

pub fn says_that_there_is_no_app(server: &Server) {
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

pub fn finds_the_pods_own_reason(server: &Server) {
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

pub fn finds_the_event_of_a_job_with_no_account(server: &Server) {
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

pub fn follows_gates_and_never_asks_for_a_secret(server: &Server) {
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

pub fn says_what_it_may_not_read_and_shows_the_rest(server: &Server) {
    let reader = server.account("apps-only", &["applications"], &["list"]);
    reader.status(&["shop"]).quiet().prints(&[
        "shop waits in wave 0 for Deployment/db",
        "Job/migrate",
        "deployments and pods in shop, for lack of the right",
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

pub fn takes_the_context_and_the_namespace(server: &Server) {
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
    account
        .status(&["--context", "team", "argocd/gated-0"])
        .prints(&["--context team\n"]);
}

pub fn reads_long_lists_in_pages(server: &Server) {
    server.cluster.api.create(&object("Namespace/many"));
    for number in 0..510 {
        let app = app(&format!("app-{number}")).with("metadata.namespace", "many");
        server.cluster.api.create(&app);
    }
    let account = server.admin("pages");
    account.status(&["-n", "many"]).prints(&["All 510 apps"]);
    account.until_it_has(2, "list", "applications");
}

/// Of all the checks before it.
pub fn has_written_nothing(server: &Server) {
    let records = &server.cluster.records;
    let requests = records.matching(|record| record.user.starts_with(ACCOUNTS));
    assert!(requests.len() > 50);
    for request in requests {
        let is_read = ["get", "list", "watch"].contains(&request.verb.as_str());
        assert!(is_read && request.resource != "secrets", "{request:?}");
    }
}
