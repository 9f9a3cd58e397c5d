//! The workloads behind a Service.

use std::collections::HashMap;

use super::matches::{Matches, SetId};
use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::k8s::labels::LabelIndex;
use crate::rules::Provision;

pub struct Backends<'a> {
    catalog: &'a Catalog,
    /// The labels of pods, by namespace. Made when the first Service is asked for.
    pods: Option<HashMap<&'a str, LabelIndex<'a, ItemId>>>,
    by_service: HashMap<ItemId, Option<SetId>>,
}

impl<'a> Backends<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            pods: None,
            by_service: HashMap::new(),
        }
    }

    pub fn of(&mut self, service: ItemId, matches: &mut Matches) -> Option<SetId> {
        if let Some(&known) = self.by_service.get(&service) {
            return known;
        }
        let set = matches.add_set(self.select(service));
        self.by_service.insert(service, set);
        set
    }

    fn select(&mut self, service: ItemId) -> Vec<ItemId> {
        let service = &self.catalog[service];
        let pods = self.pods.get_or_insert_with(|| index_pods(self.catalog));
        for provision in &service.profile.provides {
            if let Provision::Service(selector) = provision
                && let Some(pods) = pods.get(service.scope())
            {
                return pods.select(selector).ids;
            }
        }
        Vec::new()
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
