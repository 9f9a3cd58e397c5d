//! What `status` costs with many Applications, and with ten times as many. It asserts no timing.

use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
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

/// The seconds that a program took, and its seconds on a processor, which load changes less.
fn time(command: &mut Command, words: &str) -> [f64; 2] {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1000.0
    };
    let (start, before) = (Instant::now(), used());
    run(command, None).ok().prints(&[words]);
    [start.elapsed().as_secs_f64(), used() - before]
}

#[test]
#[ignore = "a benchmark"]
fn benchmark() {
    let binary = env::var("STATUS_BIN").unwrap_or(BINARY.to_owned());
    let server = Server::start();

    let account = server.admin("benchmark");
    let mut created = 0;
    for count in [500, 5000] {
        let apps: Vec<Value> = (0..count).map(member).collect();
        thread::scope(|scope| {
            for part in apps[created..].chunks(count / 8) {
                let api = &server.cluster.api;
                scope.spawn(move || {
                    for app in part {
                        api.create(app);
                    }
                });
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

        let [baseline, _] = time(&mut kubectl, "app-499");
        let summary = format!("{} of {count} apps have not settled", count / 10);
        for (name, mut command) in [("a file", saved), ("a cluster", live)] {
            let [seconds, used] = time(&mut command, &summary);
            let ratio = seconds / baseline;
            println!("{count} from {name}: {seconds:.2} s, {ratio:.2} of kubectl, CPU {used:.2} s");
        }
    }
}
