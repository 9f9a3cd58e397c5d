//! Declared dependencies hold in a real sync.

use crate::harness::*;

/// The shop of the examples, with a database that is slower than Argo CD's pause between waves.
pub fn shop() -> Vec<Value> {
    let objects = read_in_go(&std::fs::read_to_string(project("examples/shop/shop.yaml")).unwrap());
    let is_slow =
        |object: &Value| is_called(object, "StatefulSet/db") || is_called(object, "Job/migrate");
    objects
        .into_iter()
        .map(|object| {
            if is_slow(&object) {
                object.starts_in("6s")
            } else {
                object
            }
        })
        .collect()
}

#[test]
#[ignore = "needs Argo CD"]
fn each_starts_after_the_one_before_is_healthy() {
    let app = App::new("shop").holding(&shop()).create();
    app.sync();
    app.until_synced_and_healthy();

    assert_in_order!(app.ready("StatefulSet/db"), app.created("Job/migrate"));
    assert_in_order!(app.ready("Job/migrate"), app.created("Deployment/api"));
    assert_in_order!(app.created("Deployment/docs"), app.ready("StatefulSet/db"));
    let chain = ["StatefulSet/db", "Job/migrate", "Deployment/api"];
    assert_eq!(app.dag(&["render"]).waves(chain), [0, 1, 2]);
    assert_eq!(chain.map(|label| wave(&app.live(label)[0])), [0, 1, 2]);
}

#[test]
#[ignore = "needs Argo CD"]
fn without_the_plugin_all_start_at_once() {
    let app = App::new("shop-native").native().holding(&shop()).create();
    app.sync();
    assert_in_order!(app.created("Job/migrate"), app.ready("StatefulSet/db"));
    assert_in_order!(app.created("Deployment/api"), app.ready("Job/migrate"));
}

/// Syncs the objects, and commits new images for the migration and the API.
fn with_new_images(app: App, mut objects: Vec<Value>) -> App {
    let app = app.holding(&objects).create();
    app.sync();
    app.until_synced_and_healthy();
    for object in &mut objects {
        if is_called(object, "Job/migrate") || is_called(object, "Deployment/api") {
            *object = object.take().running("shop:2");
        }
    }
    app.push(&objects);
    app
}

#[test]
#[ignore = "needs Argo CD"]
fn an_update_runs_the_new_migration_before_the_new_api() {
    let app = with_new_images(App::new("shop-update"), shop());
    app.sync();
    app.until_synced_and_healthy();
    let is_new =
        |object: &Value| object["spec"]["template"]["spec"]["containers"][0]["image"] == "shop:2";
    assert_in_order!(
        app.when("Job/migrate", |job| is_new(&job.object) && job.is_ready()),
        app.when("Deployment/api", |api| is_new(&api.object))
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_its_sync_options_the_migration_cannot_be_updated() {
    let mut objects = shop();
    for object in &mut objects {
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            annotations.remove("argocd.argoproj.io/sync-options");
        }
    }
    let app = with_new_images(App::new("shop-immutable"), objects);
    app.start_sync().fails("field is immutable");
}
