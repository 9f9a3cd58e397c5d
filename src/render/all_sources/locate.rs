//! Finds the files of a source, including value files that lie in another source, as
//! `$values/a.yaml` does.

use std::path::{Path, PathBuf};

use crate::argocd::application::{ApplicationManifest, Source, WrittenSource};
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding};
use crate::render::checkout::Checkout;
use crate::render::context::{Gap, GapKind};
use crate::render::files::{self, Files};
use crate::render::repositories::{Chart, FetchError, NamedBy, Repositories, url};
use crate::settings::{Setting, SourceSettings};
use crate::system::{git, paths};
use crate::yaml::Value;

/// Why a source's files can't be had.
pub enum Unavailable {
    Gap(Box<Gap>),
    /// Argo CD can't fetch them either.
    Broken(Box<Finding>),
}

/// The real path of its repository, or of its chart.
pub fn root(
    application: &ApplicationManifest,
    source: &WrittenSource,
    repositories: &Repositories,
) -> Result<PathBuf, Unavailable> {
    let url = source.repo_url().unwrap_or_default();
    let revision = source.target_revision().unwrap_or_default();
    let Some(chart) = chart(source) else {
        let found = repositories.checkout_tagged(url, revision, &source.tag_prefix);
        let url = url::without_credentials(url);
        let gap = |error: FetchError| error.into_gap(GapKind::Repository { url });
        return found.map_err(|error| Unavailable::Gap(gap(error).into()));
    };
    let error = match repositories.chart(chart) {
        Ok(directory) => return Ok(directory),
        Err(error) => error,
    };
    let name = source.chart().unwrap_or(chart.name);
    let release = source.release_name().or(Some(&application.key().name));
    let namespace = source.release_namespace();
    let namespace = namespace.or(application.spec.destination.namespace());
    let kind = Chart { name, ..chart }.gap_kind(release, namespace);
    if name == chart.name {
        return Err(Unavailable::Gap(error.into_gap(kind).into()));
    }
    let help = format!(
        "with `oci://`, Argo CD fetches the URL itself and ignores `chart`; \
         add `/{name}` to the URL, or drop its `oci://`"
    );
    if error.is_offline() {
        return Err(Unavailable::Gap(error.into_gap(kind).help(help).into()));
    }
    let finding = Finding::error(Code::Unreadable, error.to_string()).at(source.span());
    Err(Unavailable::Broken(finding.help(help).into()))
}

/// An `oci://` URL names the artifact itself, which we can fetch only if it is a chart.
fn chart(source: &Source) -> Option<Chart<'_>> {
    let url = source.repo_url().unwrap_or_default().trim_end_matches('/');
    let version = source.target_revision().unwrap_or_default();
    if let Some(artifact) = url.strip_prefix("oci://") {
        let name = artifact.rsplit_once('/').map_or("", |(_, name)| name);
        return Some(Chart {
            repository: url[..url.len() - name.len()].trim_end_matches('/'),
            name,
            version,
            named_by: NamedBy::SourceUrl,
        });
    }
    Some(Chart {
        repository: url,
        name: source.chart()?,
        version: if version == "HEAD" { "" } else { version },
        named_by: NamedBy::SourceChart,
    })
}

/// The directory that the source's `path` names, which may not exist.
pub fn directory(source: &WrittenSource, root: &Path) -> Fallible<PathBuf> {
    // Argo CD ignores the `path` beside a `chart`, but not that in an artifact.
    if chart(source).is_some_and(|chart| chart.named_by == NamedBy::SourceChart) {
        return Ok(root.to_owned());
    }
    let path = source.path().unwrap_or(".");
    let directory = paths::join(root, path);
    if path.starts_with('/') || !git::is_content(&paths::real(&directory), root) {
        let message = format!("the Application's path `{path}` lies outside its repository");
        let finding = Finding::error(Code::OutsideRepository, message)
            .at(source.span())
            .help("write it from the repository's root, without a leading `/`");
        return Err(finding.into());
    }
    Ok(directory)
}

pub fn missing_directory(source: &WrittenSource) -> Finding {
    let path = source.path().unwrap_or(".");
    let url = url::without_credentials(source.repo_url().unwrap_or_default());
    Finding::error(Code::Unreadable, format!("{url} has no directory `{path}`"))
        .at(source.span())
        .help("correct the Application's `path`, which counts from the repository's root")
}

/// Returns the checkout with the sources that the files name. Those of a source that can't be had
/// are taken out.
pub fn resolve_references(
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
        match root(application, source, repositories) {
            Ok(root) => checkout.add_reference(name, root),
            Err(Unavailable::Broken(error)) => return Err(error),
            Err(Unavailable::Gap(gap)) => {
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

/// The files that a source names in others, without rendering it. A glob gives its whole directory.
pub fn referenced_files(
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
            && let Ok(root) = root(application, other, repositories)
        {
            let rest = environment.substitute(rest);
            let path = paths::join(&root, files::before_glob(rest.trim_start_matches('/')));
            let checkout = Checkout::of_repository(&root, &root);
            let mut files = Files::new(&checkout, None);
            // The render reports a path that leaves the repository, once it has its chart.
            files.touch_tree(&path).ok();
            found.extend(files.into_touched());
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
