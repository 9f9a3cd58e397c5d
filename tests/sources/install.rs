//! The files under `deploy/`.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

/// Builds a kustomization that has `deploy/` beside it.
fn build(kustomization: &str, objects: &[Value]) -> Run {
    let tree = Tree::new(&[
        ("kustomization.yaml", kustomization),
        ("install.yaml", &stream(objects)),
    ]);
    std::os::unix::fs::symlink(project("deploy"), tree.path("deploy")).unwrap();
    tool(&tree.path(""), "kustomize build .")
}

fn installed() -> Run {
    let volumes = ["var-files", "plugins", "tmp"].map(|name| json!({"name": name, "emptyDir": {}}));
    let server =
        object("Deployment/argocd-repo-server").with("spec.template.spec.volumes", json!(volumes));
    let objects = [
        server,
        object("Deployment/argocd-server"),
        object("ConfigMap/argocd-cm").with("data.url", "kept"),
    ];
    let kustomization =
        "namespace: argocd\nresources: [install.yaml]\ncomponents: [deploy/kustomize]
images: [{name: argocd-dag, newName: example.com/argocd-dag, newTag: v1}]";
    build(kustomization, &objects)
}

#[test]
fn the_component_adds_the_sidecar_to_the_repo_server_alone() {
    let done = installed();
    let pod = |label| done.object(label)["spec"]["template"]["spec"].take();
    let server = pod("Deployment/argocd-repo-server");
    let [main, sidecar] = &server["containers"].as_array().unwrap()[..] else {
        panic!("{server}")
    };
    assert_eq!(
        [&main["name"], &sidecar["image"]],
        ["main", "example.com/argocd-dag:v1"]
    );
    assert_eq!(
        sidecar["command"],
        json!(["/var/run/argocd/argocd-cmp-server"])
    );
    for key in ["helm.enable", "kustomize.enable", "jsonnet.enable"] {
        let variable = json!({
            "name": format!("ARGOCD_DAG_{}", key.to_uppercase().replace('.', "_")),
            "valueFrom": {"configMapKeyRef": {"name": "argocd-cm", "key": key, "optional": true}},
        });
        assert!(
            sidecar["env"].as_array().unwrap().contains(&variable),
            "{key}"
        );
    }
    assert_eq!(sidecar["securityContext"]["runAsUser"], 999);
    for mount in sidecar["volumeMounts"].as_array().unwrap() {
        assert_ne!(mount["name"], "tmp");
        assert!(
            server["volumes"]
                .as_array()
                .unwrap()
                .iter()
                .any(|volume| volume["name"] == mount["name"]),
            "{mount}"
        );
    }
    assert_eq!(
        pod("Deployment/argocd-server")["containers"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(done.object("ConfigMap/argocd-cm")["data"]["url"], "kept");
}

#[test]
fn the_chart_values_install_the_same() {
    let (done, text) = (installed(), read("deploy/helm/values.yaml"));
    let values: Value = serde_yaml::from_str(&text).unwrap();
    let pod = &done.object("Deployment/argocd-repo-server")["spec"]["template"]["spec"];
    let sidecar = pod["containers"][1].clone().with("image", "argocd-dag");
    assert_eq!(
        values["repoServer"],
        json!({"extraContainers": [sidecar], "volumes": [pod["volumes"][3]]})
    );
    assert_eq!(
        values["configs"]["cm"].clone().with("url", "kept"),
        done.object("ConfigMap/argocd-cm")["data"]
    );
    assert!(
        !text.contains("{{"),
        "the chart passes values through `tpl`"
    );
}

#[test]
fn the_operators_patch_installs_the_same_but_names_no_user() {
    let yaml = |path| serde_yaml::from_str::<Value>(&read(path)).unwrap();
    let mut values = yaml("deploy/helm/values.yaml");
    let security = &mut values["repoServer"]["extraContainers"][0]["securityContext"];
    security.as_object_mut().unwrap().remove("runAsUser");
    let repo = json!({
        "sidecarContainers": values["repoServer"]["extraContainers"],
        "volumes": values["repoServer"]["volumes"],
    });
    assert_eq!(
        yaml("deploy/operator/patch.yaml"),
        json!({"spec": {"repo": repo, "extraConfig": values["configs"]["cm"]}})
    );
}

#[test]
fn the_gates_account_follows_its_namespace_and_only_reads() {
    let done = build(
        "namespace: shop\nresources: [deploy/gate-service-account]",
        &[],
    );
    let account = json!({
        "kind": "ServiceAccount",
        "name": name(&done.object("ServiceAccount/shop/*")),
        "namespace": "shop",
    });
    assert_eq!(
        done.object("ClusterRoleBinding/argocd-dag-gate")["subjects"],
        json!([account])
    );
    for rule in done.object("ClusterRole/argocd-dag-gate")["rules"]
        .as_array()
        .unwrap()
    {
        assert_eq!(rule["verbs"], json!(["get", "list", "watch"]));
        assert!(
            !rule.to_string().contains("secrets") && !rule.to_string().contains('*'),
            "{rule}"
        );
    }
}
