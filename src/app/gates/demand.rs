//! Collects what an app waits for, from its settings and its objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::gate::{Demand, Waiter};
use super::target::{APPLICATIONS, GateError, Resolved, Target, TargetResolver};
use crate::app::catalog::Catalog;
use crate::argocd::phase::{Phase, Phases};
use crate::declare::key::Key;
use crate::declare::wait::{Wait, is_name};
use crate::finding::{Code, Finding, Span};
use crate::graph::{ItemId, Origin};
use crate::limits;
use crate::settings::AppSettings;

/// Where Argo CD's Applications usually are.
const ARGOCD_NAMESPACES: [&str; 2] = ["argocd", "openshift-gitops"];

/// One demand for each distinct target and phase, sorted by those. Collecting stops just past the
/// limit of gates.
pub fn collect(
    catalog: &Catalog,
    settings: &AppSettings,
    findings: &mut Vec<Finding>,
) -> Vec<Demand> {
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
            "{} waits for `{}` in its own namespace, where Applications seldom are",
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
