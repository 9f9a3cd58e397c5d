//! What Argo CD's ApplicationSet controller makes of the sets in `tests/data/sets`, whose README has
//! the layout. `plan` is held to the same records here.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::cluster::api::named;
use crate::cluster::process;
use crate::cluster::wait::eventually;
use crate::harness::*;

/// Stands in the files for the suite's own repository.
const URL: &str = "https://example.test/platform.git";
/// The records are those of Argo CD 3.5. These sets come out otherwise in 3.3.
const OTHER_IN_3_3: [&str; 7] = [
    "selected-afterwards",
    "values-of-either",
    "own-template",
    "patch-in-any-case",
    "patch-in-two-cases",
    "several-sources",
    "whole",
];
const SHOWN: [&str; 6] = [
    "name",
    "labels",
    "annotations",
    "namespace",
    "project",
    "sources",
];

#[test]
#[ignore = "needs Argo CD"]
fn the_controller_makes_the_recorded_apps() {
    let mut differing = Vec::new();
    for (number, directory) in suites().iter().enumerate() {
        let suite = Suite::start(format!("sets{number}"), directory);
        for (file, record) in files(directory) {
            let found = suite.expand(&file);
            if std::env::var_os("RECORD_SETS").is_some() {
                fs::write(&record, serde_yaml::to_string(&found).unwrap()).unwrap();
            }
            let recorded = by_name(&record);
            assert!(
                found.keys().eq(recorded.keys()),
                "{record:?} has other sets"
            );
            for (name, result) in &found {
                if *result != recorded[name] {
                    println!("{name} of {record:?}: {result}");
                    differing.push(name.clone());
                }
            }
        }
    }
    if is_older_than([3, 5]) {
        differing.retain(|name| !OTHER_IN_3_3.contains(&name.as_str()));
    } else if !is_older_than([3, 6]) {
        // Later releases leave out its empty `helm`.
        differing.retain(|name| name != "several-sources");
    }
    assert_eq!(differing, [""; 0]);
}

#[test]
fn plan_lists_the_recorded_apps() {
    for directory in suites() {
        for (file, record) in files(&directory) {
            let recorded = by_name(&record);
            for (name, spec) in by_name(&file) {
                let result = plan(&directory, spec);
                let is_refused = result.stderr.contains("[bad-set]");
                assert_eq!(is_refused, recorded[&name]["error"], "{name}: {result:?}");

                let wanted: Vec<Value> = items(&recorded[&name]["apps"])
                    .iter()
                    .map(summary)
                    .collect();
                let mut plan: Value = serde_json::from_str(&result.stdout)
                    .unwrap_or_else(|_| panic!("{name}: {result:?}"));
                let found = plan["apps"].as_array_mut().unwrap();
                found.retain(|app| app["set"] == "set");
                found.sort_by_key(|app| app["name"].as_str().map(str::to_owned));
                for app in found.iter_mut() {
                    app.as_object_mut()
                        .unwrap()
                        .retain(|key, _| SHOWN.contains(&key.as_str()));
                }
                assert_eq!(*found, wanted, "{name} of {record:?}");
            }
        }
    }
}

fn plan(suite: &Path, spec: Value) -> Run {
    let set = named("ApplicationSet/argocd/set").with("spec", spec);
    // Most of these apps have no source, and there is no plan of one broken app alone.
    let beside = named("Application/argocd/beside")
        .with("spec", json!({"source": {"repoURL": URL, "chart": "any"}}));
    let tree = Tree::new(&[("set.yaml", &format!("---\n{set}\n---\n{beside}\n"))]);
    let clusters = format!("--clusters={}", suite.join("clusters.yaml").display());
    let repo = format!("--repo={URL}={}", suite.join("repository").display());
    let fixed = "plan --all-apps --offline --application=set.yaml -o json".split(' ');
    tree.run(&Vec::from_iter(fixed.chain([&*clusters, &*repo])))
}

/// A manifest in the fields of `SHOWN`.
fn summary(app: &Value) -> Value {
    let (metadata, spec) = (&app["metadata"], &app["spec"]);
    let sources = match (spec.get("sources"), spec.get("source")) {
        (Some(sources), _) => items(sources),
        (None, source) => source.map(std::slice::from_ref).unwrap_or_default(),
    };
    let fields = |source: &Value| -> Value {
        let keys = ["repoURL", "path", "chart", "targetRevision"].into_iter();
        keys.map(|key| (key, source[key].as_str().filter(|text| !text.is_empty())))
            .collect()
    };
    json!({
        "name": metadata["name"],
        "labels": metadata.get("labels").unwrap_or(&json!({})),
        "annotations": metadata.get("annotations").unwrap_or(&json!({})),
        "namespace": spec["destination"]["namespace"],
        "project": spec["project"],
        "sources": Vec::from_iter(sources.iter().map(fields)),
    })
}

/// One directory's clusters and repository, with a controller for them.
struct Suite {
    namespace: String,
    url: String,
    _controller: process::Process,
}

impl Suite {
    fn start(namespace: String, directory: &Path) -> Self {
        let repository = Repository::new(&namespace);
        let mut copy = process::command("cp");
        copy.arg("-RP").arg(directory.join("repository/."));
        run(copy.arg(repository.path("")), None).ok();
        repository.commit();

        let controller = lone_set_controller(&namespace);
        let secrets = fs::read_to_string(directory.join("clusters.yaml")).unwrap();
        let secrets = secrets.replace(URL, &repository.url());
        for document in serde_yaml::Deserializer::from_str(&secrets) {
            let secret = Value::deserialize(document).unwrap();
            cluster()
                .api
                .create(&secret.with("metadata.namespace", json!(namespace)));
        }
        Self {
            namespace,
            url: repository.url(),
            _controller: controller,
        }
    }

    /// Each set has a namespace of its own, so that apps may share names.
    fn expand(&self, file: &Path) -> BTreeMap<String, Value> {
        let api = &cluster().api;
        let mut started = Vec::new();
        for (name, spec) in by_name(file) {
            let namespace = format!("{}-{:x}", self.namespace, fastrand::u64(..));
            api.create(&object(&format!("Namespace/{namespace}")));
            let spec: Value =
                serde_json::from_str(&spec.to_string().replace(URL, &self.url)).unwrap();
            let set = named(&format!("ApplicationSet/{namespace}/set")).with("spec", spec);
            // Unlike `create`, this lets unknown fields be dropped.
            let path = format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applicationsets");
            let refusal = api.request("POST", &path, Some(&set)).err();
            started.push((name, namespace, refusal.map(|error| error.to_string())));
        }
        for (_, namespace, error) in &mut started {
            if error.is_none() {
                *error = self.verdict(namespace);
            }
        }

        let mut results = BTreeMap::new();
        for (name, namespace, error) in started {
            let apps = api.list(&format!("Application/{namespace}/*"));
            let apps: Vec<Value> = apps.into_iter().map(|app| self.essence(app)).collect();
            if let Some(error) = &error {
                println!("{}: {name}: {error}", file.display());
            }
            results.insert(name, json!({"apps": apps, "error": error.is_some()}));
        }
        results
    }

    /// Waits until the controller is done with a set, and gives its error.
    fn verdict(&self, namespace: &str) -> Option<String> {
        eventually(|| {
            let set = cluster()
                .api
                .get(&format!("ApplicationSet/{namespace}/set"));
            if has_condition(&set, "ResourcesUpToDate") {
                return Ok(None);
            }
            let mut conditions = items(&set["status"]["conditions"]).iter();
            if let Some(error) = conditions.find(|it| it["type"] == "ErrorOccurred") {
                // It reports invalid apps before it creates the valid ones.
                if error["reason"] == "ApplicationValidationError" {
                    std::thread::sleep(Duration::from_secs(3));
                }
                return Ok(Some(error["message"].to_string()));
            }
            // A panic leaves no condition.
            let log = format!("applicationset-controller-{}", self.namespace);
            let log = fs::read_to_string(cluster().workspace.log(&log)).unwrap();
            let mut lines = log.lines();
            match lines.find(|line| line.contains(namespace) && line.contains("panic")) {
                Some(line) => Ok(Some(line.chars().take(500).collect())),
                None => Err(format!("the set in {namespace} has no status")),
            }
        })
    }

    /// Without what the API server adds, and the owner.
    fn essence(&self, app: Value) -> Value {
        let mut app: Value =
            serde_json::from_str(&app.to_string().replace(&self.url, URL)).unwrap();
        let mut metadata = app["metadata"].take();
        let kept = ["name", "labels", "annotations", "finalizers"];
        metadata
            .as_object_mut()
            .unwrap()
            .retain(|key, _| kept.contains(&key.as_str()));
        json!({"metadata": metadata, "spec": app["spec"]})
    }
}

fn suites() -> Vec<PathBuf> {
    match std::env::var_os("SET_SUITES") {
        Some(directory) => entries(Path::new(&directory)),
        None => vec![project("tests/data/sets")],
    }
}

/// Each file of sets, with that of their apps.
fn files(suite: &Path) -> Vec<(PathBuf, PathBuf)> {
    let mut files = Vec::new();
    for file in entries(suite) {
        if let Some(stem) = file.to_str().unwrap().strip_suffix(".sets.yaml") {
            files.push((file.clone(), format!("{stem}.apps.yaml").into()));
        }
    }
    assert!(!files.is_empty(), "{suite:?} has no sets");
    files
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", directory.display());
    paths
}

/// By the name of the set. A name that starts with a dot only holds an anchor.
fn by_name(file: &Path) -> BTreeMap<String, Value> {
    let mut yaml: serde_yaml::Value = serde_yaml::from_slice(&fs::read(file).unwrap()).unwrap();
    yaml.apply_merge().unwrap();
    let mut specs: BTreeMap<String, Value> = serde_yaml::from_value(yaml).unwrap();
    specs.retain(|name, _| !name.starts_with('.'));
    specs
}
