//! A gate on a workload passes when Argo CD would call the workload Healthy.

use serde_json::json;

use crate::cluster::Cluster;
use crate::cluster::api::{has_condition, path};
use crate::cluster::objects::Workload;
use crate::gate::Gate;
use crate::support::objects::*;

pub fn a_deployment_that_is_available_with_no_pod(cluster: &Cluster) {
    let label = "Deployment/no-pod/db";
    let gate = Gate::prepare(cluster, "no-pod-gate", label, &[]);
    cluster.api.create(&object("Namespace/no-pod"));
    let db = object(label).with("spec.strategy.rollingUpdate.maxUnavailable", 1);
    cluster.api.create(&db.mounts("ConfigMap/db"));
    cluster
        .api
        .until(label, |db| has_condition(db, "Available"));

    let gate = gate.start();
    gate.says("0 of 1 updated replicas are available");
    // The control: a condition that is written out means just what it says.
    let item = format!("{label} condition=Available");
    Gate::prepare(cluster, "no-pod-available", &item, &[])
        .start()
        .passes();

    cluster.api.create(&object("ConfigMap/no-pod/db"));
    gate.passes();
}

pub fn a_deployment_whose_old_pod_still_serves(cluster: &Cluster) {
    let label = "Deployment/update/db";
    let gate = Gate::prepare(cluster, "update-gate", label, &[]);
    cluster.api.create(&object("Namespace/update"));
    cluster.api.create(&object(label));
    cluster
        .api
        .until(label, |db| db["status"]["availableReplicas"] == 1);
    cluster
        .api
        .patch(label, &object(label).mounts("ConfigMap/new"));

    let gate = gate.start();
    gate.says("1 old replicas are pending termination");
    cluster.api.create(&object("ConfigMap/update/new"));
    gate.passes();
}

pub fn the_rollout_of_a_stateful_set(cluster: &Cluster) {
    let label = "StatefulSet/set/db";
    let gate = Gate::prepare(cluster, "set-gate", &format!("{label} rollout"), &[]).start();
    gate.polls("statefulsets", "db");
    cluster.api.create(&object("Namespace/set"));
    cluster.api.create(&object(label).mounts("ConfigMap/db"));
    gate.says("Waiting for 1 pods to be ready");
    cluster.api.create(&object("ConfigMap/set/db"));
    gate.passes();
}

/// There is no node, so the test writes the status.
pub fn the_rollout_of_a_daemon_set(cluster: &Cluster) {
    let gate = Gate::prepare(cluster, "daemon", "DaemonSet/agent rollout", &[]).start();
    let agent = object("DaemonSet/daemon/agent");
    cluster.api.create(&agent);
    let report = |available: u32| {
        let status = json!({"status": {
            "observedGeneration": 1,
            "desiredNumberScheduled": 2,
            "updatedNumberScheduled": 2,
            "numberAvailable": available,
        }});
        let path = format!("{}/status", path(&agent));
        cluster.api.request("PATCH", &path, Some(&status)).unwrap();
    };
    report(1);
    gate.says("1 of 2 updated pods are available");
    report(2);
    gate.passes();
}

/// This is why `rollout` is not the default for a StatefulSet.
pub fn a_stateful_set_whose_rollout_kubectl_cannot_follow(cluster: &Cluster) {
    let label = "StatefulSet/on-delete/db";
    cluster.api.create(&object("Namespace/on-delete"));
    cluster
        .api
        .create(&object(label).with("spec.updateStrategy.type", "OnDelete"));
    Gate::prepare(cluster, "on-delete-plain", label, &[])
        .start()
        .passes();
    let gate = Gate::prepare(cluster, "on-delete-gate", &format!("{label} rollout"), &[]).start();
    gate.until_logged("only available for RollingUpdate");
}
