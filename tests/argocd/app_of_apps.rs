//! `spec.dependsOn` between the children of one app, with the health check of `deploy/`.

use crate::harness::*;

#[test]
#[ignore = "needs Argo CD"]
fn no_child_is_created_while_its_dependency_is_half_applied() {
    let repository = Repository::new("family");
    let child = |name: &str, objects: &[Value]| {
        // Another scenario may have started the controller, and this one is about waves.
        App::in_repository(name, &repository)
            .declares("hold", "false")
            .automated()
            .holding(objects)
    };
    // Between two of its waves, all that exists of this app is healthy.
    let steps = [
        object("ConfigMap/env"),
        object("Secret/keys").needs("env"),
        object("StatefulSet/db").needs("keys"),
    ];
    let data = child(
        "family-data",
        &[
            &steps[..],
            &[object("Job/seed").needs("db").starts_in("3s")],
        ]
        .concat(),
    );
    let api =
        child("family-api", &[object("Deployment/api")]).with("spec.dependsOn", ["family-data"]);
    let web = child("family-web", &[object("Deployment/web")])
        .with("spec.dependsOn", json!([{"name": "family-api"}]));
    let parent = App::in_repository("family", &repository);
    let parent = parent
        .holding(&[&web, &api, &data].map(|child| child.manifest.clone()))
        .create();
    parent.sync();
    parent.until_synced_and_healthy();

    let records = &cluster().records;
    assert_in_order!(data.ready("Job/seed"), records.created(&api.label()));
    assert_in_order!(api.ready("Deployment/api"), records.created(&web.label()));
    assert_eq!(
        cluster().api.get(&api.label())["spec"]["dependsOn"],
        Value::Null
    );

    // A check that only copied the child's health would have let the next one in early. Before 3.4,
    // an app is Missing for as long as any of its objects is.
    let called_healthy = records.when(&data.label(), |write| {
        write.object["status"]["health"]["status"] == "Healthy"
    });
    let is_early = called_healthy < data.created("Job/seed");
    assert_eq!(is_early, !is_older_than([3, 4]));
    let status = &data.until_synced_and_healthy()["status"];
    assert_eq!(status["resourceHealthSource"], "appTree");
    assert!(
        items(&status["resources"])
            .iter()
            .all(|resource| resource["health"].is_null())
    );
}
