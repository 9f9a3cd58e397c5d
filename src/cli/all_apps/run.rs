//! What the flags and the environment say about a walk of all apps.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::progress::Progress;
use crate::app::Outcome;
use crate::apps::{self, AllApps, AppDefinition, Compared, Observer, Render, RenderId, Tree};
use crate::cli::signals;
use crate::diff::NewSide;
use crate::finding::Finding;
use crate::source::{RenderRequest, Repositories, RepositoryOptions, SourceMap};
use crate::system::git;

#[derive(Clone)]
pub struct Run {
    /// The request that renders the root app.
    pub request: RenderRequest,
    /// The URL of each repository that is here, and its real path. Earlier entries win.
    pub checkouts: Vec<(String, PathBuf)>,
    pub cluster_files: Vec<PathBuf>,
    cache: Option<PathBuf>,
    offline: bool,
}

/// Sees the outcomes of a render before they are dropped.
pub type Inspector<'a> = dyn Fn(RenderId, &[Outcome], &[SourceMap]) + Sync + 'a;

/// What a command wants of a walk, besides the tree.
#[derive(Default)]
pub struct WalkOptions<'a> {
    pub compared: Compared,
    /// For a walk of an older revision.
    pub new_side: Option<&'a NewSide<'a>>,
    pub inspect: Option<&'a Inspector<'a>>,
}

impl Run {
    pub fn new(
        request: RenderRequest,
        repos: &[(String, PathBuf)],
        cluster_files: Vec<PathBuf>,
        offline: bool,
    ) -> Self {
        let mut checkouts = Vec::new();
        for (url, path) in repos {
            checkouts.push((url.clone(), request.checkout.real(path)));
        }
        checkouts.extend(own_checkouts(&request));

        Self {
            cache: cache_directory().map(|path| request.checkout.absolute(&path)),
            request,
            checkouts,
            cluster_files,
            offline,
        }
    }

    pub fn load(&self) -> AllApps {
        apps::load(self.walk(WalkOptions::default()))
    }

    pub fn walk(&self, options: WalkOptions) -> Tree {
        signals::clean_up_on_termination();
        let RenderRequest {
            checkout,
            source,
            operator,
        } = &self.request;
        let mut clusters = Vec::new();
        for file in &self.cluster_files {
            match apps::read_clusters(file, checkout) {
                Ok(more) => clusters.extend(more),
                Err(error) => return self.failed(*error),
            }
        }
        let repositories = Repositories::new(RepositoryOptions {
            local: self.checkouts.clone(),
            cache: self.cache.clone(),
            offline: self.offline,
            working_directory: checkout.directory().to_owned(),
        });
        let mut tree = apps::walk(apps::Request {
            checkout,
            source,
            operator,
            repositories: &repositories,
            clusters: &clusters,
            compared: options.compared,
            observer: &Follower {
                progress: Progress::new(),
                options,
            },
        });
        tree.touched.extend(self.real_cluster_files());
        tree
    }

    fn failed(&self, error: Finding) -> Tree {
        Tree {
            findings: vec![(None, error)],
            touched: self.real_cluster_files().collect(),
            ..Tree::default()
        }
    }

    fn real_cluster_files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.cluster_files.iter();
        files.map(|file| self.request.checkout.real(file))
    }
}

struct Follower<'a> {
    progress: Progress,
    options: WalkOptions<'a>,
}

impl Observer for Follower<'_> {
    fn known_render(&self, spec: &AppDefinition) -> Option<Arc<Render>> {
        self.options.new_side?.same_render(spec)
    }

    fn queued(&self, count: usize) {
        self.progress.add(count);
    }

    fn rendered(&self, id: RenderId, outcomes: &[Outcome], source_maps: &[SourceMap]) {
        if let Some(inspect) = self.options.inspect {
            inspect(id, outcomes, source_maps);
        }
        self.progress.advance();
    }
}

/// The work trees that hold the root and the working directory, by their remotes, and then the
/// repositories that the root's Applications name.
fn own_checkouts(request: &RenderRequest) -> Vec<(String, PathBuf)> {
    let checkout = &request.checkout;
    let root_file = request.source.application_file();
    let paths = request.source.paths.iter().map(PathBuf::as_path);
    let mut tops: Vec<PathBuf> = Vec::new();
    for path in paths.chain(root_file).chain([Path::new(".")]) {
        let real = checkout.real(path);
        let top = git::work_tree(&real).map(Path::to_owned);
        tops.extend(top.filter(|top| !tops.contains(top)));
    }
    let mut checkouts = Vec::new();
    for top in tops {
        checkouts.extend(git::remotes(&top).into_iter().map(|url| (url, top.clone())));
    }
    checkouts.extend(
        root_file
            .into_iter()
            .flat_map(|file| apps::root_repositories(file, checkout)),
    );
    checkouts
}

fn cache_directory() -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    if let Some(own) = variable("ARGOCD_DAG_CACHE") {
        return Some(own);
    }
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    Some(caches?.join("argocd-dag"))
}
