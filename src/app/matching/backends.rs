//! The workloads behind a Service.

use std::collections::HashMap;

use super::matches::{Matches, SetId};
use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::k8s::labels::LabelIndex;
use crate::k8s::selector::Selector;
use crate::limits;
use crate::rules::Provision;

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
