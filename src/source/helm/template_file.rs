//! Finds the file of a template that Helm names in its output.

use std::path::{Path, PathBuf};

use super::dependencies::{Dependencies, chart_field, subchart_entries};
use crate::source::files::Files;
use crate::system::paths;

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
    let dependencies = Dependencies::read(chart, files).unwrap_or_default();
    let dependency = dependencies.called(alias);
    let name = dependency.map_or(alias, |dependency| &dependency.name);
    let mut unpacked = subchart_entries(chart, files);
    unpacked.retain(|entry| chart_field(entry, "name", files).as_deref() == Some(name));
    match unpacked.as_slice() {
        [] => dependency?.local_directory(chart),
        [only] => Some(paths::real(only)),
        // Helm chooses by version.
        _ => None,
    }
}
