//! Builds a repository of apps, and reads what is said of it.

use serde_json::{Value, json};

pub use crate::support::objects::Build;
use crate::support::objects::stream;
use crate::support::{Run, Tree, project};

pub const URL: &str = "https://git.example.com/platform.git";
pub const DEPENDS_ON: &str = "argocd-dag/depends-on";

/// Its manifests are in the directory of its name, and go to the namespace of its name.
pub fn app(name: &str) -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {
            "project": "default",
            "source": {"repoURL": URL, "path": name},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": name},
            "syncPolicy": {"automated": {}},
        },
    })
}

/// It generates one such app for each name.
pub fn set(name: &str, apps: &[&str]) -> Value {
    let elements: Vec<Value> = apps.iter().map(|app| json!({"name": app})).collect();
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {
            "generators": [{"list": {"elements": elements}}],
            "template": {"metadata": {"name": "{{name}}"}, "spec": app("{{name}}")["spec"]},
        },
    })
}

/// A chart from a repository that `--offline` doesn't ask.
pub fn chart_app(name: &str, chart: &str) -> Value {
    let source =
        json!({"repoURL": "https://charts.example.com", "chart": chart, "targetRevision": "1.0.0"});
    app(name).with("spec.source", source)
}

pub fn manifest(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}})
}

pub fn config_map(name: &str) -> Value {
    manifest("v1", "ConfigMap", name).with("metadata.namespace", "shared")
}

pub fn deployment(name: &str, pod_spec: Value) -> Value {
    manifest("apps/v1", "Deployment", name)
        .with("metadata.namespace", "shared")
        .with("spec.template.spec", pod_spec)
        .with(
            "spec.template.spec.containers",
            json!([{"name": "main", "image": "app"}]),
        )
}

/// A Deployment that mounts a ConfigMap.
pub fn user_of(name: &str, config_map: &str) -> Value {
    deployment(
        name,
        json!({"volumes": [{"name": "config", "configMap": {"name": config_map}}]}),
    )
}

pub fn crd(kind: &str, group: &str, scope: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}});
    manifest(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        &format!("{plural}.{group}"),
    )
    .with("spec", spec)
}

pub trait EditApp: Build {
    fn with_plugin(self) -> Self {
        self.with("spec.source.plugin.name", "argocd-dag")
    }

    /// Its objects are deleted with it.
    fn cascading(self) -> Self {
        self.with(
            "metadata.finalizers",
            ["resources-finalizer.argocd.argoproj.io"],
        )
    }

    fn with_options(self, options: &str) -> Self {
        self.annotated("argocd.argoproj.io/sync-options", options)
    }

    fn manual(self) -> Self {
        self.with("spec.syncPolicy", json!({}))
    }
}

impl EditApp for Value {}

/// `root.yaml` is the Application `root`.
pub struct Repo(pub Tree);

impl Repo {
    /// Each directory with its manifests.
    pub fn new(directories: &[(&str, Vec<Value>)]) -> Self {
        let repo = Self(Tree::new(&[("root.yaml", &stream(&[app("root")]))]));
        for (directory, objects) in directories {
            repo.write(directory, objects);
        }
        repo
    }

    pub fn write(&self, directory: &str, objects: &[Value]) {
        self.0
            .write(&format!("{directory}/all.yaml"), stream(objects));
    }

    /// A command on the apps of `root.yaml`.
    pub fn run(&self, args: &[&str]) -> Run {
        self.run_bare(&[args, &["--application", "root.yaml"]].concat())
    }

    /// The same with a root of the caller's. No cache of this machine plays a part.
    pub fn run_bare(&self, args: &[&str]) -> Run {
        let mut command = crate::support::dag(args);
        command
            .args(["--all-apps", "--offline"])
            .env("ARGOCD_DAG_CACHE", self.0.path(".cache"))
            .current_dir(self.0.path(""));
        crate::support::run(&mut command, None)
    }

    #[track_caller]
    pub fn plan(&self) -> Value {
        json_of(&self.run(&["plan", "-o", "json"]).ok())
    }

    /// Each as `app > on: held`.
    #[track_caller]
    pub fn needs(&self) -> Vec<String> {
        needs_of(&self.plan())
    }

    /// Each as `severity code: message`, but for the note on Argo CD's health check.
    pub fn findings(&self, args: &[&str]) -> Vec<String> {
        findings_of(&self.run(&[&["check", "-o", "json"], args].concat()))
    }

    /// The findings of the change since the last commit.
    pub fn new_findings(&self) -> Vec<String> {
        self.findings(&["--against", "HEAD"])
    }

    /// Like `new`, with the files committed.
    pub fn committed(directories: &[(&str, Vec<Value>)]) -> Self {
        let repo = Self::new(directories);
        commit(&repo);
        repo
    }
}

/// The findings that `check -o json` printed. It must have failed if, and only if, one is an error.
#[track_caller]
pub fn findings_of(run: &Run) -> Vec<String> {
    let report = json_of(run);
    let line = |it: &Value| {
        let [severity, code, message] = ["severity", "code", "message"].map(|key| text(&it[key]));
        format!("{severity} {code}: {message}")
    };
    let shown = items(&report["findings"]).filter(|it| it["code"] != "application-health");
    let findings = Vec::from_iter(shown.map(line));
    let has_error = findings.iter().any(|it| it.starts_with("error"));
    assert_eq!(run.code, Some(i32::from(has_error)), "{run:?}");
    findings
}

pub fn copy_of_example() -> Repo {
    let (tree, example) = (Tree::new(&[]), project("examples/repository"));
    for entry in walkdir::WalkDir::new(&example) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(&example).unwrap().to_str().unwrap();
            tree.write(name, std::fs::read(&path).unwrap());
        }
    }
    Repo(tree)
}

#[track_caller]
pub fn json_of(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn needs_of(plan: &Value) -> Vec<String> {
    let line = |need: &Value| {
        format!(
            "{} > {}: {}",
            text(&need["app"]),
            text(&need["on"]),
            text(&need["held"])
        )
    };
    let mut needs: Vec<String> = items(&plan["needs"]).map(line).collect();
    needs.sort();
    needs
}

pub fn names_of(plan: &Value) -> Vec<&str> {
    items(&plan["apps"]).map(|app| text(&app["name"])).collect()
}

#[track_caller]
pub fn app_of<'a>(plan: &'a Value, name: &str) -> &'a Value {
    let found = items(&plan["apps"]).find(|app| app["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} among {:?}", names_of(plan)))
}

pub const NOTHING: [&str; 0] = [];

/// Whether a line of the log at `-vv` is the start of `kustomize build`.
pub fn is_build(line: &str) -> bool {
    line.contains("running") && line.contains("kustomize") && line.contains("build")
}

pub fn git(repo: &Repo, args: &[&str]) {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(args)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .current_dir(repo.0.path(""));
    crate::support::run(&mut git, None).ok();
}

pub fn commit(repo: &Repo) {
    git(repo, &["init", "--quiet"]);
    git(repo, &["add", "."]);
    git(repo, &["commit", "--quiet", "--message", "Before"]);
}

/// A CRD that serves these versions of `Widget.example.com`.
pub fn widget_crd(versions: &[&str]) -> Value {
    let versions = versions
        .iter()
        .map(|name| json!({"name": name, "served": true}));
    crd("Widget", "example.com", "Namespaced").with("spec.versions", Vec::from_iter(versions))
}

pub fn widget(version: &str) -> Value {
    manifest(&format!("example.com/{version}"), "Widget", "one")
}

/// A workload that may update the status of Widgets, with its account and role.
pub fn widget_operator() -> Vec<Value> {
    let rbac = "rbac.authorization.k8s.io/v1";
    let rule =
        json!({"apiGroups": ["example.com"], "resources": ["widgets/status"], "verbs": ["update"]});
    vec![
        deployment("operator", json!({"serviceAccountName": "operator"})),
        manifest(rbac, "ClusterRole", "operator").with("rules", [rule]),
        manifest(rbac, "ClusterRoleBinding", "operator")
            .with(
                "roleRef",
                json!({"kind": "ClusterRole", "name": "operator"}),
            )
            .with(
                "subjects",
                [json!({"kind": "ServiceAccount", "name": "operator", "namespace": "shared"})],
            ),
    ]
}
