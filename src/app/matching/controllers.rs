//! An object turns healthy only once its controller runs. RBAC shows which workload that is.

use std::collections::{BTreeSet, HashMap};

use super::matches::{Matches, SetId};
use super::rights::{AccountKey, Rights};
use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::rules::{Provision, StatusRights};

/// The namespace in which a right holds, or `None` for all.
type Place<'a> = Option<&'a str>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Right<'a> {
    /// `resource` is a plural, or `*`.
    UpdateStatus {
        group: &'a str,
        resource: &'a str,
    },
    CreateVolumes,
}

/// Finds the workloads that RBAC shows to be controllers. Only the rights that some object asks
/// about are worked out, since one rule of a role may stand for thousands.
pub struct Controllers<'a> {
    catalog: &'a Catalog,
    workloads: HashMap<AccountKey<'a>, Vec<ItemId>>,
    /// By role: the accounts of workloads that are bound to it, and where.
    bound: HashMap<ItemId, BTreeSet<(Place<'a>, AccountKey<'a>)>>,
    /// By API group: the roles that may update a status in it.
    status_roles: HashMap<&'a str, Vec<(ItemId, &'a StatusRights)>>,
    volume_roles: Vec<ItemId>,
    holders: HashMap<Right<'a>, HashMap<Place<'a>, SetId>>,
}

impl<'a> Controllers<'a> {
    pub fn new(catalog: &'a Catalog, rights: &Rights<'a>) -> Self {
        let mut controllers = Self {
            catalog,
            workloads: HashMap::new(),
            bound: HashMap::new(),
            status_roles: HashMap::new(),
            volume_roles: Vec::new(),
            holders: HashMap::new(),
        };
        for (id, resource) in catalog.iter() {
            for provision in &resource.profile.provides {
                controllers.add(id, provision);
            }
        }
        for &account in controllers.workloads.keys() {
            for grant in rights.grants(account) {
                if let Some(role) = grant.role {
                    let place = catalog[grant.binding].namespace.as_deref();
                    controllers
                        .bound
                        .entry(role)
                        .or_default()
                        .insert((place, account));
                }
            }
        }
        controllers
    }

    fn add(&mut self, id: ItemId, provision: &'a Provision) {
        match provision {
            Provision::Pods {
                service_account, ..
            } => {
                let account = (self.catalog[id].scope(), service_account.as_str());
                self.workloads.entry(account).or_default().push(id);
            }
            Provision::StatusRights(rights) => {
                for group in &rights.groups {
                    self.status_roles
                        .entry(group)
                        .or_default()
                        .push((id, rights));
                }
            }
            Provision::VolumeRights => self.volume_roles.push(id),
            _ => {}
        }
    }

    /// The workloads that may update an object's status, in one set for each way to that right.
    pub fn of(
        &mut self,
        group: &'a str,
        plural: &'a str,
        namespace: Place<'a>,
        matches: &mut Matches,
    ) -> Vec<SetId> {
        if !self.status_roles.contains_key(group) {
            return Vec::new();
        }

        let mut places = vec![None];
        if namespace.is_some() {
            places.push(namespace);
        }
        let mut sets = Vec::new();
        for place in places {
            for resource in [plural, "*"] {
                sets.extend(self.holders(Right::UpdateStatus { group, resource }, place, matches));
            }
        }
        sets
    }

    /// The workloads that may create PersistentVolumes.
    pub fn provisioners(&mut self, matches: &mut Matches) -> Option<SetId> {
        self.holders(Right::CreateVolumes, None, matches)
    }

    fn holders(
        &mut self,
        right: Right<'a>,
        place: Place<'a>,
        matches: &mut Matches,
    ) -> Option<SetId> {
        if !self.holders.contains_key(&right) {
            let holders = self.find_holders(right, matches);
            self.holders.insert(right, holders);
        }
        self.holders[&right].get(&place).copied()
    }

    fn find_holders(&self, right: Right<'a>, matches: &mut Matches) -> HashMap<Place<'a>, SetId> {
        let mut accounts: BTreeSet<(Place, AccountKey)> = BTreeSet::new();
        for role in self.roles_with(right) {
            accounts.extend(self.bound.get(&role).into_iter().flatten());
        }
        let accounts = Vec::from_iter(accounts);
        let mut holders = HashMap::new();
        for same_place in accounts.chunk_by(|left, right| left.0 == right.0) {
            let workloads = same_place
                .iter()
                .flat_map(|(_, account)| &self.workloads[account]);
            if let Some(set) = matches.add_set(workloads.copied().collect()) {
                holders.insert(same_place[0].0, set);
            }
        }
        holders
    }

    fn roles_with(&self, right: Right) -> BTreeSet<ItemId> {
        let Right::UpdateStatus { group, resource } = right else {
            return self.volume_roles.iter().copied().collect();
        };
        let roles = self.status_roles.get(group).into_iter().flatten();
        roles
            .filter(|(_, rights)| rights.resources.contains(resource))
            .map(|&(id, _)| id)
            .collect()
    }
}
