//! A declaration with the objects that it matched.

use std::sync::Arc;

use crate::app::resolve::Found;
use crate::graph::{ItemId, Origin};

#[derive(Clone)]
pub struct Dependency {
    pub dependent: ItemId,
    /// A glob or a selector may also match the dependent itself.
    pub on: Found,
    pub origin: Arc<Origin>,
}

impl Dependency {
    pub fn new(dependent: ItemId, on: Found, origin: Arc<Origin>) -> Self {
        Self {
            dependent,
            on,
            origin,
        }
    }

    /// The first of some matches that is not the dependent itself.
    pub fn first_other(&self, matches: &[ItemId]) -> Option<ItemId> {
        matches.iter().copied().find(|&id| id != self.dependent)
    }
}
