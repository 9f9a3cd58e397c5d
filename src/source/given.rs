//! What the user names as the root of a repository's apps.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::app_source::{AppSource, Definition};
use super::checkout::Checkout;
use super::files::Files;
use super::render::{Remote, render_with};
use super::repositories::Repositories;
use super::resolve::resolve;
use super::whole_app::RenderedApplication;
use crate::finding::{Fallible, Finding};
use crate::k8s::manifest::{Input, InputKind};
use crate::settings::{AppSettings, OperatorSettings};
use crate::system::paths;

/// Renders as `render` does, but leaves out the charts and bases that can't be had.
pub fn render_paths(
    checkout: &Checkout,
    source: &AppSource,
    repositories: &Repositories,
    operator: &OperatorSettings,
) -> RenderedApplication {
    let mut gaps = Vec::new();
    let remote = Remote {
        repositories,
        gaps: &mut gaps,
    };
    let rendered = render_with(checkout, source, operator, Some(remote));
    RenderedApplication::of_one(rendered, gaps)
}

/// The flags over the settings file of a directory, with the files that were looked for.
pub fn read_settings(
    checkout: &Checkout,
    source: &AppSource,
    directory: Option<PathBuf>,
    operator: &OperatorSettings,
    findings: &mut Vec<Finding>,
) -> (AppSettings, BTreeSet<PathBuf>) {
    let source = AppSource {
        definition: Definition::PathsOnly,
        paths: Vec::from_iter(directory),
        ..source.clone()
    };
    let mut files = Files::new(checkout, source.overrides.settings_file.as_deref());
    let settings = match resolve(&source, operator, &mut files, findings) {
        Ok(resolved) => resolved.settings.app,
        Err(error) => {
            findings.push(*error);
            AppSettings::default()
        }
    };
    (settings, files.into_touched())
}

/// A file of manifests.
pub fn read_stream(path: &Path, checkout: &Checkout) -> Fallible<Input> {
    Ok(Input {
        name: paths::name(path),
        bytes: Files::new(checkout, None).read(path)?,
        kind: InputKind::Stream,
    })
}
