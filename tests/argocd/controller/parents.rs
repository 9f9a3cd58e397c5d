//! Changes that reach a dependency through its parent.

use super::releases::*;
use crate::harness::*;
use crate::install::reports;

/// Three apps of `with_twin` at rest, each with a parent of its own. `place` is applied to all six.
fn families(prefix: &str, place: impl Fn(App) -> App) -> ([App; 3], [App; 3]) {
    let children = with_twin(prefix).map(&place);
    let repository = Repository::new(&format!("{prefix}-parents"));
    let parents = children.each_ref().map(|child| {
        child.write("next/app.yaml", &stream(&[release(2)]));
        let parent = place(member(&format!("{}-parent", child.name), &repository));
        parent.holding(std::slice::from_ref(&child.manifest))
    });
    children[0].repository.commit();
    let parents = install(parents);
    for child in &children {
        child.until_synced_and_healthy();
    }
    (parents, children)
}

/// Commits specs that take each child to version 2. The dependency's parent doesn't hear of it.
fn change_specs(parents: &[App; 3], children: &[App; 3]) {
    for (parent, child) in parents.iter().zip(children) {
        let path = format!("{}/next", child.name);
        parent.stage(&[child.manifest.clone().with("spec.source.path", path)]);
    }
    parents[2].repository.commit();
    parents[2].refresh();
    children[2].applied(2);
    parents[1].refresh();
}

#[test]
#[ignore = "needs Argo CD"]
fn a_change_of_specs_through_two_parents_keeps_the_order() {
    let (parents, children) = families("spec", |app| app);
    change_specs(&parents, &children);
    let [db, api, twin] = children;
    assert_in_order!(twin.applied(2), db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn so_it_does_with_the_helm_charts_label_and_a_cluster_of_another_name() {
    let settings = json!({
        "application.resourceTrackingMethod": "label",
        "application.instanceLabelKey": "argocd.argoproj.io/instance",
    });
    let argo_cd = Instance::new("labelled", &settings);
    argo_cd.add_cluster("main", "https://kubernetes.default.svc", &json!({}));
    let _controller = argo_cd.start_controller();
    let place = |app| argo_cd.adopt(app).with("spec.destination.name", "main");
    let (parents, children) = families("labelled", place);
    change_specs(&parents, &children);
    let [db, api, twin] = children;
    assert_in_order!(twin.applied(2), db.rolled_out(2), api.applied(2));
    let live = cluster().api.get(&db.label());
    assert_eq!(annotation(&live, "argocd.argoproj.io/tracking-id"), None);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_parent_that_fails_to_render_is_waited_for() {
    let (parents, children) = families("garbled", |app| app);
    let (parent, [db, api, twin]) = (&parents[0], &children);
    parent.write(
        "broken.json",
        r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"#,
    );
    change_specs(&parents, &children);
    parent.until(|app| app["status"]["sync"]["status"] == "Unknown");
    api.waits_for(parent, "has an unknown sync status");
    assert!(twin.has_applied(2) && !api.has_applied(2));

    std::fs::remove_file(parent.repository.path(&parent.name).join("broken.json")).unwrap();
    parent.repository.commit();
    assert_in_order!(db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn an_item_for_the_waves_of_a_parent_that_has_none_is_warned_of() {
    let repository = Repository::new("waveless");
    let [ordered, unordered] = ["waveless-ordered", "waveless-unordered"]
        .map(|name| member(name, &repository).declares("depends-on", "Secret/key"));
    let plugin = App::in_repository("waveless-plugin", &repository).automated();
    install([
        plugin.holding(&[object("Secret/key"), ordered.manifest.clone()]),
        member("waveless-native", &repository)
            .holding(&[object("Secret/key"), unordered.manifest.clone()]),
    ]);
    unordered.until_synced_and_healthy();
    unordered.shows("DependencyWarning", "no parent that the plugin renders");
    ordered.until(|app| is_synced_and_healthy(app) && reports(app).is_empty());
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
    api.shows("DependencyWait", "is fixed");
    parent.push(&objects(
        db.manifest.clone().with("metadata.labels.new", "label"),
    ));
    cluster().api.create(&late.manifest);
    api.rolled_out(1);
    parent.until_synced_and_healthy();
}
