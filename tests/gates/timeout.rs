//! `gate-timeout` ends a wait for what never comes.

use crate::cluster::Cluster;
use crate::cluster::api::{has_condition, items};
use crate::gate::Gate;
use crate::support::objects::*;

pub fn fails_the_job(cluster: &Cluster) {
    let job = Gate::prepare(
        cluster,
        "deadline",
        "Secret/never",
        &["--gate-timeout", "3s"],
    )
    .start()
    .outcome();
    assert!(has_condition(&job, "Failed"), "{job:#}");
    assert!(
        items(&job["status"]["conditions"])
            .iter()
            .all(|condition| condition["reason"] == "DeadlineExceeded")
    );
}

/// The gate's pod runs here without its Job, whose deadline would come first.
pub fn fails_the_command(cluster: &Cluster) {
    let gate = Gate::prepare(
        cluster,
        "timeout",
        "Secret/never",
        &["--gate-timeout", "3s"],
    );
    cluster.api.create(
        &object("Pod/timeout/wait-alone")
            .with("spec", gate.job["spec"]["template"]["spec"].clone()),
    );
    let pod = cluster.api.until("Pod/timeout/wait-alone", |pod| {
        pod["status"]["phase"] != "Pending"
    });
    assert_eq!(pod["status"]["phase"], "Failed");
    assert!(gate.log().contains("timed out"), "{}", gate.log());
}
