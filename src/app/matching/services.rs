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
    /// For each of them, the backends of those Services that it is behind.
    peers: HashMap<ItemId, Vec<SetId>>,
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
            .or_insert_with(|| behind(catalog, &dependency.on, backends, matches));
        let Some(workloads) = behind.workloads else {
            continue;
        };
        // A workload that depends on its own Service doesn't mean itself, nor its peers. Nor does
        // a Service that a glob of its own matches mean its own backends.
        let dependent = dependency.dependent;
        let mut own = behind.peers.get(&dependent).cloned().unwrap_or_default();
        if catalog[dependent].is(&SERVICE) && dependency.on.has(dependent) {
            own.extend(backends.of(dependent, matches));
        }
        let except = own
            .into_iter()
            .flat_map(|set| &matches.sets[set])
            .copied()
            .collect();
        matches.behind_services.push(ServiceMatch {
            dependent,
            workloads,
            except,
        });
    }
}

fn behind(
    catalog: &Catalog,
    found: &Found,
    backends: &mut Backends,
    matches: &mut Matches,
) -> Behind {
    let mut peers: HashMap<ItemId, Vec<SetId>> = HashMap::new();
    for &id in found.iter() {
        if catalog[id].is(&SERVICE)
            && catalog[id].is_applied()
            && let Some(set) = backends.of(id, matches)
        {
            for &workload in &matches.sets[set] {
                peers.entry(workload).or_default().push(set);
            }
        }
    }
    Behind {
        workloads: matches.add_set(peers.keys().copied().collect()),
        peers,
    }
}
