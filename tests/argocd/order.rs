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
