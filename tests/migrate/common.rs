//! Runs a migration, and judges it by other commands than `migrate`.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::support::objects::stream;
use crate::support::*;

/// For each phase and `Kind/namespace/name`, the position of its wave in the sync.
pub type Sync = BTreeMap<(String, String), usize>;

pub fn app_of(objects: &[Value]) -> Tree {
    Tree::new(&[("app/all.yaml", &stream(objects))])
}

pub fn read(tree: &Tree, path: &str) -> String {
    std::fs::read_to_string(tree.path(path)).unwrap()
}

pub fn files(tree: &Tree) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let entries = walkdir::WalkDir::new(tree.path("")).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(tree.path("")).unwrap();
            files.insert(
                name.display().to_string(),
                std::fs::read(entry.path()).unwrap(),
            );
        }
    }
    files
}

pub fn command(tree: &Tree, name: &str, args: &[&str]) -> Run {
    tree.run(&[&[name], args].concat())
}

pub fn git(tree: &Tree, args: &[&str], input: Option<&str>) -> Run {
    let mut git = Command::new("git");
    git.args(args).current_dir(tree.path(""));
    git.env("GIT_CONFIG_GLOBAL", "/dev/null");
    run(&mut git, input.map(str::as_bytes)).ok()
}

pub fn sync(tree: &Tree, args: &[&str]) -> Sync {
    let plan = command(tree, "plan", &[args, &["-o", "json"]].concat()).ok();
    let plan: Value = serde_json::from_str(&plan.stdout).unwrap();
    let mut sync = Sync::new();
    for (position, wave) in plan["waves"].as_array().unwrap().iter().enumerate() {
        for object in wave["objects"].as_array().unwrap() {
            let [kind, namespace, name] =
                ["kind", "namespace", "name"].map(|key| object[key].as_str().unwrap_or_default());
            let phase = wave["phase"].as_str().unwrap().to_owned();
            sync.insert((phase, format!("{kind}/{namespace}/{name}")), position);
        }
    }
    assert!(!sync.is_empty());
    sync
}

/// The rendered objects, without what only orders them.
pub fn contents(tree: &Tree, args: &[&str]) -> Vec<Value> {
    let mut objects = command(tree, "render", args).objects();
    let items = |object: Value| object["items"].as_array().cloned().unwrap_or(vec![object]);
    objects = objects.into_iter().flat_map(items).collect();
    for object in &mut objects {
        let old = object["metadata"]["annotations"].take();
        let mut annotations = old.as_object().cloned().unwrap_or_default();
        annotations.retain(|key, value| {
            let is_added = value == "PruneLast=true" || value == "SkipDryRunOnMissingResource=true";
            key != WAVE
                && key != "helm.sh/hook-weight"
                && !key.starts_with("argocd-dag/")
                && !is_added
        });
        object["metadata"]["annotations"] = annotations.into();
    }
    objects
}

/// Migrates, and checks that a dry run writes nothing, that its diff is the change that `--write`
/// makes, and that a second run has nothing to do. Returns the dry run.
#[track_caller]
pub fn migrate(tree: &Tree, args: &[&str]) -> Run {
    let old = files(tree);
    let dry = command(tree, "migrate", args).ok();
    assert_eq!(files(tree), old);
    let write = [args, &["--write"]].concat();
    command(tree, "migrate", &write).ok();
    let new = files(tree);
    assert_ne!(new, old, "{}", dry.stdout);

    git(tree, &["apply", "--reverse"], Some(&dry.stdout));
    assert_eq!(files(tree), old);
    git(tree, &["apply"], Some(&dry.stdout));
    assert_eq!(files(tree), new);

    let again = command(tree, "migrate", &write).ok();
    assert!(
        again.stdout.starts_with("Nothing to migrate"),
        "{}",
        again.stdout
    );
    assert_eq!(files(tree), new);
    dry
}

/// The same, and the objects and their sync are as they were.
#[track_caller]
pub fn migrate_exactly(tree: &Tree, args: &[&str]) -> Run {
    let before = (sync(tree, args), contents(tree, args));
    let dry = migrate(tree, args);
    assert_eq!(
        (sync(tree, args), contents(tree, args)),
        before,
        "{}",
        dry.stdout
    );
    dry
}

#[track_caller]
pub fn refused(tree: &Tree, args: &[&str], words: &[&str]) {
    let old = files(tree);
    command(tree, "migrate", &[args, &["--write"]].concat()).fails(words);
    assert_eq!(files(tree), old);
}

/// The text holds each of the words, and none of those marked `!`.
#[track_caller]
pub fn has(text: &str, words: &[&str]) {
    for word in words {
        let found = text.contains(word.trim_start_matches('!'));
        assert_eq!(found, !word.starts_with('!'), "{word:?} and:\n{text}");
    }
}

/// A manifest in block style. `annotations` are lines, which are indented here.
pub fn manifest(kind: &str, name: &str, annotations: &[&str]) -> String {
    let version = if kind == "Deployment" {
        "apps/v1"
    } else {
        "v1"
    };
    let mut text = format!("apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: {name}\n");
    if !annotations.is_empty() {
        text += "  annotations:\n";
    }
    for line in annotations {
        text += &format!("    {line}\n");
    }
    if kind == "Deployment" {
        text += "spec:\n  template:\n    spec:\n      containers: [{name: main, image: app}]\n";
    }
    text
}

pub fn in_wave(kind: &str, name: &str, wave: i64) -> String {
    manifest(kind, name, &[&format!("{WAVE}: \"{wave}\"")])
}
