//! A Job with `generateName` that is no hook.

use crate::harness::*;

fn objects(step: &str) -> [Value; 2] {
    let mut job = object("Job/migrate")
        .with("metadata", json!({"generateName": "migrate-"}))
        .needs("ConfigMap/env");
    job["spec"]["template"]["spec"]["containers"][0]["args"] = json!([step]);
    [object("ConfigMap/env").with("data.mode", "live"), job]
}

/// The names of the Jobs that were ever created.
fn runs(app: &App) -> Vec<String> {
    app.writes("Job/migrate-*")
        .iter()
        .filter(|write| write.is_creation())
        .map(|write| write.name.clone())
        .collect()
}

#[test]
#[ignore = "needs Argo CD"]
fn it_runs_once_for_each_change() {
    let app = App::new("generated")
        .automated()
        .holding(&objects("1"))
        .create();
    app.until_synced_and_healthy();
    let [first] = runs(&app).try_into().unwrap();

    // Neither self-heal nor a full sync of a new commit runs it again.
    cluster().api.patch(
        &app.own("ConfigMap/env"),
        &json!({"data": {"mode": "drifted"}}),
    );
    app.until_exists("ConfigMap/env", |env| env["data"]["mode"] == "live");
    app.until_synced_and_healthy();
    app.push(&objects("1"));
    app.sync();
    assert_eq!(runs(&app), [first.as_str()]);
    assert_eq!(
        app.writes("Pod/*")
            .iter()
            .filter(|write| write.is_creation())
            .count(),
        1
    );

    app.push(&objects("2"));
    app.until_synced_and_healthy();
    let [_, second] = runs(&app).try_into().unwrap();
    assert_ne!(first, second);
    app.ready(&format!("Job/{second}"));
    assert_eq!(
        app.live("Job/*").iter().map(name).collect::<Vec<_>>(),
        [second]
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_the_plugin_it_cannot_be_applied() {
    let app = App::new("generated-native")
        .native()
        .holding(&objects("1"))
        .create();
    app.start_sync()
        .fails("cannot use generate name with apply");
}
