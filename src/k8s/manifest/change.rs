//! The changes that can be made to an object.

use crate::yaml::KeyChange;

/// One key of an object to set to a string, or to remove.
#[derive(Clone, Debug)]
pub struct Change(KeyChange);

impl Change {
    /// Sets an annotation, or with `None` removes it.
    pub fn annotate(key: &'static str, value: impl Into<Option<String>>) -> Self {
        Self(KeyChange {
            map: &["metadata", "annotations"],
            key,
            value: value.into(),
        })
    }

    pub fn rename(name: String) -> Self {
        Self(KeyChange {
            map: &["metadata"],
            key: "name",
            value: Some(name),
        })
    }

    pub fn remove_from_spec(key: &'static str) -> Self {
        Self(KeyChange {
            map: &["spec"],
            key,
            value: None,
        })
    }

    pub(super) fn into_key_change(self) -> KeyChange {
        self.0
    }
}
