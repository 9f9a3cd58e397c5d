//! The inferred rules keep a sync from hanging or failing. Each has a control with `infer: none`.

use crate::harness::*;

/// A claim that stays Pending until a pod uses it.
fn late_binding_claim(app: &App) -> Value {
    let class = object(&format!("StorageClass/{}", app.name));
    cluster().api.create(
        &class
            .with("provisioner", "stand-in")
            .with("volumeBindingMode", "WaitForFirstConsumer"),
    );
    let size = json!({"requests": {"storage": "1Gi"}});
    let spec =
        json!({"storageClassName": app.name, "accessModes": ["ReadWriteOnce"], "resources": size});
    object("PersistentVolumeClaim/data").with("spec", spec)
}

/// There are no metrics here, so it is Degraded even once its target exists.
fn autoscaler() -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "api"});
    let autoscaler = object("HorizontalPodAutoscaler/api").with("apiVersion", "autoscaling/v2");
    autoscaler.with("spec", json!({"scaleTargetRef": target, "maxReplicas": 3}))
}

fn api() -> Value {
    object("Deployment/api").needs("StatefulSet/db")
}

#[test]
#[ignore = "needs Argo CD"]
fn a_late_binding_claim_and_an_autoscaler_let_the_sync_finish() {
    let app = App::new("claim");
    let api = api().mounts("PersistentVolumeClaim/data");
    let objects = [
        object("StatefulSet/db"),
        api,
        object("Job/smoke").needs("Deployment/api"),
        late_binding_claim(&app),
        autoscaler(),
    ];
    let app = app.holding(&objects).create();
    app.sync();
    let bound = app.when("PersistentVolumeClaim/data", |claim| {
        claim.object["status"]["phase"] == "Bound"
    });
    assert_in_order!(
        app.ready("StatefulSet/db"),
        app.created("PersistentVolumeClaim/data")
    );
    assert_in_order!(
        app.created("Deployment/api"),
        bound,
        app.ready("Deployment/api"),
        app.created("Job/smoke")
    );
    assert_in_order!(
        app.ready("Deployment/api"),
        app.created("HorizontalPodAutoscaler/api")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_the_sync_waits_for_a_claim_that_waits_for_the_next_wave() {
    let app = App::new("claim-plain").setting("infer", "none");
    let objects = [
        object("StatefulSet/db"),
        api().mounts("PersistentVolumeClaim/data"),
        late_binding_claim(&app),
    ];
    let app = app.holding(&objects).create();
    let sync = app.start_sync();
    app.ready("StatefulSet/db");
    app.until_exists("Event/data.*", |event| {
        event["reason"] == "WaitForFirstConsumer"
    });
    app.refresh();
    sync.waits_for("healthy state of /PersistentVolumeClaim/data");
    assert!(app.live("Deployment/api").is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_the_sync_fails_on_an_autoscaler_with_no_target() {
    let app = App::new("autoscaler-plain").setting("infer", "none");
    let app = app
        .holding(&[object("StatefulSet/db"), api(), autoscaler()])
        .create();
    app.start_sync()
        .fails("unable to get the target's current scale");
    assert!(app.live("Deployment/api").is_empty());
}

/// Syncs an API that mounts a claim and a hashed ConfigMap. Then commits one with no claim and
/// another ConfigMap.
fn drop_claim_and_change_config(app: App) -> App {
    // With these in wave 0, and a user of both in wave 0 too, the plain order gets through the
    // first sync.
    let version = |config: &str, claim: Option<Value>| {
        let mut users = [object("StatefulSet/db"), api()].map(|user| user.mounts(config));
        if claim.is_some() {
            users = users.map(|user| user.mounts("PersistentVolumeClaim/data"));
        }
        users
            .into_iter()
            .chain([object(config)])
            .chain(claim)
            .collect::<Vec<_>>()
    };
    let first = version("ConfigMap/env-8b4f7c9d2k", Some(late_binding_claim(&app)));
    let app = app.holding(&first).create();
    app.sync();
    app.until_synced_and_healthy();
    app.push(&version("ConfigMap/env-5t6g2hm7bc", None));
    app
}

#[test]
#[ignore = "needs Argo CD"]
fn what_a_pod_mounts_is_pruned_after_the_pod_is_replaced() {
    let app = drop_claim_and_change_config(App::new("prune"));
    app.sync();
    app.until_synced_and_healthy();
    let replaced = app.when("Deployment/api", |api| {
        api.object["metadata"]["generation"] != 1 && api.is_ready()
    });
    assert_in_order!(replaced, app.deleted("PersistentVolumeClaim/data"));
    assert_in_order!(replaced, app.deleted("ConfigMap/env-8b4f7c9d2k"));
    assert!(app.live("PersistentVolumeClaim/data").is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_the_sync_waits_to_prune_a_claim_that_is_still_mounted() {
    let app = drop_claim_and_change_config(App::new("prune-plain").setting("infer", "none"));
    let sync = app.start_sync();
    app.when("StatefulSet/db", |db| {
        db.object["metadata"]["generation"] != 1 && db.is_ready()
    });
    app.refresh();
    sync.waits_for("deletion of /PersistentVolumeClaim/data");
    assert_eq!(app.live("Deployment/api")[0]["metadata"]["generation"], 1);
    assert!(
        app.live("ConfigMap/env-8b4f7c9d2k").is_empty(),
        "the old pod has lost its ConfigMap too"
    );
}
