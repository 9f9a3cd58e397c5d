//! Where each object of an app is written, if that is in a file of the app's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::sharing::{self, Shared};
use super::sources::{Place, Sources};
use crate::app::App;
use crate::finding::Span;
use crate::graph::ItemId;
use crate::k8s::manifest::Object;
use crate::source::{Checkout, SourceMap};
use crate::yaml::splice::Step;

pub struct Homes<'a> {
    checkout: &'a Checkout,
    source_map: &'a SourceMap,
    pub sources: Sources,
    /// The real paths of the app's files and directories.
    pub roots: Vec<PathBuf>,
    shared: Vec<Shared>,
    /// Of the objects that have a definition to themselves.
    homes: BTreeMap<ItemId, Place>,
}

impl<'a> Homes<'a> {
    pub fn find(
        app: &App,
        checkout: &'a Checkout,
        source_map: &'a SourceMap,
        paths: &[PathBuf],
        touched: &BTreeSet<PathBuf>,
    ) -> Self {
        let roots: Vec<PathBuf> = paths.iter().map(|path| checkout.real(path)).collect();
        let shared = roots.iter().map(|it| sharing::find(checkout, it, touched));
        let mut homes = Self {
            checkout,
            source_map,
            sources: Sources::default(),
            shared: shared.flatten().collect(),
            roots,
            homes: BTreeMap::new(),
        };
        // A base that is used twice defines two objects in one place.
        let mut users: BTreeMap<_, Vec<(ItemId, Place)>> = BTreeMap::new();
        for (id, resource) in app.catalog.iter() {
            if let Some(place) = homes.definition(&resource.object) {
                let key = (place.document_key(), place.path.clone());
                users.entry(key).or_default().push((id, place));
            }
        }
        let alone = users.into_values().filter(|users| users.len() == 1);
        homes.homes = alone.flatten().collect();
        homes
    }

    /// Where an object can take annotations.
    pub fn of(&self, id: ItemId) -> Option<&Place> {
        self.homes.get(&id)
    }

    /// The first kustomization of another app that uses files of this one.
    pub fn other_user(&self) -> Option<&Path> {
        Some(&self.shared.first()?.user)
    }

    pub(super) fn definition(&mut self, object: &Object) -> Option<Place> {
        let (name, _) = self.locate(&object.span())?;
        let place = name.up(2);
        let is_object = match place.path.as_slice() {
            [] => true,
            [list, Step::Item(_)] => list.is_key("items"),
            _ => false,
        };
        let is_in_metadata = name.path.get(place.path.len())?.is_key("metadata");
        (is_object && is_in_metadata && !name.up(1).is_near_secret()).then_some(place)
    }

    /// Where a part of the render is written, with its offset in that file.
    pub(super) fn locate(&mut self, rendered: &Span) -> Option<(Place, usize)> {
        let span = self.source_map.locate(rendered);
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
