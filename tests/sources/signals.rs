//! A render that is told to stop, or is killed. A script that never ends stands in for Helm.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use crate::common::*;
use crate::support::*;

fn stalling_chart() -> Tree {
    let script =
        "#!/bin/sh\nPATH=/usr/bin:/bin\necho $$ > ../pid\nmv ../pid ../helm.pid\nexec sleep 60\n";
    let tree = chart_in("chart", &[("script", script)]);
    tool(&tree.path(""), "mkdir bin tmp");
    tool(&tree.path(""), "install script bin/helm");
    tree
}

fn sidecar(tree: &Tree) -> Command {
    let parameters = json!([{"name": "helm.values", "string": "password: hunter2"}]);
    let mut command = dag(&["cmp", "generate"]);
    command
        .current_dir(tree.path("chart"))
        .env("TMPDIR", tree.path("tmp"))
        .env("ARGOCD_APP_PARAMETERS", parameters.to_string());
    command
}

/// Returns the render and its Helm, once that runs.
fn start(tree: &Tree) -> (Child, Pid) {
    std::fs::remove_file(tree.path("helm.pid")).ok();
    let render = sidecar(tree)
        .env("PATH", tree.path("bin"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(30);
    while !tree.path("helm.pid").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    let helm = std::fs::read_to_string(tree.path("helm.pid")).unwrap();
    (render, Pid::from_raw(helm.trim().parse().unwrap()).unwrap())
}

fn scratch_directories(tree: &Tree) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(tree.path("tmp")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_signal_ends_helm_and_leaves_no_file() {
    let tree = stalling_chart();
    for signal in [Signal::TERM, Signal::INT] {
        let (mut render, helm) = start(&tree);
        assert_eq!(scratch_directories(&tree).len(), 1);
        kill_process(Pid::from_child(&render), signal).unwrap();
        assert_eq!(render.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(test_kill_process(helm).is_err());
        assert!(scratch_directories(&tree).is_empty());
    }
}

/// At a timeout Argo CD sends SIGKILL to the plugin, and SIGTERM to the programs that it started.
#[test]
fn a_killed_render_leaves_no_values_and_the_next_removes_the_rest() {
    let tree = stalling_chart();
    let (mut render, helm) = start(&tree);
    let scratch = scratch_directories(&tree);
    assert_eq!(
        scratch[0].metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    run(&mut sidecar(&tree), None).quiet();
    assert_eq!(scratch_directories(&tree), scratch, "it is still in use");

    render.kill().unwrap();
    render.wait().unwrap();
    kill_process(helm, Signal::TERM).unwrap();
    for content in contents(&tree).into_values().flatten() {
        assert!(!String::from_utf8_lossy(&content).contains("hunter2"));
    }
    let next = run(&mut sidecar(&tree), None);
    assert_eq!(values(&next), json!({"password": "hunter2"}));
    assert!(scratch_directories(&tree).is_empty());
}
