//! Gateway API's ReferenceGrant, which lets objects of another namespace refer to those of its own.

use crate::yaml::Value;

/// The CRD of ReferenceGrant allows no more entries in either list.
const MOST_ENTRIES: usize = 16;

#[derive(Clone, Debug)]
pub struct ReferenceGrant {
    /// Kinds, each with its namespace.
    pub from: Vec<(String, String)>,
    /// Kinds, each with a name if it is not for all of that kind.
    pub to: Vec<(String, Option<String>)>,
}

impl ReferenceGrant {
    pub fn read(root: Value) -> Self {
        let text = |entry: Value, key| entry.text_at(key).map(str::to_owned);
        let entries = |path| root.all(path).into_iter().take(MOST_ENTRIES);
        Self {
            from: entries("spec.from")
                .filter_map(|entry| text(entry, "kind").zip(text(entry, "namespace")))
                .collect(),
            to: entries("spec.to")
                .filter_map(|entry| Some((text(entry, "kind")?, text(entry, "name"))))
                .collect(),
        }
    }
}
