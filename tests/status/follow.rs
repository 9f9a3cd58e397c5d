//! `--watch` and `--wait`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::cluster::process::Process;
use crate::cluster::wait::eventually;
use crate::fixtures::*;
use crate::server::{Account, Server};
use crate::support::objects::{Build, object};

/// Long enough for anything that polls to be seen to.
const REST: Duration = Duration::from_secs(6);

struct Running {
    process: Process,
    log: PathBuf,
}

impl Running {
    fn start(server: &Server, account: &Account, args: &[&str]) -> Self {
        let log = server
            .cluster
            .workspace
            .log(&format!("status{}", args.concat()));
        let process = Process::start(&mut account.command(args), log.clone());
        Self { process, log }
    }

    /// Each view of `--watch` replaces the last in the file.
    #[track_caller]
    fn until_it_shows(&self, words: &str) {
        eventually(|| {
            let text = std::fs::read_to_string(&self.log).unwrap();
            text.contains(words).then_some(()).ok_or(text)
        });
    }
}

fn settle(server: &Server, name: &str) {
    let status = json!({"operationState": {"phase": "Succeeded"}, "sync": {"status": "Synced"}});
    let patch = json!({"operation": null, "status": status});
    (server.cluster.api).patch(&format!("Application/argocd/{name}"), &patch);
}

#[test]
fn watches_and_does_not_poll() {
    let server = &Server::start();
    server.create_stuck("watched");
    let account = server.admin("watch");
    let watch = Running::start(server, &account, &["--watch", "-n", "argocd", "watched"]);
    watch.until_it_shows("ImagePullBackOff");
    let resources = ["applications", "deployments", "pods"];
    for resource in resources {
        account.until_it_has(1, "watch", resource);
    }

    server.set_pod(
        "watched",
        waiting("CreateContainerConfigError", "no secret"),
    );
    watch.until_it_shows("CreateContainerConfigError");
    std::thread::sleep(REST);
    settle(server, "watched");
    watch.until_it_shows("watched is Synced and Healthy");
    server.cluster.api.delete("Application/argocd/watched");
    watch.until_it_shows("no Application `watched`");
    assert_eq!(account.requests("list").len(), resources.len());
    assert!(account.requests("get").is_empty());
}

#[test]
fn waits_until_the_app_settles_or_the_time_is_up() {
    let server = &Server::start();
    server.cluster.api.create(&app("docs"));
    server.create_stuck("awaited");
    let account = server.admin("wait");
    account
        .status(&["--wait", "--timeout", "0", "docs"])
        .quiet();
    let late = account.status(&["--wait", "--timeout", "1s", "awaited", "docs"]);
    let late = late
        .prints(&["ImagePullBackOff"])
        .says(&["did not settle in time"]);
    assert_eq!(late.code, Some(1));

    let mut wait = Running::start(server, &account, &["--wait", "awaited"]);
    wait.until_it_shows("awaited is stuck. ImagePullBackOff");
    assert!(wait.process.exited().is_none());
    settle(server, "awaited");
    let exit = eventually(|| wait.process.exited().ok_or("it still waits"));
    assert_eq!(exit.code(), Some(0));
}

#[test]
fn watches_the_whole_cluster_for_many_namespaces() {
    let server = &Server::start();
    server.create_stuck("shop");
    server.cluster.api.create(&object("Namespace/wide"));
    for name in (0..40)
        .map(|number| format!("wide-{number}"))
        .chain(["shop".to_owned()])
    {
        let app = stuck(&name)[0].clone().with("metadata.namespace", "wide");
        server.cluster.api.create(&app);
    }
    let account = server.admin("wide");
    let watch = Running::start(server, &account, &["--watch", "-n", "wide"]);
    watch.until_it_shows("ImagePullBackOff: Deployment/db in shop");
    account.until_it_has(1, "watch", "pods");
    assert_eq!(account.requests("list").len(), 3);
}

#[test]
fn goes_on_after_the_server_restarts() {
    let server = &Server::start();
    server.create_stuck("shop");
    let account = server.admin("restart");
    let watch = Running::start(server, &account, &["--watch", "shop"]);
    watch.until_it_shows("shop is stuck");
    server.cluster.restart_api_server();
    settle(server, "shop");
    watch.until_it_shows("shop is Synced and Healthy.\nWatching");
}
