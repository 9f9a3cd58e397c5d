//! `argocd-dag status`, on saved objects and on a real API server.

#![cfg(feature = "cluster")]

#[path = "../cluster/mod.rs"]
mod cluster;
#[path = "../support/mod.rs"]
mod support;

mod benchmark;
mod chains;
mod files;
mod fixtures;
mod follow;
mod live;
mod objects;
mod page;
mod server;
mod syncs;
mod takes;

/// One test owns the control plane, so that it is started once and stopped however the checks end.
#[test]
fn status_works_on_a_real_api_server() {
    let server = &server::Server::start("status");
    live::says_that_there_is_no_argo_cd(server);
    server.install_applications();
    live::says_that_there_is_no_app(server);
    live::finds_the_pods_own_reason(server);
    live::finds_the_event_of_a_job_with_no_account(server);
    live::follows_gates_and_never_asks_for_a_secret(server);
    live::says_what_it_may_not_read_and_shows_the_rest(server);
    live::takes_the_context_and_the_namespace(server);
    live::reads_long_lists_in_pages(server);
    follow::watches_and_does_not_poll(server);
    follow::waits_until_the_app_settles_or_the_time_is_up(server);
    follow::watches_the_whole_cluster_for_many_namespaces(server);
    follow::goes_on_after_the_server_restarts(server);
    live::has_written_nothing(server);
}
