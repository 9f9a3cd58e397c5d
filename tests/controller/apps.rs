//! A cluster with no Argo CD, and Applications as Argo CD would leave them.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::api::{Api, Error, items, named};
use crate::cluster::objects::crd;
use crate::cluster::workspace::Workspace;
use crate::install::{self, REFRESH};
use crate::support::objects::{Build, object};

/// It has the policy and the account of `deploy/controller`.
pub fn start_cluster() -> Cluster {
    let cluster = start_bare_cluster();
    install::apply(&cluster);
    cluster
}

/// It has only the CRD of Applications, and Argo CD's namespace.
pub fn start_bare_cluster() -> Cluster {
    let cluster = Cluster::start(Workspace::of_this_test());
    cluster
        .api
        .install(&crd("Application", "argoproj.io", "v1alpha1"));
    let level = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    cluster
        .api
        .create(&object("Namespace/argocd").with("metadata.labels", level));
    cluster
}

pub fn label(name: &str) -> String {
    format!("Application/argocd/{name}")
}

/// An automated app that is Synced and Healthy at revision 1.
pub fn application(name: &str) -> Value {
    let compared = json!({
        "source": {"repoURL": "file:///git", "path": name},
        "destination": {"name": "in-cluster"},
    });
    named(&label(name))
        .with("spec", compared.clone())
        .with("spec.syncPolicy.automated", json!({"prune": true}))
        .with(
            "status.sync",
            json!({"status": "Synced", "revision": "1", "comparedTo": compared}),
        )
        .with("status.health.status", "Healthy")
}

/// One that has yet to hear of revision 1.
pub fn outdated(name: &str) -> Value {
    application(name).with("status.sync.revision", "0")
}

/// Tries to sync revision 1 as Argo CD does, reports the policy's answer, and ends any refresh.
pub fn try_to_sync(api: &Api, name: &str) {
    let answer = install::try_patch(api, &label(name), &install::automated_sync());
    let Err(Error::Refused {
        code: 403, body, ..
    }) = answer
    else {
        panic!("{name} was not held: {answer:?}");
    };
    let refusal: Value = serde_json::from_str(&body).unwrap();
    let mut conditions = items(&api.get(&label(name))["status"]["conditions"]).to_vec();
    conditions.push(json!({"type": "SyncError", "message": refusal["message"]}));
    let patch = json!({
        "metadata": {"annotations": {REFRESH: null}},
        "status": {"sync": {"status": "OutOfSync", "revision": "1"}, "conditions": conditions},
    });
    api.patch(&label(name), &patch);
}

pub fn is_refreshing(app: &Value) -> bool {
    app["metadata"]["annotations"][REFRESH].is_string()
}
