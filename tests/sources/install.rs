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
fn the_extension_is_installed_alike_in_three_ways_and_its_container_writes_what_argo_cd_loads() {
    let other = json!([{"name": "rollouts", "image": "other"}]);
    let mounts = json!([{"name": "extensions", "mountPath": "/tmp/extensions"}]);
    let main = json!([{"name": "argocd-server", "image": "argocd", "volumeMounts": mounts}]);
    let server = object("Deployment/argocd-server")
        .with("spec.template.spec.containers", main)
        .with("spec.template.spec.initContainers", other);
    let kustomization = "resources: [install.yaml]\ncomponents: [deploy/extension]";
    let done = build(kustomization, &[server]);
    let pod = done.object("Deployment/argocd-server")["spec"]["template"]["spec"].take();
    let (init, mounts) = (
        &pod["initContainers"],
        &pod["containers"][0]["volumeMounts"],
    );
    assert_eq!(
        [&init[1]["name"], &mounts[1]["name"]],
        ["rollouts", "extensions"]
    );

    let yaml = |path| serde_yaml::from_str::<Value>(&read(path)).unwrap();
    let mut added = json!({"initContainers": [init[0]], "volumeMounts": [mounts[0]], "volumes": pod["volumes"]});
    assert_eq!(
        yaml("deploy/extension/helm-values.yaml"),
        json!({"server": added})
    );
    let security = &mut added["initContainers"][0]["securityContext"];
    security.as_object_mut().unwrap().remove("runAsUser");
    let patch = yaml("deploy/extension/operator-patch.yaml");
    assert_eq!(patch, json!({"spec": {"server": added}}));

    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let (volume, tree) = (&init[0]["volumeMounts"][0], Tree::new(&[]));
    assert_eq!(volume["name"], mounts[0]["name"]);
    assert!(text(&mounts[0]["mountPath"]).starts_with("/tmp/extensions/"));
    let file = text(&init[0]["args"][1]);
    let file = file
        .strip_prefix(&(text(&volume["mountPath"]) + "/"))
        .unwrap();
    assert!(file.starts_with("extension") && file.ends_with(".js"));
    tree.run(&[&text(&init[0]["args"][0]), file]).quiet();
    let written = std::fs::read_to_string(tree.path(file)).unwrap();
    assert!(written.contains("registerAppViewExtension"));
    assert_eq!(written, tree.run(&["extension"]).stdout);

    let failed = tree.run(&["extension", "absent/extension.js"]);
    assert_eq!(failed.code, Some(1));
    assert!(failed.stderr.contains("can't write absent/extension.js"));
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
