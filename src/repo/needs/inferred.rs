//! Matches what each app needs and doesn't provide against the other apps of its destination.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{Finders, Index, Provider, Source};
use super::lookup::{Lookup, Match};
use crate::argocd::kinds::APP_PROJECT;
use crate::graph::ItemId;
use crate::render::Extent;
use crate::repo::contents::{ObjectSummary, Wave};
use crate::repo::tree::{AppDefinition, AppId, Demand, Evidence, Tree};
use crate::waves::catalog::Naming;

pub fn demands(tree: &Tree, index: &Index, finders: &Finders) -> Vec<Demand> {
    let mut demands = Vec::new();
    for id in tree.apps.indices() {
        let lookup = Lookup::new(tree, index, finders, id);
        demands.extend(of_objects(tree, &lookup));
        demands.extend(of_unread_app(tree, &lookup));
        demands.extend(of_project(tree, index, id));
    }
    demands
}

/// What an app's objects need of other apps. Of those that need the same thing by the same rule,
/// the first to be applied counts.
fn of_objects(tree: &Tree, lookup: &Lookup) -> Vec<Demand> {
    let contents = lookup.app.contents();
    let mut first: BTreeMap<(Vec<ItemId>, &str, bool), (&ObjectSummary, Match)> = BTreeMap::new();
    let mut followed = BTreeSet::new();
    let (guesses, certain): (Vec<_>, Vec<_>) =
        contents.needs.iter().partition(|open| open.need.rule.guess);
    for open in certain.into_iter().chain(guesses) {
        let matches = lookup.find_all(open.needer, open).into_iter();
        for mut found in matches.filter_map(|found| lookup.outside(found)) {
            // A guess at what the object already follows would only repeat the first reason.
            if !followed.insert((open.needer, found.providers[0])) && open.need.rule.guess {
                continue;
            }
            found.is_hard = open.need.is_hard();
            let object = &contents.objects[open.needer];
            let key = (found.providers.clone(), found.rule, found.is_hard);
            if first
                .get(&key)
                .is_none_or(|(known, _)| object.wave < known.wave)
            {
                first.insert(key, (object, found));
            }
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
    let found = lookup.outside(found)?;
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
        evidence.is_hard = found.is_hard;
        evidence.is_guess = found.is_guess;
        choices.push((provider.app, evidence));
    }
    Demand {
        app: lookup.id,
        choices,
    }
}

/// An AppProject that comes with the app itself needs no mention.
fn of_project(tree: &Tree, index: &Index, app: AppId) -> Option<Demand> {
    let spec = tree.apps[app].spec.as_ref()?;
    let mut choices = Vec::new();
    for provider in projects(index, spec)? {
        if provider.app == app || tree.is_ancestor(provider.app, app) {
            return None;
        }
        choices.push((provider.app, project_evidence(tree, provider, spec)));
    }
    (!choices.is_empty()).then_some(Demand { app, choices })
}

/// The manifests of an app's AppProject. `None` for the default project, which Argo CD makes.
pub fn projects<'a>(index: &'a Index, spec: &AppDefinition) -> Option<Vec<&'a Provider<'a>>> {
    let project = spec.application.spec.project();
    let name = project.filter(|&name| name != "default")?;
    let catalog = &index.cluster(&spec.argocd_cluster).catalog;
    let ids = catalog.fitting(
        catalog.index.anywhere(name),
        Naming::Own,
        &APP_PROJECT,
        name,
    );
    Some(ids.map(|id| &catalog[id]).collect())
}

pub fn project_evidence(tree: &Tree, project: &Provider, spec: &AppDefinition) -> Evidence {
    let object = format!("Application/{}", spec.key().name);
    let because = "it can't sync without its project".to_owned();
    evidence(tree, project, "app-project", object, because)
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
        Source::Object(_, object) => (object.title(), Some(object.wave)),
        Source::Unread(name, _) => (format!("the package {name}"), None),
        Source::CreatedNamespace(name, _) => {
            let first_wave = tree.apps[provider.app].contents().waves.keys().next();
            (format!("Namespace/{name}"), first_wave.copied())
        }
    };
    Evidence {
        rule: rule.to_owned(),
        object,
        provider: title,
        because,
        is_hard: true,
        is_guess: false,
        span: None,
        object_wave: None,
        provider_wave,
    }
}
