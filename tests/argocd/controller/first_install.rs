//! Apps that are all created at once, with no parent to order them.

use super::releases::*;
use crate::cluster::api::named;
use crate::harness::*;
use crate::install::until_recorded;

#[test]
#[ignore = "needs Argo CD"]
fn each_app_follows_the_one_before() {
    let [db, api, web] = chain("first", ["db", "api", "web"]);
    let [web, api, db] = install([web, api, db]);
    assert_in_order!(
        db.rolled_out(1),
        api.applied(1),
        api.rolled_out(1),
        web.applied(1)
    );
    until_recorded(
        &cluster().api,
        &api.name,
        "Waits for first-db, which is Progressing",
    );
    web.until(|app| items(&app["status"]["conditions"]).is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn control_an_app_that_is_not_held_goes_first() {
    let [db, api] = chain("unheld", ["db", "api"]);
    let db = db.holding(&[broken(1)]).create();
    let api = api.declares("hold", "false").create();
    api.until(is_synced_and_healthy);
    assert!(!is_synced_and_healthy(&db.refresh()));
}

/// A set that generates these apps, with the annotations of the first.
fn create_set(name: &str, apps: &[&App]) {
    let elements: Vec<Value> = apps.iter().map(|app| json!({"name": app.name})).collect();
    let model = &apps[0].manifest;
    let template = json!({"metadata": model["metadata"], "spec": model["spec"]})
        .with("metadata.name", "{{name}}")
        .with("spec.source.path", "{{name}}")
        .with("spec.destination.namespace", "{{name}}");
    let spec = json!({"generators": [{"list": {"elements": elements}}], "template": template});
    cluster()
        .api
        .create(&named(&format!("ApplicationSet/argocd/{name}")).with("spec", spec));
}

#[test]
#[ignore = "needs Argo CD"]
fn the_apps_of_a_set_follow_those_of_another() {
    let repository = Repository::new("sets");
    let [db, cache, api, web] =
        ["db", "cache", "api", "web"].map(|name| member(&format!("sets-{name}"), &repository));
    let cache = cache.holding(&[release(1).starts_in("8s")]);
    let api = api.declares("depends-on", "ApplicationSet/stores");
    repository.commit();
    create_set("services", &[&api, &web]);
    web.shows("DependencyError", "`ApplicationSet/stores`");
    create_set("stores", &[&db, &cache]);
    for service in [&api, &web] {
        assert_in_order!(db.rolled_out(1), service.applied(1));
        assert_in_order!(cache.rolled_out(1), service.applied(1));
        service.until_synced_and_healthy();
    }
}
