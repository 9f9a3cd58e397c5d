//! The plan, the question and the errors of `sync`, and how `status` follows the API.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::stand_in::*;
use crate::support::Tree;
use crate::support::objects::Build;

fn ready(app: Value) -> Value {
    app.with("status.sync.status", "Synced")
        .with("status.health.status", "Healthy")
}

fn shop() -> StandIn {
    let history = json!([{"revision": "3f2a91cbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"}]);
    let last = json!({"phase": "Succeeded", "startedAt": "2025-03-01T07:00:00Z", "finishedAt": "2025-03-01T07:00:01Z"});
    let health = json!({"status": "Healthy", "lastTransitionTime": "2025-03-01T07:01:00Z"});
    StandIn::start(&[
        app("web", "api, cache").with("metadata.labels.team", "front"),
        app("api", "db"),
        app("db", "")
            .with("status.history", history)
            .with("status.operationState", last)
            .with("status.health", health),
        ready(app("cache", "")),
        app("other", ""),
    ])
}

#[test]
fn the_plan_is_the_one_in_the_manual_and_is_what_runs() {
    let server = shop();
    let plan = server.run(&["sync", "web", "--dry-run"]).quiet().stdout;
    let manual = std::fs::read_to_string(crate::support::project("docs/guides/sync.md")).unwrap();
    assert!(
        manual.contains(&format!("$ argocd-dag sync web\n{plan}Sync 3 apps?")),
        "{plan}"
    );
    let json: Value = serde_json::from_str(
        &server
            .run(&["sync", "-l", "team=front", "--dry-run", "-o", "json"])
            .ok()
            .stdout,
    )
    .unwrap();
    let api = json!({
        "app": "argocd/api", "step": 2, "action": "sync", "from": [], "to": [COMMIT], "seconds": null,
        "after": ["argocd/db"], "message": "",
    });
    assert_eq!(
        (&json["apps"][1], &json["ready"]),
        (&api, &json!(["argocd/cache"]))
    );
    assert!(server.synced_apps().is_empty());

    let result = server
        .run(&["sync", "web", "--yes", "-o", "json"])
        .ok()
        .says(&["Step 1", "db is ready"]);
    assert_eq!(
        serde_json::from_str::<Value>(&result.stdout).unwrap()["succeeded"],
        true
    );
    assert_eq!(server.synced_apps(), ["db", "api", "web"]);
    let request = server.state.lock().unwrap().syncs[0].1.clone();
    assert_eq!(
        (&request["revision"], &request["prune"]),
        (&json!(COMMIT), &json!(false))
    );
}

#[test]
fn what_is_wrong_is_said_before_anything_starts() {
    let server = StandIn::start(&[
        app("free", ""),
        app("egg", "hen"),
        app("hen", "egg"),
        app("orphan", "absent"),
        app("forbidden", ""),
        app("behind", "free, forbidden"),
    ]);
    let files = Tree::new(&[("order.yaml", "free: {depends-on: [")]);
    let broken = format!("--declarations={}", files.path("order.yaml").display());
    for (args, words) in [
        (&["free"][..], "add `--dry-run` for the plan, or `--yes`"),
        (&["frea", "--yes"], "did you mean `free`?"),
        (
            &["-l", "team=none", "--yes"],
            "no Application has the labels `team=none`",
        ),
        (&["free", "egg", "--yes"], "dependency cycle"),
        (&["free", "orphan", "--yes"], "`absent`"),
        (&["behind", "--yes"], "RBAC doesn't let you sync forbidden"),
        (
            &["behind", "--only", "--yes"],
            "not ready: forbidden and free",
        ),
        (&["free", &broken, "--yes"], "order.yaml"),
        (
            &["free", "--declarations=absent.yaml", "--yes"],
            "absent.yaml",
        ),
    ] {
        server.run(&[&["sync"], args].concat()).fails(&[words]);
    }
    for args in [
        &["sync", "--yes"][..],
        &["sync", "free", "--all"],
        &["sync", "free", "--at-once=0"],
    ] {
        assert_eq!(server.run(args).code, Some(2));
    }
    assert!(server.synced_apps().is_empty());
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_asks_and_only_a_yes_starts_anything() {
    for (answer, expected) in [("\n", 0), ("no\n", 0), ("\x04", 0), ("Y\n", 3)] {
        let server = shop();
        let terminal = nix::pty::openpty(None, None).unwrap();
        let mut command = server.command(&["sync", "web"]);
        command.env("TERM", "xterm").stdout(Stdio::null());
        command
            .stdin(terminal.slave.try_clone().unwrap())
            .stderr(terminal.slave);
        let mut child = command.spawn().unwrap();
        drop(command);
        let mut screen = File::from(terminal.master);
        screen.write_all(answer.as_bytes()).unwrap();
        let mut shown = Vec::new();
        // Reading ends with an error once the other side is closed.
        screen.read_to_end(&mut shown).ok();
        let shown = String::from_utf8_lossy(&shown);
        assert!(shown.contains("Sync 3 apps? [y/N]"), "{shown}");
        assert_eq!(shown.contains("it waits for db"), expected > 0, "{shown}");
        assert_eq!(
            (child.wait().unwrap().success(), server.synced_apps().len()),
            (expected > 0, expected)
        );
    }
}

#[test]
fn in_a_pipe_a_watch_prints_only_what_has_changed_also_across_a_broken_stream() {
    let server = StandIn::start(&[
        app("db", ""),
        ready(app("api", "")).with("status.health.status", "Degraded"),
    ]);
    let mut command = server.command(&["status", "--watch"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.contains("argocd app sync db")));

    let mut state = server.state.lock().unwrap();
    state.break_streams();
    state.store(ready(app("db", "")));
    drop(state);
    let change: Vec<String> = lines.take(4).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        change[1].ends_with("Z 1 of 2 apps has not settled: 1 stuck."),
        "{change:?}"
    );
    assert_eq!(
        change[2..],
        ["db: stuck -> settled", "Cleared: AutoSyncOff: db"]
    );
}

#[test]
fn a_wait_for_a_commit_passes_on_a_later_one_but_not_on_the_one_before() {
    let at = |commit: &str, app: Value| app.with("status.sync.revision", commit);
    let server = StandIn::start(&[at("1111111", ready(app("db", "")))]);
    let mut command = server.command(&["status", "db", "--wait", "--revision", "2222222"]);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.contains("OtherRevision")));
    server
        .state
        .lock()
        .unwrap()
        .store(at("2222222", app("db", "")));
    assert!(lines.any(|line| line.contains("AutoSyncOff")));
    server
        .state
        .lock()
        .unwrap()
        .store(at("3333333", ready(app("db", ""))));
    assert!(child.wait().unwrap().success());
}
