//! Matches what each app needs and doesn't provide against the other apps of its destination.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{Finders, Index, Provider, Source};
use super::lookup::{Lookup, Match};
use crate::app::catalog::Naming;
use crate::apps::contents::{ObjectSummary, Wave};
use crate::apps::model::{Demand, Evidence};
use crate::apps::tree::{AppId, Tree};
use crate::argocd::kinds::APP_PROJECT;
use crate::graph::ItemId;
use crate::source::Extent;

pub fn demands(tree: &Tree, index: &Index, finders: &Finders) -> Vec<Demand> {
    let mut demands = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let lookup = Lookup {
            cluster: index.cluster(&app.cluster),
            finder: &finders[app.cluster.as_str()],
            id,
            app,
        };
        demands.extend(of_objects(tree, index, &lookup));
        demands.extend(of_unread_app(tree, &lookup));
        demands.extend(of_project(tree, index, id));
    }
    demands
}

/// What an app's objects need of other apps. Of those that need the same thing by the same rule,
/// the first to be applied counts.
fn of_objects(tree: &Tree, index: &Index, lookup: &Lookup) -> Vec<Demand> {
    let contents = lookup.app.contents();
    let mut first: BTreeMap<(Vec<ItemId>, &str), (&ObjectSummary, Match)> = BTreeMap::new();
    let mut followed = BTreeSet::new();
    let (guesses, certain): (Vec<_>, Vec<_>) =
        contents.needs.iter().partition(|open| open.need.rule.guess);
    for open in certain.into_iter().chain(guesses) {
        let Some(found) = lookup.find(index.item(lookup.id, open.needer), open) else {
            continue;
        };
        // A guess at what the object already follows would only repeat the first reason.
        if !followed.insert((open.needer, found.providers[0])) && open.need.rule.guess {
            continue;
        }
        let object = &contents.objects[open.needer];
        let key = (found.providers.clone(), found.rule);
        if first
            .get(&key)
            .is_none_or(|(known, _)| object.wave < known.wave)
        {
            first.insert(key, (object, found));
        }
    }
    let matches = first.into_values();
    matches
        .map(|(object, found)| demand(tree, lookup, &found, &object.title(), Some(object.wave)))
        .collect()
}

/// The objects of an app that was not read need its destination namespace like any others.
fn of_unread_app(tree: &Tree, lookup: &Lookup) -> Option<Demand> {
    let app = lookup.app;
    if app.render.extent != Extent::No {
        return None;
    }
    let found = lookup.namespace(
        app.destination_namespace()?,
        "namespace",
        "that is its destination",
    )?;
    Some(demand(
        tree,
        lookup,
        &found,
        &format!("Application/{}", app.name),
        None,
    ))
}

fn demand(tree: &Tree, lookup: &Lookup, found: &Match, object: &str, wave: Option<Wave>) -> Demand {
    let mut choices = Vec::new();
    for &id in &found.providers {
        let provider = &lookup.cluster.catalog[id];
        let mut evidence = evidence(
            tree,
            provider,
            found.rule,
            object.to_owned(),
            found.because.clone(),
        );
        evidence.object_wave = wave;
        choices.push((provider.app, evidence));
    }
    Demand {
        app: lookup.id,
        choices,
    }
}

/// An app can't sync without its AppProject. One that comes with the app itself needs no mention.
fn of_project(tree: &Tree, index: &Index, app: AppId) -> Option<Demand> {
    let spec = tree.apps[app].spec.as_ref()?;
    // Argo CD makes the default project.
    let project = spec
        .application
        .spec
        .project()
        .filter(|&name| name != "default")?;
    let catalog = &index.cluster(&spec.argocd_cluster).catalog;
    let mut choices = Vec::new();
    for id in catalog.fitting(
        catalog.index.anywhere(project),
        Naming::Own,
        &APP_PROJECT,
        project,
    ) {
        let provider = &catalog[id];
        if provider.app == app || tree.is_ancestor(provider.app, app) {
            return None;
        }
        let object = format!("Application/{}", spec.key().name);
        let because = "it can't sync without its project".to_owned();
        choices.push((
            provider.app,
            evidence(tree, provider, "app-project", object, because),
        ));
    }
    (!choices.is_empty()).then_some(Demand { app, choices })
}

/// Evidence that the provider is needed from the start of the app. The caller may set a later wave.
pub fn evidence(
    tree: &Tree,
    provider: &Provider,
    rule: &str,
    object: String,
    because: String,
) -> Evidence {
    let (title, provider_wave) = match provider.source {
        Source::Object(object) => (object.title(), Some(object.wave)),
        Source::Unread(name, _) => (format!("the package {name}"), None),
        Source::CreatedNamespace(name) => {
            let first_wave = tree.apps[provider.app].contents().waves.keys().next();
            (format!("Namespace/{name}"), first_wave.copied())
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
