//! Gives each demand a gate: the one that an earlier render made, or a new one.

use std::collections::HashMap;

use super::demand;
use super::gate::{Demand, Gate};
use super::template::Template;
use crate::app::catalog::Catalog;
use crate::app::resource::Resource;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::k8s::manifest::{Input, InputKind, Object};
use crate::limits;
use crate::settings::{AppSettings, ExistingWaves};

/// The wave of a gate for the whole app. It is also ahead of the hooks of another source, which
/// this render can't see.
const FIRST_WAVE: i64 = -1000;

/// The gates of an app, before the manifests of the new ones are read.
pub struct Planned {
    existing: Vec<Gate>,
    /// What asks for each gate, by the gate's name.
    demands: HashMap<String, Demand>,
    new_yaml: String,
}

/// Works out the app's gates. `objects` are those of the gates that an earlier render made.
#[tracing::instrument(name = "gates", skip_all)]
pub fn plan(
    catalog: &Catalog,
    objects: Vec<Object>,
    settings: &AppSettings,
    findings: &mut Vec<Finding>,
) -> Planned {
    let existing = existing(objects, catalog, settings);
    let mut planned = Planned {
        existing,
        demands: HashMap::new(),
        new_yaml: String::new(),
    };
    let demands = demand::collect(catalog, settings, findings);
    if demands.len() > limits::GATES {
        let message = format!(
            "the app needs more than the limit of {} gates",
            limits::GATES
        );
        let help = "let objects share their `wait-for` items";
        findings.push(Finding::error(Code::Limit, message).help(help));
        return planned;
    }
    for demand in demands {
        let template = Template::new(settings, &demand, gate_namespace(catalog, &demand));
        let is_new = planned
            .existing
            .binary_search_by_key(&&template.name, |gate| &gate.job.name)
            .is_err();
        if is_new {
            let Some(yaml) = template.yaml() else {
                findings.push(no_namespace(&demand));
                continue;
            };
            planned.new_yaml += &yaml;
        }
        planned.demands.insert(template.name, demand);
    }
    planned
}

/// The gates that an earlier render made, by name, with no demand for them yet.
pub fn existing(objects: Vec<Object>, catalog: &Catalog, settings: &AppSettings) -> Vec<Gate> {
    group(objects, catalog.len(), catalog, settings)
}

impl Planned {
    pub fn new_manifests(&self) -> Option<Input> {
        if self.new_yaml.is_empty() {
            return None;
        }
        let bytes = self.new_yaml.clone().into_bytes();
        Some(Input {
            name: "<gates>".to_owned(),
            bytes,
            kind: InputKind::Stream,
        })
    }

    /// `new_objects` are those of [`Self::new_manifests`].
    pub fn into_gates(
        mut self,
        new_objects: Vec<Object>,
        catalog: &Catalog,
        settings: &AppSettings,
    ) -> Vec<Gate> {
        let mut gates = self.existing;
        let existing_count = gates.len();
        gates.extend(group(
            new_objects,
            catalog.len() + existing_count,
            catalog,
            settings,
        ));
        let ahead_of_all = wave_ahead_of_all(catalog);
        for (position, gate) in gates.iter_mut().enumerate() {
            gate.demand = self.demands.remove(&gate.job.name);
            if gate.demand.is_none() {
                continue;
            }
            let is_new = position >= existing_count;
            if is_new || settings.order.existing_waves == ExistingWaves::Replace {
                gate.tier = None;
            }
            if gate.whole_app().is_some() {
                gate.tier = Some(
                    gate.tier
                        .map_or(ahead_of_all, |tier| tier.min(ahead_of_all)),
                );
            }
        }
        gates
    }
}

/// The objects of one gate share its name.
fn group(
    mut objects: Vec<Object>,
    first_id: usize,
    catalog: &Catalog,
    settings: &AppSettings,
) -> Vec<Gate> {
    objects
        .sort_by_cached_key(|object| (object.name_or_prefix().to_owned(), object.kind() != "Job"));
    let mut gates = Vec::new();
    for parts in objects.chunk_by(|left, right| left.name_or_prefix() == right.name_or_prefix()) {
        let job = Resource::new(parts[0].clone(), &catalog.kinds, settings);
        gates.push(Gate {
            id: ItemId::new(first_id + gates.len()),
            tier: Some(job.tier),
            job,
            access: parts[1..].to_vec(),
            demand: None,
        });
    }
    gates
}

/// The namespace that a gate runs in: the app's destination, or else that of a waiter. Empty if
/// neither is known.
fn gate_namespace<'a>(catalog: &'a Catalog, demand: &Demand) -> &'a str {
    if !catalog.destination.is_empty() {
        return &catalog.destination;
    }
    let mut namespaces = demand
        .waiters
        .iter()
        .map(|waiter| catalog[waiter.id].scope());
    namespaces
        .find(|namespace| !namespace.is_empty())
        .unwrap_or_default()
}

fn wave_ahead_of_all(catalog: &Catalog) -> i64 {
    let mut wave = FIRST_WAVE;
    for (_, resource) in catalog.iter() {
        if resource.phases.contains(Phase::PreSync) {
            wave = wave.min(resource.tier.saturating_sub(1));
        }
    }
    wave
}

fn no_namespace(demand: &Demand) -> Finding {
    let message = format!(
        "the gate for `{}` needs a namespace to run in, and the app has none",
        demand.text
    );
    let help =
        "set the Application's `destination.namespace`; on the command line, pass `-n NAMESPACE`";
    Finding::error(Code::BadGate, message)
        .at(demand.span.clone())
        .help(help)
}
