//! Tells what the configuration of a generator, transformer or validator would make Kustomize do.

use serde_json::Value as Json;

use super::fields;
use crate::source::gap::{Gap, GapKind};
use crate::source::repositories::url;

/// The fields of the built-in ones that name a file.
const FILE_FIELDS: [&str; 9] = [
    "additionalValuesFiles",
    "env",
    "envs",
    "files",
    "path",
    "paths",
    "replacements.path",
    "targetFilePath",
    "valuesFile",
];

pub fn inflates_chart(config: &Json) -> bool {
    is_built_in(config) && fields::text(config, "kind") == Some("HelmChartInflationGenerator")
}

pub fn is_built_in(config: &Json) -> bool {
    fields::text(config, "apiVersion").is_none_or(|version| version == "builtin")
}

pub fn find_url(config: &Json) -> Option<&str> {
    let mut files = FILE_FIELDS
        .iter()
        .flat_map(|field| fields::texts(config, field));
    files.find_map(url_of_file)
}

/// Of an entry that names a file, as `path` or `key=path`.
pub fn url_of_file(entry: &str) -> Option<&str> {
    let after_key = entry.split_once('=').map(|(_key, path)| path);
    let mut paths = [entry].into_iter().chain(after_key);
    paths.find(|path| url::is_http(path))
}

pub fn not_run(config: &Json) -> Gap {
    let name = fields::text(config, "kind");
    let message = format!("Kustomize's plugin {} was not run", name.unwrap_or("?"));
    let name = name.map(str::to_owned);
    Gap::new(GapKind::Plugin { name }, message).help(
        "it runs only online, and with --enable-alpha-plugins in ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS",
    )
}
