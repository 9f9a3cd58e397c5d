//! Helm's own list of chart repositories, which has their aliases and the user's credentials.

use std::path::Path;

use serde_json::Value as Json;

use super::yaml;

/// The entries of the file. Its errors are not reported: it holds passwords, and is not the app's.
pub fn read(file: &Path) -> Vec<Json> {
    let bytes = std::fs::read(file).unwrap_or_default();
    let documents = yaml::parse(String::new(), bytes).unwrap_or_default();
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
