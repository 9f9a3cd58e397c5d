//! The parts of an app's build that other apps' kustomizations use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::source::{Checkout, kustomization};
use crate::system::{git, paths};

/// A part of an app's build that another app's kustomization uses too. Both paths are real.
pub struct Shared {
    /// A file or a directory.
    pub path: PathBuf,
    pub user: PathBuf,
}

/// `app` is a real path. `touched` tells the kustomizations of its own build.
pub fn find(checkout: &Checkout, app: &Path, touched: &BTreeSet<PathBuf>) -> Vec<Shared> {
    if kustomization::find(app, checkout).is_none() {
        return Vec::new();
    }
    let own: BTreeSet<PathBuf> = touched.iter().map(|it| paths::real(it)).collect();
    let entries = WalkDir::new(repository(checkout, app))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let mut shared = Vec::new();
    for entry in entries.flatten() {
        let is_named = |name: &&str| entry.file_name() == *name;
        if !kustomization::FILE_NAMES.iter().any(is_named)
            || !entry.path().is_file()
            || own.contains(entry.path())
        {
            continue;
        }
        for path in kustomization::manifest_paths(entry.path(), checkout) {
            if own.contains(&path) || path == app {
                let user = entry.path().to_owned();
                shared.push(Shared { path, user });
            }
        }
    }
    shared
}

/// The directory in which to look for other apps: the git work tree, or else the working directory
/// if that holds the app, or else the app's parent.
fn repository<'a>(checkout: &'a Checkout, app: &'a Path) -> &'a Path {
    let directory = checkout.directory();
    match git::work_tree(app) {
        Some(work_tree) => work_tree,
        None if app.starts_with(directory) && directory.parent().is_some() => directory,
        None => app.parent().unwrap_or(app),
    }
}
