//! The apps that hold what a gate waits for.

use std::collections::HashMap;

use super::index::{Finders, Provider};
use super::inferred::evidence;
use crate::app::gates::{APPLICATIONS, CRDS};
use crate::app::matching::Finder;
use crate::apps::contents::GateWait;
use crate::apps::model::{Demand, Evidence, GATE};
use crate::apps::tree::{AppId, Tree};

/// What each gate needs of another app. Each demand has one provider, and its wave is that of the
/// gate.
pub fn demands(tree: &Tree, finders: &Finders) -> Vec<Demand> {
    let mut applications: HashMap<(&str, &str), Vec<(&str, AppId)>> = HashMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        if let Some(spec) = &app.spec {
            let namesakes = applications.entry((&spec.argocd_cluster, &spec.key().name));
            namesakes.or_default().push((&spec.key().namespace, id));
        }
    }
    let mut demands = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for gate in &app.contents().gates {
            let choice = if gate.resource == APPLICATIONS {
                let namesakes = applications.get(&(app.cluster.as_str(), gate.name.as_str()));
                let mut namesakes = namesakes.into_iter().flatten();
                let awaited = namesakes.find(|(namespace, _)| is_in(gate, namespace));
                awaited.map(|&(_, on)| (on, for_app(tree, gate, on)))
            } else {
                let holder = holder(&finders[app.cluster.as_str()], gate);
                holder.map(|it| {
                    (
                        it.app,
                        evidence(tree, it, GATE, String::new(), because(gate)),
                    )
                })
            };
            let Some((on, mut evidence)) = choice.filter(|(on, _)| *on != id) else {
                continue;
            };
            evidence.object = match gate.waiter {
                Some(waiter) => app.contents().objects[waiter].title(),
                None => format!("Application/{}", app.name),
            };
            evidence.object_wave = Some(gate.wave);
            evidence.span.clone_from(&gate.span);
            let choices = vec![(on, evidence)];
            demands.push(Demand { app: id, choices });
        }
    }
    demands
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
