//! Which roles each ServiceAccount is bound to.

use std::collections::HashMap;

use super::matches::{Matches, SetId};
use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::k8s::rbac::{Account, Binding};
use crate::rules::Provision;

/// The namespace and name of a ServiceAccount.
pub type AccountKey<'a> = (&'a str, &'a str);

#[derive(Clone, Copy)]
pub struct Grant {
    pub binding: ItemId,
    /// `None` where the role is not in this app.
    pub role: Option<ItemId>,
}

#[derive(Default)]
pub struct Rights<'a> {
    grants: HashMap<AccountKey<'a>, Vec<Grant>>,
    sets: HashMap<AccountKey<'a>, Option<SetId>>,
}

impl<'a> Rights<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut rights = Self::default();
        for (id, resource) in catalog.iter() {
            for provision in &resource.profile.provides {
                if let Provision::Binding(binding) = provision {
                    rights.add(catalog, id, binding);
                }
            }
        }
        rights
    }

    fn add(&mut self, catalog: &Catalog, id: ItemId, binding: &'a Binding) {
        let role = binding.role.as_ref();
        let role = role.and_then(|(kind, name)| catalog.find(kind, catalog[id].scope(), name));
        let grant = Grant { binding: id, role };
        for account in &binding.accounts {
            self.grants
                .entry((&account.namespace, &account.name))
                .or_default()
                .push(grant);
            // Without a destination, a workload that names no namespace may be in any.
            if !account.namespace.is_empty() && catalog.destination.is_empty() {
                self.grants
                    .entry(("", &account.name))
                    .or_default()
                    .push(grant);
            }
        }
    }

    pub fn grants(&self, account: AccountKey<'a>) -> &[Grant] {
        self.grants.get(&account).map_or(&[], Vec::as_slice)
    }

    /// The bindings and roles of an account.
    pub fn of(&mut self, account: &'a Account, matches: &mut Matches) -> Option<SetId> {
        let key = (account.namespace.as_str(), account.name.as_str());
        if let Some(&known) = self.sets.get(&key) {
            return known;
        }
        let mut members = Vec::new();
        for grant in self.grants(key) {
            members.push(grant.binding);
            members.extend(grant.role);
        }
        let set = matches.add_set(members);
        self.sets.insert(key, set);
        set
    }
}
