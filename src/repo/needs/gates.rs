//! What the gates of each app wait for in the others.

use std::collections::HashMap;

use super::index::{Finders, Provider};
use super::inferred::evidence;
use crate::repo::contents::GateWait;
use crate::repo::tree::{AppId, Demand, Evidence, GATE, RepoApp, Tree};
use crate::waves::gates::{APPLICATIONS, CRDS};
use crate::waves::matching::Finder;

/// Each demand has one provider, and its wave is that of the gate.
pub fn demands(tree: &Tree, finders: &Finders) -> Vec<Demand> {
    let lookup = GateLookup::new(tree, finders);
    let mut demands = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for gate in &app.contents().gates {
            if let Some(awaited) = lookup.find(app, gate).filter(|it| it.app != id) {
                let choices = vec![(awaited.app, awaited.evidence)];
                demands.push(Demand { app: id, choices });
            }
        }
    }
    demands
}

pub struct GateLookup<'a> {
    tree: &'a Tree,
    finders: &'a Finders<'a>,
    /// By the cluster of their Argo CD and their name, each with its namespace.
    applications: HashMap<(&'a str, &'a str), Vec<(&'a str, AppId)>>,
}

pub struct Awaited<'a> {
    pub app: AppId,
    /// `None` if the gate waits for the app itself.
    pub provider: Option<&'a Provider<'a>>,
    pub evidence: Evidence,
}

impl<'a> GateLookup<'a> {
    pub fn new(tree: &'a Tree, finders: &'a Finders<'a>) -> Self {
        let mut applications: HashMap<(&str, &str), Vec<(&str, AppId)>> = HashMap::new();
        for (id, app) in tree.apps.iter_enumerated() {
            if let Some(spec) = &app.spec {
                let namesakes = applications.entry((&spec.argocd_cluster, &spec.key().name));
                namesakes.or_default().push((&spec.key().namespace, id));
            }
        }
        Self {
            tree,
            finders,
            applications,
        }
    }

    /// What a gate of an app waits for. The app may be of another revision.
    pub fn find(&self, app: &RepoApp, gate: &GateWait) -> Option<Awaited<'a>> {
        let mut awaited = if gate.resource == APPLICATIONS {
            let key = (app.cluster.as_str(), gate.name.as_str());
            let mut namesakes = self.applications.get(&key)?.iter();
            let &(_, on) = namesakes.find(|(namespace, _)| is_in(gate, namespace))?;
            Awaited {
                app: on,
                provider: None,
                evidence: for_app(self.tree, gate, on),
            }
        } else {
            let provider = holder(self.finders.get(app.cluster.as_str())?, gate)?;
            Awaited {
                app: provider.app,
                provider: Some(provider),
                evidence: evidence(self.tree, provider, GATE, String::new(), because(gate)),
            }
        };
        awaited.evidence.object = match gate.waiter {
            Some(waiter) => app.contents().objects[waiter].title(),
            None => format!("Application/{}", app.name),
        };
        awaited.evidence.object_wave = Some(gate.wave);
        awaited.evidence.span.clone_from(&gate.span);
        Some(awaited)
    }
}

/// An empty namespace is one that is not known.
fn is_in(gate: &GateWait, namespace: &str) -> bool {
    let awaited = gate.namespace.as_deref().unwrap_or_default();
    awaited.is_empty() || awaited == namespace
}

fn because(gate: &GateWait) -> String {
    format!("of `wait-for: {}`", gate.text)
}

fn for_app(tree: &Tree, gate: &GateWait, on: AppId) -> Evidence {
    Evidence {
        rule: GATE.to_owned(),
        object: String::new(),
        provider: format!("Application/{}", tree.apps[on].name),
        because: because(gate),
        is_hard: true,
        is_guess: false,
        span: None,
        object_wave: None,
        provider_wave: None,
    }
}

/// The object that a gate waits for, or else a package that brings the CRD that it waits for.
fn holder<'a>(finder: &Finder<'a, Provider<'a>>, gate: &GateWait) -> Option<&'a Provider<'a>> {
    let catalog = finder.catalog;
    let entries = catalog.index.within(gate.namespace.as_deref(), &gate.name);
    let mut namesakes = entries.take_while(|entry| entry.name == gate.name);
    if let Some(entry) =
        namesakes.find(|entry| catalog.kinds[entry.kind].resource() == gate.resource)
    {
        return Some(&catalog[entry.id]);
    }
    let (_plural, group) = gate
        .name
        .split_once('.')
        .filter(|_| gate.resource == CRDS)?;
    Some(&catalog[*finder.packages.listed_for_group(group).first()?])
}
