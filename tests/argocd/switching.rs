//! Adopting the plugin is safe.

use crate::harness::*;

/// Replaces the app's own way of rendering with the plugin, and waits for Argo CD's verdict.
pub fn switch_to_plugin(app: &App, parameters: Value) -> Value {
    let plugin = json!({"name": "argocd-dag", "parameters": parameters});
    app.patch(&json!({
        "spec": {"source": {"plugin": plugin, "helm": null, "kustomize": null, "directory": null}},
    }));
    let switched =
        app.until(|app| app["status"]["sync"]["comparedTo"]["source"]["plugin"].is_object());
    assert_eq!(switched["status"]["conditions"], Value::Null);
    assert_eq!(switched["status"]["sourceType"], "Plugin");
    switched
}

#[test]
#[ignore = "needs Argo CD"]
fn switching_to_the_plugin_changes_nothing() {
    let objects = [
        object("ConfigMap/env").in_wave(-1),
        object("Service/web"),
        object("Deployment/web").mounts("ConfigMap/env"),
        object("Job/warm-up").in_wave(5),
    ];
    let app = App::new("switch")
        .native()
        .automated()
        .holding(&objects)
        .create();
    let before = app.until_synced_and_healthy();

    let start = SystemTime::now();
    switch_to_plugin(&app, json!([]));
    let after = app.refresh();
    assert!(is_synced_and_healthy(&after), "{after:#}");
    assert_eq!(after["status"]["resources"], before["status"]["resources"]);
    assert_eq!(after["status"]["history"], before["status"]["history"]);
    let mut states = cluster()
        .records
        .of(&app.label())
        .into_iter()
        .filter(|write| write.at > start);
    assert!(states.all(|write| write.object["status"]["sync"]["status"] == "Synced"));
    assert!(app.argo_cd_writes().iter().all(|write| write.at < start));

    // One declaration is all it takes for Argo CD to see a difference.
    app.push(&[&objects[..3], &[objects[3].clone().needs("Deployment/web")]].concat());
    app.when("Job/warm-up", |write| {
        write.at > start && write.user == "argocd"
    });
}
