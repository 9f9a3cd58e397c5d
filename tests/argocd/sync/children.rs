//! `--children`: a whole cluster from its root.

use super::platform::*;
use crate::controller::sets::listing;

both_ways!(a_root_brings_up_a_cluster_with_the_health_check);
fn a_root_brings_up_a_cluster_with_the_health_check(way: Way) {
    bring_up(&Platform::new("checked", way), true);
}

both_ways!(a_root_brings_up_a_cluster_without_it);
fn a_root_brings_up_a_cluster_without_it(way: Way) {
    let settings = json!({"resource.customizations.health.argoproj.io_Application": null});
    bring_up(&Platform::with_settings("unchecked", way, settings), false);
}

/// The root makes `db` and `api`, and in a later wave a second parent and a set.
fn bring_up(platform: &Platform, has_health_check: bool) {
    let _sets = platform.argo_cd.start_set_controller();
    let db = platform.app("db", &[]);
    let api = platform.app("api", &[&db]);
    let web = platform.app("web", &[&api]);
    let [east, west] = ["east", "west"].map(|name| platform.app(name, &[&web]));
    let team = platform
        .app("team", &[])
        .holding(std::slice::from_ref(&web.manifest));
    let objects = |api: &Value| {
        let set = listing(&format!("{}-edges", team.name), &[&east, &west]);
        [
            db.manifest.clone(),
            api.clone(),
            team.manifest.clone().in_wave(1),
            set.in_wave(1),
        ]
    };
    let root = platform.app("root", &[]).holding(&objects(&api.manifest));
    platform.create([&root]);

    let synced = platform
        .sync(&[&root.name, "--children", "--yes", "--at-once=1"])
        .ok();
    assert!(synced.stdout.contains("7 apps: 7 synced."));
    assert_in_order!(
        db.rolled_out(1),
        api.applied(1),
        api.rolled_out(1),
        web.applied(1)
    );
    // With one place, these two go one after the other.
    let mut edges = [&east, &west];
    edges.sort_by_key(|app| app.applied(1));
    assert_in_order!(web.rolled_out(1), edges[0].applied(1));
    assert_in_order!(edges[0].rolled_out(1), edges[1].applied(1));
    // The check has the root's second wave wait for the first, so they ran inside the root's sync.
    let second_wave = cluster().records.created(&team.label());
    assert_eq!(api.rolled_out(1) < second_wave, has_health_check);

    // An update that gives a child another source is synced with that source, and only once.
    let moved = format!("{}-moved", api.name);
    platform
        .repository
        .write(&format!("{moved}/app.yaml"), &stream(&[release(3)]));
    root.stage(&objects(
        &api.manifest.clone().with("spec.source.path", moved),
    ));
    db.stage(&[release(2)]);
    api.stage(&[release(2)]);
    platform.repository.commit();
    platform.sync(&[&root.name, "--children", "--yes"]).ok();
    assert_in_order!(db.rolled_out(2), api.applied(3));
    assert!(!api.has_applied(2));
    assert_eq!(
        [&root, &db, &api, &web].map(|app| app.requests().len()),
        [2, 2, 2, 1]
    );
}

both_ways!(a_root_that_can_never_finish_says_why);
fn a_root_that_can_never_finish_says_why(way: Way) {
    let platform = Platform::new("never", way);
    let db = platform.app("db", &[]);
    let api = platform.app("api", &[&db]);
    let root = platform
        .app("root", &[])
        .holding(&[api.manifest.clone(), db.manifest.clone().in_wave(1)]);
    platform.create([&root]);
    let alone = platform
        .sync(&[&root.name, "--yes"])
        .says(&["which nothing syncs"]);
    assert_eq!(alone.code, Some(1));
    // The root's waves contradict the dependency.
    let report = platform
        .user
        .json(&["sync", &root.name, "--children", "--yes", "--timeout=150s"]);
    assert_eq!(results(&report), json!({"root": "failed", "api": "failed"}));
    assert!(
        report["apps"][0]["message"]
            .as_str()
            .unwrap()
            .contains(&db.name)
    );
    assert_eq!((root.requests().len(), api.requests().len()), (1, 0));
}

both_ways!(a_root_that_manages_itself_gets_its_new_spec_and_outlasts_a_commit);
fn a_root_that_manages_itself_gets_its_new_spec_and_outlasts_a_commit(way: Way) {
    let platform = Platform::new("own", way);
    let db = platform
        .app("db", &[])
        .holding(&[release(1).starts_in("10s")]);
    let api = platform.app("api", &[&db]);
    let root = platform.app("root", &[]);
    let moved = format!("{}-moved", root.name);
    let itself = root
        .manifest
        .clone()
        .with("spec.source.path", moved.as_str());
    root.stage(std::slice::from_ref(&itself));
    let objects = stream(&[itself, db.manifest.clone(), api.manifest.clone()]);
    platform
        .repository
        .write(&format!("{moved}/app.yaml"), &objects);
    platform.create([&root]);

    let mut sync = platform.start(&["sync", &root.name, "--children", "--yes"]);
    db.applied(1);
    api.push(&[release(2)]);
    sync.exits(0);
    sync.until_it_says("3 apps: 3 synced.");
    assert_in_order!(db.rolled_out(1), api.applied(1));
    assert!(!api.has_applied(2));
}

both_ways!(a_second_run_mends_a_child_that_has_failed_its_root);
fn a_second_run_mends_a_child_that_has_failed_its_root(way: Way) {
    let platform = Platform::new("mend", way);
    let hook = object("Job/migrate").hook("PreSync");
    let db = platform
        .app("db", &[])
        .holding(&[release(1), hook.clone().failing()]);
    let api = platform.app("api", &[&db]);
    let root = platform
        .app("root", &[])
        .holding(&[db.manifest.clone(), api.manifest.clone().in_wave(1)]);
    platform.create([&root]);
    let args = ["sync", &root.name, "--children", "--yes", "--timeout=150s"];
    let report = platform.user.json(&args);
    assert_eq!(results(&report), json!({"root": "failed", "db": "failed"}));
    assert_eq!(items(&report["causes"]).len(), 1, "{report:#}");

    db.stage(&[release(1), hook]);
    platform.repository.commit();
    let all = json!({"root": "synced", "db": "synced", "api": "synced"});
    assert_eq!(results(&platform.user.json(&args)), all);
}
