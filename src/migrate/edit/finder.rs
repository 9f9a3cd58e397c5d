//! From a part of a render to where it is written, if that is in a file of the app's own that no
//! other app uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::{Place, Sources};
use crate::finding::Span;
use crate::graph::ItemId;
use crate::k8s::manifest::Object;
use crate::render::{Checkout, SourceMap, kustomization};
use crate::system::{git, paths};
use crate::waves::App;
use crate::yaml::splice::Segment;

pub struct Finder<'a> {
    pub checkout: &'a Checkout,
    pub source_maps: &'a [SourceMap],
    /// The real paths of the files and directories that may be edited.
    pub roots: Vec<PathBuf>,
    /// The parts of those that may not.
    pub shared: Vec<Shared>,
    pub sources: Sources,
}

impl Finder<'_> {
    pub fn definition(&mut self, object: &Object) -> Option<Place> {
        let (name, _) = self.locate(&object.span())?;
        let place = name.up(2);
        let is_object = match place.path.as_slice() {
            [] => true,
            [list, Segment::Item(_)] => list.is_key("items"),
            _ => false,
        };
        let is_in_metadata = name.path.get(place.path.len())?.is_key("metadata");
        (is_object && is_in_metadata && !name.up(1).is_near_secret()).then_some(place)
    }

    /// Where a part of the render is written, as far as the renderers tell. That may still be in a
    /// template's output.
    pub fn written(&self, rendered: &Span) -> Span {
        let source_maps = self.source_maps.iter();
        source_maps.fold(rendered.clone(), |span, map| map.locate(&span))
    }

    /// The editable place of a part of the render, with its offset in the file.
    pub(super) fn locate(&mut self, rendered: &Span) -> Option<(Place, usize)> {
        let span = self.written(rendered);
        // The name of a renderer's output is that of no file.
        let path = self.checkout.real(Path::new(span.file()));
        let is_own = self.roots.iter().any(|root| path.starts_with(root))
            && !self.shared.iter().any(|it| path.starts_with(&it.path));
        if !is_own {
            return None;
        }
        let file = self.sources.read(&path)?;
        let offset = file.offset(&span)?;
        Some((Place::at(&file, offset)?, offset))
    }
}

pub struct Definitions<'a> {
    pub finder: Finder<'a>,
    definitions: BTreeMap<ItemId, Place>,
}

impl<'a> Definitions<'a> {
    pub fn find(
        app: &App,
        checkout: &'a Checkout,
        source_map: &'a SourceMap,
        paths: &[PathBuf],
        touched: &BTreeSet<PathBuf>,
    ) -> Self {
        let roots: Vec<PathBuf> = paths.iter().map(|path| checkout.real(path)).collect();
        let shared = roots
            .iter()
            .flat_map(|it| find_shared(checkout, it, touched));
        let is_own = |path: &PathBuf| roots.iter().any(|root| path.starts_with(root));
        let mut finder = Finder {
            checkout,
            source_maps: std::slice::from_ref(source_map),
            sources: Sources::default(),
            shared: shared.filter(|it| is_own(&it.path)).collect(),
            roots,
        };
        let objects = app.catalog.iter();
        let places = objects.filter_map(|(id, it)| Some((id, finder.definition(&it.object)?)));
        let definitions = unshared(places);
        Self {
            finder,
            definitions,
        }
    }

    /// Where an object can take annotations.
    pub fn of(&self, id: ItemId) -> Option<&Place> {
        self.definitions.get(&id)
    }
}

/// The places that one owner has to itself. A base that is used twice defines two objects in one.
pub fn unshared<Owner: Ord>(
    places: impl Iterator<Item = (Owner, Place)>,
) -> BTreeMap<Owner, Place> {
    let mut users: BTreeMap<_, Vec<(Owner, Place)>> = BTreeMap::new();
    for (owner, place) in places {
        let key = (place.document_key(), place.path.clone());
        users.entry(key).or_default().push((owner, place));
    }
    users
        .into_values()
        .filter(|users| users.len() == 1)
        .flatten()
        .collect()
}

/// A part of an app's build that another app's kustomization uses too. Both paths are real.
pub struct Shared {
    /// A file or a directory.
    pub path: PathBuf,
    pub user: PathBuf,
}

/// `app` is a real path. `touched` tells the kustomizations of its own build.
pub fn find_shared(checkout: &Checkout, app: &Path, touched: &BTreeSet<PathBuf>) -> Vec<Shared> {
    if kustomization::find(app, checkout).is_none() {
        return Vec::new();
    }
    let own: BTreeSet<PathBuf> = touched.iter().map(|it| paths::real(it)).collect();
    let entries = WalkDir::new(repository(checkout, app))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let mut shared = Vec::new();
    for entry in entries.flatten() {
        let is_named = |name: &&str| entry.file_name() == *name;
        if !kustomization::FILE_NAMES.iter().any(is_named)
            || !entry.path().is_file()
            || own.contains(entry.path())
        {
            continue;
        }
        for path in kustomization::manifest_paths(entry.path(), checkout) {
            if own.contains(&path) || path == app {
                let user = entry.path().to_owned();
                shared.push(Shared { path, user });
            }
        }
    }
    shared
}

/// The directory in which to look for other apps: the git work tree, or else the working directory
/// if that holds the app, or else the app's parent.
fn repository<'a>(checkout: &'a Checkout, app: &'a Path) -> &'a Path {
    let directory = checkout.directory();
    match git::work_tree(app) {
        Some(work_tree) => work_tree,
        None if app.starts_with(directory) && directory.parent().is_some() => directory,
        None => app.parent().unwrap_or(app),
    }
}
