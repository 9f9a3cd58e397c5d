//! The user of a gate's pod, on OpenShift and elsewhere.

use serde_json::json;

use crate::cluster::Cluster;
use crate::gate::Gate;
use crate::support::objects::*;

/// The test plays OpenShift's admission, which gives the pod a user from its namespace's range.
pub fn is_left_to_openshift(cluster: &Cluster) {
    let apis = Some("security.openshift.io/v1");
    let mut gate = Gate::prepare_knowing(cluster, apis, "assigned", "Secret/login", &[]);
    cluster.api.create(&object("Secret/assigned/login"));
    let pod = &mut gate.job["spec"]["template"]["spec"];
    assert_eq!(
        pod["securityContext"],
        json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}})
    );

    // As it is, it passes the `restricted` level. But without OpenShift it doesn't start, which is
    // why other clusters get a user.
    cluster
        .api
        .create(&object("Pod/assigned/as-it-is").with("spec", pod.clone()));
    cluster.api.until("Pod/assigned/as-it-is", |pod| {
        pod["status"]["phase"] == "Failed"
    });

    pod["securityContext"]["runAsUser"] = 1_000_680_000.into();
    gate.start().passes();
}
