//! The clusters that each Argo CD knows, and the one name of each.

use std::collections::{HashMap, HashSet};

use crate::appset::Cluster;
use crate::argocd::application::{Destination, OWN_SERVER};
use crate::render::without_credentials;

/// The clusters that each Argo CD knows, by the cluster that it runs in.
#[derive(Default)]
pub struct Clusters(HashMap<String, Known>);

#[derive(Default)]
struct Known {
    all: Vec<Cluster>,
    seen: HashSet<(String, String)>,
    names_by_server: HashMap<String, String>,
}

impl Clusters {
    /// Registers a cluster, and returns whether it is new. Of two Secrets for one cluster, the
    /// first counts.
    pub fn add(&mut self, argocd_cluster: &str, cluster: &Cluster) -> bool {
        let known = self.0.entry(argocd_cluster.to_owned()).or_default();
        let server = cluster.server.trim_end_matches('/').to_owned();
        if !known.seen.insert((cluster.name.clone(), server.clone())) {
            return false;
        }
        if !cluster.name.is_empty() {
            known
                .names_by_server
                .entry(server)
                .or_insert_with(|| cluster.name.clone());
        }
        known.all.push(cluster.clone());
        true
    }

    pub fn of(&self, argocd_cluster: &str) -> &[Cluster] {
        self.0.get(argocd_cluster).map_or(&[], |known| &known.all)
    }

    /// One name for a cluster, whether an Application gives its name or its address.
    pub fn destination(&self, argocd_cluster: &str, destination: &Destination) -> String {
        let name_of = |server: &str| self.0.get(argocd_cluster)?.names_by_server.get(server);
        let cluster = destination.cluster();
        let is_own_name = name_of(OWN_SERVER).is_some_and(|own| own == cluster);
        if cluster.is_empty() || destination.is_in_cluster() || is_own_name {
            return argocd_cluster.to_owned();
        }
        match destination.server() {
            Some(server) => name_of(server)
                .cloned()
                .unwrap_or_else(|| without_credentials(server)),
            None => cluster.to_owned(),
        }
    }
}
