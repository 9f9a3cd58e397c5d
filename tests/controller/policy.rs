//! What `deploy/controller` allows and refuses.

use serde_json::{Value, json};

use crate::apps::{application, label, start_cluster};
use crate::cluster::Cluster;
use crate::cluster::api::Error;
use crate::install::{self, NAME, USER, automated_sync};
use crate::support::objects::{Build, object};

fn is_refused(cluster: &Cluster, app: &Value, patch: &Value) -> bool {
    let namespace = app["metadata"]["namespace"].as_str().unwrap();
    let label = format!("Application/{namespace}/case");
    cluster.api.create(app);
    let answer = install::try_patch(&cluster.api, &label, patch);
    cluster.api.delete(&label);
    match answer {
        Ok(_) => false,
        Err(Error::Refused { body, .. }) if body.contains("held by argocd-dag") => true,
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn refuses_only_the_automated_sync_of_an_app_that_declares() {
    let cluster = &start_cluster();
    let (plain, sync) = (application("case"), automated_sync());
    for key in [
        "argocd-dag/depends-on",
        "argocd-dag/depends-on-labels",
        "argocd-dag/infer-apps",
        "argocd.argoproj.io/depends-on",
        "argocd.argoproj.io/dependsOn",
        "argocd-dependency-cmp/depends-on",
        "config.kubernetes.io/depends-on",
    ] {
        assert!(
            is_refused(cluster, &plain.clone().annotated(key, "true"), &sync),
            "{key}"
        );
    }
    let dependent = plain.clone().needs("db");
    cluster.api.create(&object("Namespace/unwatched"));
    for app in [
        plain.clone(),
        plain.clone().dag("infer-apps", "False"),
        dependent.clone().dag("hold", "false"),
        dependent.clone().with("metadata.namespace", "unwatched"),
        dependent
            .clone()
            .with("operation", sync["operation"].clone()),
    ] {
        assert!(!is_refused(cluster, &app, &sync), "{app}");
    }
    let self_heal = sync
        .clone()
        .with("operation.sync.resources", json!([{"kind": "Secret"}]));
    for patch in [
        json!({"operation": {"sync": {}}}),
        json!({"operation": {"sync": {}, "initiatedBy": {"username": "admin"}}}),
        json!({"status": {"health": {"status": "Degraded"}}}),
        self_heal.clone(),
    ] {
        assert!(!is_refused(cluster, &dependent, &patch), "{patch}");
    }
    for (last, is_held) in [
        (json!({"sync": {"dryRun": true}}), true),
        (json!({"sync": {"resources": [{"kind": "Secret"}]}}), true),
        (self_heal["operation"].clone(), false),
    ] {
        let app = dependent
            .clone()
            .with("status.operationState.operation", last);
        assert_eq!(is_refused(cluster, &app, &self_heal), is_held, "{app}");
    }
}

#[test]
fn the_pod_is_restricted_and_has_few_rights() {
    let cluster = &start_cluster();
    // The namespace enforces the level, so there is a pod only if it passes.
    let deployment = format!("Deployment/argocd/{NAME}");
    cluster.api.until(&deployment, |deployment| {
        deployment["status"]["replicas"] == 1
    });

    let may = |verb: &str, group: &str, resource: &str, namespace: &str| {
        let request =
            json!({"verb": verb, "group": group, "resource": resource, "namespace": namespace});
        let review = json!({"spec": {"user": USER, "resourceAttributes": request}});
        let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        cluster.api.request("POST", path, Some(&review)).unwrap()["status"]["allowed"] == true
    };
    assert!(may("patch", "argoproj.io", "applications", "argocd"));
    assert!(!may("patch", "argoproj.io", "applications", "default"));
    assert!(!may("create", "argoproj.io", "applications", "argocd"));
    assert!(!may("delete", "argoproj.io", "applications", "argocd"));
    assert!(!may("list", "", "secrets", "argocd"));
}

#[test]
fn frees_every_app_when_it_is_removed() {
    let cluster = &start_cluster();
    cluster.api.create(&application("stuck").needs("absent"));
    let sync = || install::try_patch(&cluster.api, &label("stuck"), &automated_sync());
    assert!(sync().is_err());
    let binding = "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io/argocd-dag-hold";
    cluster.api.delete(binding);
    install::until_in_force(&cluster.api, false);
    sync().unwrap();
}
