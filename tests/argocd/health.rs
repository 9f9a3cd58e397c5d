//! The health check of `deploy/`. The controls have that of release 0.1.

use crate::harness::health::{assess, with_old_check};
use crate::harness::*;

/// A child that syncs by itself, and doesn't try again.
fn child(parent: &App, name: &str, objects: &[Value]) -> App {
    App::in_repository(&format!("{}-{name}", parent.name), &parent.repository)
        .automated()
        .with("spec.syncPolicy.retry", json!({}))
        .holding(objects)
}

/// Creates a root that holds its own Application, and two children of which one follows the other.
fn containing_itself(root: App) -> App {
    let first = child(&root, "a", &[object("Deployment/a").starts_in("3s")]);
    let second = child(&root, "b", &[object("ConfigMap/b")]);
    let has_plugin = root.manifest["spec"]["source"]["plugin"].is_object();
    let second = match has_plugin {
        true => second.manifest.needs(&first.name),
        false => second.manifest.in_wave(1),
    };
    let objects = [root.manifest.clone(), first.manifest, second];
    root.holding(&objects).create()
}

fn syncs_its_children_in_order(root: &App) {
    root.sync();
    root.until_synced_and_healthy();
    let (name, records) = (&root.name, &cluster().records);
    assert_in_order!(
        records.ready(&format!("Deployment/{name}-a/a")),
        records.created(&format!("{}-b", root.label()))
    );
}

fn waits_for_itself(root: &App) {
    let sync = root.start_sync();
    let first = format!("{}-a", root.label());
    cluster().api.until(&first, is_synced_and_healthy);
    root.refresh();
    sync.waits_for(&format!(
        "healthy state of argoproj.io/Application/{}",
        root.name
    ));
    assert_eq!(cluster().api.find(&format!("{}-b", root.label())), None);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_root_does_not_wait_for_itself_without_the_plugin() {
    syncs_its_children_in_order(&containing_itself(App::new("self-native").native()));
}

#[test]
#[ignore = "needs Argo CD"]
fn with_the_old_check_a_root_waits_for_itself_without_the_plugin() {
    waits_for_itself(&containing_itself(with_old_check(
        App::new("self-native-old").native(),
    )));
}

/// With no inference, the root's own Application stays in the first wave.
#[test]
#[ignore = "needs Argo CD"]
fn a_root_does_not_wait_for_itself_with_the_plugin() {
    let root = containing_itself(App::new("self").setting("infer", "none"));
    syncs_its_children_in_order(&root);
    assert_eq!(wave(&cluster().api.get(&root.label())), 0);
}

#[test]
#[ignore = "needs Argo CD"]
fn inference_puts_a_root_last_where_the_check_would_wait_for_it() {
    let root = containing_itself(with_old_check(App::new("self-last")));
    syncs_its_children_in_order(&root);
    assert_eq!(wave(&cluster().api.get(&root.label())), 1);
}

#[test]
#[ignore = "needs Argo CD"]
fn with_the_old_check_and_no_inference_a_root_waits_for_itself() {
    let root = with_old_check(App::new("self-plain").setting("infer", "none"));
    waits_for_itself(&containing_itself(root));
}

fn api_and(smoke: Value) -> [Value; 2] {
    [object("Deployment/api"), smoke.hook("PostSync")]
}

/// Creates the parent of a child, with a ConfigMap that follows the child.
fn parent_of(parent: App, child: &App) -> App {
    let next = object("ConfigMap/next").needs(&child.name);
    parent.holding(&[child.manifest.clone(), next]).create()
}

#[test]
#[ignore = "needs Argo CD"]
fn a_child_whose_post_sync_hook_failed_is_degraded_until_a_sync_succeeds() {
    let parent = App::new("smoke");
    let child = child(&parent, "api", &api_and(object("Job/smoke").failing()));
    let parent = parent_of(parent, &child);
    parent
        .start_sync()
        .fails("The PostSync hook Job/smoke failed");
    assert!(parent.live("ConfigMap/next").is_empty());

    // Argo CD sees no difference in a hook, so this commit starts no sync.
    child.push(&api_and(object("Job/smoke")));
    let health = assess(&child.until_synced_and_healthy());
    assert!(health.contains("STATUS: Degraded"), "{health}");

    child.sync();
    parent.sync();
    assert_in_order!(child.ready("Job/smoke"), parent.created("ConfigMap/next"));
}

#[test]
#[ignore = "needs Argo CD"]
fn with_the_old_check_a_child_whose_post_sync_hook_failed_lets_the_next_wave_in() {
    let parent = App::new("smoke-old");
    let child = with_old_check(child(
        &parent,
        "api",
        &api_and(object("Job/smoke").failing()),
    ));
    parent_of(parent, &child).sync();
    child.until(|app| app["status"]["operationState"]["phase"] == "Failed");
}

#[test]
#[ignore = "needs Argo CD"]
fn a_child_whose_failed_commit_is_reverted_is_healthy() {
    let good = [object("ConfigMap/env")];
    let app = App::new("reverted").holding(&good).create();
    app.sync();
    app.push(&[
        object("ConfigMap/env").with("data.level", "debug"),
        object("Job/check").failing().hook("PreSync"),
    ]);
    app.start_sync().fails("backoff limit");
    app.push(&good);
    let health = assess(&app.until_synced_and_healthy());
    assert!(health.contains("STATUS: Healthy"), "{health}");
}

#[test]
#[ignore = "needs Argo CD"]
fn a_child_that_cannot_be_rendered_holds_its_parent_and_says_why() {
    let parent = App::new("unrendered");
    let child = child(
        &parent,
        "api",
        &[object("ConfigMap/env").needs("Secret/misspelt")],
    );
    let parent = parent_of(parent, &child);
    let sync = parent.start_sync();
    let broken = child.until(|app| app["status"]["conditions"][0]["type"] == "ComparisonError");
    sync.waits_for("healthy state of argoproj.io/Application/unrendered-api");

    let health = assess(&broken);
    assert!(health.contains("STATUS: Progressing"), "{health}");
    assert!(health.contains("Secret/misspelt"), "{health}");
    let child = with_old_check(child);
    let labels = child.manifest["metadata"]["labels"].clone();
    let control = assess(&broken.with("metadata.labels", labels));
    assert!(control.contains("MESSAGE: Unknown and "), "{control}");

    child.push(&[object("ConfigMap/env")]);
    sync.succeeds();
}
