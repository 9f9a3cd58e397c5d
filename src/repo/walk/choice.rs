//! All that each candidate leads to, and which of the candidates are roots by that.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::pass::sources;
use super::request::Request;
use crate::render::AppSource;
use crate::repo::tree::{AppDefinition, RepoApp, Tree};
use crate::system::paths;

/// A candidate, and all that it leads to.
pub struct Lineage {
    pub source: AppSource,
    /// The real path of its file or chart.
    pub path: PathBuf,
    /// As the user would give it.
    pub title: String,
    pub tree: Tree,
    /// What its renders have read.
    pub touched: BTreeSet<PathBuf>,
    /// The directories of its apps, and those in which a parent has read a file.
    app_directories: BTreeSet<PathBuf>,
    list_directories: BTreeSet<PathBuf>,
}

impl Lineage {
    /// `tree` is of a walk from this candidate alone.
    pub fn new(
        source: AppSource,
        path: &Path,
        title: String,
        tree: Tree,
        request: &Request,
    ) -> Self {
        let mut lineage = Self {
            source,
            path: request.checkout.real(path),
            title,
            tree: Tree::default(),
            touched: BTreeSet::new(),
            app_directories: BTreeSet::new(),
            list_directories: BTreeSet::new(),
        };
        for app in &tree.apps {
            lineage.add(app, request);
        }
        Self { tree, ..lineage }
    }

    fn add(&mut self, app: &RepoApp, request: &Request) {
        // A root that is a directory reads itself, which says nothing of who renders it.
        let Some(application) = app.application() else {
            return;
        };
        let touched = Vec::from_iter(app.render.touched.iter().map(|path| request.own_path(path)));
        for source in application.spec.rendered_sources() {
            let top = source
                .repo_url()
                .and_then(|url| request.repositories.local(url));
            if let (Some(top), Some(path)) = (top, source.path()) {
                self.app_directories.insert(paths::join(top, path));
                let files = touched
                    .iter()
                    .filter(|_| !app.contents().children.is_empty());
                let directories = files.filter(|it| it.is_file()).filter_map(|it| it.parent());
                self.list_directories
                    .extend(directories.filter(|&it| it != top).map(Path::to_owned));
            }
        }
        self.touched.extend(touched);
    }

    pub fn has_children(&self) -> bool {
        let mut apps = self.tree.apps.iter();
        apps.any(|app| !app.contents().children.is_empty())
    }

    /// Whether this leads to the other's file or chart, or to copies of all its Applications.
    fn renders(&self, other: &Self) -> bool {
        if self.path == other.path {
            return false;
        }
        let has_copy = |spec: &AppDefinition| {
            let children = self.tree.apps.iter().filter(|app| app.parent.is_some());
            let mut specs = children.filter_map(|app| app.spec.as_ref());
            specs.any(|own| own.key() == spec.key() && sources(own) == sources(spec))
        };
        let tops = other.tree.apps.iter().filter(|app| app.parent.is_none());
        let mut specs = tops.filter_map(|app| app.spec.as_ref()).peekable();
        self.touched.contains(&other.path) || (specs.peek().is_some() && specs.all(has_copy))
    }

    /// Whether the other has been taken out of a list on purpose: it lies below the directory of one of
    /// these apps, or has no children and lies below a file that they list.
    fn leaves_out(&self, other: &Self) -> bool {
        let is_above = |directory: &Path| {
            (self.app_directories.contains(directory) && !self.path.starts_with(directory))
                || (self.list_directories.contains(directory) && !other.has_children())
        };
        self.path != other.path && other.path.ancestors().any(is_above)
    }

    /// Whether most of its apps render.
    pub fn mostly_renders(&self) -> bool {
        let children = self.tree.apps.iter().filter(|app| app.parent.is_some());
        let (broken, others): (Vec<_>, Vec<_>) =
            children.partition(|app| app.render.error.is_some());
        broken.len() <= others.len()
    }

    /// Of roots that render each other, the least is taken: the one with the most children.
    fn rank(&self) -> impl Ord {
        let children = self
            .tree
            .apps
            .first()
            .map(|app| app.contents().children.len());
        (
            Reverse(children),
            self.path.components().count(),
            &self.path,
        )
    }
}

/// The candidates that no other renders.
pub fn choose(lineages: Vec<Lineage>, left_out: &mut Vec<String>) -> Vec<Lineage> {
    let is_parent = |lineage: &&Lineage| {
        lineage.has_children()
            || lineage
                .tree
                .apps
                .iter()
                .any(|app| app.render.error.is_some())
    };
    let parents = Vec::from_iter(lineages.iter().filter(is_parent));
    let is_rendered = |lineage: &Lineage| {
        parents.iter().any(|parent| {
            parent.renders(lineage) && (!lineage.renders(parent) || parent.rank() < lineage.rank())
        })
    };
    let tops = Vec::from_iter(parents.iter().filter(|parent| !is_rendered(parent)));
    let mut is_root = Vec::new();
    for lineage in &lineages {
        let is_top = !is_rendered(lineage);
        let is_left_out = is_top && tops.iter().any(|other| other.leaves_out(lineage));
        if is_left_out {
            left_out.push(lineage.title.clone());
        }
        is_root.push(is_top && !is_left_out);
    }
    let marked = lineages.into_iter().zip(is_root);
    marked
        .filter_map(|(lineage, is_root)| is_root.then_some(lineage))
        .collect()
}
