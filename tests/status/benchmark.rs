//! What `status` costs with many Applications, and with ten times as many. It asserts no timing.

use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use serde_json::{Value, json};

use crate::cluster::process;
use crate::fixtures::*;
use crate::server::Server;
use crate::support::objects::Build;
use crate::support::{BINARY, Tree, run};

const RESOURCES: usize = 20;
/// Apps come in chains of this length. In every tenth, the first is stuck and the rest are held.
const CHAIN: usize = 10;

fn member(index: usize) -> Value {
    let name = format!("app-{index}");
    let mut app = app(&name).operation("Succeeded", "successfully synced");
    for number in 0..RESOURCES {
        let label = format!("Deployment/component-{number}");
        let task = json!({"hookPhase": "Succeeded", "message": format!("{label} configured")});
        app = app
            .lists(&label, json!({"status": "Synced"}))
            .task(&label, task);
    }
    if !index.is_multiple_of(CHAIN) {
        app = app.needs(&format!("app-{}", index - 1));
    }
    match index % (10 * CHAIN) {
        0 => (app.waits_for("Deployment/db")).with("status.operationState.finishedAt", Value::Null),
        1..CHAIN => app.held(),
        _ => app,
    }
}

fn time(command: &mut Command, count: usize) -> f64 {
    let start = Instant::now();
    let summary = format!("{} of {count} apps have not settled", count / 10);
    run(command, None).ok().prints(&[&summary]);
    start.elapsed().as_secs_f64()
}

#[test]
#[ignore = "a benchmark"]
fn benchmark() {
    let binary = env::var("STATUS_BIN").unwrap_or(BINARY.to_owned());
    let server = Server::start("status-benchmark");
    server.install_applications();
    let account = server.admin("benchmark");
    let mut created = 0;
    for count in [500, 5000] {
        let apps: Vec<Value> = (0..count).map(member).collect();
        thread::scope(|scope| {
            for part in apps[created..].chunks(count / 8) {
                let api = &server.cluster.api;
                scope.spawn(move || part.iter().map(|app| api.create(app)).count());
            }
        });
        created = count;
        let tree = Tree::new(&[("apps.json", &list(&apps))]);
        let mut saved = process::command(&binary);
        saved.args(["status", "--from"]).arg(tree.path("apps.json"));
        let mut live = process::command(&binary);
        live.arg("status").env("KUBECONFIG", &account.kubeconfig);
        let mut kubectl = server.cluster.access.kubectl(&account.kubeconfig);
        kubectl.args(["get", "applications", "-n", "argocd", "-o", "json"]);

        let start = Instant::now();
        run(&mut kubectl, None).ok();
        let baseline = start.elapsed().as_secs_f64();
        let (saved, live) = (time(&mut saved, count), time(&mut live, count));
        println!(
            "{count} apps: a file {saved:.2} s, a cluster {live:.2} s, which is {:.2} of kubectl's",
            live / baseline
        );
    }
}
