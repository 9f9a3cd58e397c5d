//! Commits to apps that are at rest. Only the last app hears of each, as from a webhook.

use super::releases::*;
use crate::harness::*;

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
fn a_change_of_specs_through_two_parents_keeps_the_order() {
    let children = chain("spec", ["db", "api"]);
    let repository = Repository::new("spec-parents");
    let parents = children.each_ref().map(|child| {
        child.write("next/app.yaml", &stream(&[release(2)]));
        let parent = member(&format!("{}-parent", child.name), &repository);
        parent.holding(std::slice::from_ref(&child.manifest))
    });
    children[0].repository.commit();
    let parents = install(parents);
    for (parent, child) in parents.iter().zip(&children) {
        child.until_synced_and_healthy();
        let path = format!("{}/next", child.name);
        parent.stage(&[child.manifest.clone().with("spec.source.path", path)]);
    }
    repository.commit();
    parents[1].refresh();
    let [db, api] = children;
    assert_in_order!(db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_parent_whose_sync_waits_for_the_dependent_is_not_waited_for() {
    let [db, api] = chain("stuck", ["db", "api"]);
    let late = member("stuck-late", &db.repository);
    let api = api.declares("depends-on", "stuck-db, stuck-late");
    db.repository.commit();
    // The last wave is what makes the parent wait for the one before.
    let objects = |db: Value| {
        [
            db,
            api.manifest.clone().in_wave(1),
            object("ConfigMap/last").in_wave(2),
        ]
    };
    let parent = member("stuck-parent", &Repository::new("stuck-parent"));
    let parent = parent.holding(&objects(db.manifest.clone())).create();
    api.shows("DependencyWait", "is mended");
    parent.push(&objects(
        db.manifest.clone().with("metadata.labels.new", "label"),
    ));
    cluster().api.create(&late.manifest);
    api.rolled_out(1);
    parent.until_synced_and_healthy();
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
