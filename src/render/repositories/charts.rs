//! Fetches a chart from a Helm repository or a registry, with `helm pull`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use serde_json::{Value as Json, json};

use super::registry::{Artifact, Network};
use super::url::{self, Cause};
use crate::argocd::version;
use crate::limits;
use crate::render::context::GapKind;
use crate::render::files;
use crate::render::helm_repositories::{self, helm_command};
use crate::system::cache::{Cache, Memo, digest};
use crate::system::cleanup::TempDir;
use crate::system::environment::Purpose;
use crate::system::program::{self, Limits};
use crate::yaml::find_ignoring_case;

/// What the one repository of a list of ours is called.
const ALIAS: &str = "source";

#[derive(Clone, Copy)]
pub struct Chart<'a> {
    /// A URL, an alias that Helm knows, or a registry, which may lack its `oci://`.
    pub repository: &'a str,
    pub name: &'a str,
    /// A version, a range or a digest. Empty is the latest.
    pub version: &'a str,
    pub named_by: NamedBy,
}

/// Where a chart is named, which decides what its version means in a registry.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum NamedBy {
    /// A dependency or one of `helmCharts`. In a range, Helm sees only tags such as `1.2.3`.
    #[strum(serialize = "chart")]
    Helm,
    /// The `chart` of a source. In a range, Argo CD also sees `v1.2.3` and `1.2`.
    SourceChart,
    /// A source's `oci://` URL, whose revision may also be any tag.
    SourceUrl,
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
        // An exact version is the same chart, whoever names it.
        let named_by = match self.is_pinned() || self.registry().is_none() {
            true => NamedBy::Helm,
            false => self.named_by,
        };
        digest(&[named_by.into(), repository, self.name, self.version])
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
    /// By the URL or the alias of the repository.
    indexes: Memo<Result<Arc<Index>, Cause>>,
}

/// The index of a repository, in a directory of its own.
struct Index {
    directory: TempDir,
    /// What the user's list of repositories calls it. Helm then reads that list itself, so no
    /// password of it is copied. One that is not in it gets a list of ours.
    known_as: Option<String>,
}

impl Index {
    fn name(&self) -> &str {
        self.known_as.as_deref().unwrap_or(ALIAS)
    }

    fn list(&self) -> PathBuf {
        self.directory.path().join("repositories.yaml")
    }

    fn give_to(&self, helm: &mut Command) {
        helm.env("HELM_REPOSITORY_CACHE", self.directory.path());
        if self.known_as.is_none() {
            helm.env("HELM_REPOSITORY_CONFIG", self.list());
        }
    }
}

impl Charts {
    pub fn fetch(&self, chart: Chart, network: &Network, cache: &Cache) -> Result<PathBuf, Cause> {
        let work = cache.work_directory()?;
        let mut pull = helm_command(work.path(), work.path(), Purpose::Fetch);
        pull.args(["pull", "--untar", "--untardir=unpacked"])
            .env("TMPDIR", work.path());
        let repository = chart.repository.trim_end_matches('/');
        let mut version = chart.version.to_owned();
        let mut reference = chart.name.to_owned();
        if let Some(registry) = chart.registry() {
            reference = format!("oci://{registry}/{}", chart.name);
            let mut artifact = Artifact::new(registry, chart.name, network, work.path());
            if artifact.is_on_this_machine() {
                pull.arg("--plain-http");
            }
            if chart.named_by != NamedBy::Helm && !chart.is_pinned() && !version.is_empty() {
                let may_be_any_tag = chart.named_by == NamedBy::SourceUrl;
                version = artifact.resolve(chart.version, may_be_any_tag)?;
            }
        } else if url::without_credentials(repository) != repository {
            // A list of repositories would put the URL's password into the cache.
            pull.arg(format!("--repo={repository}"));
        } else {
            let fetch_index = || self.fetch_index(repository, cache).map(Arc::new);
            let index = self.indexes.get(repository, fetch_index)?;
            index.give_to(&mut pull);
            reference = format!("{}/{}", index.name(), chart.name);
        }
        let is_digest = version.starts_with("sha256:");
        if is_digest {
            reference = format!("{reference}@{version}");
        } else if !version.is_empty() {
            pull.arg(format!("--version={version}"));
        }
        let limits = Limits::download(work.path(), limits::CHART_BYTES);
        program::run(pull.args(["--", &reference]), limits)?;

        let (directory, own_version) = find_unpacked(&work.path().join("unpacked"))
            .ok_or_else(|| Cause::Failed("it holds no chart".to_owned()))?;
        // A tag such as `latest` may come to mean other files with the same version.
        let version = if is_digest { &version } else { &own_version };
        Ok(cache.keep(&Chart { version, ..chart }.id(), &directory)?)
    }

    fn fetch_index(&self, repository: &str, cache: &Cache) -> Result<Index, Cause> {
        let directory = cache.work_directory()?;
        let work = &directory.path().to_owned();
        let known = self
            .known
            .get_or_init(|| helm_repositories::read(work, work));
        let entry = helm_repositories::find(known, repository);
        let known_as = entry.and_then(|entry| Some(entry["name"].as_str()?.to_owned()));
        let index = Index {
            directory,
            known_as,
        };
        if index.known_as.is_none() {
            if !repository.contains("://") {
                return Err(Cause::Failed("Helm knows no such repository".to_owned()));
            }
            let entry = json!({"name": ALIAS, "url": repository});
            let list = json!({"apiVersion": "v1", "repositories": [entry]});
            fs::write(index.list(), files::write_yaml(&list))?;
        }

        let mut update = helm_command(work, work, Purpose::Fetch);
        index.give_to(update.args(["repo", "update", "--", index.name()]));
        let limits = Limits::download(work, limits::CHART_BYTES);
        let updated = program::run(&mut update, limits).map_err(Cause::from);
        // Helm 3 succeeds even without an index.
        if !work.join(format!("{}-index.yaml", index.name())).is_file() {
            return Err(match updated {
                Err(cause) if !cause.to_string().contains("failed to update") => cause,
                _ => Cause::Failed("Helm can't get the repository's index".to_owned()),
            });
        }
        Ok(index)
    }
}

/// The chart in a directory, with its version.
fn find_unpacked(parent: &Path) -> Option<(PathBuf, String)> {
    for entry in fs::read_dir(parent).ok()?.flatten() {
        if let Ok(bytes) = fs::read(entry.path().join("Chart.yaml")) {
            let document = files::parse_yaml(String::new(), bytes).ok()?.pop()?;
            let version = find_ignoring_case(document.root(), "version")
                .pop()?
                .text()?;
            return Some((entry.path(), version.to_owned()));
        }
    }
    None
}
