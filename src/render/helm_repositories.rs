//! How Helm is started, and its own list of chart repositories, which has their aliases and the
//! user's credentials.

use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use super::files;
use crate::system::program::{self, Limits};

/// Helm in `directory`, with a cache of its own below `scratch`: the sidecar's root is read-only,
/// and renders run side by side.
pub fn helm_command(directory: &Path, scratch: &Path) -> Command {
    let mut helm = program::command("helm");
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
    let mut env = helm_command(directory, scratch);
    env.args(["env", "HELM_REPOSITORY_CONFIG"]);
    let Ok(output) = program::run(&mut env, Limits::QUERY) else {
        return Vec::new();
    };
    let file = directory.join(output.text().trim());
    let bytes = std::fs::read(file).unwrap_or_default();
    let documents = files::parse_yaml(String::new(), bytes).unwrap_or_default();
    let mut entries = Vec::new();
    for document in &documents {
        for entry in document.root().all("repositories") {
            entries.push(entry.to_json());
        }
    }
    entries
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
