//! What `status` finds in a cluster with several faults at once.

use super::platform::*;
use crate::cluster::Cluster;
use crate::cluster::wait::eventually;
use crate::cluster::workspace::Workspace;
use crate::status::fail_to_pull_in;

/// Waits until `status` has all these words for an app.
#[track_caller]
fn until_it_says(user: &User, app: &App, words: &[&str]) {
    eventually(|| {
        let text = user.run(&["status", &app.name]).ok().stdout;
        words
            .iter()
            .all(|word| text.contains(word))
            .then_some(())
            .ok_or(text)
    });
}

#[test]
#[ignore = "needs Argo CD"]
fn the_api_names_the_reason_of_a_pod_in_another_cluster() {
    let platform = Platform::new("far", Way::Api);
    let edge = Cluster::start(Workspace::new("argocd-edge"));
    let (address, config) = edge.access.as_remote_cluster();
    platform.argo_cd.add_cluster("edge", &address, &config);
    // A namesake in Argo CD's own cluster is healthy, and must not be taken for it.
    let near = platform
        .app("near", &[])
        .holding(&[object("Deployment/db")]);
    let far = platform
        .app("far", &[])
        .holding(&[object("Deployment/db").starts_in("1h")]);
    let far = far.with("spec.destination.name", "edge");
    let near = near.with("spec.destination.namespace", far.name.as_str());
    edge.api.create(&object(&format!("Namespace/{}", far.name)));
    platform.create([&near, &far]);
    platform.sync(&[&near.name, "--yes"]).ok();
    let watch = platform.start(&["status", "--watch"]);
    far.start_sync();
    fail_to_pull_in(&edge.api, &far);

    let headline = format!("ImagePullBackOff: Deployment/db in {}", far.name);
    until_it_says(&platform.user, &far, &[&headline, "Pod/db-"]);
    watch.until_it_says(&headline);
    let late = platform
        .user
        .run(&["sync", "--all", "--yes", "--timeout=20s"])
        .says(&["the time is up"]);
    assert!(late.code == Some(1) && late.stdout.contains(&headline));

    let kubeconfig = User::with_kubeconfig(
        cluster().access.of_user("tests"),
        &platform.argo_cd.namespace,
    );
    until_it_says(&kubeconfig, &far, &["in the cluster edge", "`--server`"]);
}

both_ways!(each_fault_of_a_broken_cluster_is_followed_to_its_cause);
fn each_fault_of_a_broken_cluster_is_followed_to_its_cause(way: Way) {
    let platform = Platform::new("faults", way);
    let (api, user) = (&cluster().api, &platform.user);

    let [hooks, one, two] = ["hooks", "one", "two"].map(|name| platform.app(name, &[]));
    let namespaces = json!([{"key": "kubernetes.io/metadata.name", "operator": "In", "values": [one.name, two.name]}]);
    let webhook = json!({
        "name": "check.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 1,
        "clientConfig": {"service": {"namespace": hooks.name, "name": "check"}},
        "namespaceSelector": {"matchExpressions": namespaces},
        "rules": [{"apiGroups": ["apps"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["deployments"]}],
    });
    hooks.stage(&[
        object("Deployment/db").starts_in("1h"),
        object("Service/check").with("spec.ports", json!([{"port": 443}])),
        object(&format!("ValidatingWebhookConfiguration/{}", hooks.name))
            .with("webhooks", json!([webhook])),
    ]);
    let held = object("ConfigMap/kept").with("metadata.finalizers", json!(["example.com/backup"]));
    let going = platform.app("going", &[]).cascading().holding(&[held]);
    let shut = platform.app("shut", &[]).automated();
    let ignored = object("Job/report")
        .failing()
        .annotated("argocd.argoproj.io/ignore-healthcheck", "true");
    let mixed = platform
        .app("mixed", &[])
        .holding(&[ignored, object("Deployment/db").starts_in("1h")]);
    let window = json!({"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": [shut.name]});
    let project = format!("AppProject/{}/default", platform.argo_cd.namespace);
    api.patch(&project, &json!({"spec": {"syncWindows": [window]}}));
    platform.create([&hooks, &one, &two, &going, &shut, &mixed]);

    for app in [&hooks, &going, &mixed] {
        app.sync();
    }
    fail_to_pull_in(api, &hooks);
    api.delete(&going.label());
    for app in [&one, &two] {
        app.start_sync().fails("failed calling webhook");
    }
    let behind = format!("2 apps: {} and {}", one.name, two.name);
    until_it_says(
        user,
        &one,
        &[
            "ImagePullBackOff: Deployment/db",
            "at the webhook check.example.com",
            &behind,
        ],
    );
    until_it_says(
        user,
        &going,
        &["Terminating: ConfigMap/kept", "example.com/backup"],
    );
    until_it_says(
        user,
        &shut,
        &["SyncWindow", "denies syncs from `* * * * *` for 1h"],
    );
    mixed.until_exists("Job/report", |job| has_condition(job, "Failed"));
    until_it_says(user, &mixed, &["Deployment/db"]);
    assert!(
        !user
            .run(&["status", &mixed.name])
            .stdout
            .contains("Job/report")
    );
    assert_eq!(items(&user.json(&["status"])["causes"]).len(), 4);
}

#[test]
#[ignore = "needs Argo CD"]
fn the_api_has_the_verdict_of_a_health_check_in_lua() {
    let lua = r#"return {status = "Degraded", message = "it is out of ink"}"#;
    let settings = json!({"resource.customizations.health.ink.example.com_Printer": lua});
    cluster()
        .api
        .install(&crd("Printer", "ink.example.com", "v1"));
    let platform = Platform::with_settings("lua", Way::Api, settings);
    let job = object("Job/migrate").with("spec.template.spec.serviceAccountName", "absent");
    let office = platform
        .app("office", &[])
        .holding(&[object("Printer.ink.example.com/hall"), job]);
    platform.create([&office]);
    office.start_sync();
    // Only an Event tells why the Job has no pod.
    let words = [
        "FailedCreate: Job/migrate",
        "serviceaccount \"absent\" not found",
    ];
    until_it_says(&platform.user, &office, &words);
    until_it_says(
        &platform.user,
        &office,
        &["Degraded: Printer/hall", "it is out of ink"],
    );
}
