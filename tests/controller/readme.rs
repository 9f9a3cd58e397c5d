//! The README's quick start for ordering apps, word for word.

use std::process::Command;

use serde_json::{Value, json};

use crate::apps::{application, is_refreshing, label, outdated, start_bare_cluster, try_to_sync};

use crate::cluster::process::{self, Process};
use crate::install::{until_in_force, until_shown};
use crate::support::manual::code_block;
use crate::support::objects::Build;
use crate::support::{project, run};

#[test]
fn the_quick_start_orders_two_apps() {
    let cluster = &start_bare_cluster();
    let block = |language| code_block("README.md", "## Keep the order", language);
    let kubeconfig = cluster.access.of_user("tests");
    let command = |line: &str| -> Command {
        let mut words = line.split('#').next().unwrap().split_whitespace();
        let mut command = process::command(words.next().unwrap());
        command.args(words).current_dir(project(""));
        command
            .env("KUBECONFIG", &kubeconfig)
            .env("HOME", kubeconfig.parent().unwrap());
        command
    };
    let commands: Vec<Command> = block("sh").lines().map(command).collect();
    let [mut apply, mut controller, mut status] = commands.try_into().unwrap();

    let api = &cluster.api;

    run(&mut apply, None).ok();
    until_in_force(api, "argocd", true);
    let _controller = Process::start(&mut controller, cluster.workspace.log("readme"));
    let shown: Value = serde_yaml::from_str(&block("yaml")).unwrap();
    let annotations = shown["metadata"]["annotations"].clone();
    api.create(&application("db").with("status.health.status", "Progressing"));
    api.create(&outdated("api").with("metadata.annotations", annotations));
    try_to_sync(api, "api");
    until_shown(api, &label("api"), "DependencyWait", "Waits for db");
    let said = run(&mut status, None).ok().stdout;
    assert!(said.contains("api is held for db"), "{said}");

    api.patch(
        &label("db"),
        &json!({"status": {"health": {"status": "Healthy"}}}),
    );
    api.until(&label("api"), is_refreshing);
    try_to_sync(api, "api");
    api.until(&label("api"), |app| app["operation"].is_object());
}
