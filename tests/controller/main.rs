//! The controller and its policy on a real API server. The tests write what Argo CD would.

#![cfg(feature = "cluster")]

#[path = "../cluster/mod.rs"]
mod cluster;
#[path = "../support/mod.rs"]
mod support;

mod apps;
mod benchmark;
mod command;
mod install;
mod policy;
mod readme;
mod release;

use install::Controller;

/// One test owns the control plane, so that it is started once and stopped however the checks end.
#[test]
fn the_controller_works_on_a_real_api_server() {
    let cluster = &apps::start_cluster("controller");
    policy::refuses_only_the_automated_sync_of_an_app_that_declares(cluster);
    policy::the_pod_is_restricted_and_has_few_rights(cluster);

    let controller = Controller::start_with(cluster, "argocd-dag", &["--log-format=json"]);
    release::starts_the_sync_once_the_dependency_is_ready(cluster, &controller);
    release::shows_a_cycle_until_it_is_mended(cluster, &controller);
    release::logs_json_and_ends_on_a_signal(cluster, controller);
    release::says_which_right_it_lacks_and_tries_again(cluster);

    policy::frees_every_app_when_it_is_removed(cluster);
    readme::the_quick_start_orders_two_apps(cluster);
}
