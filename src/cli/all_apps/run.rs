//! A run of `--all-apps`: its roots and checkouts, and a walk of them with a progress bar.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::app_deps::AppsFile;
use crate::cli::process;
use crate::finding::{Fallible, Finding};
use crate::limits;
use crate::render::{self, AppSource, RenderRequest, Repositories, RepositoryOptions, SourceMap};
use crate::repo::{self, AllApps, Compared, Environment, Observer, RenderId, Reuse, Roots, Tree};
use crate::system::{cleanup, environment, git};
use crate::waves::Outcome;

#[derive(Clone)]
pub struct Run {
    /// The request for the first root that the user gave, or else for the working directory. Its
    /// settings hold for the whole run.
    pub request: RenderRequest,
    pub roots: Roots,
    pub has_listed_roots: bool,
    /// The user named no root, so a run that reads no app must not pass.
    pub needs_an_app: bool,
    /// The URL of each repository that is here, and its real path. Earlier entries win.
    pub checkouts: Vec<(String, PathBuf)>,
    pub declarations: Option<PathBuf>,
    pub skip_apps: Vec<String>,
    /// The absolute path at which the repository's settings file was looked for.
    pub settings_file: Option<PathBuf>,
    /// Why no walk can start.
    pub error: Option<Finding>,
    cache: Option<PathBuf>,
    offline: bool,
}

/// Sees the outcomes of a render before they are dropped.
pub type Inspector<'a> = dyn Fn(RenderId, &[Outcome], &[SourceMap]) + Sync + 'a;

/// Says what to keep of a render that has touched these paths.
pub type Keeper<'a> = dyn Fn(&BTreeSet<PathBuf>) -> Compared + Sync + 'a;

/// What a command wants of a walk, besides the tree.
#[derive(Default)]
pub struct WalkOptions<'a> {
    pub keep: Option<&'a Keeper<'a>>,
    /// A lower limit than the usual one.
    pub most_apps: Option<usize>,
    pub reuse: Option<Reuse<'a>>,
    pub inspect: Option<&'a Inspector<'a>>,
}

impl Run {
    /// A run with the request as its one root, and no checkouts yet.
    pub fn new(request: RenderRequest, offline: bool) -> Self {
        environment::restrict(env::vars_os().collect(), offline);
        cleanup::remove_abandoned(&request.operator.temp_dir);
        Self {
            cache: cache_directory().map(|path| request.checkout.absolute(&path)),
            roots: Roots::Given(vec![Environment {
                roots: vec![request.source.clone()],
                ..Environment::default()
            }]),
            request,
            has_listed_roots: false,
            needs_an_app: false,
            checkouts: Vec::new(),
            declarations: None,
            skip_apps: Vec::new(),
            settings_file: None,
            error: None,
            offline,
        }
    }

    /// Adds the work trees that hold the roots and the working directory, by their remotes, and then
    /// the repositories that the roots' Applications name.
    pub fn add_own_checkouts(&mut self) {
        let checkout = &self.request.checkout;
        let sources: Vec<&AppSource> = match &self.roots {
            Roots::Given(environments) => environments.iter().flat_map(|it| &it.roots).collect(),
            Roots::Unknown(_) => Vec::new(),
        };
        let files = Vec::from_iter(sources.iter().filter_map(|it| it.application_file()));
        let paths = sources
            .iter()
            .flat_map(|it| &it.paths)
            .map(PathBuf::as_path);
        let mut tops: Vec<PathBuf> = Vec::new();
        for path in paths.chain(files.iter().copied()).chain([Path::new(".")]) {
            let real = checkout.real(path);
            let top = git::work_tree(&real).map(Path::to_owned);
            tops.extend(top.filter(|top| !tops.contains(top)));
        }
        let mut own = Vec::new();
        for top in &tops {
            own.extend(git::remotes(top).into_iter().map(|url| (url, top.clone())));
        }
        for file in files {
            own.extend(repo::root_repositories(file, checkout));
        }
        if let Roots::Unknown(query) = &self.roots {
            let top = tops.first().map_or(checkout.directory(), PathBuf::as_path);
            let known = self.checkouts.iter().chain(&own);
            let remotes = Vec::from_iter(known.map(|(url, _)| url.as_str()));
            let urls = query.candidates.own_repositories(top, &remotes);
            own.extend(urls.into_iter().map(|url| (url, top.to_owned())));
        }
        self.checkouts.extend(own);
    }

    pub fn load(&self) -> AllApps {
        repo::load(self.walk(WalkOptions::default()))
    }

    pub fn walk(&self, options: WalkOptions) -> Tree {
        process::clean_up_on_termination();
        let mut tree = self
            .try_walk(options)
            .unwrap_or_else(|error| Tree::failed(*error));
        let files = self.declarations.iter().chain(&self.settings_file);
        tree.touched
            .extend(files.map(|file| self.request.checkout.real(file)));
        tree
    }

    fn try_walk(&self, options: WalkOptions) -> Fallible<Tree> {
        if let Some(error) = &self.error {
            return Err(error.clone().into());
        }
        let RenderRequest {
            checkout,
            source,
            operator,
        } = &self.request;
        let given_files = self.read_declarations()?;
        let repositories = Repositories::new(RepositoryOptions {
            local: self.checkouts.clone(),
            cache: self.cache.clone(),
            offline: self.offline,
            network: process::network(),
            working_directory: checkout.directory().to_owned(),
        });
        let mut tree = repo::walk(repo::Request {
            checkout,
            roots: &self.roots,
            source,
            operator,
            repositories: &repositories,
            skip_apps: &self.skip_apps,
            needs_an_app: self.needs_an_app,
            most_apps: options.most_apps.unwrap_or(limits::APPS),
            reuse: options.reuse,
            observer: &Follower {
                progress: Progress::new(),
                options,
            },
        });
        if !given_files.is_empty() {
            tree.need_one_environment("`--declarations`")?;
        }
        tree.given_files = given_files;
        Ok(tree)
    }

    fn read_declarations(&self) -> Fallible<Vec<AppsFile>> {
        let Some(file) = &self.declarations else {
            return Ok(Vec::new());
        };
        let input = render::read_stream(file, &self.request.checkout)?;
        repo::read_declarations(&input.name, input.bytes)
    }
}

struct Follower<'a> {
    progress: Progress,
    options: WalkOptions<'a>,
}

impl Observer for Follower<'_> {
    fn compared(&self, touched: &BTreeSet<PathBuf>) -> Compared {
        self.options
            .keep
            .map_or(Compared::Nothing, |keep| keep(touched))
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

struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("Rendering apps {wide_bar} {pos}/{len}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(0).with_style(style))
    }

    /// The total grows as parents show their children.
    pub fn add(&self, count: usize) {
        self.0.inc_length(count as u64);
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
