//! Generated repositories. Each app has 21 objects, and needs a CRD and the Service of another.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

const URL: &str = "https://git.example.com/platform.git";
const IN_CLUSTER: &str = "https://kubernetes.default.svc";
const SERVICES: usize = 5;

pub fn name(app: usize) -> String {
    format!("app-{app}")
}

pub fn is_chart(app: usize) -> bool {
    app.is_multiple_of(2)
}

pub fn write_plain(root: &Path, apps: usize) -> io::Result<()> {
    write_root(root, directories(), "{{path.basename}}", IN_CLUSTER)?;
    for app in 0..apps {
        write(
            root,
            &format!("apps/{}/all.yaml", name(app)),
            &manifests(app),
        )?;
    }
    Ok(())
}

/// Half are charts, and half are overlays.
pub fn write_mixed(root: &Path, apps: usize) -> io::Result<()> {
    write_root(root, directories(), "{{path.basename}}", IN_CLUSTER)?;
    for app in 0..apps {
        if !is_chart(app) {
            write_overlay(root, app)?;
            continue;
        }
        let directory = format!("apps/{}", name(app));
        let chart = "apiVersion: v2\nname: app\nversion: 1.0.0\n";
        write(root, &format!("{directory}/Chart.yaml"), chart)?;
        write(root, &format!("{directory}/values.yaml"), "image: app\n")?;
        let template = manifests(app).replace("image: app", "image: {{ .Values.image }}");
        write(root, &format!("{directory}/templates/all.yaml"), &template)?;
    }
    Ok(())
}

/// Ten overlays, in each of as many clusters as it takes.
pub fn write_fleet(root: &Path, apps: usize) -> io::Result<()> {
    let clusters = (0..apps / 10).map(|cluster| json!({"cluster": format!("c{cluster}")}));
    let clusters = json!({"list": {"elements": Vec::from_iter(clusters)}});
    let matrix = json!({"matrix": {"generators": [clusters, directories()]}});
    write_root(
        root,
        matrix,
        "{{path.basename}}-{{cluster}}",
        "https://{{cluster}}.example.com",
    )?;
    (0..10).try_for_each(|app| write_overlay(root, app))
}

fn directories() -> Value {
    json!({"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}})
}

fn write_root(root: &Path, generator: Value, name: &str, server: &str) -> io::Result<()> {
    let spec = json!({
        "project": "default",
        "source": {"repoURL": URL, "path": "{{path}}"},
        "destination": {"server": server, "namespace": "{{path.basename}}"},
        "syncPolicy": {"automated": {}},
    });
    let metadata = json!({"name": name, "annotations": {"argocd-dag/infer-apps": "true"}});
    let set = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": "all", "namespace": "argocd"},
        "spec": {"generators": [generator], "template": {"metadata": metadata, "spec": spec}},
    });
    // It marks the top of the repository.
    std::fs::create_dir_all(root.join(".git"))?;
    write(root, "root.yaml", &set.to_string())
}

fn write_overlay(root: &Path, app: usize) -> io::Result<()> {
    let name = name(app);
    write(root, &format!("bases/{name}/all.yaml"), &manifests(app))?;
    write(
        root,
        &format!("bases/{name}/kustomization.yaml"),
        "resources: [all.yaml]\n",
    )?;
    let overlay = format!("namespace: {name}\nresources: [../../bases/{name}]\n");
    write(root, &format!("apps/{name}/kustomization.yaml"), &overlay)
}

fn write(root: &Path, path: &str, text: &str) -> io::Result<()> {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap_or(root))?;
    std::fs::write(path, text)
}

fn manifests(app: usize) -> String {
    let upstream = name(app / 2);
    let mut text = if app == 0 {
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
         metadata: {name: queues.example.com}\n\
         spec: {group: example.com, scope: Namespaced, names: {kind: Queue, plural: queues}}\n"
    } else {
        "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: jobs}\n"
    }
    .to_owned();
    for service in 0..SERVICES {
        text += &format!(
            "---
apiVersion: v1
kind: ServiceAccount
metadata: {{name: s{service}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: s{service}}}
data: {{LEVEL: info}}
---
apiVersion: v1
kind: Service
metadata: {{name: s{service}}}
spec:
  selector: {{app: s{service}}}
  ports: [{{port: 80}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: s{service}}}
spec:
  selector:
    matchLabels: {{app: s{service}}}
  template:
    metadata:
      labels: {{app: s{service}}}
    spec:
      serviceAccountName: s{service}
      containers:
        - name: main
          image: app
          envFrom: [{{configMapRef: {{name: s{service}}}}}]
          env: [{{name: UPSTREAM, value: \"http://s0.{upstream}.svc\"}}]
"
        );
    }
    text
}
