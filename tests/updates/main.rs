//! `immutable-field`, `immutable-job` and `too-large`, against what a real API server refuses.

#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use cluster::Cluster;
use cluster::objects::crd;
use cluster::workspace::Workspace;
use support::objects::{Build, object};
use support::{Tree, project, run};

fn claim_spec() -> Value {
    json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
}

/// Each object, with updates to it: a path and its new value. Some are refused and some are not.
fn cases() -> Vec<(Value, Vec<(&'static str, Value)>)> {
    let of_kind = |api_version: &str, kind: &str| {
        object(&format!("{kind}/a")).with("apiVersion", api_version)
    };
    let workload =
        |kind: &str| object(&format!("{kind}/a")).with("spec.template.metadata.labels.tier", "a");
    let selector = || {
        vec![
            ("spec.selector.matchLabels.tier", json!("a")),
            ("spec.minReadySeconds", json!(1)),
        ]
    };
    let template = json!({"metadata": {"name": "data"}, "spec": claim_spec()});
    let stateful = workload("StatefulSet").with("spec.volumeClaimTemplates", [template.clone()]);
    let claim = object("PersistentVolumeClaim/a").with("spec", claim_spec());
    let snapshot = |name: &str| json!({"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": name});
    let volume = |source: &str, value: Value| {
        let spec = json!({"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteMany"], source: value});
        object("PersistentVolume/a").with("spec", spec)
    };
    let on_node = |name: &str| {
        let term =
            json!({"matchExpressions": [{"key": "node", "operator": "In", "values": [name]}]});
        json!({"required": {"nodeSelectorTerms": [term]}})
    };
    let binding = |kind: &str| {
        let role =
            json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"});
        object(&format!("{kind}/a")).with("roleRef", role)
    };
    let fixed = |kind: &str| {
        object(&format!("{kind}/a"))
            .with("immutable", true)
            .with("data.a", "YQ==")
    };
    vec![
        (workload("Deployment"), selector()),
        (workload("DaemonSet"), selector()),
        (
            workload("Deployment").with("kind", "ReplicaSet"),
            selector(),
        ),
        (stateful.clone(), selector()),
        (
            stateful,
            vec![
                ("spec.serviceName", json!("other")),
                ("spec.podManagementPolicy", json!("Parallel")),
                ("spec.podManagementPolicy", json!("OrderedReady")),
                (
                    "spec.volumeClaimTemplates",
                    json!([template
                        .clone()
                        .with("spec.resources.requests.storage", "2Gi")]),
                ),
                (
                    "spec.volumeClaimTemplates",
                    json!([template
                        .with("spec.volumeMode", "Filesystem")
                        .with("kind", "PersistentVolumeClaim")]),
                ),
            ],
        ),
        (
            object("Job/a"),
            vec![
                ("spec.template.spec.hostname", json!("a")),
                ("spec.parallelism", json!(2)),
            ],
        ),
        (
            object("ConfigMap/a"),
            vec![("data.a", json!("b")), ("immutable", json!(true))],
        ),
        (
            fixed("ConfigMap"),
            vec![
                ("data.a", json!("b")),
                ("binaryData.b", json!("YQ==")),
                ("immutable", json!(false)),
            ],
        ),
        (
            fixed("Secret"),
            vec![("data.a", json!("Yg==")), ("stringData.b", json!("b"))],
        ),
        (
            object("Secret/a"),
            vec![
                ("type", json!("example.com/other")),
                ("type", json!("Opaque")),
            ],
        ),
        (
            object("Service/a"),
            vec![
                ("spec.clusterIP", json!("None")),
                ("spec.type", json!("NodePort")),
            ],
        ),
        (
            object("Service/a")
                .with("spec.type", "LoadBalancer")
                .with("spec.loadBalancerClass", "example.com/a"),
            vec![("spec.loadBalancerClass", json!("example.com/b"))],
        ),
        (
            claim
                .clone()
                .with("spec.storageClassName", "a")
                .with("spec.volumeName", "a"),
            vec![
                ("spec.storageClassName", json!("b")),
                ("spec.volumeName", json!("b")),
                ("spec.volumeMode", json!("Block")),
                ("spec.volumeMode", json!("Filesystem")),
                ("spec.accessModes", json!(["ReadWriteMany"])),
                ("spec.selector.matchLabels.a", json!("b")),
            ],
        ),
        (claim.clone(), vec![("spec.storageClassName", json!("a"))]),
        (
            claim.clone().with("spec.dataSource", snapshot("a")),
            vec![("spec.dataSource", snapshot("b"))],
        ),
        (
            claim.with("spec.dataSourceRef", snapshot("a")),
            vec![("spec.dataSourceRef", snapshot("b"))],
        ),
        (
            volume("nfs", json!({"server": "a", "path": "/"})),
            vec![
                ("spec.nfs.server", json!("b")),
                ("spec.volumeMode", json!("Block")),
                ("spec.capacity.storage", json!("2Gi")),
            ],
        ),
        (
            volume("csi", json!({"driver": "a", "volumeHandle": "a"})),
            vec![("spec.csi.volumeHandle", json!("b"))],
        ),
        (
            volume("hostPath", json!({"path": "/a"})),
            vec![("spec.hostPath.path", json!("/b"))],
        ),
        (
            volume(
                "iscsi",
                json!({"targetPortal": "a", "iqn": "iqn.2001-04.com.example:a", "lun": 0}),
            ),
            vec![("spec.iscsi.lun", json!(1))],
        ),
        (
            volume("local", json!({"path": "/a"})).with("spec.nodeAffinity", on_node("a")),
            vec![
                ("spec.local.path", json!("/b")),
                ("spec.nodeAffinity", on_node("b")),
            ],
        ),
        (
            crd("Widget", "example.com", "v1"),
            vec![
                ("spec.scope", json!("Cluster")),
                ("spec.names.kind", json!("Other")),
            ],
        ),
        (
            object("IngressClass/a").with("spec.controller", "example.com/a"),
            vec![("spec.controller", json!("example.com/b"))],
        ),
        (
            of_kind("node.k8s.io/v1", "RuntimeClass").with("handler", "a"),
            vec![("handler", json!("b"))],
        ),
        (
            binding("RoleBinding"),
            vec![
                ("roleRef.name", json!("edit")),
                ("roleRef.kind", json!("Role")),
            ],
        ),
        (
            binding("ClusterRoleBinding"),
            vec![("roleRef.name", json!("edit"))],
        ),
        (
            of_kind("scheduling.k8s.io/v1", "PriorityClass").with("value", 1),
            vec![
                ("value", json!(2)),
                ("preemptionPolicy", json!("Never")),
                ("preemptionPolicy", json!("PreemptLowerPriority")),
            ],
        ),
        (
            of_kind("storage.k8s.io/v1", "CSIDriver").with("spec", json!({})),
            vec![
                ("spec.attachRequired", json!(false)),
                ("spec.attachRequired", json!(true)),
                ("spec.volumeLifecycleModes", json!(["Ephemeral"])),
            ],
        ),
        (
            object("StorageClass/a").with("provisioner", "example.com/a"),
            vec![
                ("provisioner", json!("example.com/b")),
                ("parameters.a", json!("b")),
                ("reclaimPolicy", json!("Retain")),
                ("reclaimPolicy", json!("Delete")),
                ("volumeBindingMode", json!("WaitForFirstConsumer")),
                ("allowVolumeExpansion", json!(true)),
            ],
        ),
    ]
}

/// `Err` has what kubectl said.
fn apply(cluster: &Cluster, object: &Value, more: &[&str]) -> Result<(), String> {
    let mut kubectl = cluster.access.kubectl(&cluster.access.of_user("tests"));
    kubectl
        .args(["apply", "--namespace=default", "--filename=-"])
        .args(more);
    let done = run(&mut kubectl, Some(object.to_string().as_bytes()));
    if done.code == Some(0) {
        Ok(())
    } else {
        Err(done.stderr)
    }
}

fn says(code: &str, old: &Value, new: &Value) -> bool {
    let tree = Tree::new(&[
        ("old.json", &old.to_string()),
        ("new.json", &new.to_string()),
    ]);
    let said = tree
        .run(&["check", "new.json", "--against", "old.json"])
        .stdout;
    said.contains(&format!("[{code}"))
}

#[test]
fn an_update_is_flagged_if_and_only_if_the_api_server_refuses_it() {
    let cluster = Cluster::start(Workspace::of_this_test());
    let mut kinds = BTreeSet::new();
    for (position, (mut old, updates)) in cases().into_iter().enumerate() {
        let is_crd = old["kind"] == "CustomResourceDefinition";
        if is_crd {
            cluster.api.install(&old);
        } else {
            old = old.with("metadata.name", format!("case-{position}"));
        }
        apply(&cluster, &old, &[]).unwrap();
        for (path, value) in updates {
            let new = old.clone().with(path, value);
            let result = apply(&cluster, &new, &["--dry-run=server"]);
            assert_eq!(
                says("immutable-", &old, &new),
                result.is_err(),
                "{path} of {new}: {result:?}"
            );
        }
        kinds.insert(old["kind"].as_str().unwrap().to_owned());
    }
    let table = std::fs::read_to_string(project("src/diff/immutable.yaml")).unwrap();
    let table: serde_json::Map<String, Value> = serde_yaml::from_str(&table).unwrap();
    let listed = table
        .keys()
        .map(|kind| kind.rsplit('/').next().unwrap().to_owned());
    assert_eq!(
        kinds,
        BTreeSet::from_iter(listed),
        "each kind of the table needs a case"
    );

    let small = object("ConfigMap/other");
    for text in [
        "x".repeat(261_000),
        "x".repeat(262_144),
        "<x".repeat(30_000),
        "<x".repeat(40_000),
    ] {
        let new = object("ConfigMap/large").with("data.text", text);
        let result = apply(&cluster, &new, &["--dry-run=server"]);
        assert_eq!(
            says("too-large", &small, &new),
            result.is_err(),
            "{result:?}"
        );
    }
}
