//! The API versions that each cluster would serve once all its apps are there, which is what Argo CD
//! tells a chart.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use wildmatch::WildMatch;

use crate::k8s::kind::{self, Kind};
use crate::repo::tree::{RepoApp, Tree};
use crate::rules::{Brought, Package, Provision};

static OF_KUBERNETES: LazyLock<Arc<[String]>> = LazyLock::new(|| {
    let names = BTreeSet::from_iter(kind::built_in().flat_map(names_of));
    names.into_iter().collect()
});

/// By the name of the cluster. The lists only grow, so that the passes of a walk come to an end.
#[derive(Default)]
pub struct ServedApis(HashMap<String, Arc<[String]>>);

impl ServedApis {
    pub fn of(&self, cluster: &str) -> Arc<[String]> {
        Arc::clone(self.0.get(cluster).unwrap_or(&OF_KUBERNETES))
    }

    /// Adds what the apps bring. `brings` is the setting of that name.
    pub fn learn(&mut self, tree: &Tree, brings: &[(String, String)]) {
        let mut by_cluster: HashMap<&str, Vec<&RepoApp>> = HashMap::new();
        for app in &tree.apps {
            by_cluster.entry(&app.cluster).or_default().push(app);
        }
        // Clusters that serve the same share one list, and with it the renders of their charts.
        let mut lists: HashMap<BTreeSet<String>, Arc<[String]>> = HashMap::new();
        for (cluster, apps) in by_cluster {
            let mut names = BTreeSet::from_iter(self.of(cluster).iter().cloned());
            let defined = apps.iter().flat_map(|app| &app.contents().defined_kinds);
            names.extend(defined.flat_map(names_of));
            add_packages(&mut names, &apps, brings);
            let list = lists
                .entry(names)
                .or_insert_with_key(|names| names.iter().cloned().collect());
            self.0.insert(cluster.to_owned(), Arc::clone(list));
        }
    }
}

fn names_of(kind: &Kind) -> impl Iterator<Item = String> {
    let versions = kind.versions.iter().flatten();
    versions.flat_map(|version| kind.api_names(version))
}

/// The table knows the groups of a package, but not their versions. Those in use are taken to be
/// served, or else `v1`.
fn add_packages(names: &mut BTreeSet<String>, apps: &[&RepoApp], brings: &[(String, String)]) {
    let objects = || apps.iter().flat_map(|app| &app.contents().objects);
    let mut packages: Vec<Package> = Vec::new();
    for app in apps {
        packages.extend(app.unread_packages().map(|(_, package)| package));
    }
    for provision in objects().flat_map(|object| &object.provides) {
        if let Provision::Package(package) = provision {
            packages.push(package.clone());
        }
    }
    let mut groups = BTreeSet::new();
    for brought in packages.iter().flat_map(|it| it.brings(brings)).flatten() {
        if let Brought::Group(group) = brought {
            groups.insert(group);
        }
    }
    let defined = apps.iter().flat_map(|app| &app.contents().defined_kinds);
    for kind in defined {
        groups.remove(kind.group.as_str());
    }
    for group in groups {
        let pattern = WildMatch::new(group);
        let mut is_used = false;
        for object in objects().filter(|object| pattern.matches(&object.kind.group)) {
            names.extend(object.kind.api_names(&object.version));
            is_used = true;
        }
        if !is_used && !group.contains('*') {
            names.insert(format!("{group}/v1"));
        }
    }
}
