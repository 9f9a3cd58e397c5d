//! Reads and changes a kustomization as JSON. As to Kustomize, keys have no case.

use std::path::Path;

use serde_json::Value as Json;

use crate::render::files::{self, Files};
use crate::system::paths;
use crate::yaml::{Document, find_ignoring_case, is_same_key};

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

/// Of keys that differ only in case, keeps the one that [`text`] reads, so that Kustomize can't read
/// another.
pub fn keep_one_spelling(root: &mut Json) {
    for (key, value) in root.as_object().cloned().unwrap_or_default() {
        set(root, &key, value);
    }
}

/// Calls `change` on each value at a path, where a list stands for its items. An item of a list for
/// which it returns false is removed. Returns false if it did so for any other value.
pub fn retain(root: &mut Json, path: &str, change: &mut dyn FnMut(&mut Json) -> bool) -> bool {
    match root {
        Json::Array(items) => {
            items.retain_mut(|item| retain(item, path, change));
            true
        }
        _ if path.is_empty() => change(root),
        Json::Object(map) => {
            let (key, rest) = path.split_once('.').unwrap_or((path, ""));
            let mut values = map.iter_mut().filter(|(name, _)| is_same_key(name, key));
            values.all(|(_, value)| retain(value, rest, change))
        }
        _ => true,
    }
}

/// The objects that an entry holds as text. `None` if it is no such text, and so is a path.
pub fn inline_objects(entry: &str) -> Option<Vec<Json>> {
    let objects = objects(files::parse_yaml(String::new(), entry.into()).ok()?);
    objects.filter(|objects| !objects.is_empty())
}

/// The objects of an entry that holds them, or else names their file. `None` if they can't be read.
pub fn documents(entry: &str, directory: &Path, files: &mut Files) -> Option<Vec<Json>> {
    inline_objects(entry).or_else(|| objects(files.read_yaml(&paths::join(directory, entry)).ok()?))
}

fn objects(documents: Vec<Document>) -> Option<Vec<Json>> {
    let mut roots: Vec<Json> = documents.iter().map(|it| it.root().to_json()).collect();
    roots.retain(|root| !root.is_null());
    roots.iter().all(Json::is_object).then_some(roots)
}
