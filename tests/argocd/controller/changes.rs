//! `hold: changes` and `hold: first-sync`, each beside a twin with `hold: always`.

use super::releases::*;
use crate::harness::*;
use crate::install::reports;

/// Has its new pods fail, by a field that is not in git, so that the app stays Synced.
fn sicken(app: &App) {
    let patch = json!({}).with(
        "spec.template.metadata.annotations",
        json!({"stand-in/fails": "true"}),
    );
    cluster().api.patch(&app.own("Deployment/main"), &patch);
    app.until(|app| app["status"]["health"]["status"] == "Progressing");
}

#[test]
#[ignore = "needs Argo CD"]
fn a_fix_and_a_self_heal_pass_a_dependency_that_fell_sick_but_a_commit_to_both_is_in_order() {
    let argo_cd = Instance::new("sick", &json!({}));
    let controller = argo_cd.start_controller();
    let [db, api, twin] = with_twin("sick").map(|app| argo_cd.adopt(app));
    let [db, api, twin] = install([
        db,
        api.declares("hold", "changes"),
        twin.declares("hold", "always"),
    ]);
    db.shows("DependencyBaseline", &db.repository.head());
    // The next controller never sees it healthy.
    drop(controller);
    sicken(&db);
    let _controller = argo_cd.start_controller();

    let edit = json!({}).with("spec.template.metadata.labels.version", "edited");
    let drifted = SystemTime::now();
    cluster().api.patch(&api.own("Deployment/main"), &edit);
    api.when("Deployment/main", |write| {
        write.at > drifted && write.user == "argocd"
    });

    twin.stage(&[release(2)]);
    api.push(&[release(2)]);
    twin.refresh();
    api.rolled_out(2);
    twin.waits_for(&db, "is Progressing");
    assert!(!twin.has_applied(2));

    db.stage(&[release(3)]);
    api.push(&[release(3)]);
    api.waits_for(
        &db,
        "is Progressing and has not been seen healthy since its last change",
    );
    let cure = json!({}).with(
        "spec.template.metadata.annotations",
        json!({"stand-in/fails": null}),
    );
    cluster().api.patch(&db.own("Deployment/main"), &cure);
    assert_in_order!(db.rolled_out(3), api.applied(3));
    assert_in_order!(db.rolled_out(3), twin.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn with_first_sync_only_the_first_sync_waits() {
    let [db, api, twin] = with_twin("once");
    let [db, api, twin] = install([
        db,
        api.declares("hold", "first-sync"),
        twin.declares("hold", "always"),
    ]);
    assert_in_order!(db.rolled_out(1), api.applied(1));
    db.stage(&[broken(2)]);
    twin.stage(&[release(2)]);
    api.push(&[release(2)]);
    twin.refresh();
    twin.waits_for(&db, "is Progressing");
    api.rolled_out(2);
    api.until(|app| is_synced_and_healthy(app) && reports(app).is_empty());
}
