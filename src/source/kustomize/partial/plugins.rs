//! Tells what the configuration of a generator, transformer or validator would make Kustomize do.

use serde_json::Value as Json;

use super::fields;
use super::urls::url_of_file;
use crate::source::gap::{Gap, GapKind};

/// The fields of Kustomize's built-in plugins that name a file.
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

pub fn not_run(config: &Json) -> Gap {
    let name = fields::text(config, "kind");
    let message = format!("Kustomize's plugin {} was not run", name.unwrap_or("?"));
    let name = name.map(str::to_owned);
    let help = "it runs only online, \
                and with --enable-alpha-plugins in ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";
    Gap::new(GapKind::Plugin { name }, message).help(help)
}
