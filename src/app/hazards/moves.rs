//! What the tool's own moves lead to, which shows only once the waves are known.

use crate::app::model::App;
use crate::app::plan::Plan;
use crate::app::plan::steps::{self, Step, Task};
use crate::app::resource::Resource;
use crate::argocd;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding};
use crate::graph::cause::Cause;
use crate::graph::{Graph, ItemId, Order, Role};
use crate::k8s::well_known::NAMESPACE;
use crate::settings::ExistingWaves;

pub fn report_moves(graph: &Graph, app: &App, plan: &Plan, findings: &mut Vec<Finding>) {
    findings.extend(overflow(app, plan));
    let ordinary = app
        .catalog
        .iter()
        .filter(|(_, resource)| resource.phases.contains(Phase::Sync));
    let first_wave = ordinary.map(|(_, resource)| resource.wave).min();
    for (id, resource) in app.catalog.iter().filter(|&(id, _)| plan.moves(app, id)) {
        if app.settings.order.existing_waves == ExistingWaves::Replace && !resource.is_hook {
            findings.extend(dropped_wave(resource, first_wave));
        } else if resource.tier != plan.layout.tiers[id.node()] {
            findings.extend(joined_later_tier(graph, app, plan, id));
        }
    }
    for step in &plan.steps {
        findings.extend(
            step.tasks
                .iter()
                .filter_map(|task| overridden(graph, app, plan, step, task)),
        );
    }
    findings.extend((0..plan.steps.len()).filter_map(|position| awaited_last(app, plan, position)));
}

fn overflow(app: &App, plan: &Plan) -> Option<Finding> {
    let outside = app
        .items()
        .filter(|&(id, resource)| resource.is_applied() && i32::try_from(plan.waves[id]).is_err());
    // Blame an object that didn't move, since its hand-written number is at fault.
    let (id, resource) = outside.min_by_key(|&(id, _)| plan.moves(app, id))?;
    let (label, wave) = (&resource.label, plan.waves[id]);
    let message = format!("{label} would be in wave {wave}, outside the limit of 32 bits");
    let finding = Finding::error(Code::WaveOverflow, message)
        .at(resource.wave_span())
        .help(
            "use smaller hand-written waves; `argocd-dag/last: \"true\"` puts an object at the end",
        );
    Some(finding.about(resource.key(), None))
}

/// An object of the first wave waited for nothing, so it has nothing to declare.
fn dropped_wave(resource: &Resource, first_wave: Option<i64>) -> Option<Finding> {
    let (wave, entry) = argocd::written_wave(&resource.object)?;
    if wave == 0 || Some(wave) == first_wave || resource.asks_for_order() {
        return None;
    }
    let message = format!(
        "{} loses its wave {wave} and declares nothing in its place",
        resource.label
    );
    let finding = Finding::warning(Code::WaveDropped, message)
        .at(entry.span())
        .help("add the `argocd-dag/depends-on` that the number stood for, or remove the number");
    Some(finding.about(resource.key(), None))
}

fn joined_later_tier(graph: &Graph, app: &App, plan: &Plan, id: ItemId) -> Option<Finding> {
    let resource = &app[id];
    let (written, entry) = argocd::written_wave(&resource.object)?;
    if resource.last().is_some() {
        return None;
    }
    let (label, wave) = (&resource.label, plan.waves[id]);
    let message = format!("{label} moves from its hand-written wave {written} to wave {wave}");
    let finding = match plan.causes[id] {
        Cause::Edge { edge, other } => {
            let (link, other) = (graph.link(edge), &app[other].label);
            Finding::warning(
                Code::WaveMoved,
                format!("{message}, {} {other}", link.order.words()),
            )
            .note(format!("that is because {}", link.reason.because()))
            .about(resource.key(), other.clone())
        }
        _ => Finding::warning(Code::WaveMoved, message).about(resource.key(), None),
    };
    Some(
        finding
            .at(entry.span())
            .help("remove the hand-written wave, or raise it"),
    )
}

/// A Namespace or CRD that declares a dependency, but that Argo CD would apply sooner.
fn overridden(graph: &Graph, app: &App, plan: &Plan, step: &Step, task: &Task) -> Option<Finding> {
    let resource = &app[task.id];
    let is_destination = resource.is(&NAMESPACE) && resource.name == app.catalog.destination;
    let why = if is_destination {
        "Argo CD creates the app's destination namespace before all else".to_owned()
    } else {
        format!(
            "Argo CD applies it ahead of {}, its first user",
            app[task.pulled_by?].label
        )
    };
    let is_too_late = |other: ItemId| {
        (app[other].phases.first(), plan.waves[other]) >= (Some(step.phase), step.wave)
    };
    for link in graph.before(task.id.node()) {
        let Some(origin) = link.reason.origin() else {
            continue;
        };
        if link.order == Order::NotBefore || graph.role(link.earlier) == Role::Barrier {
            continue;
        }
        if is_destination || graph.members(link.earlier).into_iter().any(is_too_late) {
            let message = format!("{} can't wait for `{}`: {why}", resource.label, origin.text);
            let finding = Finding::error(Code::Overridden, message)
                .at_item(origin.span.clone(), &origin.text)
                .help("declare the dependency on the objects that need it instead");
            return Some(finding.about(resource.key(), origin.text.clone()));
        }
    }
    None
}

fn awaited_last(app: &App, plan: &Plan, position: usize) -> Option<Finding> {
    let resources = |position: usize| {
        plan.steps
            .get(position)
            .into_iter()
            .flat_map(Step::ids)
            .map(|id| &app[id])
    };
    let lasts: Vec<&Resource> = resources(position)
        .filter(|item| item.last().is_some())
        .collect();
    let first = lasts.first()?;
    if !steps::is_awaited(app, &plan.steps, position) {
        return None;
    }
    let hook_in = |position| resources(position).find(|resource| resource.is_hook);
    let (why, hook) = if first.is_hook {
        ("it is a hook".to_owned(), None)
    } else if let Some(hook) = hook_in(position) {
        (
            format!("the hook {} shares its wave", hook.label),
            Some(hook),
        )
    } else {
        let hook = hook_in(position + 1)?;
        (format!("the hook {} follows it", hook.label), Some(hook))
    };
    let message = format!(
        "the sync will wait for {} although it is last: {why}",
        first.label
    );
    let mut finding = Finding::warning(Code::LastIsAwaited, message).at(first.last().cloned()).help(
        "if the sync must not wait for it, make it an ordinary object in an app without such hooks",
    );
    for last in &lasts {
        finding = finding.about(last.key(), hook.map(|hook| hook.label.clone()));
    }
    Some(finding)
}
