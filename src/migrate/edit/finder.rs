//! From a part of a render to where it is written, if that is in a file that may be edited.

use std::path::{Path, PathBuf};

use super::sharing::Shared;
use super::sources::{Place, Sources};
use crate::finding::Span;
use crate::k8s::manifest::Object;
use crate::source::{Checkout, SourceMap};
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
