//! Objects that several apps own.

use std::collections::{BTreeMap, HashMap};

use super::model::{AppFinding, NAMES_SHOWN, names};
use crate::app::catalog::Indexed;
use crate::apps::needs::{ClusterIndex, Index};
use crate::apps::tree::{AppId, Tree};
use crate::finding::{Code, Finding, ObjectKey, words};

/// One finding for each set of owners.
pub fn find(tree: &Tree, index: &Index) -> Vec<AppFinding> {
    let mut by_owners: BTreeMap<Vec<AppId>, Vec<String>> = BTreeMap::new();
    for cluster in index.clusters() {
        for (key, apps) in owners(cluster)
            .into_iter()
            .filter(|(_, apps)| apps.len() > 1)
        {
            let title = match &key.namespace {
                Some(namespace) => format!("{}/{namespace}/{}", key.kind, key.name),
                None => key.to_string(),
            };
            by_owners.entry(apps).or_default().push(title);
        }
    }

    let mut findings = Vec::new();
    for (apps, mut objects) in by_owners {
        objects.sort();
        let each = if apps.len() == 2 { "both" } else { "all" };
        let shown = words::some_of(objects.iter(), NAMES_SHOWN);
        let message = format!("{} {each} own {shown}", names(tree, &apps));
        let finding = Finding::warning(Code::SharedObject, message)
            .at(tree.apps[apps[1]].span())
            .note("each sync takes it from the other, and deleting one app can delete it for all")
            .help("keep it in one app, and let the others depend on that");
        findings.push(AppFinding {
            objects,
            ..AppFinding::new(finding, apps)
        });
    }
    findings
}

fn owners(cluster: &ClusterIndex) -> HashMap<ObjectKey, Vec<AppId>> {
    let mut owners: HashMap<ObjectKey, Vec<AppId>> = HashMap::new();
    for (_, provider) in cluster.catalog.iter() {
        // Argo CD doesn't keep a hook in step with git.
        let Some(object) = provider.object().filter(|object| !object.is_hook) else {
            continue;
        };
        // An empty namespace is a destination that is not known.
        if provider.namespace() == Some("") {
            continue;
        }
        let key = ObjectKey {
            namespace: provider.namespace().map(str::to_owned),
            ..object.key()
        };
        let apps = owners.entry(key).or_default();
        if apps.last() != Some(&provider.app) {
            apps.push(provider.app);
        }
    }
    owners
}
