//! The workloads behind a Service. A Service is healthy at once, so to depend on it is to depend on
//! them.

use std::collections::HashMap;

use super::matches::{Matches, ServiceMatch, SetId};
use crate::graph::ItemId;
use crate::k8s::kind::SERVICE;
use crate::k8s::selector::{LabelIndex, Selector};
use crate::limits;
use crate::rules::Provision;
use crate::waves::catalog::Catalog;
use crate::waves::edges::Dependency;
use crate::waves::resolve::{Found, FoundKey};

pub struct Backends<'a> {
    catalog: &'a Catalog,
    /// The labels of pods, by namespace. Made when the first Service is asked for.
    pods: Option<HashMap<&'a str, LabelIndex<'a, ItemId>>>,
    /// By namespace and selector, so that Services which select alike share one set.
    known: HashMap<(&'a str, &'a Selector), Option<SetId>>,
    /// How many pods were looked at.
    pub comparisons: usize,
}

impl<'a> Backends<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            pods: None,
            known: HashMap::new(),
            comparisons: 0,
        }
    }

    pub fn of(&mut self, service: ItemId, matches: &mut Matches) -> Option<SetId> {
        let service = &self.catalog[service];
        let selector = service
            .profile
            .provides
            .iter()
            .find_map(|provision| match provision {
                Provision::Service(selector) => Some(selector),
                _ => None,
            })?;
        *self
            .known
            .entry((service.scope(), selector))
            .or_insert_with(|| {
                // The matcher reports this limit.
                if self.comparisons > limits::COMPARISONS {
                    return None;
                }
                let pods = self.pods.get_or_insert_with(|| index_pods(self.catalog));
                let selection = pods.get(service.scope())?.select(selector);
                self.comparisons += selection.comparisons;
                matches.add_set(selection.ids)
            })
    }
}

fn index_pods(catalog: &Catalog) -> HashMap<&str, LabelIndex<'_, ItemId>> {
    let mut pods: HashMap<&str, LabelIndex<ItemId>> = HashMap::new();
    for (id, resource) in catalog.iter() {
        for provision in &resource.profile.provides {
            if let Provision::Pods { labels, .. } = provision {
                let labels = labels
                    .iter()
                    .map(|(key, value)| (key.as_str(), value.as_str()));
                pods.entry(resource.scope())
                    .or_default()
                    .add(id, labels.collect());
            }
        }
    }
    pods
}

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
