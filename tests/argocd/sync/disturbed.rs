//! A run in which something fails, is pushed, or is killed.

use rustix::process::{Pid, Signal, kill_process};

use super::platform::*;

both_ways!(a_failure_skips_what_is_behind_it_and_a_second_run_takes_that_up);
fn a_failure_skips_what_is_behind_it_and_a_second_run_takes_that_up(way: Way) {
    let platform = Platform::new("midway", way);
    let db = platform.app("db", &[]);
    let hook = object("Job/migrate").hook("PreSync");
    let api = platform
        .app("api", &[&db])
        .holding(&[release(1), hook.clone().failing()]);
    let web = platform.app("web", &[&api]);
    let cache = platform
        .app("cache", &[&db])
        .holding(&[release(1).starts_in("15s")]);
    let docs = platform.app("docs", &[&cache]);
    let lost = platform
        .app("lost", &[])
        .with("spec.source.path", "nowhere");
    platform.create([&db, &api, &web, &cache, &docs, &lost]);

    let report = platform
        .user
        .json(&["sync", "--all", "--yes", "--timeout=170s"]);
    let expected = json!({
        "db": "synced", "api": "failed", "web": "skipped", "cache": "synced", "docs": "synced", "lost": "failed",
    });
    assert_eq!(
        (results(&report), &report["succeeded"]),
        (expected, &json!(false))
    );
    let mut reasons: Vec<&Value> = items(&report["causes"])
        .iter()
        .map(|it| &it["reason"])
        .collect();
    reasons.sort_by_key(|it| it.as_str());
    assert_eq!(reasons, ["ComparisonError", "HookFailed"]);
    let again = platform.sync(&[&web.name, "--yes"]);
    assert!(again.code == Some(1) && again.stdout.contains("kubectl logs pod/migrate-"));

    api.stage(&[release(1), hook]);
    platform.repository.commit();
    platform.sync(&[&web.name, "--yes"]).ok();
    assert_in_order!(api.rolled_out(1), web.applied(1));
    assert_eq!([&db, &api, &web].map(|app| app.requests().len()), [1, 3, 1]);
}

both_ways!(a_commit_during_the_run_is_not_applied);
fn a_commit_during_the_run_is_not_applied(way: Way) {
    let platform = Platform::new("pushed", way);
    let db = platform
        .app("db", &[])
        .holding(&[release(1).starts_in("12s")]);
    let api = platform.app("api", &[&db]);
    platform.create([&db, &api]);
    let planned = platform.repository.head();
    let mut sync = platform.start(&["sync", &api.name, "--yes"]);
    db.applied(1);
    db.stage(&[release(2)]);
    api.push(&[release(2)]);
    db.refresh();
    sync.exits(0);
    sync.until_it_says("but it has a newer revision than the plan");
    assert_in_order!(db.rolled_out(1), api.applied(1));
    for app in [&db, &api] {
        assert_eq!(
            cluster().api.get(&app.label())["status"]["history"][0]["revision"],
            planned
        );
        assert!(!app.has_applied(2));
    }

    // Both are OutOfSync, so a pipeline that waits for either commit doesn't pass.
    let newest = platform.repository.head();
    let mut wait = platform.start(&["status", &api.name, "--wait", "--revision", &newest[..10]]);
    wait.until_it_says("AutoSyncOff");
    platform.sync(&[&api.name, "--yes"]).ok();
    wait.exits(0);
}

both_ways!(after_a_kill_a_second_run_repeats_no_sync);
fn after_a_kill_a_second_run_repeats_no_sync(way: Way) {
    let platform = Platform::new("killed", way);
    // Its sync runs for as long as its first wave, whereas that of `api` ends at once.
    let waves = [
        release(1).starts_in("15s"),
        object("ConfigMap/later").in_wave(1),
    ];
    let db = platform.app("db", &[]).holding(&waves);
    let api = platform
        .app("api", &[&db])
        .holding(&[release(1).starts_in("15s")]);
    let web = platform.app("web", &[&api]);
    platform.create([&db, &api, &web]);
    let args = ["sync", &web.name, "--yes"];

    let mut first = platform.start(&args);
    db.applied(1);
    kill_process(
        Pid::from_raw(first.process.id() as i32).unwrap(),
        Signal::INT,
    )
    .unwrap();
    first.exits(1);
    first.until_it_says("3 apps: 1 running and 2 waiting.");
    let second = platform.start(&args);
    api.applied(1);
    drop(second);
    assert!(web.requests().is_empty());

    platform.sync(&[&web.name, "--yes"]).ok();
    assert_in_order!(
        db.created("ConfigMap/later"),
        api.applied(1),
        api.rolled_out(1),
        web.applied(1)
    );
    assert_eq!([&db, &api, &web].map(|app| app.requests().len()), [1, 1, 1]);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_stream_that_breaks_is_taken_up_again() {
    let platform = Platform::new("stream", Way::Api);
    let db = platform
        .app("db", &[])
        .holding(&[release(1).starts_in("8s")]);
    let api = platform.app("api", &[&db]);
    platform.create([&db, &api]);
    let mut sync = platform.start(&["sync", &api.name, "--yes"]);
    sync.until_it_says("is syncing");
    platform.server.as_ref().unwrap().during_outage(|| {
        db.until_synced_and_healthy();
        sync.until_it_says("trying again");
    });
    sync.exits(0);
    assert_eq!([&db, &api].map(|app| app.requests().len()), [1, 1]);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_rollback_is_undone_only_for_an_app_that_is_named() {
    let platform = Platform::new("rollback", Way::Api);
    let db = platform.app("db", &[]);
    let api = platform.app("api", &[&db]);
    platform.create([&db, &api]);
    platform.sync(&[&api.name, "--yes"]).ok();
    db.push(&[release(2)]);
    platform.sync(&[&db.name, "--yes"]).ok();
    platform
        .server
        .as_ref()
        .unwrap()
        .argocd(&["app", "rollback", &db.name, "0"]);
    db.until(|app| {
        app["status"]["sync"]["status"] == "OutOfSync"
            && app["status"]["health"]["status"] == "Healthy"
    });

    api.push(&[release(2)]);
    let report = platform.user.json(&["sync", &api.name, "--yes"]);
    assert_eq!(results(&report), json!({"db": "failed", "api": "skipped"}));
    let advice = platform.user.run(&["status", &db.name]).ok().stdout;
    assert!(advice.contains("RolledBack") && !advice.contains("app sync"));
    let named = platform.sync(&[&db.name, &api.name, "--yes"]).ok();
    assert!(named.stdout.contains("This undoes the rollback"));
}
