//! The files at a URL that aren't manifests, which only Kustomize can download.

use serde_json::Value as Json;

use super::fields;
use super::plan::{Kustomization, Plan};
use crate::source::gap::{Gap, GapKind};
use crate::source::kustomize::kustomization::{self, FILE_FIELDS};
use crate::source::repositories::url;

/// Leaves out each patch, generator or other entry that names a URL which may not be fetched.
pub fn screen(plan: &mut Plan, one: &mut Kustomization) {
    for field in FILE_FIELDS {
        let (key, rest) = field.split_once('.').unwrap_or((field, ""));
        let mut entries = fields::list(&one.content, key);
        // A generator's object is there, whichever of its keys are.
        for entry in entries.iter_mut().filter(|_| key.ends_with("Generator")) {
            if let Some(Json::Array(files)) = entry.get_mut(rest) {
                files.retain(|file| allows(plan, file.as_str().and_then(url_of_file)));
            }
        }
        entries.retain(|entry| {
            let mut texts = fields::texts(entry, rest).into_iter().chain(entry.as_str());
            allows(plan, texts.find_map(url_of_file))
        });
        one.set_list(key, entries);
    }
    let schema = fields::text(&one.content, "openapi.path");
    if !allows(plan, schema.and_then(url_of_file)) {
        fields::remove(&mut one.content, "openapi");
        one.is_changed = true;
    }
}

/// Notes the download, or else the gap.
pub fn allows(plan: &mut Plan, url: Option<&str>) -> bool {
    let Some(url) = url else {
        return true;
    };
    if plan.allows_urls {
        plan.names_urls = true;
    } else {
        let message = format!("file {} was not fetched", url::without_credentials(url));
        let gap = Gap::new(GapKind::Other, message).help("keep it in the repository");
        plan.gaps.push(gap);
    }
    plan.allows_urls
}

/// The URL in an entry that names a file, as `path` or `key=path`.
pub fn url_of_file(entry: &str) -> Option<&str> {
    kustomization::possible_paths(entry).find(|path| url::is_http(path))
}
