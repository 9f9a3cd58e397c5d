//! The parts of an app's build that other apps' kustomizations use.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::argocd::application::find_ignoring_case;
use crate::source::{self, Checkout, KUSTOMIZATION_NAMES};
use crate::yaml;

const FIELDS: [&str; 6] = [
    "resources",
    "bases",
    "components",
    "patches.path",
    "patchesJson6902.path",
    "patchesStrategicMerge",
];

/// Both are real paths.
pub struct Shared {
    /// A file or a directory.
    pub path: PathBuf,
    pub user: PathBuf,
}

/// `app` is a real path. `touched` tells the kustomizations of its own build.
pub fn find(checkout: &Checkout, app: &Path, touched: &BTreeSet<PathBuf>) -> Vec<Shared> {
    let is_kustomization = |name: &&str| app.join(name).is_file();
    if !KUSTOMIZATION_NAMES.iter().any(is_kustomization) {
        return Vec::new();
    }
    let own: BTreeSet<PathBuf> = touched.iter().map(|it| source::real_path(it)).collect();
    let entries = WalkDir::new(repository(checkout, app))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let mut shared = Vec::new();
    for entry in entries.flatten() {
        let is_named = |name: &&str| entry.file_name() == *name;
        if !KUSTOMIZATION_NAMES.iter().any(is_named) || own.contains(entry.path()) {
            continue;
        }
        for path in used_by(entry.path()) {
            if own.contains(&path) || path == app {
                let user = entry.path().to_owned();
                shared.push(Shared { path, user });
            }
        }
    }
    shared
}

/// Outside Git it is the working directory if that holds the app, or else the app's parent.
fn repository<'a>(checkout: &'a Checkout, app: &'a Path) -> &'a Path {
    let directory = checkout.directory();
    match source::git_work_tree(app) {
        Some(work_tree) => work_tree,
        None if app.starts_with(directory) && directory.parent().is_some() => directory,
        None => app.parent().unwrap_or(app),
    }
}

fn used_by(kustomization: &Path) -> Vec<PathBuf> {
    if !kustomization.is_file() {
        return Vec::new();
    }
    let bytes = fs::read(kustomization).unwrap_or_default();
    let documents = yaml::read_whole(String::new(), bytes).unwrap_or_default();
    let mut paths = Vec::new();
    for document in &documents {
        for field in FIELDS {
            let entries = find_ignoring_case(document.root(), field);
            for entry in entries.iter().filter_map(|entry| entry.text()) {
                paths.push(source::real_path(&kustomization.with_file_name(entry)));
            }
        }
    }
    paths
}
