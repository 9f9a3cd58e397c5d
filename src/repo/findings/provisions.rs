//! What an app's cluster doesn't provide: a version of a kind, or what only another cluster has.

use std::collections::BTreeMap;

use super::finding::{AppFinding, NAMES_SHOWN, names};
use crate::finding::{Code, Finding, Severity, words};
use crate::repo::needs::{self, UnmetNeed, Unserved};
use crate::repo::tree::Tree;
use crate::waves::hazards::refusals::unserved_version;

/// One finding for each kind and version. An app that holds the CRD itself has its own.
pub fn unserved(tree: &Tree) -> Vec<AppFinding> {
    let mut all = needs::unserved_versions(tree);
    all.retain(|it| it.crd_app != it.app && !it.object.allowed.contains(&Code::UnservedVersion));
    let mut findings = Vec::new();
    for users in by_version(all) {
        let first = &users[0];
        let parts = users.iter().map(Unserved::part).collect();
        findings.push(AppFinding::about_parts(tree, parts, |apps, objects| {
            let objects = words::some_of(objects.iter(), NAMES_SHOWN);
            let holder = &tree.apps[first.crd_app].name;
            unserved_version(first.kind, &first.object.version, &names(tree, apps))
                .at(tree.apps[first.app].span())
                .note(format!(
                    "that is the version of {objects}, and the CRD is in {holder}"
                ))
        }));
    }
    findings
}

/// The objects of each kind and version.
pub fn by_version(unserved: Vec<Unserved>) -> impl Iterator<Item = Vec<Unserved>> {
    let mut groups: BTreeMap<[&str; 3], Vec<Unserved>> = BTreeMap::new();
    for one in unserved {
        let key = [&*one.kind.group, &one.kind.kind, &one.object.version];
        groups.entry(key).or_default().push(one);
    }
    groups.into_values()
}

/// One note for each provider. A cluster may well get it from outside the repository.
pub fn unmet(tree: &Tree, needs: &[UnmetNeed]) -> Vec<AppFinding> {
    let mut by_provider: BTreeMap<&str, Vec<&UnmetNeed>> = BTreeMap::new();
    for need in needs {
        by_provider
            .entry(&need.evidence.provider)
            .or_default()
            .push(need);
    }
    let mut findings = Vec::new();
    for (provider, needs) in by_provider {
        let first = needs[0];
        let (user, holder) = (&tree.apps[first.user.app], &tree.apps[first.provider.app]);
        let users = needs.iter().map(|need| need.user).collect();
        findings.push(AppFinding::about_parts(tree, users, |apps, _| {
            let verb = if apps.len() == 1 { "needs" } else { "need" };
            let message = format!(
                "{} {verb} {provider}, which the repository has only for another cluster",
                names(tree, apps)
            );
            Finding::new(Severity::Note, Code::UnmetNeed, message)
                .at(user.span())
                .note(format!("in {}, {}", user.name, first.evidence.sentence()))
                .note(format!(
                    "{} deploys to {}, and {} brings it to {}",
                    user.name, user.cluster, holder.name, holder.cluster
                ))
                .help("deploy it to that cluster too, unless it comes from elsewhere")
        }));
    }
    findings
}
