//! The clusters that each Argo CD knows, and what a destination is called.

use std::collections::{HashMap, HashSet};

use crate::argocd::{IN_CLUSTER, OWN_SERVER};
use crate::sets::Cluster;
use crate::source::without_credentials;
use crate::yaml::Value;

/// By the cluster that holds their Secrets.
#[derive(Default)]
pub struct Clusters(HashMap<String, Known>);

#[derive(Default)]
struct Known {
    all: Vec<Cluster>,
    seen: HashSet<(String, String)>,
    names_by_server: HashMap<String, String>,
}

impl Clusters {
    /// Whether it is new. Of two Secrets for one cluster, the first counts.
    pub fn add(&mut self, home: &str, cluster: &Cluster) -> bool {
        let known = self.0.entry(home.to_owned()).or_default();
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

    pub fn of(&self, home: &str) -> &[Cluster] {
        self.0.get(home).map_or(&[], |known| &known.all)
    }

    /// One name for a cluster, whether an Application gives its name or its address.
    pub fn destination(&self, home: &str, application: Value) -> String {
        let name_of = |server: &str| self.0.get(home)?.names_by_server.get(server);
        let field = |path| application.text_at(path).unwrap_or_default();
        let server = field("spec.destination.server").trim_end_matches('/');
        let name = field("spec.destination.name");
        if server == OWN_SERVER {
            return home.to_owned();
        }
        if !server.is_empty() {
            return name_of(server)
                .cloned()
                .unwrap_or_else(|| without_credentials(server));
        }
        if name.is_empty()
            || name == IN_CLUSTER
            || name_of(OWN_SERVER).is_some_and(|own| own == name)
        {
            return home.to_owned();
        }
        name.to_owned()
    }
}
