//! Finds the file of a template that Helm names in its output.

use std::path::{Path, PathBuf};

use crate::argocd::application::find_ignoring_case;
use crate::source::files::Files;
use crate::source::paths;

/// The real path of a template of the chart at a real path. `None` for one of a subchart that is
/// only an archive.
///
/// Helm writes `charts/NAME/` for a subchart, by its name or alias and wherever its files are.
pub fn find(chart: &Path, template: &Path, files: &mut Files) -> Option<PathBuf> {
    let mut chart = chart.to_owned();
    let mut rest = template;
    while let Ok(below) = rest.strip_prefix("charts") {
        let mut components = below.components();
        let name = components.next()?.as_os_str().to_str()?;
        chart = find_subchart(&chart, name, files)?;
        rest = components.as_path();
    }
    let file = paths::real(&chart.join(rest));
    (file.is_file() && files.checkout().may_read(&file)).then_some(file)
}

fn find_subchart(chart: &Path, alias: &str, files: &mut Files) -> Option<PathBuf> {
    let dependency = find_dependency(chart, alias, files);
    let name = dependency
        .as_ref()
        .map_or(alias, |dependency| &dependency.name);
    let charts = chart.join("charts");
    let mut unpacked = Vec::new();
    for entry in files.list(&charts).unwrap_or_default() {
        let directory = charts.join(&entry);
        // Helm passes over these.
        if !entry.starts_with(['_', '.']) && is_chart_called(&directory, name, files) {
            unpacked.push(paths::real(&directory));
        }
    }
    match unpacked.len() {
        0 => dependency?.directory,
        1 => unpacked.pop(),
        // Helm chooses by version.
        _ => None,
    }
}

struct Dependency {
    name: String,
    /// What a `file://` repository names.
    directory: Option<PathBuf>,
}

fn find_dependency(chart: &Path, alias: &str, files: &mut Files) -> Option<Dependency> {
    for file in ["Chart.yaml", "requirements.yaml"] {
        for document in files.read_yaml(&chart.join(file)).unwrap_or_default() {
            for entry in find_ignoring_case(document.root(), "dependencies") {
                let name = entry.text_at("name").unwrap_or_default();
                if entry.text_at("alias").unwrap_or(name) != alias {
                    continue;
                }
                let repository = entry.text_at("repository").unwrap_or_default();
                let path = repository.strip_prefix("file://");
                return Some(Dependency {
                    name: name.to_owned(),
                    directory: path.map(|path| paths::real(&paths::join(chart, path))),
                });
            }
        }
    }
    None
}

fn is_chart_called(directory: &Path, name: &str, files: &mut Files) -> bool {
    let documents = files
        .read_yaml(&directory.join("Chart.yaml"))
        .unwrap_or_default();
    documents
        .first()
        .is_some_and(|document| document.root().text_at("name") == Some(name))
}
