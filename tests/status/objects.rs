//! From an object down to its own reason.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::objects::{Build, object};

fn db_pod(status: Value) -> Value {
    pod_of("Deployment/shop/db").with("status", status)
}

fn waiting_for_db(objects: &[Value]) -> Vec<Value> {
    [&[app("shop").waits_for("Deployment/db")], objects].concat()
}

#[test]
fn a_pod_gives_its_own_reason() {
    let crashed = |reason: &str, code: i32| {
        let mut status = waiting("CrashLoopBackOff", "back-off 5m0s");
        let ended = json!({"reason": reason, "exitCode": code, "message": "password=hunter2"});
        status["containerStatuses"][0]["lastState"] = json!({"terminated": ended});
        status["containerStatuses"][0]["restartCount"] = 7.into();
        status
    };
    let unscheduled = json!({"phase": "Pending", "conditions": [
        {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no cpu"},
    ]});
    let no_secret = waiting("CreateContainerConfigError", "secret \"key\" not found");
    for (pod, words) in [
        (
            no_secret,
            [
                "CreateContainerConfigError: Dep",
                "\"key\" not found",
                "Create the Secret",
            ],
        ),
        (
            crashed("Error", 3),
            [
                "CrashLoopBackOff: Dep",
                "with 3, after 7 restarts",
                "-c main --previous",
            ],
        ),
        (
            crashed("OOMKilled", 137),
            ["OOMKilled: Dep", "with 137", "more memory"],
        ),
        (
            unscheduled,
            ["Unschedulable: Dep", "Pod/db-x2k: no cpu", "Make room"],
        ),
    ] {
        let done = status(&waiting_for_db(&[db_pod(pod)]), &[]).quiet();
        done.prints(&words).prints(&["shop is stuck", "!hunter2"]);
    }
}

#[test]
fn an_event_tells_what_the_status_does_not() {
    let pod = db_pod(waiting("ContainerCreating", ""));
    let mount = warning("Pod/shop/db-x2k", "FailedMount", "secret \"tls\" not found");
    let old = warning("Pod/shop/db-x2k", "FailedScheduling", "no node");
    let found = cause(&waiting_for_db(&[pod.clone(), old.clone(), mount]));
    assert_eq!(found["reason"], "FailedMount");
    let found = cause(&waiting_for_db(&[pod, old]));
    assert_eq!(
        (&found["reason"], &found["fault"]),
        (&json!("Pending"), &json!(false))
    );

    let event = warning(
        "Job/shop/seed",
        "FailedCreate",
        "serviceaccount \"x\" not found",
    );
    status(&[app("shop").waits_for("Job/seed"), event], &[]).prints(&[
        "FailedCreate: Job/seed in shop",
        "Create the ServiceAccount",
    ]);
}

#[test]
fn pods_of_other_owners_and_of_earlier_templates_are_not_blamed() {
    let broken = waiting("ImagePullBackOff", "no image");
    let others = [
        "Deployment/shop/db-admin",
        "Deployment/other/db",
        "StatefulSet/shop/db",
    ];
    for owner in others {
        let pod = pod_of(owner).with("status", broken.clone());
        assert_eq!(cause(&waiting_for_db(&[pod]))["reason"], "Progressing");
    }
    let mut newer = db_pod(waiting("ContainerCreating", ""))
        .with("metadata.name", "db-new")
        .with("metadata.creationTimestamp", at(9))
        .with("metadata.labels.pod-template-hash", "9a9a");
    newer["metadata"]["ownerReferences"][0]["name"] = "db-9a9a".into();
    let evicted = newer
        .clone()
        .with("metadata.name", "db-evicted")
        .with("status", json!({"phase": "Failed", "reason": "Evicted"}));
    let found = cause(&waiting_for_db(&[db_pod(broken), newer, evicted]));
    assert_eq!(found["source"]["name"], "db-new");
}

#[test]
fn a_custom_resource_leads_to_its_condition_or_to_its_operators_pods() {
    let label = "Cluster.example.com/shop/pg";
    let unready =
        json!({"type": "Ready", "status": "False", "reason": "Creating", "message": "1/3"});
    let resource = object(label).push("status.conditions", unready);
    let mut objects = vec![app("shop").waits_for(label), resource];
    status(&objects, &[]).prints(&["Creating: Cluster/pg in shop", "cluster.example.com/pg"]);

    let owner = json!({"kind": "Cluster", "name": "pg"});
    objects.push(object("StatefulSet/shop/pg-a").push("metadata.ownerReferences", owner));
    objects.push(pod_of("StatefulSet/shop/pg-a").with("status", waiting("ErrImagePull", "denied")));
    status(&objects, &[]).prints(&["ErrImagePull: Cluster/pg in shop", "Pod/pg-a-x2k: denied"]);
}

#[test]
fn a_status_that_is_not_understood_is_quoted() {
    let label = "Queue.example.com/shop/jobs";
    let queue = object(label).with("status", json!({"state": "Draining", "message": "9 left"}));
    let idle = app("shop").lists(label, json!({}));
    for app in [
        app("shop").waits_for(label),
        idle.with("status.health.status", "Progressing"),
    ] {
        status(&[app, queue.clone()], &[]).prints(&["Queue/jobs in shop", "Draining, 9 left"]);
    }
}

#[test]
fn a_hook_that_has_finished_and_is_still_awaited_is_named() {
    let complete = json!({"type": "Complete", "status": "True"});
    let job = object("Job/shop/seed").push("status.conditions", complete);
    status(&[app("shop").at_hook("Job/seed", "Running"), job], &[])
        .prints(&["Overlooked: Job/seed in shop", "terminate-op shop"]);
}

#[test]
fn with_no_sync_under_way_the_unhealthy_object_is_found() {
    let synced = || json!({"status": "Synced"});
    let degraded = app("shop")
        .operation("Succeeded", "successfully synced")
        // The last wave stays so.
        .task("Deployment/api", json!({"hookPhase": "Running"}))
        .lists("Deployment/api", synced())
        .lists("Deployment/db", synced())
        .with(
            "status.health",
            json!({"status": "Degraded", "lastTransitionTime": at(90)}),
        );
    let counts = json!({"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1});
    let api = object("Deployment/shop/api").with("status", counts);
    let found = cause(&[
        degraded.clone(),
        api.clone(),
        db_pod(waiting("ErrImagePull", "")),
    ]);
    assert_eq!(found["objects"][0]["name"], "db");
    assert_eq!(found["since"], at(90));
    status(&[degraded.clone(), api], &[]).prints(&["look at Deployment/db\n", "not in the files"]);

    // Argo CD 2 says which it is.
    let health = json!({"health": {"status": "Degraded", "message": "exceeded its deadline"}});
    status(&[degraded.lists("Deployment/web", health)], &[])
        .prints(&["Degraded: Deployment/web in shop", "exceeded its deadline"]);
}

#[test]
fn slow_objects_are_one_cause_and_none_beside_a_fault() {
    let syncing = app("shop")
        .waits_for("ConfigMap/settings")
        .waits_for("Deployment/db")
        .waits_for("Deployment/docs");
    status(std::slice::from_ref(&syncing), &[]).prints(&[
        "Progressing: Deployment/db and Deployment/docs in shop",
        "!ConfigMap",
    ]);
    status(&[syncing, db_pod(waiting("ErrImagePull", ""))], &[]).prints(&["!docs"]);
}

#[test]
fn pods_are_not_taken_for_those_of_another_cluster() {
    let [near, pod] = stuck("shop");
    let far = near
        .clone()
        .with("metadata.name", "far")
        .deploys_to("https://far.example");
    let objects = [near, far, pod];
    status(&objects, &[]).prints(&[
        "ImagePullBackOff: Deployment/db in shop",
        "Progressing: Deployment/db in far",
        "in far: Job/migrate",
        "Could not look at the objects of far, in the cluster https://far.example",
    ]);
    // Asked about alone, the files are taken to be from its cluster.
    status(&objects, &["far"]).prints(&["ImagePullBackOff: Deployment/db in far"]);
}
