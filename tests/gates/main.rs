//! Gates on a real API server. Their Jobs' commands run for real, with the tokens of their own
//! ServiceAccounts.

#[path = "../cluster/mod.rs"]
mod cluster;
#[path = "../support/mod.rs"]
mod support;

mod aggregated;
mod conditions;
mod gate;
mod rights;
mod timeout;
mod user;
mod waiting;
mod workloads;

use std::thread;

use cluster::Cluster;
use cluster::objects::crd;
use cluster::workspace::Workspace;

macro_rules! named {
    ($($check:path),+ $(,)?) => { [$((stringify!($check), $check as fn(&Cluster))),+] };
}

/// One test owns the control plane, so that it is started once and stopped however the checks end.
#[test]
fn gates_work_on_a_real_api_server() {
    let cluster = &Cluster::start(Workspace::new("gates"));
    cluster
        .api
        .install(&crd("Application", "argoproj.io", "v1alpha1"));
    let checks = named![
        waiting::for_a_crd,
        waiting::for_a_condition_of_a_type_that_comes_late,
        waiting::for_an_application_in_a_namespace_that_comes_late,
        waiting::for_a_deployment_with_the_shipped_account,
        workloads::a_deployment_that_is_available_with_no_pod,
        workloads::a_deployment_whose_old_pod_still_serves,
        workloads::the_rollout_of_a_stateful_set,
        workloads::the_rollout_of_a_daemon_set,
        workloads::a_stateful_set_whose_rollout_kubectl_cannot_follow,
        aggregated::kinds_with_no_crd,
        conditions::agree_with_kubectl,
        user::is_left_to_openshift,
        timeout::fails_the_job,
        timeout::fails_the_command,
        rights::in_its_own_namespace,
        rights::in_another_namespace,
    ];
    let failed: Vec<&str> = thread::scope(|scope| {
        let start = |name: &str, check: fn(&Cluster)| {
            thread::Builder::new()
                .name(name.to_owned())
                .spawn_scoped(scope, move || check(cluster))
                .unwrap()
        };
        let running = checks.map(|(name, check)| (name, start(name, check)));
        running
            .into_iter()
            .filter_map(|(name, thread)| thread.join().is_err().then_some(name))
            .collect()
    });
    assert!(
        failed.is_empty(),
        "{failed:?} failed; the logs are in {}",
        cluster.workspace.directory("logs").display()
    );
}
