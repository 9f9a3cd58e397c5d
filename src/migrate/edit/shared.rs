//! Finds the files of an app that something else in its repository uses too. Without their waves,
//! that other app would lose its order.
//!
//! In doubt a file counts as shared, which only sends its declarations to the settings file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::appset::{self, Checkouts};
use crate::argocd::application::{Application, ApplicationManifest};
use crate::argocd::kinds::APPLICATION;
use crate::k8s::manifest::Object;
use crate::render::repositories::url;
use crate::render::{
    self, Checkout, Network, Overrides, RenderRequest, Repositories, RepositoryOptions,
    kustomization,
};
use crate::system::{git, paths};
use crate::{repo, yaml};

/// For each file or directory that is shared, a file that uses it. All paths are real.
pub type Shared = BTreeMap<PathBuf, PathBuf>;

/// A larger file is taken to define no app.
const MOST_BYTES: u64 = 8 << 20;
const EXTENSIONS: [&str; 6] = ["yaml", "yml", "json", "jsonnet", "libsonnet", "tpl"];

/// A path as a chart's values, a template, Jsonnet or a patch of an Application gives it.
static WRITTEN_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i:path)["']?\s*:\s*(?:["']?/spec/source\S*\s+value:\s*)?["']?([\w./-]+)"#;
    Regex::new(pattern).expect("a built-in pattern is valid")
});

/// What may use an app's files in one repository. It is listed once, for all its apps.
pub struct Users {
    top: PathBuf,
    /// By the real path of a file or directory, the kustomizations that name it.
    kustomizations: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Each link, with the real path that it leads to.
    links: Vec<(PathBuf, PathBuf)>,
    /// The files that may define apps.
    manifests: Vec<PathBuf>,
}

/// The directory in which to look for other apps: the git work tree, or else the working directory
/// if that holds the app, or else the app's parent.
pub fn repository<'a>(checkout: &'a Checkout, app: &'a Path) -> &'a Path {
    let directory = checkout.directory();
    match git::work_tree(app) {
        Some(work_tree) => work_tree,
        None if app.starts_with(directory) && directory.parent().is_some() => directory,
        None => app.parent().unwrap_or(app),
    }
}

/// All that is shared of the app at these real paths. `touched` is what its own render read.
pub fn of_app(request: &RenderRequest, roots: &[PathBuf], touched: &BTreeSet<PathBuf>) -> Shared {
    let checkout = &request.checkout;
    let tops: BTreeSet<&Path> = roots.iter().map(|it| repository(checkout, it)).collect();
    let mut shared = Shared::new();
    for top in tops {
        let users = Users::list(checkout, top);
        shared.extend(users.by_kustomizations(touched));
        let links = users
            .links
            .iter()
            .filter(|(link, _)| !touched.contains(link));
        shared.extend(links.map(|(link, target)| (target.clone(), link.clone())));
        shared.extend(users.by_applications(request, roots, touched));
    }
    shared.retain(|path, _| touched.contains(path) && roots.iter().any(|it| path.starts_with(it)));
    shared
}

impl Users {
    pub fn list(checkout: &Checkout, top: &Path) -> Self {
        let mut users = Self {
            top: top.to_owned(),
            kustomizations: BTreeMap::new(),
            links: Vec::new(),
            manifests: Vec::new(),
        };
        let entries = WalkDir::new(top).sort_by_file_name().into_iter();
        for entry in entries
            .filter_entry(|it| it.file_name() != ".git")
            .flatten()
        {
            let path = entry.path();
            if entry.path_is_symlink() {
                users.links.push((path.to_owned(), paths::real(path)));
            }
            let is_named = |name: &&str| entry.file_name() == *name;
            if kustomization::FILE_NAMES.iter().any(is_named) && path.is_file() {
                for used in kustomization::manifest_paths(path, checkout) {
                    users
                        .kustomizations
                        .entry(used)
                        .or_default()
                        .push(path.to_owned());
                }
            }
            let has_extension = |it: &&str| path.extension().is_some_and(|end| end == *it);
            if EXTENSIONS.iter().any(has_extension)
                && entry
                    .metadata()
                    .is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES)
            {
                users.manifests.push(path.to_owned());
            }
        }
        users
    }

    /// The parts of a render that a kustomization outside that render names.
    pub fn by_kustomizations(&self, touched: &BTreeSet<PathBuf>) -> Shared {
        let mut shared = Shared::new();
        for path in touched {
            let mut users = self.kustomizations.get(path).into_iter().flatten();
            let other = users.find(|user| !touched.contains(*user));
            shared.extend(other.map(|user| (path.clone(), user.clone())));
        }
        shared
    }

    /// The parts of a render that an Application or a set reads, other than the app's own.
    fn by_applications(
        &self,
        request: &RenderRequest,
        roots: &[PathBuf],
        touched: &BTreeSet<PathBuf>,
    ) -> Shared {
        let checkouts = Checkouts::new(|_, _| Ok(self.top.clone()));
        let own = own_application(request);
        let urls = own.as_ref().map(|own| self.urls(own));
        let mut found = Vec::new();
        for file in &self.manifests {
            let text = fs::read_to_string(file).unwrap_or_default();
            let mut definitions = Vec::new();
            if text.contains("argoproj.io/") {
                definitions = repo::read_roots(file, &request.checkout).unwrap_or_default();
            }
            // What a chart, Jsonnet or a patch makes of a file can't be told here.
            let mut is_understood = !definitions.is_empty() || touched.contains(file);
            let before = found.len();
            for object in &definitions {
                let (manifests, are_all) = applications(object, &checkouts);
                is_understood &= are_all;
                let readers = manifests.iter().filter_map(|manifest| {
                    self.user(request, file, manifest, urls.as_ref(), roots)
                });
                // One may be the app's own, and a second is enough.
                found.extend(readers.take(2));
            }
            if found.len() == before && !is_understood {
                found.extend(self.mentions(file, &text, roots));
            }
        }
        remove_own(&mut found, request, own.as_ref(), touched);
        let mut shared = Shared::new();
        for user in found {
            shared.extend(user.reads.into_iter().map(|path| (path, user.file.clone())));
        }
        shared
    }

    /// The identities of the URLs that this repository is known by.
    fn urls(&self, own: &Application) -> BTreeSet<String> {
        let mut urls = git::remotes(&self.top);
        let sources = own.spec.rendered_sources().iter();
        urls.extend(sources.filter_map(|it| it.repo_url().map(str::to_owned)));
        urls.iter().map(|it| url::identity(it)).collect()
    }

    /// `None` unless the app reads below the roots. Without `urls`, any source may be in this
    /// repository.
    fn user(
        &self,
        request: &RenderRequest,
        file: &Path,
        manifest: &Json,
        urls: Option<&BTreeSet<String>>,
        roots: &[PathBuf],
    ) -> Option<User> {
        let application = Application::read(manifest);
        let mut user = User::new(file, &application.key().name);
        let files_read = LazyCell::new(|| self.files_read(request, manifest, &application));
        for source in application.spec.rendered_sources() {
            let url = url::identity(source.repo_url().unwrap_or_default());
            // A URL that is a placeholder may come to be this repository's.
            let is_here = urls.is_none_or(|it| it.contains(&url) || url.contains(['$', '{']));
            let Some(path) = source.path().filter(|_| is_here && !source.is_downloaded()) else {
                continue;
            };
            let directory = paths::real(&paths::join(&self.top, path));
            if !is_worth_rendering(&directory, roots) {
                continue;
            }
            user.renders_root |= roots.iter().any(|root| directory_of(root) == directory);
            match &*files_read {
                Some(files) => user.reads.extend_from_slice(files),
                None => user.reads.push(directory),
            }
        }
        user.reads
            .retain(|path| roots.iter().any(|root| path.starts_with(root)));
        (!user.reads.is_empty()).then_some(user)
    }

    /// The files that an app reads if all its sources are in this repository. `None` if it can't be
    /// rendered.
    fn files_read(
        &self,
        request: &RenderRequest,
        manifest: &Json,
        application: &Application,
    ) -> Option<Vec<PathBuf>> {
        let sources = application.spec.rendered_sources().iter();
        let urls = sources.filter_map(|source| source.repo_url());
        let repositories = Repositories::new(RepositoryOptions {
            local: urls.map(|url| (url.to_owned(), self.top.clone())).collect(),
            cache: None,
            offline: true,
            network: Network::default(),
            working_directory: self.top.clone(),
        });
        let documents = yaml::read_whole(String::new(), manifest.to_string().into()).ok()?;
        let rendered = render::render_application(
            &ApplicationManifest::read(documents.first()?.root()).ok()?,
            &repositories,
            &request.operator,
            &request.source.environment,
            &Overrides::default(),
        );
        let files = rendered.touched.into_iter().filter(|path| path.is_file());
        rendered.error.is_none().then(|| files.collect())
    }

    /// One user for each time that a text gives a root as a `path`.
    fn mentions(&self, file: &Path, text: &str, roots: &[PathBuf]) -> Vec<User> {
        let mut users = Vec::new();
        for found in WRITTEN_PATH.captures_iter(text) {
            let directory = paths::join(&self.top, &found[1]);
            if directory != self.top && roots.contains(&directory) {
                let mut user = User::new(file, "");
                user.renders_root = true;
                user.reads.push(directory);
                users.push(user);
            }
        }
        users
    }
}

/// The Applications that an Application or a set stands for, and whether they are all that it leads
/// to. Inline values may make more, and so may a cluster that is not known.
fn applications(object: &Object, checkouts: &Checkouts) -> (Vec<Json>, bool) {
    if APPLICATION.matches(object.group(), object.kind()) {
        let manifest = object.root().to_json();
        let has_values = manifest["spec"].to_string().contains("\"helm\"");
        return (vec![manifest], !has_values);
    }
    let expansion = appset::expand(object.root(), &[], checkouts);
    let are_all = expansion.is_whole && !expansion.uses_clusters;
    (expansion.applications, are_all)
}

/// The Application that `--application` names.
fn own_application(request: &RenderRequest) -> Option<Application> {
    let objects = repo::read_roots(request.source.application_file()?, &request.checkout).ok()?;
    Some(Application::read(objects.first()?.root()))
}

/// An Application, an app of a set, or a mention of a path.
struct User {
    file: PathBuf,
    /// Empty for a mention.
    name: String,
    /// Whether it renders the app's own directory, so that it may be the app's own Application.
    renders_root: bool,
    reads: Vec<PathBuf>,
}

impl User {
    fn new(file: &Path, name: &str) -> Self {
        Self {
            file: file.to_owned(),
            name: name.to_owned(),
            renders_root: false,
            reads: Vec::new(),
        }
    }
}

fn directory_of(root: &Path) -> &Path {
    root.parent().filter(|_| root.is_file()).unwrap_or(root)
}

/// Whether a source's directory may lead to the roots. Kustomizations and links elsewhere are found
/// without a render, but Jsonnet may import any file.
fn is_worth_rendering(directory: &Path, roots: &[PathBuf]) -> bool {
    let mut entries = fs::read_dir(directory).into_iter().flatten().flatten();
    roots
        .iter()
        .any(|root| root.starts_with(directory) || directory.starts_with(root))
        || entries.any(|it| it.path().extension().is_some_and(|end| end == "jsonnet"))
}

/// Takes out the app's own Application, and the copy of it that the app itself holds.
fn remove_own(
    users: &mut Vec<User>,
    request: &RenderRequest,
    own: Option<&Application>,
    touched: &BTreeSet<PathBuf>,
) {
    let file = request.source.application_file();
    let file = file.map(|file| request.checkout.real(file));
    let name = own.map(|own| &own.key().name);

    // If its file is not in the repository, it is any one that could be it.
    let could_be_own = |user: &User| {
        user.renders_root && (user.name.is_empty() || name.is_none_or(|it| *it == user.name))
    };
    let own = users
        .iter()
        .position(|user| Some(&user.file) == file.as_ref());
    if let Some(position) = own.or_else(|| users.iter().position(could_be_own)) {
        let own = users.remove(position);
        users.retain(|user| {
            user.name != own.name || own.name.is_empty() || !touched.contains(&user.file)
        });
    }
}
