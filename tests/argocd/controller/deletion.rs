//! `delete-in-order`

use super::releases::*;
use crate::harness::*;

fn cascading(app: App) -> App {
    app.with(
        "metadata.finalizers",
        json!(["resources-finalizer.argocd.argoproj.io"]),
    )
}

fn confirming(app: App) -> App {
    cascading(app).with("spec.syncPolicy.syncOptions", json!(["Delete=confirm"]))
}

#[test]
#[ignore = "needs Argo CD"]
fn dependents_go_first_and_only_what_asks_for_it_is_approved() {
    let in_order = |app| confirming(app).declares("delete-in-order", "true");
    let [guarded, db, api, web] = chain("delete", ["guarded", "db", "api", "web"]);
    let apps = install([
        confirming(guarded),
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
    let [db, api] = install([cascading(db).declares("delete-in-order", "true"), api]);
    db.shows("DependencyWarning", "add `Delete=confirm`");
    cluster().api.delete(&db.label());
    cluster().api.until_gone(&db.label());
    assert_eq!(api.live("Deployment/main").len(), 1);
}
