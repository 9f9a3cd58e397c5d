//! Finds a directory's kustomization, and says what its fields name.
//!
//! Kustomize reads keys without regard to case, and so does every function here.

use std::path::{Path, PathBuf};

use crate::finding::{Code, Fallible, Finding};
use crate::render::checkout::Checkout;
use crate::render::files::Files;
use crate::system::paths;
use crate::yaml::{Data, Document, Value, find_ignoring_case};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Fields that name files of manifests, or other kustomizations.
pub const RESOURCE_FIELDS: [&str; 2] = ["resources", "bases"];

/// Fields that name files of patches.
const PATCH_FIELDS: [&str; 3] = [
    "patches.path",
    "patchesJson6902.path",
    "patchesStrategicMerge",
];

/// Fields that name files, as `path` or `key=path`.
pub const FILE_FIELDS: [&str; 16] = [
    "configMapGenerator.env",
    "configMapGenerator.envs",
    "configMapGenerator.files",
    "configurations",
    "crds",
    "helmChartInflationGenerator.values",
    "helmCharts.additionalValuesFiles",
    "helmCharts.valuesFile",
    "openapi.path",
    "patches.path",
    "patchesJson6902.path",
    "patchesStrategicMerge",
    "replacements.path",
    "secretGenerator.env",
    "secretGenerator.envs",
    "secretGenerator.files",
];

/// Fields that name configurations of plugins, which may in turn name any file below the
/// kustomization.
pub const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

pub fn find(directory: &Path, checkout: &Checkout) -> Option<PathBuf> {
    FILE_NAMES
        .iter()
        .map(|name| directory.join(name))
        .find(|file| checkout.absolute(file).is_file())
}

/// The kustomization in a file. Kustomize reads only the first document. `None` if there is none.
pub fn read(file: &Path, files: &mut Files) -> Fallible<Option<Document>> {
    Ok(files.read_yaml(file)?.into_iter().next())
}

/// The texts in these fields, but for empty ones.
pub fn texts<'a>(kustomization: Value<'a>, fields: &[&str]) -> Vec<&'a str> {
    fields
        .iter()
        .flat_map(|field| find_ignoring_case(kustomization, field))
        .filter_map(Value::text)
        .filter(|text| !text.is_empty())
        .collect()
}

/// The paths that an entry of [`FILE_FIELDS`] may mean: a `=` may be part of the path, or follow a
/// key.
pub fn possible_paths(entry: &str) -> impl Iterator<Item = &str> {
    let after_key = entry.split_once('=').map(|(_key, path)| path);
    [entry].into_iter().chain(after_key)
}

/// Every path that a kustomization may name as a file besides its resources.
pub fn named_files<'a>(kustomization: impl Data<'a>) -> Vec<String> {
    let mut named = Vec::new();
    for field in FILE_FIELDS {
        let entries = find_ignoring_case(kustomization, field);
        for entry in entries.into_iter().filter_map(Data::scalar) {
            named.extend(possible_paths(&entry).map(str::to_owned));
        }
    }
    named.retain(|path| !path.is_empty());
    named
}

/// Refuses a chart to inflate whose names Helm would take for something else. Kustomize puts them
/// on Helm's command line as they are.
pub fn check_helm_arguments<'a>(chart: impl Data<'a>) -> Fallible<()> {
    let values = |field| find_ignoring_case(chart, field).into_iter();
    let refusal = |message: String, help| {
        let finding = Finding::error(Code::BadSetting, message);
        Err(finding.help(help).into())
    };
    for field in ["name", "chartName", "releaseName"] {
        if values(field)
            .filter_map(Data::scalar)
            .any(|it| it.starts_with('-'))
        {
            let message = format!("Helm would take the `{field}` of a chart for a flag");
            return refusal(message, "start the name with a letter or a digit");
        }
    }
    let mut files = values("additionalValuesFiles").filter_map(Data::scalar);
    if let Some(file) = files.find(|file| file.contains([',', '"', '\n'])) {
        let message = format!("Helm would take `{file}` for a list of files");
        return refusal(message, "rename the file, without commas and quotes");
    }
    Ok(())
}

/// The real paths of the resources, components and patches of a kustomization file. There are none
/// if it can't be read.
pub fn manifest_paths(file: &Path, checkout: &Checkout) -> Vec<PathBuf> {
    let Ok(Some(document)) = read(file, &mut Files::new(checkout, None)) else {
        return Vec::new();
    };
    let fields = [&RESOURCE_FIELDS[..], &["components"], &PATCH_FIELDS].concat();
    let entries = texts(document.root(), &fields).into_iter();
    entries
        .map(|entry| paths::real(&file.with_file_name(entry)))
        .collect()
}
