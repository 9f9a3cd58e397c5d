//! How Helm is started, and its own list of chart repositories, which has their aliases and the
//! user's credentials.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

use super::files;
use crate::system::environment::Purpose;
use crate::system::program::{self, Limits};

/// Helm in `directory`, with a cache of its own below `scratch`: the sidecar's root is read-only,
/// and renders run side by side.
pub fn helm_command(directory: &Path, scratch: &Path, purpose: Purpose) -> Command {
    let mut helm = program::command("helm", purpose);
    helm.current_dir(directory)
        .env("HELM_CACHE_HOME", scratch.join("cache"))
        .env_remove("HELM_REPOSITORY_CACHE")
        .env_remove("HELM_DEBUG");
    helm
}

/// The repositories that Helm knows. A relative `HELM_REPOSITORY_CONFIG` counts from `directory`.
///
/// Errors in that file are not reported: it holds passwords, and is not the app's.
pub fn read(directory: &Path, scratch: &Path) -> Vec<Json> {
    let file = path_of("HELM_REPOSITORY_CONFIG", directory, scratch);
    let bytes = file
        .and_then(|it| std::fs::read(it).ok())
        .unwrap_or_default();
    let documents = files::parse_yaml(String::new(), bytes).unwrap_or_default();
    let mut entries = Vec::new();
    for document in &documents {
        for entry in document.root().all("repositories") {
            entries.push(entry.to_json());
        }
    }
    entries
}

/// Where Helm has one of its files, by the variable that could move it.
pub fn path_of(variable: &str, directory: &Path, scratch: &Path) -> Option<PathBuf> {
    let mut env = helm_command(directory, scratch, Purpose::Fetch);
    let output = program::run(env.args(["env", variable]), Limits::QUERY).ok()?;
    Some(directory.join(output.text().trim()))
}

/// The entry for an alias, or for a URL without a final `/`.
pub fn find<'a>(entries: &'a [Json], repository: &str) -> Option<&'a Json> {
    entries.iter().find(|entry| match alias(repository) {
        Some(alias) => entry["name"] == alias,
        None => entry["url"]
            .as_str()
            .is_some_and(|url| url.trim_end_matches('/') == repository),
    })
}

pub fn alias(repository: &str) -> Option<&str> {
    repository
        .strip_prefix('@')
        .or(repository.strip_prefix("alias:"))
}
