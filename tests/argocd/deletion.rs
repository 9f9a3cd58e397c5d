//! Deleting an app runs the order backwards.

use crate::harness::*;

/// A chain whose order is neither that of its names nor the reverse.
fn sync_and_delete(app: App) -> App {
    let chain = [
        object("Deployment/db"),
        object("Deployment/web").needs("db"),
        object("Deployment/proxy").needs("web"),
    ];
    let app = app
        .with(
            "metadata.finalizers",
            ["resources-finalizer.argocd.argoproj.io"],
        )
        .holding(&chain)
        .create();
    app.sync();
    app.until_synced_and_healthy();
    cluster().api.delete(&app.label());
    cluster().api.until_gone(&app.label());
    assert_eq!(app.live("Pod/*"), [] as [Value; 0]);
    app
}

/// The last write to the pod of a Deployment is the one that removes it.
fn stopped(app: &App, name: &str) -> SystemTime {
    app.writes(&format!("Pod/{name}-*")).last().unwrap().at
}

#[test]
#[ignore = "needs Argo CD"]
fn dependents_are_removed_first() {
    let app = sync_and_delete(App::new("deletion"));
    assert_in_order!(stopped(&app, "proxy"), app.deleted("Deployment/web"));
    assert_in_order!(stopped(&app, "web"), app.deleted("Deployment/db"));
}

#[test]
#[ignore = "needs Argo CD"]
fn without_the_plugin_all_are_removed_at_once() {
    let app = sync_and_delete(App::new("deletion-native").native());
    assert_in_order!(app.deleted("Deployment/db"), stopped(&app, "web"));
}
