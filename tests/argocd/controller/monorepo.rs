//! A repository in which most commits are for other apps.

use super::releases::*;
use crate::harness::*;
use crate::install::condition;

fn migration() -> Value {
    object("Job/migrate").hook("PreSync")
}

/// Has Argo CD compare a held app again and again, for each reason that it has. Some releases then
/// take its commit for applied.
fn compare_often(app: &App) {
    for round in 0..3 {
        app.refresh();
        // A change to one of its objects causes a comparison that doesn't ask git.
        let touched = json!({"metadata": {"labels": {"touched": round.to_string()}}});
        cluster().api.patch(&app.own("Deployment/main"), &touched);
        app.refresh();
        edit_readme(&app.repository);
    }
}

fn a_commit_waits_and_keeps_its_hook(apps: [App; 3]) {
    let [db, api, twin] = install(apps);
    db.stage(&[broken(2)]);
    twin.stage(&[release(2)]);
    api.push(&[release(2), migration()]);
    api.waits_for(&db, "is Progressing");
    twin.refresh();
    twin.applied(2);
    compare_often(&api);
    api.waits_for(&db, "is Progressing");
    assert!(!api.has_applied(2));

    db.push(&[release(3)]);
    assert_in_order!(db.rolled_out(3), api.created("Job/migrate"), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn self_heal_does_not_apply_a_held_commit() {
    a_commit_waits_and_keeps_its_hook(with_twin("healing"));
}

#[test]
#[ignore = "needs Argo CD"]
fn nor_does_it_with_generate_paths() {
    a_commit_waits_and_keeps_its_hook(with_twin("paths-healing").map(with_generate_paths));
}

#[test]
#[ignore = "needs Argo CD"]
fn with_generate_paths_and_no_self_heal_a_held_commit_is_not_lost() {
    let [db, api, twin] = with_twin("paths").map(with_generate_paths);
    let api = api.with("spec.syncPolicy.automated.selfHeal", false);
    a_commit_waits_and_keeps_its_hook([db, api, twin]);
}

#[test]
#[ignore = "needs Argo CD"]
fn nor_is_one_that_came_while_no_controller_ran() {
    let argo_cd = Instance::new("unattended", &json!({}));
    let controller = argo_cd.start_controller();
    let [db, api, twin] = with_twin("unattended").map(|app| argo_cd.adopt(app));
    let api = with_generate_paths(api).with("spec.syncPolicy.automated.selfHeal", false);
    let [db, api, twin] = install([db, api, twin]);
    drop(controller);
    db.stage(&[release(2)]);
    twin.stage(&[release(2)]);
    api.push(&[release(2), migration()]);
    twin.refresh();
    twin.applied(2);
    compare_often(&api);
    assert!(!api.has_applied(2));

    let _controller = argo_cd.start_controller();
    assert_in_order!(db.rolled_out(2), api.created("Job/migrate"), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn nor_one_in_a_repository_that_lacks_the_last_synced_commit() {
    let [db, api] = chain("moved", ["db", "api"]);
    let api = with_generate_paths(api).with("spec.syncPolicy.automated.selfHeal", false);
    let [db, api] = hold_second([db, api]);
    let elsewhere = Repository::new("moved-elsewhere");
    elsewhere.write(
        &format!("{}/app.yaml", api.name),
        &stream(&[release(3), migration()]),
    );
    elsewhere.commit();
    api.patch(&json!({}).with("spec.source.repoURL", elsewhere.url()));
    api.refresh();
    db.push(&[release(3)]);
    assert_in_order!(db.rolled_out(3), api.created("Job/migrate"), api.applied(3));
}

#[test]
#[ignore = "needs Argo CD"]
fn drift_is_mended_after_a_commit_for_other_apps() {
    let map = object("ConfigMap/settings");
    let [db, plain, paths, changed] = chain("mono", ["db", "plain", "paths", "changed"]);
    let dependent = |app: App| {
        let app = app.declares("depends-on", &db.name);
        app.holding(&[release(1), map.clone()])
    };
    let [plain, paths, changed] = [plain, with_generate_paths(paths), changed].map(dependent);
    let [db, plain, paths, changed] = install([db, plain, paths, changed]);
    // The control has a change of its own, which a sync would apply too.
    changed.stage(&[release(2), map]);
    db.push(&[broken(2)]);
    db.applied(2);
    for app in [&changed, &plain, &paths] {
        app.refresh();
        cluster().api.delete(&app.own("ConfigMap/settings"));
    }
    for app in [&plain, &paths] {
        app.until_exists("ConfigMap/settings", |_| true);
        let mended = app.until_synced_and_healthy();
        assert_eq!(condition(&mended, "DependencyWarning"), None);
    }
    changed.waits_for(&db, "is Progressing");
    assert!(!changed.has_applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_change_goes_out_while_commits_come_as_fast_as_the_renders() {
    let [db, api] = chain("steady", ["db", "api"]);
    let repository = &db.repository.clone();
    let sick = member("steady-sick", repository);
    let control = member("steady-control", repository).declares("depends-on", &sick.name);
    let apps = install([db.slow(), api.slow(), sick, control]);
    let [db, api, sick, control] = &apps;
    sick.push(&[broken(2)]);
    with_steady_commits(&apps, SLOW_RENDER, || {
        control.stage(&[release(2)]);
        api.stage(&[release(2)]);
        api.rolled_out(2);

        db.stage(&[release(3)]);
        api.stage(&[release(3)]);
        assert_in_order!(db.rolled_out(3), api.applied(3));
    });
    control.waits_for(sick, "is Progressing");
    assert!(!control.has_applied(2));
}
