//! Fetches a chart from a Helm repository or an OCI registry, and unpacks it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use serde_json::{Value as Json, json};

use super::error::Cause;
use super::url;
use crate::argocd::version;
use crate::source::gap::GapKind;
use crate::source::helm_repositories::{self, helm_command};
use crate::source::yaml;
use crate::system::cache::{Cache, Memo, digest};
use crate::system::cleanup::TempDir;
use crate::system::program::{self, Limits};

/// What the one repository of each list of ours is called.
const ALIAS: &str = "source";

#[derive(Clone, Copy)]
pub struct Chart<'a> {
    /// A URL, an alias that Helm knows, or a registry, which may lack its `oci://`.
    pub repository: &'a str,
    pub name: &'a str,
    /// A version, a range or a digest. Empty is the latest.
    pub version: &'a str,
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "chart {}", self.name)?;
        if !self.version.is_empty() {
            write!(f, " {}", self.version)?;
        }
        write!(f, " from {}", url::without_credentials(self.repository))
    }
}

impl Chart<'_> {
    pub fn gap_kind(self, release: Option<&str>, namespace: Option<&str>) -> GapKind {
        GapKind::Chart {
            name: self.name.to_owned(),
            repository: url::without_credentials(self.repository),
            release: release.map(str::to_owned),
            namespace: namespace.map(str::to_owned),
        }
    }

    pub fn is_pinned(self) -> bool {
        version::is_exact(self.version) || self.version.starts_with("sha256:")
    }

    pub fn id(self) -> String {
        let repository = self.registry().unwrap_or(self.repository);
        let repository = repository.trim_end_matches('/');
        digest(&["chart", repository, self.name, self.version])
    }

    /// The host and path, if it is in a registry.
    fn registry(&self) -> Option<&str> {
        let repository = self.repository.trim_end_matches('/');
        if let Some(rest) = repository.strip_prefix("oci://") {
            return Some(rest);
        }
        let is_other = repository.contains("://") || helm_repositories::alias(repository).is_some();
        (!is_other).then_some(repository)
    }
}

#[derive(Default)]
pub struct Charts {
    /// The entries of Helm's own list of repositories, which have the user's credentials.
    known: OnceLock<Vec<Json>>,
    /// For each repository, a directory with its index.
    indexes: Memo<Result<Arc<TempDir>, Cause>>,
}

impl Charts {
    pub fn fetch(&self, chart: Chart, cache: &Cache) -> Result<PathBuf, Cause> {
        let work = cache.work_directory()?;
        let mut pull = helm_command(work.path(), work.path());
        pull.args(["pull", "--untar", "--untardir=unpacked"]);
        let mut reference = format!("{ALIAS}/{}", chart.name);
        if let Some(registry) = chart.registry() {
            reference = format!("oci://{registry}/{}", chart.name);
            // Like container tools, use plain HTTP for a registry on this machine.
            if let Some("localhost" | "127.0.0.1") = registry.split([':', '/']).next() {
                pull.arg("--plain-http");
            }
        } else {
            let repository = chart.repository.trim_end_matches('/');
            let index = self
                .indexes
                .get(repository, || self.fetch_index(repository, cache))?;
            use_index(&mut pull, index.path());
        }
        if chart.version.starts_with("sha256:") {
            reference = format!("{reference}@{}", chart.version);
        } else if !chart.version.is_empty() {
            pull.arg(format!("--version={}", chart.version));
        }
        program::run(pull.args(["--", &reference]), Limits::DOWNLOAD)?;

        let (directory, version) = find_unpacked(&work.path().join("unpacked"))
            .ok_or_else(|| Cause::Failed("it holds no chart".to_owned()))?;
        let version = &version;
        Ok(cache.keep(&Chart { version, ..chart }.id(), &directory)?)
    }

    fn fetch_index(&self, repository: &str, cache: &Cache) -> Result<Arc<TempDir>, Cause> {
        let work = cache.work_directory()?;
        let known = self
            .known
            .get_or_init(|| helm_repositories::read(work.path(), work.path()));
        let mut entry = match helm_repositories::find(known, repository) {
            Some(entry) => entry.clone(),
            None if repository.contains("://") => json!({"url": repository}),
            None => return Err(Cause::Failed("Helm knows no such repository".to_owned())),
        };
        entry["name"] = ALIAS.into();
        let config = json!({"apiVersion": "v1", "repositories": [entry]});
        fs::write(work.path().join("repositories.yaml"), yaml::write(&config))?;

        let mut update = helm_command(work.path(), work.path());
        use_index(update.args(["repo", "update"]), work.path());
        let updated = program::run(&mut update, Limits::DOWNLOAD).map_err(Cause::from);
        // Helm 3 succeeds even without an index.
        if !work.path().join(format!("{ALIAS}-index.yaml")).is_file() {
            return Err(match updated {
                Err(cause) if !cause.to_string().contains("failed to update") => cause,
                _ => Cause::Failed("Helm can't get the repository's index".to_owned()),
            });
        }
        Ok(Arc::new(work))
    }
}

fn use_index(helm: &mut Command, index: &Path) {
    helm.env("HELM_REPOSITORY_CONFIG", index.join("repositories.yaml"))
        .env("HELM_REPOSITORY_CACHE", index);
}

/// The chart in a directory, with its version.
fn find_unpacked(parent: &Path) -> Option<(PathBuf, String)> {
    for entry in fs::read_dir(parent).ok()?.flatten() {
        if let Ok(bytes) = fs::read(entry.path().join("Chart.yaml")) {
            let document = yaml::parse(String::new(), bytes).ok()?.pop()?;
            let version = document.root().text_at("version")?;
            return Some((entry.path(), version.to_owned()));
        }
    }
    None
}
