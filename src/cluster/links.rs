//! Keeps the graphs in step with the store.

use std::collections::BTreeMap;

use super::store::Store;
use crate::links::{Linkable, Scope};

pub struct Links {
    cross_namespace: bool,
    /// One for each namespace, or with `cross_namespace` one for all under the empty name.
    scopes: BTreeMap<String, Scope>,
}

impl Links {
    pub fn new(cross_namespace: bool) -> Self {
        Self {
            cross_namespace,
            scopes: BTreeMap::new(),
        }
    }

    /// Works out again the scopes in which something has changed since the last call.
    pub fn update(&mut self, store: &mut Store) {
        let mut changed: BTreeMap<String, Vec<Linkable>> = BTreeMap::new();
        for namespace in store.take_changed_namespaces() {
            changed.insert(self.scope_name(&namespace).to_owned(), Vec::new());
        }
        if changed.is_empty() {
            return;
        }
        for record in store.records() {
            if let Some(apps) = changed.get_mut(self.scope_name(&record.app.key.namespace)) {
                apps.push(Linkable {
                    key: &record.app.key,
                    profile: &record.app.profile,
                });
            }
        }
        for (name, apps) in changed {
            self.scopes.remove(&name);
            if !apps.is_empty() {
                self.scopes
                    .insert(name, Scope::new(&apps, self.cross_namespace));
            }
        }
    }

    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.scopes.values()
    }

    fn scope_name<'a>(&self, namespace: &'a str) -> &'a str {
        if self.cross_namespace { "" } else { namespace }
    }
}
