//! Decides once a run where each repository, chart and file comes from, and fetches it into the
//! cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use serde_json::{Value as Json, json};

use super::url::{self, Cause, FetchError};
use crate::argocd::version::{self, VersionRange};
use crate::render::context::GapKind;
use crate::render::files;
use crate::render::helm_repositories::{self, helm_command};
use crate::system::cache::{Cache, Memo, digest};
use crate::system::cleanup::TempDir;
use crate::system::git::{self, Refs, is_commit, is_hexadecimal};
use crate::system::paths;
use crate::system::program::{self, Limits};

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
        self.find(&wanted, || download(url, &self.cache))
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
    let tag = highest_tag(revision, tags).unwrap_or(revision);
    let names = [
        revision.to_owned(),
        format!("refs/heads/{revision}"),
        format!("{tag_start}{tag}"),
    ];
    let (name, commit) = names.iter().find_map(|name| refs.get_key_value(name))?;
    Some((name, commit))
}

/// The highest tag in a version range. `None` if no tag is in it, or if the revision is no range:
/// Argo CD takes a single version, even a short one like `1.2`, for the name of a tag.
fn highest_tag<'a>(revision: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if version::parse(revision).is_some() {
        return None;
    }
    let range = VersionRange::parse(revision)?;
    let versions = tags.filter_map(|tag| Some((version::parse(tag)?, tag)));
    let (_, tag) = versions
        .filter(|(version, _)| range.contains(version))
        .max()?;
    Some(tag)
}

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
struct Charts {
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
        fs::write(
            work.path().join("repositories.yaml"),
            files::write_yaml(&config),
        )?;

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
            let document = files::parse_yaml(String::new(), bytes).ok()?.pop()?;
            let version = document.root().text_at("version")?;
            return Some((entry.path(), version.to_owned()));
        }
    }
    None
}

/// Fetches a file of manifests. Kustomize does the download, so that proxies and certificates work
/// as they do in its builds.
fn download(url: &str, cache: &Cache) -> Result<PathBuf, Cause> {
    let work = cache.work_directory()?;
    let kustomization = json!({"resources": [url], "sortOptions": {"order": "fifo"}});
    fs::write(
        work.path().join("kustomization.yaml"),
        files::write_yaml(&kustomization),
    )?;
    let mut build = program::command("kustomize");
    build
        .current_dir(work.path())
        .args(["build", "."])
        // If Kustomize finds no file at the URL, it would try to clone it.
        .env("GIT_ALLOW_PROTOCOL", "none");
    let output = program::run(&mut build, Limits::DOWNLOAD).map_err(|error| {
        let cause = Cause::from(error);
        // Kustomize's message may quote the file.
        if cause.to_string().contains("accumulating resources") {
            return Cause::Failed("Kustomize finds no manifests there".to_owned());
        }
        cause
    })?;
    let manifests = output.stdout;
    let file = work.path().join("manifests.yaml");
    fs::write(&file, &manifests)?;
    Ok(cache.keep(&digest(&[manifests]), &file)?)
}
