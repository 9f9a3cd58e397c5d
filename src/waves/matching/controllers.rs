//! Finds the workload that is an object's controller, by the roles that its ServiceAccount is bound
//! to.
//!
//! An object turns healthy only once its controller runs, so a gate on that object needs the
//! controller too.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::matches::{Matches, Providers, SetId};
use crate::graph::ItemId;
use crate::k8s::kind;
use crate::k8s::rbac::{Account, Binding};
use crate::rules::{BuiltIn, Provision, StatusRights};
use crate::waves::app::App;
use crate::waves::catalog::Catalog;
use crate::waves::gates::Gate;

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

/// How many needs may be followed, over all gates.
const EFFORT: usize = 200_000;

/// Finds the prerequisites of each gate. Hand-written waves may put an object ahead of its
/// controller with no harm while no wave waits for it, but a gate does wait.
pub fn add_gate_needs<'a>(app: &'a App, controllers: &mut Controllers<'a>, matches: &mut Matches) {
    if app.gates.is_empty() {
        return;
    }
    let mut providers_of: HashMap<ItemId, Vec<Providers>> = HashMap::new();
    for found in &matches.met {
        // These two rules point against the true need, only to keep a pair in one wave.
        if !found.rule.is(BuiltIn::WebhookPatch) && !found.rule.is(BuiltIn::LateCa) {
            providers_of
                .entry(found.needer)
                .or_default()
                .push(found.providers);
        }
    }
    let mut effort = EFFORT;
    for gate in &app.gates {
        let mut makers = controllers_of_target(gate, controllers, matches);
        let mut open = gate
            .demand
            .as_ref()
            .map(|demand| demand.prerequisites.clone())
            .unwrap_or_default();
        let mut seen: HashSet<ItemId> = open.iter().copied().collect();
        while effort > 0
            && let Some(id) = open.pop()
        {
            for providers in providers_of.get(&id).into_iter().flatten() {
                let providers = matches.members(providers);
                effort = effort.saturating_sub(providers.len());
                for &provider in providers.iter().filter(|&&provider| seen.insert(provider)) {
                    open.push(provider);
                    // The target itself follows those of its own tier or an earlier one.
                    if app[provider].tier > app[id].tier {
                        makers.push(provider);
                    }
                }
            }
        }
        makers.retain(|&maker| app[maker].phases.overlaps(gate.job.phases));
        matches.for_gates.insert(gate.id, makers);
    }
}

/// The controllers of a gate's target. They may be in the app even though the target is not.
fn controllers_of_target<'a>(
    gate: &'a Gate,
    controllers: &mut Controllers<'a>,
    matches: &mut Matches,
) -> Vec<ItemId> {
    let Some(demand) = &gate.demand else {
        return Vec::new();
    };
    let Some((plural, group)) = demand.target.resource.split_once('.') else {
        return Vec::new();
    };
    if !kind::is_custom(group) {
        return Vec::new();
    }
    let sets = controllers.of(group, plural, demand.target.namespace.as_deref(), matches);
    matches
        .union(sets)
        .map(|set| matches.sets[set].clone())
        .unwrap_or_default()
}
