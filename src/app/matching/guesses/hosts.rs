//! The Services whose host names stand in a ConfigMap.

use std::collections::HashMap;

use crate::app::matching::finder::Finder;
use crate::app::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::hosts;
use crate::k8s::well_known::SERVICE;
use crate::rules::ObjectName;

/// How many Services of one ConfigMap count. One that names more is a directory of them all.
const MOST_SERVICES: usize = 32;

/// The Service of the app that a host names, or else the object that makes that Service.
pub fn service(finder: &Finder<Resource>, host: &ObjectName) -> Option<ItemId> {
    let found = finder.named(host, true);
    found.objects.first().or(found.producers.first()).copied()
}

/// The Services that the data of a ConfigMap may name, in this app or another.
pub fn named_in(config_map: &Resource) -> Vec<ObjectName> {
    let Some(data) = config_map.object.root().get("data") else {
        return Vec::new();
    };
    // The reader keeps no tree of the data, and its source text serves as well.
    let source = data.span();
    let mut services = Vec::new();
    for host in hosts::find(source.quote()) {
        let namespace = host.namespace.unwrap_or(config_map.scope());
        services.push(ObjectName::new(SERVICE, namespace, host.service));
    }
    services
}

/// The app's own Services that each ConfigMap names. One is read only if a pod uses it, and once.
#[derive(Default)]
pub struct ConfigHosts(HashMap<ItemId, Vec<ItemId>>);

impl ConfigHosts {
    pub fn of(&mut self, finder: &Finder<Resource>, config_map: ItemId) -> &[ItemId] {
        self.0.entry(config_map).or_insert_with(|| {
            let hosts = named_in(&finder.catalog[config_map]);
            let services = hosts.iter().filter_map(|host| service(finder, host));
            services.take(MOST_SERVICES).collect()
        })
    }
}
