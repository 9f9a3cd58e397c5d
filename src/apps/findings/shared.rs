//! Objects that several apps own.

use std::collections::{BTreeMap, HashMap};

use super::model::{AppFinding, NAMES_SHOWN, names};
use crate::apps::needs::Index;
use crate::apps::tree::{AppId, Tree};
use crate::finding::{Code, Finding, words};

/// The cluster, the group, the kind, the namespace and the name.
type Identity<'a> = (&'a str, &'a str, &'a str, Option<&'a str>, &'a str);

/// One finding for each set of owners.
pub fn find(tree: &Tree, index: &Index) -> Vec<AppFinding> {
    let mut owners: HashMap<Identity, Vec<AppId>> = HashMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let cluster = index.cluster(&app.cluster);
        // Argo CD doesn't keep a hook in step with git.
        for object in app.contents().objects.iter().filter(|it| !it.is_hook) {
            let namespace = cluster.namespace_of(object);
            // It is in a destination that is not known.
            if namespace == Some("") {
                continue;
            }
            let kind = &object.kind;
            let identity = (
                &*app.cluster,
                &*kind.group,
                &*kind.kind,
                namespace,
                &*object.name,
            );
            let apps = owners.entry(identity).or_default();
            if apps.last() != Some(&id) {
                apps.push(id);
            }
        }
    }
    let mut by_owners: BTreeMap<Vec<AppId>, Vec<String>> = BTreeMap::new();
    for ((_, _, kind, namespace, name), apps) in owners {
        if apps.len() > 1 {
            let title = match namespace {
                Some(namespace) => format!("{kind}/{namespace}/{name}"),
                None => format!("{kind}/{name}"),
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
