//! The objects that a reference or a selector matches.

use std::sync::Arc;

use crate::graph::ItemId;

/// The objects that a reference matches, sorted by id. Equal references share one list, so that
/// work on it is done once.
#[derive(Clone, Default)]
pub struct Found(Arc<[ItemId]>);

/// The address of a shared list of matches. It is valid only while that list is alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FoundKey(usize);

impl Found {
    pub fn new(sorted: Vec<ItemId>) -> Self {
        Self(sorted.into())
    }

    pub fn key(&self) -> FoundKey {
        FoundKey(Arc::as_ptr(&self.0).addr())
    }

    pub fn has(&self, id: ItemId) -> bool {
        self.0.binary_search(&id).is_ok()
    }
}

impl std::ops::Deref for Found {
    type Target = [ItemId];

    fn deref(&self) -> &[ItemId] {
        &self.0
    }
}
