//! Finds the files of a source.

use std::path::{Path, PathBuf};

use crate::argocd::application::{ApplicationManifest, Source, WrittenSource};
use crate::finding::{Code, Fallible, Finding};
use crate::source::gap::{Gap, GapKind};
use crate::source::repositories::{Chart, Repositories, url};
use crate::system::paths;

/// The real path of its repository, or of its chart.
pub fn root(
    application: &ApplicationManifest,
    source: &WrittenSource,
    repositories: &Repositories,
) -> Result<PathBuf, Box<Gap>> {
    let url = source.repo_url().unwrap_or_default();
    let revision = source.target_revision().unwrap_or_default();
    if let Some(chart) = chart(source) {
        let release = source.release_name();
        let namespace = source.release_namespace();
        let kind = chart.gap_kind(
            release.or(Some(&application.key().name)),
            namespace.or(application.spec.destination.namespace()),
        );
        let found = repositories.chart(chart);
        return found.map_err(|error| error.into_gap(kind).into());
    }
    let found = repositories.checkout_tagged(url, revision, &source.tag_prefix);
    let url = url::without_credentials(url);
    found.map_err(|error| error.into_gap(GapKind::Repository { url }).into())
}

/// An `oci://` URL names the artifact itself, which we can fetch only if it is a chart.
fn chart(source: &Source) -> Option<Chart<'_>> {
    let url = source.repo_url().unwrap_or_default().trim_end_matches('/');
    let artifact = url.rsplit_once('/').filter(|_| url.starts_with("oci://"));
    let (repository, name) = match (artifact, source.chart()) {
        (Some((repository, name)), chart) if chart.is_none_or(|chart| chart == name) => {
            (repository, name)
        }
        (_, chart) => (url, chart?),
    };
    let version = source.target_revision().filter(|&text| text != "HEAD");
    Some(Chart {
        repository,
        name,
        version: version.unwrap_or_default(),
    })
}

/// The directory that the source's `path` names, which may not exist.
pub fn directory(source: &WrittenSource, root: &Path) -> Fallible<PathBuf> {
    if source.is_downloaded() {
        return Ok(root.to_owned());
    }
    let path = source.path().unwrap_or(".");
    let directory = paths::join(root, path);
    if path.starts_with('/') || !paths::real(&directory).starts_with(root) {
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
