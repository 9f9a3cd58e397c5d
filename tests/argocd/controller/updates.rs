//! Commits to apps that are at rest. Only the last app hears of each, as from a webhook.

use super::releases::*;
use crate::harness::*;
use crate::install::reports;

#[test]
#[ignore = "needs Argo CD"]
fn an_update_that_only_the_last_app_hears_of_starts_at_the_first() {
    let [db, api, web] = install(chain("update", ["db", "api", "web"]));
    db.stage(&[release(2)]);
    api.stage(&[release(2)]);
    web.push(&[release(2)]);
    assert_in_order!(
        db.rolled_out(2),
        api.applied(2),
        api.rolled_out(2),
        web.applied(2)
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn control_an_app_that_is_not_held_updates_first() {
    let [db, api] = chain("eager", ["db", "api"]);
    let [db, api] = install([db, api.declares("hold", "false")]);
    db.stage(&[release(2)]);
    api.push(&[release(2)]);
    db.refresh();
    assert_in_order!(api.applied(2), db.rolled_out(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn an_update_that_skips_the_middle_app_keeps_the_order() {
    let [db, _api, web] = install(chain("skip", ["db", "api", "web"]));
    db.stage(&[release(2)]);
    web.push(&[release(2)]);
    assert_in_order!(db.rolled_out(2), web.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_dependency_in_another_repository_goes_first() {
    let db = member("apart-db", &Repository::new("apart-db"));
    let api = member("apart-api", &Repository::new("apart-api")).declares("depends-on", &db.name);
    let [db, api] = install([db, api]);
    db.stage(&[release(2)]);
    db.repository.commit();
    api.push(&[release(2)]);
    assert_in_order!(db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_change_to_any_of_several_sources_goes_first() {
    let shared = Repository::new("several");
    let with_second_source = |name: &str| {
        let mut app = member(name, &Repository::new(name));
        shared.write(
            &format!("{name}/map.yaml"),
            &stream(&[object("ConfigMap/shared")]),
        );
        let own = app.manifest["spec"]
            .as_object_mut()
            .unwrap()
            .remove("source");
        app.with(
            "spec.sources",
            json!([{"repoURL": shared.url(), "path": name}, own]),
        )
    };
    let db = with_second_source("several-db");
    let api = with_second_source("several-api").declares("depends-on", &db.name);
    shared.commit();
    let [db, api] = install([db, api]);
    // The source that they share stays as it is.
    db.stage(&[release(2)]);
    db.repository.commit();
    api.push(&[release(2)]);
    assert_in_order!(db.rolled_out(2), api.applied(2));
    let state = api.until(is_synced_and_healthy)["status"]["operationState"].take();
    let revisions = json!([shared.head(), api.repository.head()]);
    assert_eq!(state["operation"]["sync"]["revisions"], revisions);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_dependency_may_be_named_with_its_namespace() {
    let [db, api, twin] = with_twin("qualified");
    let api = api.declares("depends-on", &format!("argocd/{}", db.name));
    let [db, api, twin] = install([db, api, twin]);
    db.stage(&[release(2)]);
    api.stage(&[release(2)]);
    twin.push(&[release(2)]);
    twin.applied(2);
    api.refresh();
    assert_in_order!(twin.applied(2), db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn an_app_is_told_of_a_dependency_on_another_hydrated_branch() {
    let hydrated = |mut app: App, branch: &str| {
        let dry = json!({"repoURL": app.repository.url(), "targetRevision": "main", "path": "."});
        let sync = json!({"targetBranch": branch, "path": app.name});
        app.manifest["spec"]
            .as_object_mut()
            .unwrap()
            .remove("source");
        app.with(
            "spec.sourceHydrator",
            json!({"drySource": dry, "syncSource": sync}),
        )
    };
    let [db, near, far] = chain("hydrated", ["db", "near", "far"]);
    // No hydrator runs. These are the branches that it would write.
    db.repository.commit();
    db.repository.publish("one");
    db.repository.publish("other");
    let [db, near, far] = install([
        hydrated(db, "one"),
        hydrated(near, "one"),
        hydrated(far, "other"),
    ]);
    far.shows("DependencyWarning", "hydrator has written it to `one`");

    db.stage(&[release(2)]);
    near.stage(&[release(2)]);
    db.repository.commit();
    db.repository.publish("one");
    near.refresh();
    assert_in_order!(db.rolled_out(2), near.applied(2));
    near.until(|app| reports(app).is_empty());
}
