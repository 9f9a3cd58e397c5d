//! Matches what an app needs and doesn't provide against the other apps of its destination.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{ClusterIndex, Index};
use super::lookup::{Found, Lookup};
use super::provider::{Means, Provider};
use crate::apps::contents::ObjectId;
use crate::apps::model::{Demand, Evidence};
use crate::apps::tree::{AppId, Tree};
use crate::argocd::kinds::APP_PROJECT;
use crate::source::Extent;

pub fn demands(tree: &Tree, index: &Index) -> Vec<Demand> {
    let mut demands = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        demands.extend(of_objects(tree, index.cluster(&app.cluster), id));
        demands.extend(of_unread(tree, index.cluster(&app.cluster), id));
        demands.extend(of_project(tree, index, id));
    }
    demands
}

/// Of the objects that need the same thing by the same rule, the first to be applied counts.
fn of_objects<'a>(tree: &'a Tree, cluster: &ClusterIndex<'a>, app: AppId) -> Vec<Demand> {
    let contents = tree.apps[app].contents();
    let lookup = Lookup { cluster, app };
    let mut first: BTreeMap<(Vec<Provider>, &str), (ObjectId, String)> = BTreeMap::new();
    let mut followed = BTreeSet::new();
    let (guesses, certain): (Vec<_>, Vec<_>) =
        contents.needs.iter().partition(|(_, need)| need.rule.guess);
    for (id, need) in certain.into_iter().chain(guesses) {
        let object = &contents.objects[*id];
        let Some(found) = lookup.find(object, need) else {
            continue;
        };
        let Found {
            providers,
            rule,
            because,
        } = found;
        // A second reason would only repeat the first.
        if !followed.insert((*id, providers[0])) && need.rule.guess {
            continue;
        }
        let key = (providers, rule);
        let is_earlier =
            |(known, _): &(ObjectId, String)| object.wave < contents.objects[*known].wave;
        if first.get(&key).is_none_or(is_earlier) {
            first.insert(key, (*id, because));
        }
    }

    let mut demands = Vec::new();
    for ((providers, rule), (id, because)) in first {
        let object = &contents.objects[id];
        let mut choices = Vec::new();
        for provider in providers {
            let mut evidence = evidence(tree, provider, rule, object.title(), because.clone());
            evidence.object_wave = Some(object.wave);
            choices.push((provider.app, evidence));
        }
        demands.push(Demand { app, choices });
    }
    demands
}

fn of_unread<'a>(tree: &'a Tree, cluster: &ClusterIndex<'a>, app: AppId) -> Option<Demand> {
    let unread = &tree.apps[app];
    if unread.render.extent != Extent::No {
        return None;
    }
    let found = Lookup { cluster, app }.destination(unread.field("spec.destination.namespace")?)?;
    let mut choices = Vec::new();
    for provider in found.providers {
        let object = format!("Application/{}", unread.name);
        choices.push((
            provider.app,
            evidence(tree, provider, found.rule, object, found.because.clone()),
        ));
    }
    Some(Demand { app, choices })
}

/// An app can't sync without its AppProject. One that comes with the app itself needs no mention.
fn of_project(tree: &Tree, index: &Index, app: AppId) -> Option<Demand> {
    let spec = tree.apps[app].spec.as_ref()?;
    let project = spec.object.root().text_at("spec.project")?;
    // Argo CD makes this one.
    if project == "default" {
        return None;
    }
    let mut choices = Vec::new();
    for named in index.cluster(&spec.home).anywhere(project) {
        if !APP_PROJECT.matches(&named.kind.group, &named.kind.kind) {
            continue;
        }
        let provider = named.provider;
        if provider.app == app || tree.is_ancestor(provider.app, app) {
            return None;
        }
        let object = format!("Application/{}", spec.key.name);
        let because = "it can't sync without its project".to_owned();
        let evidence = evidence(tree, provider, "app-project", object, because);
        choices.push((provider.app, evidence));
    }
    (!choices.is_empty()).then_some(Demand { app, choices })
}

/// It is about the start of the app that needs.
pub fn evidence(
    tree: &Tree,
    provider: Provider,
    rule: &str,
    object: String,
    because: String,
) -> Evidence {
    let contents = tree.apps[provider.app].contents();
    let (title, provider_wave) = match provider.by {
        Means::Object(id) => (
            contents.objects[id].title(),
            Some(contents.objects[id].wave),
        ),
        Means::Chart(name) => (format!("the package {name}"), None),
        Means::CreatedNamespace(name) => {
            let first = contents.waves.keys().next().copied();
            (format!("Namespace/{name}"), first)
        }
    };
    Evidence {
        rule: rule.to_owned(),
        object,
        provider: title,
        because,
        span: None,
        object_wave: None,
        provider_wave,
    }
}
