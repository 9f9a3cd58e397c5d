//! Where each object of an app is written, if that is in a file of the app's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::finder::Finder;
use super::sharing;
use super::sources::{Place, Sources};
use crate::app::App;
use crate::graph::ItemId;
use crate::source::{Checkout, SourceMap};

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
            .flat_map(|it| sharing::find(checkout, it, touched));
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
