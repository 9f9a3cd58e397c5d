//! What is to change in a document, in terms of its values and not of its text.

use std::collections::BTreeMap;

/// The keys that lead from one mapping to another inside it.
pub type KeyPath = &'static [&'static str];

/// One key to set to a string, or to remove.
#[derive(Clone, Debug)]
pub struct KeyChange {
    /// The mapping that holds the key. To set a key, the last mapping of the path is made if it is
    /// absent or null. Those before it must exist.
    pub map: KeyPath,
    pub key: &'static str,
    /// `None` removes the key.
    pub value: Option<String>,
}

impl KeyChange {
    /// The key that the change follows, or changes, in the mapping at this depth of its path.
    pub(super) fn key_at(&self, depth: usize) -> &'static str {
        self.map.get(depth).copied().unwrap_or(self.key)
    }
}

/// All the changes to one document, and where their paths start.
pub enum Edit {
    Root(Vec<KeyChange>),
    Items {
        /// The key of a list in the root mapping.
        list: &'static str,
        /// By the item's position in the list.
        changes: BTreeMap<usize, Vec<KeyChange>>,
    },
}
