//! The Services whose host names stand in a ConfigMap.

use std::collections::HashMap;

use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::k8s::hosts;
use crate::k8s::well_known::SERVICE;

/// A ConfigMap that names more is a directory of them all.
const MOST_SERVICES: usize = 32;

/// A Service of the app, or what makes it.
pub fn service(catalog: &Catalog, namespace: &str, name: &str) -> Option<ItemId> {
    catalog
        .find(&SERVICE, namespace, name)
        .or_else(|| catalog.producer(&SERVICE, namespace, name))
}

/// Each ConfigMap is read once, and only if a pod uses it.
#[derive(Default)]
pub struct ConfigHosts(HashMap<ItemId, Vec<ItemId>>);

impl ConfigHosts {
    pub fn of(&mut self, catalog: &Catalog, config_map: ItemId) -> &[ItemId] {
        self.0.entry(config_map).or_insert_with(|| {
            let resource = &catalog[config_map];
            let Some(data) = resource.object.root().get("data") else {
                return Vec::new();
            };
            // The reader keeps no tree of the data, and its source text serves as well.
            let source = data.span();
            let mut services = Vec::new();
            for host in hosts::find(source.quote()) {
                let namespace = host.namespace.unwrap_or(resource.scope());
                services.extend(service(catalog, namespace, host.service));
            }
            services.truncate(MOST_SERVICES);
            services
        })
    }
}
