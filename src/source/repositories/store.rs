//! Decides where each thing comes from, once a run.

use std::path::{Path, PathBuf};

use super::charts::{Chart, Charts};
use super::error::{Cause, FetchError};
use super::git::Git;
use super::{download, url};
use crate::system::cache::{Cache, Memo, digest};
use crate::system::git::is_commit;
use crate::system::paths;

pub struct RepositoryOptions {
    /// URLs, each with the absolute path of a checkout that stands for it at every revision.
    /// Earlier entries win.
    pub local: Vec<(String, PathBuf)>,
    /// Where fetched repositories and charts are kept. Without one they go to a temporary
    /// directory.
    pub cache: Option<PathBuf>,
    pub offline: bool,
    /// Messages name the files below this directory relative to it.
    pub working_directory: PathBuf,
}

/// The source of all remote files in a run, shared by its threads. What was fetched without a cache
/// is removed when this is dropped.
pub struct Repositories {
    /// The local checkouts, by the identity of their URLs. The paths are real.
    local: Vec<(String, PathBuf)>,
    offline: bool,
    working_directory: PathBuf,
    found: Memo<Result<PathBuf, FetchError>>,
    git: Git,
    charts: Charts,
    cache: Cache,
}

/// Something to fetch.
struct Wanted {
    /// What messages call it.
    subject: String,
    /// What the cache calls it.
    name: String,
    /// Whether it can't change, so that a server is asked for it only once.
    is_pinned: bool,
}

impl Repositories {
    pub fn new(options: RepositoryOptions) -> Self {
        let local = options
            .local
            .iter()
            .map(|(url, path)| (url::identity(url), paths::real(path)))
            .collect();
        Self {
            local,
            offline: options.offline,
            working_directory: paths::real(&options.working_directory),
            found: Memo::default(),
            git: Git::default(),
            charts: Charts::default(),
            cache: Cache::new(options.cache.as_deref()),
        }
    }

    /// The real path of a repository's files: local, else cached or fetched with git.
    pub fn checkout(&self, url: &str, revision: &str) -> Result<PathBuf, FetchError> {
        self.checkout_tagged(url, revision, "")
    }

    /// Like `checkout`, for a source with a `tagPrefix`.
    pub fn checkout_tagged(
        &self,
        url: &str,
        revision: &str,
        tag_prefix: &str,
    ) -> Result<PathBuf, FetchError> {
        let url = url.trim();
        let identity = url::identity(url);
        if let Some((_, path)) = self.local.iter().find(|(known, _)| *known == identity) {
            return Ok(path.clone());
        }
        let revision = if revision.is_empty() {
            "HEAD"
        } else {
            revision
        };
        let wanted = Wanted {
            subject: format!("repository {url} at {revision}"),
            name: digest(&["git", &identity, revision, tag_prefix]),
            is_pinned: is_commit(revision),
        };
        self.find(&wanted, || {
            self.git.fetch(url, revision, tag_prefix, &self.cache)
        })
    }

    /// The directory of a chart, unpacked.
    pub fn chart(&self, chart: Chart) -> Result<PathBuf, FetchError> {
        let wanted = Wanted {
            subject: chart.to_string(),
            name: chart.id(),
            is_pinned: chart.is_pinned(),
        };
        if wanted.is_pinned
            && let Some(entry) = self.cache.entry(&wanted.name)
        {
            return Ok(entry);
        }
        self.find(&wanted, || self.charts.fetch(chart, &self.cache))
    }

    /// A file with the manifests at a URL.
    pub fn manifests(&self, url: &str) -> Result<PathBuf, FetchError> {
        let wanted = Wanted {
            subject: format!("file {url}"),
            name: digest(&["file", url]),
            is_pinned: false,
        };
        self.find(&wanted, || download::fetch(url, &self.cache))
    }

    pub fn is_offline(&self) -> bool {
        self.offline
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// Whether a real path is not in a checkout of the user's.
    pub fn was_fetched(&self, path: &Path) -> bool {
        self.cache.holds(path)
    }

    fn find(
        &self,
        wanted: &Wanted,
        fetch: impl FnOnce() -> Result<PathBuf, Cause>,
    ) -> Result<PathBuf, FetchError> {
        self.found.get(&wanted.name, || {
            let cached = self.cache.recall(&wanted.name);
            if self.offline || wanted.is_pinned && cached.is_some() {
                return cached.ok_or_else(|| FetchError::new(&wanted.subject, Cause::Offline));
            }
            tracing::info!("fetching {}", url::without_credentials(&wanted.subject));
            let error = match fetch() {
                Ok(entry) => {
                    // If this fails, the next run merely asks again.
                    self.cache.remember(&wanted.name, &entry).ok();
                    return Ok(entry);
                }
                Err(cause) => FetchError::new(&wanted.subject, cause),
            };
            if cached.is_some() {
                tracing::warn!("{error}; using the copy in the cache");
            }
            cached.ok_or(error)
        })
    }
}
