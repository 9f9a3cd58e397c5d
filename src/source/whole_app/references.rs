//! Value files that lie in another source, as `$values/a.yaml` does.

use std::path::PathBuf;

use super::locate;
use crate::argocd::application::{ApplicationManifest, WrittenSource};
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::{Setting, SourceSettings};
use crate::source::checkout::Checkout;
use crate::source::gap::Gap;
use crate::source::glob;
use crate::source::repositories::Repositories;
use crate::system::paths;
use crate::yaml::Value;

/// Returns the checkout with the sources that the files name. Those of a source that can't be had
/// are taken out.
pub fn resolve(
    settings: &mut SourceSettings,
    mut checkout: Checkout,
    application: &ApplicationManifest,
    repositories: &Repositories,
    gaps: &mut Vec<Gap>,
) -> Fallible<Checkout> {
    let span = settings.span(Setting::HelmValueFiles);
    let helm = &mut settings.helm;
    let parameters = helm.file_parameters.iter_mut().map(|pair| &mut pair.value);
    let mut unavailable = Vec::new();
    for file in helm.value_files.iter_mut().chain(parameters) {
        let Some((name, rest)) = split(file) else {
            continue;
        };
        if !application.spec.has_source_list() {
            // To Argo CD it is then a variable like any other.
            if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                *file = format!("${{{name}}}/{rest}");
            }
            continue;
        }
        let Some(source) = find(application, name) else {
            let message = format!("no git source of the Application has `ref: {name}`");
            let help = "a value file that starts with `$` names a source by its `ref`";
            return Err(Finding::error(Code::BadSetting, message)
                .at(span)
                .help(help)
                .into());
        };
        match locate::root(application, source, repositories) {
            Ok(root) => checkout.add_reference(name, root),
            Err(gap) => {
                gaps.push(*gap);
                unavailable.push(file.clone());
            }
        }
    }
    helm.value_files.retain(|file| !unavailable.contains(file));
    helm.file_parameters
        .retain(|pair| !unavailable.contains(&pair.value));
    Ok(checkout)
}

/// The files that a source names in others, without rendering it. A glob gives its directory.
pub fn files(
    application: &ApplicationManifest,
    source: &WrittenSource,
    environment: &BuildEnvironment,
    repositories: &Repositories,
) -> Vec<PathBuf> {
    let mut written = source.yaml.all("helm.valueFiles");
    written.extend(source.yaml.all("helm.fileParameters.path"));
    let mut found = Vec::new();
    for text in written.into_iter().filter_map(Value::text) {
        if let Some((name, rest)) = split(text)
            && let Some(other) = find(application, name)
            && let Ok(root) = locate::root(application, other, repositories)
        {
            let rest = environment.substitute(rest);
            let segments = rest.split('/').take_while(|name| !glob::is_glob(name));
            found.push(paths::join(&root, segments.collect::<PathBuf>()));
        }
    }
    found
}

fn split(file: &str) -> Option<(&str, &str)> {
    file.strip_prefix('$')?.split_once('/')
}

fn find<'a>(application: &'a ApplicationManifest, name: &str) -> Option<&'a WrittenSource<'a>> {
    let mut sources = application.sources.iter();
    sources.find(|source| source.reference == name && source.chart().is_none())
}
