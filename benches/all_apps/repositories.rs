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

/// One set for each app, in a repository that has 50 other files for each.
pub fn write_sets(root: &Path, sets: usize) -> io::Result<()> {
    let mut text = String::new();
    for app in 0..sets {
        let name = name(app);
        let directories = [json!({"path": format!("teams/*/{name}")})];
        let git = json!({"git": {"repoURL": URL, "revision": "HEAD", "directories": directories}});
        text += &format!(
            "---\n{}\n",
            set(&name, git, "{{path.basename}}", IN_CLUSTER)
        );
        write(
            root,
            &format!("teams/{name}/{name}/all.yaml"),
            &manifests(app),
        )?;
        for file in 0..50 {
            write(root, &format!("source/{name}/{file}.go"), "")?;
        }
    }
    write_top(root, &text)
}

/// Applications in manifests of their own. Each calls the Services of the 30 before it.
pub fn write_dense(root: &Path, apps: usize) -> io::Result<()> {
    let application = |name: &str, path: &str| {
        let spec = spec(path, IN_CLUSTER, name);
        let metadata = json!({"name": name, "namespace": "argocd"});
        let object = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec});
        serde_yaml::to_string(&object).map_err(io::Error::other)
    };
    for app in 0..apps {
        let (own, path) = (name(app), format!("apps/{}", name(app)));
        write(
            root,
            &format!("root/{own}.yaml"),
            &application(&own, &path)?,
        )?;
        let calls = (app.saturating_sub(30)..app).map(|other| {
            format!(
                "{{name: U{other}, value: 'http://s0.{}.svc'}}, ",
                name(other)
            )
        });
        let variables = format!("env: [{}", calls.collect::<String>());
        let text = manifests(app).replacen("env: [", &variables, 1);
        write(root, &format!("{path}/all.yaml"), &text)?;
    }
    write_top(root, &application("root", "root")?)
}

fn directories() -> Value {
    json!({"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}})
}

fn write_root(root: &Path, generator: Value, name: &str, server: &str) -> io::Result<()> {
    write_top(root, &set("all", generator, name, server).to_string())
}

fn write_top(root: &Path, manifests: &str) -> io::Result<()> {
    // It marks the top of the repository.
    std::fs::create_dir_all(root.join(".git"))?;
    write(root, "root.yaml", manifests)
}

fn set(name: &str, generator: Value, app_name: &str, server: &str) -> Value {
    let spec = spec("{{path}}", server, "{{path.basename}}");
    let metadata = json!({"name": app_name, "annotations": {"argocd-dag/infer-apps": "true"}});
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {"generators": [generator], "template": {"metadata": metadata, "spec": spec}},
    })
}

fn spec(path: &str, server: &str, namespace: &str) -> Value {
    json!({
        "project": "default",
        "source": {"repoURL": URL, "path": path},
        "destination": {"server": server, "namespace": namespace},
        "syncPolicy": {"automated": {}},
    })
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
