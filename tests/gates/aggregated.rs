//! A kind that an aggregated API serves has no CRD to wait for. A second API server is the backend.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::objects::crd;
use crate::cluster::workspace::Workspace;
use crate::gate::Gate;
use crate::support::objects::*;

const ROUTES: &str = "route.openshift.io";
const OTHER: &str = "aggregated.example.test";

fn start_backend() -> Cluster {
    let backend = Cluster::start(Workspace::new("gates-backend"));
    backend.api.install(&crd("Route", ROUTES, "v1"));
    backend.api.install(&crd("Report", OTHER, "v1"));
    backend.api.create(&object("Namespace/served"));

    // The first server checks rights. It has no certificate to pass the user on with.
    let rules = json!([
        {"apiGroups": [ROUTES, OTHER], "resources": ["*"], "verbs": ["get", "list", "watch"]},
        {"nonResourceURLs": ["/apis", "/apis/*"], "verbs": ["get"]},
    ]);
    backend
        .api
        .create(&object("ClusterRole/front").with("rules", rules));
    let binding = object("ClusterRoleBinding/front")
        .with("roleRef", json!({"kind": "ClusterRole", "name": "front"}))
        .with(
            "subjects",
            json!([{"kind": "User", "name": "system:anonymous"}]),
        );
    backend.api.create(&binding);
    backend
}

fn api_service(group: &str, backend: &Cluster) -> Value {
    let spec = json!({
        "group": group,
        "version": "v1",
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
        "insecureSkipTLSVerify": true,
        "service": {"namespace": "default", "name": "backend", "port": backend.access.port},
    });
    object(&format!("APIService/v1.{group}")).with("spec", spec)
}

pub fn kinds_with_no_crd(cluster: &Cluster) {
    let backend = start_backend();
    let gate = Gate::prepare(cluster, "route", "Route/served/web condition=Ready", &[]).start();
    gate.polls("apiservices", "v1.route.openshift.io");

    cluster.api.create(&api_service(ROUTES, &backend));
    cluster.api.create(&api_service(OTHER, &backend));
    gate.watches("apiservices", "v1.route.openshift.io", 1);

    let address = json!({"type": "ExternalName", "externalName": "127.0.0.1"});
    cluster
        .api
        .create(&object("Service/default/backend").with("spec", address));
    gate.polls("routes", "web");
    let ready = json!([{"type": "Ready", "status": "True"}]);
    let route = object(&format!("Route.{ROUTES}/served/web"));
    backend.api.create(&route.with("status.conditions", ready));
    gate.passes();

    // Of a group that the tool has never heard of, Argo CD tells it.
    backend
        .api
        .create(&object(&format!("Report.{OTHER}/served/daily")));
    let item = format!("reports.{OTHER}/served/daily");
    let served = format!("{OTHER}/v1,{OTHER}/v1/Report");
    Gate::prepare_knowing(cluster, Some(&served), "report", &item, &[])
        .start()
        .passes();
    let control = Gate::prepare(cluster, "report-plain", &item, &[]).start();
    control.polls("customresourcedefinitions", &format!("reports.{OTHER}"));

    for group in [ROUTES, OTHER] {
        cluster.api.delete(&format!("APIService/v1.{group}"));
    }
}
