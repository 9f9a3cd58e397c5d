//! Finds the values of a document that an edit is about.

use crate::yaml::edit::{Edit, KeyChange, KeyPath};
use crate::yaml::error::EditError;
use crate::yaml::tree::{Document, Entry, Value};

/// A mapping, and the changes whose paths start from it.
pub struct Target<'a> {
    pub root: Value<'a>,
    pub changes: &'a [KeyChange],
}

pub fn find_targets<'a>(
    document: &'a Document,
    edit: &'a Edit,
) -> Result<Vec<Target<'a>>, EditError> {
    let root = document.root();
    match edit {
        Edit::Root(changes) => Ok(vec![Target { root, changes }]),
        Edit::Items { list, changes } => {
            let list = root.get(list).ok_or(EditError::NoSuchItem)?;
            let items: Vec<Value> = list.items().collect();
            let mut targets = Vec::new();
            for (&position, changes) in changes {
                let root = *items.get(position).ok_or(EditError::NoSuchItem)?;
                targets.push(Target { root, changes });
            }
            Ok(targets)
        }
    }
}

impl<'a> Target<'a> {
    pub fn value_at(&self, path: KeyPath) -> Option<Value<'a>> {
        path.iter().try_fold(self.root, |map, key| map.get(key))
    }

    /// The entry of the last key of a path.
    pub fn entry_at(&self, path: KeyPath) -> Option<Entry<'a>> {
        let (key, parent) = path.split_last()?;
        self.value_at(parent)?.entry(key)
    }

    /// The entry that a change replaces or removes, if it is there.
    pub fn existing_entry(&self, change: &KeyChange) -> Option<Entry<'a>> {
        self.value_at(change.map)?.entry(change.key)
    }

    /// The deepest value that exists on the way to a change's key.
    pub fn deepest_value(&self, change: &KeyChange) -> Value<'a> {
        let mut value = self.root;
        for key in change.map.iter().chain([&change.key]) {
            let Some(deeper) = value.get(key) else { break };
            value = deeper;
        }
        value
    }
}
