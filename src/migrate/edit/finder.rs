//! From a part of a render to where it is written, if that is in a file of the app's own that no
//! other app uses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{Place, Sources};
use super::shared::Shared;
use crate::finding::Span;
use crate::graph::ItemId;
use crate::k8s::manifest::Object;
use crate::render::{Checkout, SourceMap};
use crate::waves::App;
use crate::yaml::splice::Segment;

pub struct Finder<'a> {
    pub checkout: &'a Checkout,
    pub source_maps: &'a [SourceMap],
    /// The real paths of the files and directories that may be edited.
    pub roots: Vec<PathBuf>,
    /// The parts of those that may not.
    pub shared: Shared,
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
            && !path.ancestors().any(|it| self.shared.contains_key(it));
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
    /// `roots` are the real paths that were rendered.
    pub fn find(
        app: &App,
        checkout: &'a Checkout,
        source_map: &'a SourceMap,
        roots: Vec<PathBuf>,
        shared: Shared,
    ) -> Self {
        let mut finder = Finder {
            checkout,
            source_maps: std::slice::from_ref(source_map),
            sources: Sources::default(),
            shared,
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
