//! The ReferenceGrant that a reference to another namespace needs.

use std::collections::HashMap;

use crate::app::catalog::Catalog;
use crate::app::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::well_known::REFERENCE_GRANT;
use crate::rules::Provision;

#[derive(PartialEq, Eq, Hash)]
struct Permission<'a> {
    from_kind: &'a str,
    from_namespace: &'a str,
    to_kind: &'a str,
    to_namespace: &'a str,
    to_name: Option<&'a str>,
}

/// The ReferenceGrant that gives each permission. Any one grant is enough, so the earliest is kept.
pub struct Grants<'a>(HashMap<Permission<'a>, ItemId>);

impl<'a> Grants<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut ids: Vec<ItemId> = catalog
            .of_kind(&REFERENCE_GRANT)
            .filter(|&id| catalog[id].is_applied())
            .collect();
        ids.sort_by_key(|&id| catalog[id].written_place());
        let mut grants = Self(HashMap::new());
        for id in ids {
            grants.add(id, &catalog[id]);
        }
        grants
    }

    fn add(&mut self, id: ItemId, resource: &'a Resource) {
        for provision in &resource.profile.provides {
            let Provision::Grant(grant) = provision else {
                continue;
            };
            for (from_kind, from_namespace) in &grant.from {
                for (to_kind, to_name) in &grant.to {
                    let (to_namespace, to_name) = (resource.scope(), to_name.as_deref());
                    let permission = Permission {
                        from_kind,
                        from_namespace,
                        to_kind,
                        to_namespace,
                        to_name,
                    };
                    self.0.entry(permission).or_insert(id);
                }
            }
        }
    }

    pub fn find(
        &self,
        from: &'a Resource,
        kind: &'a str,
        namespace: &'a str,
        name: &'a str,
    ) -> Option<ItemId> {
        if namespace == from.scope() {
            return None;
        }
        [Some(name), None].into_iter().find_map(|to_name| {
            let permission = Permission {
                from_kind: &from.kind,
                from_namespace: from.scope(),
                to_kind: kind,
                to_namespace: namespace,
                to_name,
            };
            self.0.get(&permission).copied()
        })
    }
}
