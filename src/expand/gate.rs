//! Decides which gates an app needs: one for each distinct item and phase.

use std::collections::{BTreeMap, HashMap};

use super::item::{self, Item};
use super::template::Template;
use crate::app::declared::Written;
use crate::app::wait::{Gate, Wait, is_name};
use crate::app::{App, Id};
use crate::argocd::phase::{Phase, Phases};
use crate::finding::{Code, Finding, Span};
use crate::k8s::manifest::{Input, InputKind, Manifests};
use crate::limits;
use crate::settings::ExistingWaves;

/// The wave of a gate for the whole app. It is also ahead of the hooks of another source, which this render can't see.
const FIRST_WAVE: i64 = -1000;

#[derive(Default)]
struct Wanted {
    waiters: Vec<Written<Id>>,
    targets: Vec<Id>,
    whole_app: Option<String>,
    /// The first item that asked for it, and where.
    asked: Option<(String, Option<Span>)>,
}

pub fn add(app: &mut App, manifests: &mut Manifests, findings: &mut Vec<Finding>) {
    let wanted = wanted(app, findings);
    if wanted.len() > limits::GATES {
        let message = format!(
            "the app needs more than the limit of {} gates",
            limits::GATES
        );
        return findings.push(
            Finding::error(Code::Limit, message).help("let objects share their `wait-for` items"),
        );
    }
    let existing = |app: &App| -> HashMap<String, Id> {
        app.iter()
            .filter(|(_, one)| one.is_gate)
            .map(|(id, one)| (one.name.clone(), id))
            .collect()
    };
    let (reused, mut text, mut named) = (existing(app), String::new(), Vec::new());
    for ((item, phase), wanted) in wanted {
        let waiters = wanted
            .waiters
            .iter()
            .map(|waiter| app[waiter.value].scope());
        let namespace = [app.destination()]
            .into_iter()
            .chain(waiters)
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        let template = Template::new(&app.settings, &item, phase, namespace);
        if !reused.contains_key(&template.name) {
            let Some(yaml) = template.yaml() else {
                let (text, span) = wanted.asked.unwrap_or_default();
                let message = format!(
                    "the gate for `{text}` needs a namespace to run in, and the app has none"
                );
                let help = "set the Application's `destination.namespace`; on the command line, pass `-n NAMESPACE`";
                findings.push(Finding::error(Code::BadGate, message).at(span).help(help));
                continue;
            };
            text += &yaml;
        }
        named.push((template.name, wanted));
    }
    if !text.is_empty() {
        let input = Input {
            name: "<gates>".to_owned(),
            bytes: text.into_bytes(),
            kind: InputKind::Stream,
        };
        app.add_gates(manifests.read(vec![input], findings));
    }

    let ids = existing(app);
    let hooks = app
        .resources
        .iter()
        .filter(|one| one.phases.contains(Phase::PreSync) && !one.is_gate);
    let first = hooks
        .filter_map(|one| one.tier)
        .fold(FIRST_WAVE, |first, tier| first.min(tier.saturating_sub(1)));
    for (
        name,
        Wanted {
            waiters,
            targets,
            whole_app,
            ..
        },
    ) in named
    {
        let Some(&id) = ids.get(&name) else { continue };
        let kept =
            reused.contains_key(&name) && app.settings.order.existing_waves == ExistingWaves::Keep;
        let tier = app[id].tier.filter(|_| kept);
        app.resources[id].tier = if whole_app.is_some() {
            Some(tier.map_or(first, |tier| tier.min(first)))
        } else {
            tier
        };
        app.gates.push(Gate {
            id,
            waiters,
            targets,
            whole_app,
        });
    }
}

fn wanted(app: &App, findings: &mut Vec<Finding>) -> BTreeMap<(Item, Phase), Wanted> {
    let mut wanted: BTreeMap<(Item, Phase), Wanted> = BTreeMap::new();
    let installed: Vec<_> = app
        .resources
        .iter()
        .flat_map(|one| &one.declared.installs_crds)
        .map(|crd| &crd.value)
        .collect();
    let mut ask =
        |waiter: Option<Id>, wait: Result<&Wait, &String>, text: &str, span: Option<Span>| {
            if wanted.len() > limits::GATES {
                return;
            }
            let who = waiter.map_or("the app", |id| &app[id].label);
            let fault = |(problem, help): (String, String)| {
                let finding = Finding::error(
                    Code::BadGate,
                    format!("{who} can't wait for `{text}`: {problem}"),
                );
                finding.label(span.clone(), Some(text), "").help(help)
            };
            let home = waiter
                .and_then(|id| app[id].namespace.as_deref())
                .unwrap_or(app.destination());
            let is_homeless = wait.is_ok_and(|wait| wait.namespace.is_none())
                && waiter.is_none_or(|id| app[id].kind != "Application");
            let wait = wait.map_err(|help| ("that is no item".to_owned(), help.clone()));
            let resolved = wait.and_then(|wait| {
                item::resolve(app, wait, home, &installed)
                    .and_then(|resolved| sound(app, waiter, resolved))
            });
            let resolved = match resolved {
                Ok(resolved) => resolved,
                Err(problem) => return findings.push(fault(problem)),
            };
            let is_elsewhere =
                resolved.item.resource == item::APPLICATIONS && resolved.targets.is_empty();
            if is_elsewhere && is_homeless && !["argocd", "openshift-gitops"].contains(&home) {
                let message = format!(
                    "{who} waits for `{text}` in its own namespace, where Applications seldom are"
                );
                let finding =
                    Finding::warning(Code::BadGate, message).label(span.clone(), Some(text), "");
                let finding = waiter
                    .into_iter()
                    .fold(finding, |finding, id| finding.about(id, text.to_owned()));
                findings.push(finding.help(format!(
                    "name the namespace, as in `Application/argocd/{}`",
                    resolved.item.name
                )));
            }
            for phase in waiter
                .map_or(Phases::from(Phase::PreSync), |id| app[id].phases)
                .iter()
            {
                let gate = wanted.entry((resolved.item.clone(), phase)).or_default();
                gate.asked
                    .get_or_insert_with(|| (text.to_owned(), span.clone()));
                gate.targets.clone_from(&resolved.targets);
                if waiter.is_none() {
                    gate.whole_app = Some(text.to_owned());
                }
                gate.waiters
                    .extend(waiter.zip(span.clone()).map(|(value, span)| Written {
                        value,
                        text: text.to_owned(),
                        span,
                    }));
            }
        };
    for text in &app.settings.gates.wait_for {
        ask(
            None,
            Wait::parse(text).as_ref(),
            text,
            app.settings.gates.wait_for_span.clone(),
        );
    }
    for (id, wait) in app
        .iter()
        .flat_map(|(id, one)| one.declared.wait_for.iter().map(move |wait| (id, wait)))
    {
        ask(
            Some(id),
            Ok(&wait.value),
            &wait.text,
            Some(wait.span.clone()),
        );
    }
    if let Some(account) = app
        .settings
        .gates
        .service_account
        .as_deref()
        .filter(|account| !is_name(account))
    {
        let finding = Finding::error(
            Code::BadSetting,
            format!("`gate-service-account` can't be `{account}`"),
        );
        let help = "give the name of a ServiceAccount in the app's destination namespace";
        findings.push(
            finding
                .at(app.settings.gates.service_account_span.clone())
                .help(help),
        );
    }
    wanted
}

/// Refuses a gate that could never pass, because this app applies its target only after it.
fn sound(
    app: &App,
    waiter: Option<Id>,
    resolved: item::Resolved,
) -> Result<item::Resolved, (String, String)> {
    let start = waiter.and_then(|id| app[id].phases.first());
    let too_late = |&&target: &&Id| Some(target) == waiter || app[target].phases.first() > start;
    match (resolved.targets.iter().find(too_late), waiter) {
        (None, _) => Ok(resolved),
        (Some(_), Some(id)) if !app[id].is_applied() => Ok(resolved),
        (Some(&target), Some(id)) if target == id => Err((
            "that is the object itself".to_owned(),
            "put the wait on the objects that need it".to_owned(),
        )),
        (Some(&target), _) => Err((
            format!(
                "this app applies {} only after the gate's phase",
                app[target].label
            ),
            "put `argocd-dag/wait-for` on objects of its own phase or a later one".to_owned(),
        )),
    }
}
