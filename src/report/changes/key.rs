//! How an object of one render is found in another.

use std::collections::HashMap;

use crate::app::{App, Resource};
use crate::graph::ItemId;

/// What identifies an object in a cluster.
#[derive(PartialEq, Eq, Hash)]
pub struct Key<'a> {
    group: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

impl<'a> Key<'a> {
    pub fn of(resource: &'a Resource) -> Self {
        Self {
            group: &resource.group,
            kind: &resource.kind,
            namespace: resource.namespace.as_deref(),
            name: &resource.name,
        }
    }
}

pub fn ids_by_key(app: &App) -> HashMap<Key<'_>, ItemId> {
    app.items()
        .map(|(id, resource)| (Key::of(resource), id))
        .collect()
}
