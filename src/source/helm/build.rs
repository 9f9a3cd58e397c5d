//! Runs `helm dependency build` in a copy of a chart, as Argo CD does.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::dependencies::Dependencies;
use crate::finding::Fallible;
use crate::settings::source::Helm;
use crate::source::files::Files;
use crate::source::helm_repositories::{self, helm_command};
use crate::source::scratch::Scratch;
use crate::source::{program, yaml};
use crate::system::mirror::Links;

/// Returns the copy of the chart, which then has its dependencies.
pub fn build_dependencies(
    dependencies: &Dependencies,
    repository_root: &Path,
    settings: &Helm,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<PathBuf> {
    let mut directories = dependencies.local_directories();
    for directory in &directories {
        files.touch_tree(directory)?;
    }
    directories.insert(dependencies.chart.clone());
    directories.retain(|path| path.is_dir());
    scratch
        .mirror()
        .copy_trees(&directories, repository_root, Links::Follow)?;

    let entries = repository_entries(
        dependencies,
        settings,
        scratch,
        files.checkout().directory(),
    );
    let config = json!({"apiVersion": "v1", "repositories": entries});
    let config_file = scratch.write("repositories.yaml", yaml::write(&config))?;
    let copy = scratch.copy_of(&dependencies.chart);
    let mut build = helm_command(&copy, scratch.directory());
    build
        .args(["dependency", "build"])
        .env("HELM_REPOSITORY_CONFIG", config_file);
    program::run("helm dependency build", &mut build, files)?;
    Ok(copy)
}

/// What `helm repo add` would write for each repository. Those that Helm already knows keep
/// their credentials.
fn repository_entries(
    dependencies: &Dependencies,
    settings: &Helm,
    scratch: &Scratch,
    working_directory: &Path,
) -> Vec<Json> {
    let repositories = dependencies.remote_repositories();
    if repositories.is_empty() {
        return Vec::new();
    }
    let known = helm_repositories::read(working_directory, scratch.directory());
    let mut entries = Vec::new();
    for (number, repository) in repositories.iter().enumerate() {
        let has_index = repository.starts_with("https://") || repository.starts_with("http://");
        let mut entry = match helm_repositories::find(&known, repository) {
            Some(entry) => entry.clone(),
            None if has_index => {
                json!({"name": format!("dependency-{number}"), "url": repository})
            }
            None => continue,
        };
        if settings.pass_credentials {
            entry["pass_credentials_all"] = true.into();
        }
        entries.push(entry);
    }
    // An alias and a URL may mean the same entry.
    entries.sort_by_key(|entry| entry["name"].to_string());
    entries.dedup();
    entries
}
