//! The manual's walk-through, from its first command to its last.

use std::path::Path;

use crate::cluster::process;
use crate::harness::*;
use crate::support::manual::WalkThrough;

/// The reader's Argo CD is in `argocd`. This one shares its API server, so it has another namespace
/// and its policy has another name.
fn moved(text: &str, namespace: &str) -> String {
    text.replace("-n argocd", &format!("-n {namespace}"))
        .replace("namespace: argocd", &format!("namespace: {namespace}"))
        .replace("name: argocd}", &format!("name: {namespace}}}"))
        .replace("argocd-dag-hold", namespace)
}

fn make_clone(clone: &Path, namespace: &str) {
    for directory in ["examples/repository", "deploy"] {
        for entry in walkdir::WalkDir::new(project(directory)) {
            let path = entry.unwrap().into_path();
            let copy = clone.join(path.strip_prefix(project("")).unwrap());
            if path.is_dir() {
                std::fs::create_dir_all(copy).unwrap();
            } else {
                let text = std::fs::read_to_string(path).unwrap();
                std::fs::write(copy, moved(&text, namespace)).unwrap();
            }
        }
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn it_ends_in_an_ordered_cluster() {
    // As Argo CD comes, so that no parent's waves help.
    let no_health_check = json!({"resource.customizations.health.argoproj.io_Application": null});
    let argo_cd = Instance::bare("walk", &no_health_check);
    let _sets = argo_cd.start_set_controller();
    let home = cluster().workspace.directory("state/reader");
    make_clone(&home.join("clone"), &argo_cd.namespace);
    let remote = home.join("remote.git");
    let mut git = process::command("git");
    git.args(["init", "--bare", "--initial-branch=main"]);
    run(git.arg(&remote), None).ok();

    let steps = WalkThrough::new(&format!("file://{}", remote.display()));
    let mut shell = process::command("bash");
    shell
        .args(["-c", &moved(&steps.script(), &argo_cd.namespace)])
        .current_dir(home.join("clone"))
        .env("HOME", &home)
        .env("KUBECONFIG", cluster().access.of_user("tests"));
    steps.assert_followed(run(&mut shell, None));

    let records = &cluster().records;
    let (orders, web) = ("Deployment/orders/api", "Deployment/web/api");
    for provider in ["gateway/public", "queues/queues-operator"] {
        let ready = records.ready(&format!("Deployment/{provider}"));
        assert_in_order!(ready, records.created(orders));
    }
    assert_in_order!(records.ready(orders), records.created(web));
    let is_updated = |object: &Value| object["metadata"]["generation"] == 2;
    assert_in_order!(
        records.when(orders, |it| is_updated(&it.object) && it.is_ready()),
        records.when(web, |it| is_updated(&it.object))
    );
}
