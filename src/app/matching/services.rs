//! A Service is healthy at once, so to depend on it is to depend on the workloads behind it.

use std::collections::HashMap;

use super::backends::Backends;
use super::matches::{Matches, ServiceMatch, SetId};
use crate::app::catalog::Catalog;
use crate::app::edges::Dependency;
use crate::app::resolve::{Found, FoundKey};
use crate::graph::ItemId;
use crate::k8s::well_known::SERVICE;

/// The workloads behind the Services that one reference matches.
struct Behind {
    workloads: Option<SetId>,
    /// One set of workloads for each of the Services.
    sets: Vec<SetId>,
    /// For each workload, the sets that it is in. Made when a dependent is one of them.
    sets_of: Option<HashMap<ItemId, Vec<SetId>>>,
}

pub fn add(
    catalog: &Catalog,
    dependencies: &[Dependency],
    backends: &mut Backends,
    matches: &mut Matches,
) {
    let mut known: HashMap<FoundKey, Behind> = HashMap::new();
    for dependency in dependencies {
        let behind = known
            .entry(dependency.on.key())
            .or_insert_with(|| Behind::new(catalog, &dependency.on, backends, matches));
        let Some(workloads) = behind.workloads else {
            continue;
        };
        // A workload that depends on its own Service doesn't mean itself, nor its peers. Nor does
        // a Service that a glob of its own matches mean its own backends.
        let dependent = dependency.dependent;
        let mut own = behind.sets_with(dependent, matches);
        if catalog[dependent].is(&SERVICE) && dependency.on.has(dependent) {
            own.extend(backends.of(dependent, matches));
        }
        let except = matches.union(own);
        if except != Some(workloads) {
            matches.behind_services.push(ServiceMatch {
                dependent,
                workloads,
                except,
            });
        }
    }
}

impl Behind {
    fn new(
        catalog: &Catalog,
        found: &Found,
        backends: &mut Backends,
        matches: &mut Matches,
    ) -> Self {
        let mut sets = Vec::new();
        for &id in found.iter() {
            if catalog[id].is(&SERVICE) && catalog[id].is_applied() {
                sets.extend(backends.of(id, matches));
            }
        }
        sets.sort_unstable();
        sets.dedup();
        Self {
            workloads: matches.union(sets.clone()),
            sets,
            sets_of: None,
        }
    }

    fn sets_with(&mut self, id: ItemId, matches: &Matches) -> Vec<SetId> {
        if self
            .workloads
            .is_none_or(|all| matches.sets[all].binary_search(&id).is_err())
        {
            return Vec::new();
        }
        if self.sets.len() == 1 {
            return self.sets.clone();
        }
        let sets_of = self.sets_of.get_or_insert_with(|| {
            let mut sets_of: HashMap<ItemId, Vec<SetId>> = HashMap::new();
            for &set in &self.sets {
                for &workload in &matches.sets[set] {
                    sets_of.entry(workload).or_default().push(set);
                }
            }
            sets_of
        });
        sets_of[&id].clone()
    }
}
