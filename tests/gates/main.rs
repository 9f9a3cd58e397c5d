//! Gates on a real API server. Their Jobs' commands run for real, with the tokens of their own
//! ServiceAccounts.

#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/support/mod.rs"]
mod support;

mod aggregated;
mod conditions;
mod gate;
mod rights;
mod timeout;
mod user;
mod waiting;
mod workloads;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Trial};

use cluster::Cluster;
use cluster::objects::crd;
use cluster::workspace::Workspace;

macro_rules! named {
    ($($check:path),+ $(,)?) => { [$((stringify!($check), $check as fn(&Cluster))),+] };
}

fn start_cluster() -> Cluster {
    let cluster = Cluster::start(Workspace::new("gates"));
    cluster
        .api
        .install(&crd("Application", "argoproj.io", "v1alpha1"));
    cluster
}

/// The checks share one control plane, which the first of them starts and `main` stops.
fn main() -> ExitCode {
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
    let cluster = Arc::new(OnceLock::new());
    let tests = checks.map(|(name, check)| {
        let cluster = Arc::clone(&cluster);
        Trial::test(name, move || {
            check(cluster.get_or_init(start_cluster));
            Ok(())
        })
    });
    let mut arguments = Arguments::from_args();
    // They spend their time waiting, so all run at once.
    arguments.test_threads.get_or_insert(tests.len());
    libtest_mimic::run(&arguments, tests.into()).exit_code()
}
