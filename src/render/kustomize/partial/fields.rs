//! Reads and changes a kustomization as JSON. As to Kustomize, keys have no case.

use std::path::Path;

use serde_json::Value as Json;

use crate::render::files::{self, Files};
use crate::system::paths;
use crate::yaml::{find_ignoring_case, is_same_key};

pub fn texts<'a>(root: &'a Json, path: &str) -> Vec<&'a str> {
    let values = find_ignoring_case(root, path).into_iter();
    values.filter_map(Json::as_str).collect()
}

/// `None` also for an empty one.
pub fn text<'a>(root: &'a Json, path: &str) -> Option<&'a str> {
    texts(root, path).pop().filter(|text| !text.is_empty())
}

/// The items of a list. Any other value is left for Kustomize to report.
pub fn list(root: &Json, key: &str) -> Vec<Json> {
    let mut items = Vec::new();
    for (name, value) in root.as_object().into_iter().flatten() {
        if is_same_key(name, key) {
            items.extend(value.as_array().into_iter().flatten().cloned());
        }
    }
    items
}

pub fn remove(root: &mut Json, key: &str) {
    if let Some(map) = root.as_object_mut() {
        map.retain(|name, _| !is_same_key(name, key));
    }
}

pub fn set(root: &mut Json, key: &str, value: impl Into<Json>) {
    remove(root, key);
    if let Some(map) = root.as_object_mut() {
        map.insert(key.to_owned(), value.into());
    }
}

/// The documents of an entry that holds them, or names their file. None if they can't be read.
pub fn documents(entry: &str, directory: &Path, files: &mut Files) -> Vec<Json> {
    let file = paths::join(directory, entry);
    let documents = if file.is_file() {
        files.read_yaml(&file)
    } else {
        files::parse_yaml(String::new(), entry.into())
    };
    let documents = documents.unwrap_or_default();
    let roots = documents.iter().map(|document| document.root().to_json());
    roots.filter(Json::is_object).collect()
}
