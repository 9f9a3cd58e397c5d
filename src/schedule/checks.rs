//! What can only be judged once the waves are known.

use super::cause::Cause;
use super::{Plan, order};
use crate::app::{App, Id};
use crate::argocd;
use crate::finding::{Code, Finding};
use crate::graph::{Graph, Order, Reason, Role};
use crate::settings::ExistingWaves;

pub fn run(graph: &Graph, app: &App, plan: &Plan, tiers: &[i64], findings: &mut Vec<Finding>) {
    if !app.is_ordered() {
        return;
    }
    findings.extend(overflow(app, plan));
    for (id, resource) in app
        .iter()
        .filter(|&(id, resource)| plan.moves(app, id) && !resource.is_gate)
    {
        if app.settings.order.existing_waves == ExistingWaves::Replace && !resource.is_hook {
            findings.extend(dropped(app, id));
        } else if resource.tier != Some(tiers[id]) {
            findings.extend(joined_later_tier(graph, app, plan, id));
        }
    }
    overridden(graph, app, plan, findings);
    findings.extend((0..plan.steps.len()).filter_map(|at| awaited_last(app, plan, at)));
}

fn overflow(app: &App, plan: &Plan) -> Option<Finding> {
    let outside = app
        .iter()
        .filter(|&(id, one)| one.is_applied() && i32::try_from(plan.waves[id]).is_err());
    let (id, resource) = outside.min_by_key(|&(id, _)| plan.moves(app, id))?;
    let message = format!(
        "{} would be in wave {}, outside the limit of 32 bits",
        resource.label, plan.waves[id]
    );
    let help =
        "use smaller hand-written waves; `argocd-dag/last: \"true\"` puts an object at the end";
    Some(
        Finding::error(Code::WaveOverflow, message)
            .at(resource.wave_span())
            .help(help)
            .about(id, None),
    )
}

fn dropped(app: &App, id: Id) -> Option<Finding> {
    let (wave, entry) = argocd::written_wave(&app[id].object)
        .filter(|&(wave, _)| wave != 0 && !app[id].declared.orders())?;
    let message = format!(
        "{} loses its wave {wave} and declares nothing in its place",
        app[id].label
    );
    let help = "add the `argocd-dag/depends-on` that the number stood for, or remove the number";
    Some(
        Finding::warning(Code::WaveDropped, message)
            .at(entry.span())
            .help(help)
            .about(id, None),
    )
}

fn joined_later_tier(graph: &Graph, app: &App, plan: &Plan, id: Id) -> Option<Finding> {
    let (wave, entry) =
        argocd::written_wave(&app[id].object).filter(|_| app[id].declared.last.is_none())?;
    let mut message = format!(
        "{} moves from its hand-written wave {wave} to wave {}",
        app[id].label, plan.waves[id]
    );
    let (mut other_label, mut notes) = (None, Vec::new());
    if let Cause::Edge { edge, other } = plan.causes[id] {
        let edge = graph.link(edge).edge;
        message += &format!(", {} {}", edge.order.words(), app[other].label);
        notes.push(format!("that is because {}", edge.reason.because()));
        other_label = Some(app[other].label.clone());
    }
    let finding = Finding::warning(Code::WaveMoved, message)
        .at(entry.span())
        .about(id, other_label);
    Some(Finding { notes, ..finding }.help("remove the hand-written wave, or raise it"))
}

/// A Namespace or CRD that declares a dependency, but that Argo CD would apply sooner.
fn overridden(graph: &Graph, app: &App, plan: &Plan, findings: &mut Vec<Finding>) {
    for (step, task) in plan
        .steps
        .iter()
        .flat_map(|step| step.tasks.iter().map(move |task| (step, task)))
    {
        let resource = &app[task.id];
        let is_destination = resource.is("", "Namespace") && resource.name == app.destination();
        if task.pulled_by.is_none() && !is_destination {
            continue;
        }
        let is_broken = |node| {
            let too_late = |other: Id| {
                (app[other].phases.first(), plan.waves[other]) >= (Some(step.phase), step.wave)
            };
            is_destination || graph.members(node).any(too_late)
        };
        let broken = graph.before(task.id).filter(|link| {
            link.edge.order != Order::NotBefore && graph.role(link.earlier) != Role::Barrier
        });
        let mut broken = broken.filter(|link| {
            !matches!(link.edge.reason, Reason::Inferred(_)) && is_broken(link.earlier)
        });
        let Some(said) = broken.find_map(|link| link.edge.reason.said()) else {
            continue;
        };
        let why = match task.pulled_by.filter(|_| !is_destination) {
            Some(user) => format!(
                "Argo CD applies it ahead of {}, its first user",
                app[user].label
            ),
            None => "Argo CD creates the app's destination namespace before all else".to_owned(),
        };
        let finding = Finding::error(
            Code::Overridden,
            format!("{} can't wait for `{}`: {why}", resource.label, said.text),
        );
        let finding = finding
            .label(said.span.clone(), Some(&said.text), "")
            .about(task.id, said.text.clone());
        findings.push(finding.help("declare the dependency on the objects that need it instead"));
    }
}

fn awaited_last(app: &App, plan: &Plan, at: usize) -> Option<Finding> {
    let ids = |at: usize| {
        plan.steps
            .get(at)
            .into_iter()
            .flat_map(|step| &step.tasks)
            .map(|task| task.id)
    };
    let lasts: Vec<Id> = ids(at)
        .filter(|&id| app[id].declared.last.is_some())
        .collect();
    let first = &app[*lasts
        .first()
        .filter(|_| order::is_awaited(app, &plan.steps, at))?];
    let hook = |at: usize| ids(at).map(|id| &app[id]).find(|one| one.is_hook);
    let (why, other) = match (hook(at), hook(at + 1)) {
        _ if first.is_hook => ("it is a hook".to_owned(), None),
        (Some(hook), _) => (
            format!("the hook {} shares its wave", hook.label),
            Some(&hook.label),
        ),
        (None, hook) => (
            format!("the hook {} follows it", hook?.label),
            Some(&hook?.label),
        ),
    };
    let message = format!(
        "the sync will wait for {} although it is last: {why}",
        first.label
    );
    let finding = Finding::warning(Code::LastIsAwaited, message).at(first.declared.last.clone());
    let finding = lasts
        .iter()
        .fold(finding, |finding, &id| finding.about(id, other.cloned()));
    Some(finding.help(
        "if the sync must not wait for it, make it an ordinary object in an app without such hooks",
    ))
}
