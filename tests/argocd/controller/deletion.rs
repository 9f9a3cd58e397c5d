//! `delete-in-order`

use std::sync::Arc;

use super::releases::*;
use super::sets::listing;
use crate::cluster::records::Record;
use crate::harness::*;
use crate::install::{USER, condition};

#[test]
#[ignore = "needs Argo CD"]
fn dependents_go_first_and_only_what_asks_for_it_is_approved() {
    let in_order = |app: App| app.confirming().declares("delete-in-order", "true");
    let [guarded, db, api, web] = chain("delete", ["guarded", "db", "api", "web"]);
    let apps = install([
        guarded.confirming(),
        in_order(db),
        in_order(api),
        in_order(web),
    ]);
    let [guarded, db, api, web] = &apps;
    for app in [guarded, db, api] {
        cluster().api.delete(&app.label());
    }
    db.waits_for(api, "depends on it");
    api.waits_for(web, "depends on it");
    cluster().api.delete(&web.label());
    let [first, second, third] = [web, api, db].map(|app| app.deleted("Deployment/main"));
    assert_in_order!(first, second, third);

    cluster().api.until_gone(&db.label());
    assert_eq!(
        annotation(&guarded.refresh(), "argocd.argoproj.io/deletion-approved"),
        None
    );
    assert_eq!(guarded.live("Deployment/main").len(), 1);
}

#[test]
#[ignore = "needs Argo CD"]
fn control_without_the_sync_option_a_dependency_goes_at_once() {
    let [db, api] = chain("unconfirmed", ["db", "api"]);
    let [db, api] = install([db.cascading().declares("delete-in-order", "true"), api]);
    db.shows("DependencyWarning", "add `Delete=confirm`");
    cluster().api.delete(&db.label());
    cluster().api.until_gone(&db.label());
    assert_eq!(api.live("Deployment/main").len(), 1);
}

#[test]
#[ignore = "needs Argo CD"]
fn the_option_protects_with_no_refresh_or_the_app_says_what_else_it_needs() {
    let [control, db, api] = chain("guard", ["control", "db", "api"]);
    let [control, db, api] = install([control.cascading(), db.cascading(), api]);
    let option = json!({}).with("spec.syncPolicy.syncOptions", json!([CONFIRM]));
    // Argo CD takes a new sync option for no reason to compare an app.
    control.patch(&option);
    db.patch(&option.dag("delete-in-order", "true"));
    if is_older_than([3, 4]) {
        db.shows("DependencyWarning", "protects nothing yet");
        db.push(&[confirming_release()]);
    }
    let is_guarded =
        |app: &Value| app["status"]["resources"][0]["requiresDeletionConfirmation"] == true;
    db.until(|app| is_guarded(app) && condition(app, "DependencyWarning").is_none());
    assert!(!is_guarded(&cluster().api.get(&control.label())));

    cluster().api.delete(&db.label());
    db.waits_for(&api, "depends on it");
    cluster().api.delete(&api.label());
    assert_in_order!(
        cluster().records.deleted(&api.label()),
        db.deleted("Deployment/main")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn a_set_that_strips_the_approval_is_not_fought() {
    let repository = Repository::new("strip");
    let [stripped, control] = ["app", "control"].map(|name| {
        let app = member(&format!("strip-{name}"), &repository);
        app.confirming().declares("delete-in-order", "true")
    });
    repository.commit();
    let api = &cluster().api;
    let kept = json!(["argocd.argoproj.io/deletion-approved"]);
    api.create(&listing("strip", &[&stripped]));
    api.create(
        &listing("strip-control", &[&control]).with("spec.preservedFields.annotations", kept),
    );
    for app in [&stripped, &control] {
        app.until_synced_and_healthy();
    }
    // Otherwise Argo CD may be done before the set has seen the approval.
    let finalizer = json!({"metadata": {"finalizers": ["example.test/slow"]}});
    api.patch(&stripped.own("Deployment/main"), &finalizer);
    let start = SystemTime::now();
    api.delete(&stripped.label());
    api.delete(&control.label());
    control.deleted("Deployment/main");
    stripped.shows(
        "DependencyWait",
        "ApplicationSet/strip removes the approval",
    );
    std::thread::sleep(Duration::from_secs(15));
    let writes = cluster().records.of(&stripped.label());
    let is_ours = |write: &&Arc<Record>| write.user == USER && write.at > start;
    let writes = writes.iter().filter(is_ours).count();
    // Each try takes two writes, and then a pause of 4 s or more.
    let most = 4 + start.elapsed().unwrap().as_secs() as usize / 2;
    assert!(writes <= most, "{writes} writes");
}
