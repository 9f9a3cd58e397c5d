//! Collects what an app waits for, and gives each demand a gate: the one that an earlier render
//! made, or a new one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::gate::{Demand, Gate, Waiter};
use super::target::{APPLICATIONS, GateError, Resolved, Target, TargetResolver};
use super::template::Template;
use crate::argocd::phase::{Phase, Phases};
use crate::declare::key::Key;
use crate::declare::reference::{Wait, is_name};
use crate::finding::{Code, Finding, Span};
use crate::graph::{ItemId, Origin};
use crate::k8s::manifest::{Input, InputKind, Object};
use crate::limits;
use crate::settings::{AppSettings, ExistingWaves};
use crate::waves::catalog::Catalog;
use crate::waves::resource::Resource;

/// Where Argo CD's Applications usually are.
const ARGOCD_NAMESPACES: [&str; 2] = ["argocd", "openshift-gitops"];

/// One demand for each distinct target and phase, sorted by those. Collecting stops just past the
/// limit of gates.
fn collect(catalog: &Catalog, settings: &AppSettings, findings: &mut Vec<Finding>) -> Vec<Demand> {
    let mut collector = Collector {
        catalog,
        resolver: TargetResolver::new(catalog, settings),
        demands: BTreeMap::new(),
        findings,
    };
    for text in &settings.gates.wait_for {
        let request = Request {
            waiter: None,
            text,
            span: settings.gates.wait_for_span.as_ref(),
        };
        match Wait::parse(text) {
            Ok(wait) => collector.add(&request, &wait),
            Err(error) => collector.refuse(&request, &error.into()),
        }
    }
    for (id, resource) in catalog.iter() {
        for wait in &resource.declared.wait_for {
            let request = Request {
                waiter: Some(id),
                text: &wait.text,
                span: Some(&wait.span),
            };
            collector.add(&request, &wait.value);
        }
        for installer in &resource.implied.installers {
            let wait = installer.crd.value.wait();
            let text = &format!("crd/{}", wait.name);
            collector.add(
                &Request {
                    waiter: Some(id),
                    text,
                    span: Some(&installer.crd.span),
                },
                &wait,
            );
        }
    }
    let demands = collector.demands.into_values().collect();

    if let Some(account) = &settings.gates.service_account
        && !is_name(account)
    {
        let message = format!("`gate-service-account` can't be `{account}`");
        let finding = Finding::error(Code::BadSetting, message)
            .at(settings.gates.service_account_span.clone())
            .help("give the name of a ServiceAccount in the app's destination namespace");
        findings.push(finding);
    }
    demands
}

/// Who asks for an item, and where.
struct Request<'a> {
    /// `None` for the whole app.
    waiter: Option<ItemId>,
    text: &'a str,
    span: Option<&'a Span>,
}

struct Collector<'a> {
    catalog: &'a Catalog,
    resolver: TargetResolver<'a>,
    demands: BTreeMap<(Target, Phase), Demand>,
    findings: &'a mut Vec<Finding>,
}

impl Collector<'_> {
    fn add(&mut self, request: &Request, wait: &Wait) {
        if self.demands.len() > limits::GATES {
            return;
        }
        let catalog = self.catalog;
        let waiter = request.waiter.map(|id| &catalog[id]);
        let default_namespace = waiter
            .and_then(|waiter| waiter.namespace.as_ref())
            .unwrap_or(&catalog.destination);
        let resolved = match self.resolve(request, wait, default_namespace) {
            Ok(resolved) => resolved,
            Err(error) => return self.refuse(request, &error),
        };
        if resolved.target.resource == APPLICATIONS
            && resolved.prerequisites.is_empty()
            && wait.namespace.is_none()
            && waiter.is_none_or(|waiter| waiter.kind != "Application")
            && !ARGOCD_NAMESPACES.contains(&default_namespace.as_str())
        {
            self.warn_of_namespace(request, &resolved.target);
        }
        let phases = waiter.map_or(Phases::from(Phase::PreSync), |waiter| waiter.phases);
        for phase in phases.iter() {
            self.join(request, &resolved, phase);
        }
    }

    /// Refuses a gate that could never pass, because this app applies its target only after it.
    fn resolve(
        &self,
        request: &Request,
        wait: &Wait,
        default_namespace: &str,
    ) -> Result<Resolved, GateError> {
        let resolved = self.resolver.resolve(wait, default_namespace)?;
        let waiter = request.waiter.map(|id| &self.catalog[id]);
        if waiter.is_some_and(|waiter| !waiter.is_applied()) {
            return Ok(resolved);
        }
        let start = waiter.and_then(|waiter| waiter.phases.first());
        for &id in &resolved.prerequisites {
            if Some(id) == request.waiter {
                return Err(GateError::Itself);
            }
            if self.catalog[id].phases.first() > start {
                return Err(GateError::LaterPhase {
                    label: self.catalog[id].label.clone(),
                });
            }
        }
        Ok(resolved)
    }

    fn join(&mut self, request: &Request, resolved: &Resolved, phase: Phase) {
        let entry = self.demands.entry((resolved.target.clone(), phase));
        let demand = entry.or_insert_with(|| Demand {
            target: resolved.target.clone(),
            phase,
            awaits_rollout: false,
            waiters: Vec::new(),
            whole_app: None,
            prerequisites: resolved.prerequisites.clone(),
            text: request.text.to_owned(),
            span: request.span.cloned(),
        });
        demand.awaits_rollout |= resolved.awaits_rollout;
        let text = request.text.to_owned();
        match (request.waiter, request.span) {
            (Some(id), Some(span)) => {
                let origin = Arc::new(Origin {
                    key: Key::WaitFor,
                    text,
                    span: span.clone(),
                });
                demand.waiters.push(Waiter { id, origin });
            }
            _ => demand.whole_app = Some(text),
        }
    }

    fn who(&self, request: &Request) -> &str {
        request
            .waiter
            .map_or("the app", |id| &self.catalog[id].label)
    }

    fn refuse(&mut self, request: &Request, error: &GateError) {
        let message = format!(
            "{} can't wait for `{}`: {error}",
            self.who(request),
            request.text
        );
        let finding =
            Finding::error(Code::BadGate, message).at_item(request.span.cloned(), request.text);
        self.findings.push(finding.help(error.help()));
    }

    fn warn_of_namespace(&mut self, request: &Request, target: &Target) {
        let message = format!(
            "{} waits for `{}` in its own namespace, but Applications are usually in Argo CD's",
            self.who(request),
            request.text
        );
        let mut finding = Finding::warning(Code::BadGate, message)
            .at_item(request.span.cloned(), request.text)
            .help(format!(
                "name the namespace, as in `Application/argocd/{}`",
                target.name
            ));
        if let Some(id) = request.waiter {
            finding = finding.about(self.catalog[id].key(), request.text.to_owned());
        }
        self.findings.push(finding);
    }
}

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
    let demands = collect(catalog, settings, findings);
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
