//! What the controller writes and reports, on its own account's rights.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::apps::{application, is_refreshing, label, outdated, start_cluster, try_to_sync};
use crate::cluster::Cluster;
use crate::cluster::api::named;
use crate::cluster::wait::eventually;
use crate::install::{
    Controller, Launch, NAME, NOTICE, REFRESH, USER, condition, notice, reports, until_recorded,
    until_shown,
};
use crate::support::objects::Build;

fn log(cluster: &Cluster) -> String {
    std::fs::read_to_string(cluster.workspace.log(&format!("{NAME}-argocd"))).unwrap()
}

#[test]
fn starts_the_sync_once_the_dependency_is_ready() {
    let cluster = &start_cluster();
    let controller = &Controller::start(cluster);
    let api = &cluster.api;
    // An app of no known shape must not stop the watch.
    api.create(
        &named(&label("odd"))
            .with("spec", 7)
            .with("status", json!({"resources": [1]})),
    );
    api.create(&outdated("db").with("status.health.status", "Progressing"));
    let retry = json!({"limit": 2, "refresh": true});
    let selective = json!({"phase": "Succeeded", "operation": {"sync": {"resources": [{}]}}});
    let app = outdated("api")
        .needs("db")
        .with("spec.syncPolicy.retry", retry)
        .with("spec.syncPolicy.syncOptions", json!(["PruneLast=true"]))
        .with("status.operationState", selective)
        .with(
            "status.conditions",
            json!([{"type": "OrphanedResourceWarning", "message": "1"}]),
        );
    api.create(&app);
    try_to_sync(api, "api");

    let held = until_shown(
        api,
        &label("api"),
        "DependencyWait",
        "Waits for db, which is Progressing",
    );
    let state = r#"{"reason":"DependencyNotReady","waitsFor":"argocd/db","revisions":["1"]}"#;
    assert_eq!(condition(&held, "DependencyState"), Some(state));
    assert_eq!(condition(&held, "SyncError"), None);
    until_recorded(api, "api", "Waits for db, which is Progressing");
    controller.until_metric("argocd_dag_held_applications 1");
    controller.until_metric(r#"argocd_dag_held_seconds{namespace="argocd",name="api"} "#);

    // It is at another revision, so to be Healthy is not enough.
    api.until(&label("db"), is_refreshing);
    // Argo CD can miss a request, so one that gets no answer is followed by another write.
    api.until(&label("db"), |db| db["status"]["observedAt"].is_string());
    api.patch(
        &label("db"),
        &json!({"status": {"health": {"status": "Healthy"}}}),
    );
    let waiting = until_shown(api, &label("api"), "DependencyWait", "to refresh");
    assert!(!is_refreshing(&waiting));
    api.patch(
        &label("db"),
        &json!({"metadata": {"annotations": {REFRESH: null}}}).with("status.sync.revision", "1"),
    );

    let asked = api.until(&label("api"), is_refreshing);
    assert_eq!(
        (condition(&asked, "SyncError"), &asked["operation"]),
        (None, &Value::Null)
    );
    try_to_sync(api, "api");
    let started = api.until(&label("api"), |app| app["operation"].is_object());
    let sync = json!({
        "revision": "1",
        "source": app["spec"]["source"],
        "prune": true,
        "syncOptions": ["PruneLast=true"],
    });
    let by = json!({"automated": true, "username": "argocd-dag"});
    assert_eq!(
        started["operation"],
        json!({"sync": sync, "retry": {"limit": 2}, "initiatedBy": by})
    );
    assert_eq!(started["status"]["operationState"], Value::Null);
    assert_eq!(reports(&started), reports(&app));
    controller.until_metric("argocd_dag_held_applications 0");
}

#[test]
fn knows_its_own_notice_from_a_persons_after_a_restart() {
    let cluster = &start_cluster();
    let first = Controller::start(cluster);
    let api = &cluster.api;
    api.create(&application("db").with("status.health.status", "Progressing"));
    let names = ["api", "web"];
    for (name, dependency) in names.into_iter().zip(["db", "api"]) {
        api.create(&outdated(name).needs(dependency));
        try_to_sync(api, name);
    }
    api.until(&label("api"), |app| notice(app).is_some());
    let text = "Waits for api, which waits for db, which is Progressing";
    let web = api.until(&label("web"), |app| notice(app) == Some(text));
    let neighbours = r#"{"dependsOn":["argocd/api"]}"#;
    assert_eq!(condition(&web, "DependencyGraph"), Some(neighbours));

    drop(first);
    let edited = format!("{text}. Ask Ops.");
    api.patch(&label("web"), &json!({}).annotated(NOTICE, &edited));
    for name in names {
        api.patch(&label(name), &json!({"spec": {"syncPolicy": null}}));
    }
    let _second = Controller::start(cluster);
    let [ours, theirs] = names.map(|name| api.until(&label(name), |app| reports(app).is_empty()));
    let only_declared = json!({}).needs("db");
    assert_eq!(
        ours["metadata"]["annotations"],
        only_declared["metadata"]["annotations"]
    );
    assert_eq!(notice(&theirs), Some(edited.as_str()));
}

#[test]
fn shows_a_cycle_until_it_is_mended() {
    let cluster = &start_cluster();
    let controller = &Controller::start(cluster);
    let api = &cluster.api;
    let writes_to_db = || {
        let is_it = |user: &str, name: &str| user == USER && name == "db";
        cluster
            .records
            .matching(|it| it.is_write() && is_it(&it.user, &it.name))
            .len()
    };
    api.create(&application("db"));
    api.create(&application("hen").needs("egg"));
    api.create(&application("egg").needs("hen"));
    until_shown(api, &label("hen"), "DependencyError", "dependency cycle: ");
    controller.until_metric("argocd_dag_cycles 1");

    // Argo CD's patches can overwrite the list.
    api.patch(&label("hen"), &json!({"status": {"conditions": null}}));
    until_shown(api, &label("hen"), "DependencyError", "dependency cycle: ");

    api.patch(&label("egg"), &json!({}).needs(""));
    api.until(&label("hen"), |app| reports(app).is_empty());
    controller.until_metric("argocd_dag_cycles 0");
    assert_eq!(
        writes_to_db(),
        0,
        "an app that nothing waits for is left alone"
    );
}

#[test]
fn an_app_that_comes_just_before_its_dependency_gets_no_error() {
    let cluster = &start_cluster();
    let _controller = Controller::start(cluster);
    let api = &cluster.api;
    api.create(&application("api").needs("db"));
    api.create(&application("lonely").needs("nobody"));
    std::thread::sleep(Duration::from_millis(300));
    api.create(&application("db"));
    until_shown(api, &label("lonely"), "DependencyError", "`nobody`");
    let writes = cluster.records.of(&label("api"));
    assert!(writes.iter().all(|it| reports(&it.object).is_empty()));
}

#[test]
fn logs_json_and_ends_on_a_signal() {
    let cluster = &start_cluster();
    let mut controller = Controller::start_with(
        cluster,
        Launch {
            flags: &["--log-format=json"],
            ..Launch::default()
        },
    );
    let api = &cluster.api;
    api.create(&application("db").with("status.health.status", "Progressing"));
    api.create(&outdated("api").needs("db"));
    try_to_sync(api, "api");
    until_recorded(api, "api", "Waits for db, which is Progressing");

    let pid = Pid::from_raw(controller.process.id().try_into().unwrap()).unwrap();
    kill_process(pid, Signal::TERM).unwrap();
    assert!(eventually(|| controller.process.exited().ok_or("it still runs")).success());
    let lines: Vec<Value> = log(cluster)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let message = "Waits for db, which is Progressing";
    assert!(
        lines
            .iter()
            .any(|line| line["app"] == "argocd/api" && line["message"] == message)
    );
}

#[test]
fn says_which_right_it_lacks_and_tries_again() {
    let cluster = &start_cluster();
    let controller = Controller::start(cluster);
    let (api, role) = (&cluster.api, format!("Role/argocd/{NAME}"));
    let rules = api.get(&role)["rules"].take();
    let mut fewer = rules.clone();
    fewer[0]["verbs"] = json!(["list", "watch"]);
    api.patch(&role, &json!({"rules": fewer}));
    // It has nothing to write, so no write fails.
    let why = controller.until_not_ready();
    assert!(why.starts_with("can't write: "), "{why}");
    controller.until_metric("argocd_dag_can_write 0");
    controller.until_metric("argocd_dag_can_watch 1");

    api.create(&application("lonely").needs("nobody"));
    eventually(|| {
        let log = log(cluster);
        if log.contains("cannot patch") && log.contains("docs controller") {
            Ok(())
        } else {
            Err(log)
        }
    });
    api.patch(&role, &json!({"rules": rules}));
    until_shown(api, &label("lonely"), "DependencyError", "`nobody`");
    controller.until_metric("argocd_dag_can_write 1");
}

#[test]
fn warns_of_an_argo_cd_whose_crd_is_older_than_3_2() {
    let cluster = &start_cluster();
    let api = &cluster.api;
    let set_retry_fields = |fields: Value| {
        let open = |properties: Value| {
            json!({
                "type": "object",
                "x-kubernetes-preserve-unknown-fields": true,
                "properties": properties,
            })
        };
        let retry = json!({"type": "object", "properties": fields});
        let spec = open(json!({"syncPolicy": open(json!({"retry": retry}))}));
        let crd = "CustomResourceDefinition/applications.argoproj.io";
        let mut versions = api.get(crd)["spec"]["versions"].take();
        versions[0]["schema"]["openAPIV3Schema"] = open(json!({"spec": spec}));
        api.patch(crd, &json!({"spec": {"versions": versions}}));
    };
    set_retry_fields(json!({"limit": {"type": "integer"}}));
    api.create(&application("db"));
    api.create(&application("api").needs("db"));
    let _controller = Controller::start(cluster);
    until_shown(api, &label("api"), "DependencyWarning", "older than 3.2");
    assert!(reports(&api.get(&label("db"))).is_empty());

    set_retry_fields(json!({"refresh": {"type": "boolean"}}));
    let app = api.until(&label("api"), |app| reports(app).is_empty());
    assert_eq!(app["spec"], application("api")["spec"]);
}
