//! The deletions of a change that do harm: those that take other objects along, and those that hang.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::broken_needs::unread_provider;
use super::removals::{Fate, Removals};
use super::sides::Sides;
use crate::argocd::SYNC_OPTIONS;
use crate::finding::{Code, Finding, Severity, words};
use crate::k8s::kind::{CRD, NAMESPACE};
use crate::render::Extent;
use crate::repo::{
    self, AppFinding, AppId, NAMES_SHOWN, ObjectSummary, Part, RepoApp, Tree, names,
};

/// The API server refuses to delete these.
const LASTING_NAMESPACES: [&str; 3] = ["default", "kube-public", "kube-system"];

/// `deletes-others`: one finding for each Namespace or CRD. Its copies in several clusters count as one.
pub fn of_others(sides: &Sides, removals: &Removals) -> Vec<AppFinding> {
    let mut containers: HashMap<(&str, bool, &str), Part> = HashMap::new();
    for id in removals.affected_apps() {
        let app = &sides.old.apps[id];
        for (object_id, object) in app.contents().objects.iter_enumerated() {
            let part = Part {
                app: id,
                object: Some(object_id),
            };
            let is_namespace =
                object.is(&NAMESPACE) && !LASTING_NAMESPACES.contains(&&*object.name);
            if (is_namespace || object.is(&CRD)) && removals.is_deleted(part) {
                containers.insert((&app.cluster, is_namespace, &object.name), part);
            }
        }
    }
    if containers.is_empty() {
        return Vec::new();
    }

    let mut by_container: BTreeMap<_, Vec<(Part, Part)>> = BTreeMap::new();
    let mut doubts = BTreeMap::new();
    for (container, victim) in victims(sides, removals, &containers) {
        let doubt = doubts
            .entry(container)
            .or_insert_with(|| doubt(sides, container));
        let key = (title(sides.old, container), doubt.clone());
        by_container
            .entry(key)
            .or_default()
            .push((container, victim));
    }
    let groups = by_container.into_iter();
    groups
        .map(|((_, doubt), pairs)| describe_victims(sides, &pairs, doubt))
        .collect()
}

/// What the apps that stay have in those Namespaces or of those kinds, each with its container.
fn victims(
    sides: &Sides,
    removals: &Removals,
    containers: &HashMap<(&str, bool, &str), Part>,
) -> Vec<(Part, Part)> {
    let defined = sides
        .old
        .apps
        .iter()
        .flat_map(|app| &app.contents().defined_kinds);
    let defined: HashMap<_, _> = defined
        .map(|kind| ((&kind.group, &kind.kind), kind))
        .collect();
    let mut victims = Vec::new();
    for (id, app) in sides.old.apps.iter_enumerated() {
        let Some(new) = sides
            .after(id)
            .filter(|new| !new.allows(Code::DeletesOthers))
        else {
            continue;
        };
        let mut add = |is_namespace, name: &str, object| {
            let victim = Part { app: id, object };
            if let Some(&container) = containers.get(&(app.cluster.as_str(), is_namespace, name))
                && matches!(removals.of(victim), Fate::Stays | Fate::Kept)
            {
                victims.push((container, victim));
            }
        };
        for (object_id, object) in app.contents().objects.iter_enumerated() {
            if object.is_hook || object.allowed.contains(&Code::DeletesOthers) {
                continue;
            }
            let kind = defined.get(&(&object.kind.group, &object.kind.kind));
            let kind = kind.copied().unwrap_or(&object.kind);
            add(false, &kind.resource(), Some(object_id));
            let is_namespaced = !kind.cluster && !kind.is_likely_cluster_scoped();
            if let Some(namespace) = object.namespace.as_deref().filter(|_| is_namespaced) {
                add(true, namespace, Some(object_id));
            }
        }
        if new.render.extent != Extent::Whole
            && let Some(namespace) = app.destination_namespace()
            && new.destination_namespace() == Some(namespace)
        {
            add(true, namespace, None);
        }
    }
    victims
}

/// Why the container may stay after all.
fn doubt(sides: &Sides, container: Part) -> Option<String> {
    if let Some(app) = new_holder(sides, container) {
        return Some(format!(
            "it moves to {}, and survives only if that app syncs first",
            app.name
        ));
    }
    let (cluster, name) = (
        &sides.old.apps[container.app].cluster,
        &sides.old.object(container)?.name,
    );
    unread_provider(sides, cluster, Some(name), sides.new_ids[container.app])
}

/// The app of the same cluster that has an object of the old revision now.
fn new_holder<'a>(sides: &Sides<'a>, part: Part) -> Option<&'a RepoApp> {
    let key = sides.old.object(part)?.key();
    let cluster = &sides.old.apps[part.app].cluster;
    let mut neighbours = sides.new.apps.iter().filter(|app| app.cluster == *cluster);
    neighbours.find(|app| {
        let mut objects = app.contents().objects.iter();
        objects.any(|object| object.name == key.name && object.key() == key)
    })
}

fn describe_victims(sides: &Sides, pairs: &[(Part, Part)], doubt: Option<String>) -> AppFinding {
    let (container, first) = pairs[0];
    let mut apps = Vec::from_iter(
        pairs
            .iter()
            .filter_map(|(_, victim)| sides.new_ids[victim.app]),
    );
    apps.dedup();
    let (name, holder) = (
        title(sides.old, container),
        &sides.old.apps[container.app].name,
    );
    let (cause, option) = match sides.new_ids[container.app] {
        Some(_) => (format!("{holder} prunes {name}"), "Prune=false"),
        None => (format!("deleting {holder} deletes {name}"), "Delete=false"),
    };
    let message = format!(
        "{cause}, and with it objects of {}",
        names(sides.new, &apps)
    );
    let mut seen = HashSet::new();
    let objects = pairs
        .iter()
        .filter_map(|(_, victim)| sides.old.object(*victim));
    let objects = Vec::from_iter(
        objects
            .map(ObjectSummary::title)
            .filter(|it| seen.insert(it.clone())),
    );

    let mut finding = Finding::error(Code::DeletesOthers, message);
    finding = match objects.as_slice() {
        [] => finding.note("it is the destination of an app that could not be read in full"),
        _ => finding.note(format!(
            "it holds {}",
            words::some_of(objects.iter(), NAMES_SHOWN)
        )),
    };
    if let Some(doubt) = doubt {
        finding.severity = Severity::Note;
        finding = finding.note(doubt);
    }
    let help =
        format!("first merge a change that gives it `{SYNC_OPTIONS}: {option}`, and let that sync");
    AppFinding {
        objects: [vec![name], objects].concat(),
        parts: Vec::from_iter(in_new(sides, first)),
        ..AppFinding::new(finding.help(help), apps)
    }
}

/// The same app or object in the new revision.
fn in_new(sides: &Sides, part: Part) -> Option<Part> {
    let app = sides.new_ids[part.app]?;
    let key = sides.old.object(part).map(ObjectSummary::key);
    let objects = &sides.new.apps[app].contents().objects;
    let object = key.and_then(|key| objects.position(|object| object.key() == key));
    Some(Part { app, object })
}

fn title(tree: &Tree, part: Part) -> String {
    match tree.object(part) {
        Some(object) => object.title(),
        None => format!("Application/{}", tree.apps[part.app].name),
    }
}

/// `deletion-order`: one warning for each thing that goes while others still need it to be finalized.
pub fn that_hang(sides: &Sides, removals: &Removals) -> Vec<AppFinding> {
    if removals.affected_apps().next().is_none() {
        return Vec::new();
    }
    let mut by_finalizer: BTreeMap<String, Vec<(Part, Part, Option<AppId>)>> = BTreeMap::new();
    for need in repo::finalizer_needs(sides.old, |part| removals.is_deleted(part)) {
        if let Fate::Deleted(first) = removals.of(need.object)
            && let Fate::Deleted(second) = removals.of(need.finalizer)
            && !removals.goes_before(&first, &second)
            && new_holder(sides, need.finalizer).is_none()
        {
            let pruning_app = second.first().and_then(|step| sides.new_ids[step.app]);
            let users = by_finalizer
                .entry(title(sides.old, need.finalizer))
                .or_default();
            users.push((need.finalizer, need.object, pruning_app));
        }
    }
    let mut findings = Vec::new();
    for (name, users) in by_finalizer {
        let mut objects = Vec::from_iter(users.iter().map(|&(_, user, _)| title(sides.old, user)));
        objects.dedup();
        let mut apps = Vec::from_iter(users.iter().filter_map(|&(.., app)| app));
        apps.sort_unstable();
        apps.dedup();
        let listed = words::some_of(objects.iter(), NAMES_SHOWN);
        let (finalizer, user, _) = users[0];
        let holder = match finalizer.object {
            Some(_) => format!(" of {}", sides.old.apps[finalizer.app].name),
            None => String::new(),
        };
        let message =
            format!("the deletion of {listed} may hang, since {name}{holder} may be deleted first");
        let reason = match user.object {
            Some(_) => "only a resource's controller can remove its finalizer",
            None => "Argo CD can't finalize an Application without its project",
        };
        let finding = Finding::warning(Code::DeletionOrder, message)
            .at(apps.first().and_then(|&app| sides.new.apps[app].span()))
            .note(reason)
            .help(format!(
                "remove {listed} first, and {name} in a later change"
            ));
        findings.push(AppFinding {
            objects: [vec![name], objects].concat(),
            ..AppFinding::new(finding, apps)
        });
    }
    findings
}
