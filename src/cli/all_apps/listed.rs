//! The roots and the checkouts that a repository lists in its settings file. A pull request may have
//! written that file, so its paths are held to the repository.

use std::path::{Path, PathBuf};

use crate::finding::{Code, Fallible, Finding};
use crate::render::{self, AppSource, Checkout, Definition};
use crate::repo::Environment;
use crate::settings::Setting;
use crate::settings::repository::{self, ListedRoot, RepositorySettings, Written};
use crate::settings::shape::SettingValue;
use crate::system::{git, paths};

/// `file` is an absolute path, which need not exist.
pub fn read_settings(file: &Path, checkout: &Checkout) -> Fallible<RepositorySettings> {
    if !file.exists() {
        return Ok(RepositorySettings::default());
    }
    let input = render::read_stream(&paths::between(checkout.directory(), file), checkout)?;
    repository::read(input.name, input.bytes)
}

/// One environment for each listed root. `given` has the user's flags, and `cluster_files` are those
/// of `--clusters`.
pub fn environments(
    settings: &RepositorySettings,
    top: &Path,
    checkout: &Checkout,
    given: &AppSource,
    cluster_files: &[PathBuf],
) -> Fallible<Vec<Environment>> {
    let place = Place { top, checkout };
    let mut environments = Vec::new();
    for root in &settings.roots {
        environments.push(Environment {
            name: root.name.clone(),
            is_one_of_several: settings.roots.len() > 1,
            roots: place.sources(root, given)?,
            cluster_files: [place.paths(&root.clusters)?, cluster_files.to_vec()].concat(),
        });
    }
    Ok(environments)
}

struct Place<'a> {
    top: &'a Path,
    checkout: &'a Checkout,
}

impl Place<'_> {
    /// Each path as it counts from the working directory.
    fn paths(&self, written: &[Written]) -> Fallible<Vec<PathBuf>> {
        let mut all = Vec::new();
        for path in written {
            let real = paths::real(&paths::join(self.top, &path.text));
            if !git::is_content(&real, self.top) {
                let help = "write it from the top of the repository, or give it as a flag";
                return Err(outside(path).help(help).into());
            }
            let relative = paths::between(self.checkout.directory(), &real);
            all.push(Path::new(".").join(relative).components().collect());
        }
        Ok(all)
    }

    fn sources(&self, root: &ListedRoot, given: &AppSource) -> Fallible<Vec<AppSource>> {
        let mut source = AppSource {
            paths: self.paths(&root.paths)?,
            ..given.clone()
        };
        if !root.values.is_empty() {
            let chart = root
                .paths
                .first()
                .map(|path| paths::join(self.top, &path.text));
            for file in &root.values {
                // A flag may name a file anywhere. Without a `path`, no directory is known to be safe.
                let real = paths::real(&paths::join(
                    chart.as_deref().unwrap_or(self.top),
                    &file.text,
                ));
                if !git::is_content(&real, self.top) || file.text.contains(['$', ':']) {
                    return Err(outside(file)
                        .help("write it from the chart's directory")
                        .into());
                }
            }
            let files = SettingValue::List(root.values.iter().map(|it| it.text.clone()).collect());
            let span = Some(root.values[0].span.clone());
            source
                .overrides
                .flags
                .insert(Setting::HelmValueFiles, files, span);
        }
        if root.applications.is_empty() {
            return Ok(vec![source]);
        }
        let with_application = |path| AppSource {
            definition: Definition::ApplicationFile {
                path,
                source_position: None,
            },
            ..source.clone()
        };
        Ok(self
            .paths(&root.applications)?
            .into_iter()
            .map(with_application)
            .collect())
    }
}

/// The real path of an entry of `repos`. It may be in the repository, or in a directory beside it
/// that is not hidden.
pub fn other_checkout(written: &Written, top: &Path) -> Fallible<PathBuf> {
    let real = paths::real(&paths::join(top, &written.text));
    let beside = top
        .parent()
        .and_then(|parent| real.strip_prefix(parent).ok());
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let is_beside =
        beside.is_some_and(|path| path.iter().next().is_some() && !path.iter().any(is_hidden));
    if !git::is_content(&real, top) && (!is_beside || top.parent() == Some(Path::new("/"))) {
        let help = "check it out beside this repository, or give it with `--repo URL=PATH`";
        return Err(outside(written).help(help).into());
    }
    if !real.is_dir() {
        let finding = Finding::error(
            Code::Unreadable,
            format!("`{}` is no directory", written.text),
        )
        .at(written.span.clone())
        .help("check that repository out there, or take it off `repos` to have it fetched");
        return Err(finding.into());
    }
    Ok(real)
}

fn outside(path: &Written) -> Finding {
    let message = format!("`{}` lies outside the repository", path.text);
    Finding::error(Code::OutsideRepository, message).at(path.span.clone())
}
