//! Decides once a run where each repository, chart and file comes from, and fetches it into the
//! cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::charts::{Chart, Charts};
use super::registry::Network;
use super::url::{self, Cause, FetchError};
use crate::argocd::version;
use crate::system::cache::{Cache, Memo, digest};
use crate::system::git::{self, Refs, is_commit, is_hexadecimal};
use crate::system::http::{self, Proxies};
use crate::system::paths;

pub struct RepositoryOptions {
    /// URLs, each with the absolute path of a checkout that stands for it at every revision.
    /// Earlier entries win.
    pub local: Vec<(String, PathBuf)>,
    /// Where fetched repositories and charts are kept. Without one they go to a temporary
    /// directory.
    pub cache: Option<PathBuf>,
    pub offline: bool,
    pub network: Network,
    /// Messages name the files below this directory relative to it.
    pub working_directory: PathBuf,
}

/// The source of all remote files in a run, shared by its threads. What was fetched without a cache
/// is removed when this is dropped.
pub struct Repositories {
    /// The local checkouts, by the identity of their URLs. The paths are real.
    local: Vec<(String, PathBuf)>,
    offline: bool,
    network: Network,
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
            network: options.network,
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

    /// The real path of the checkout that stands for a repository, if one does.
    pub fn local(&self, url: &str) -> Option<&Path> {
        let identity = url::identity(url.trim());
        let found = self.local.iter().find(|(known, _)| *known == identity);
        found.map(|(_, path)| path.as_path())
    }

    /// Like `checkout`, for a source with a `tagPrefix`.
    pub fn checkout_tagged(
        &self,
        url: &str,
        revision: &str,
        tag_prefix: &str,
    ) -> Result<PathBuf, FetchError> {
        let url = url.trim();
        if let Some(path) = self.local(url) {
            return Ok(path.to_owned());
        }
        let identity = url::identity(url);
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
        self.find(&wanted, || {
            self.charts.fetch(chart, &self.network, &self.cache)
        })
    }

    /// The file at an HTTP URL.
    pub fn file(&self, url: &str) -> Result<PathBuf, FetchError> {
        let wanted = Wanted {
            subject: format!("file {url}"),
            name: digest(&["download", url]),
            is_pinned: false,
        };
        let entry = self.find(&wanted, || {
            download(url, &self.network.proxies, &self.cache)
        })?;
        Ok(entry.join(DOWNLOADED))
    }

    pub fn is_offline(&self) -> bool {
        self.offline
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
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

#[derive(Default)]
struct Git {
    refs: Memo<Result<Arc<Refs>, Cause>>,
    commits: Memo<Result<PathBuf, Cause>>,
}

impl Git {
    /// With a `tag_prefix`, a version or range is about the tags that start so.
    pub fn fetch(
        &self,
        url: &str,
        revision: &str,
        tag_prefix: &str,
        cache: &Cache,
    ) -> Result<PathBuf, Cause> {
        if is_commit(revision) {
            return self.fetch_commit(url, revision, revision, cache);
        }
        let refs = self.refs.get(url, || list_refs(url, cache))?;
        match find_ref(&refs, revision, tag_prefix) {
            Some((name, commit)) => self.fetch_commit(url, name, commit, cache),
            None if revision.len() >= 7 && is_hexadecimal(revision) => {
                self.fetch_commit(url, revision, revision, cache)
            }
            None => Err(Cause::Failed("it has no such branch or tag".to_owned())),
        }
    }

    fn fetch_commit(
        &self,
        url: &str,
        name: &str,
        commit: &str,
        cache: &Cache,
    ) -> Result<PathBuf, Cause> {
        let id = digest(&["commit", &url::identity(url), commit]);
        self.commits.get(&id, || {
            if let Some(entry) = cache.entry(&id) {
                return Ok(entry);
            }
            let work = cache.work_directory()?;
            let tree = work.path().join("tree");
            fs::create_dir(&tree)?;
            if !git::check_out(url, name, commit, &tree)? {
                return Err(Cause::Failed("it has no such commit".to_owned()));
            }
            // `.git` holds the URL with its credentials, and no render reads it.
            fs::remove_dir_all(tree.join(".git"))?;
            Ok(cache.keep(&id, &tree)?)
        })
    }
}

fn list_refs(url: &str, cache: &Cache) -> Result<Arc<Refs>, Cause> {
    let work = cache.work_directory()?;
    Ok(Arc::new(git::list_refs(url, work.path())?))
}

fn find_ref<'a>(refs: &'a Refs, revision: &str, tag_prefix: &str) -> Option<(&'a str, &'a str)> {
    let tag_start = format!("refs/tags/{tag_prefix}");
    let tags = refs.keys().filter_map(|name| name.strip_prefix(&tag_start));
    let tag = version::highest_tag(revision, tags).unwrap_or(revision);
    let names = [
        revision.to_owned(),
        format!("refs/heads/{revision}"),
        format!("{tag_start}{tag}"),
    ];
    let (name, commit) = names.iter().find_map(|name| refs.get_key_value(name))?;
    Some((name, commit))
}

/// The name of the one file in the entry of a download.
const DOWNLOADED: &str = "file";

fn download(url: &str, proxies: &Proxies, cache: &Cache) -> Result<PathBuf, Cause> {
    let bytes = http::get(&http::client(url, proxies, None)?, url)?;
    let work = cache.work_directory()?;
    let entry = work.path().join("entry");
    fs::create_dir(&entry)?;
    fs::write(entry.join(DOWNLOADED), &bytes)?;
    Ok(cache.keep(&digest(&[b"download".as_slice(), &bytes]), &entry)?)
}
