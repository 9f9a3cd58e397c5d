//! What this tool's own moves lead to, including orders of the input that they turn round.

use std::collections::BTreeMap;

use crate::argocd;
use crate::argocd::phase::{Phase, Timing};
use crate::finding::{Code, Finding, words};
use crate::graph::earliest::Cause;
use crate::graph::{Graph, ItemId, Order, Role};
use crate::k8s::kind::NAMESPACE;
use crate::settings::ExistingWaves;
use crate::waves::app::App;
use crate::waves::plan::{self, Plan, Step, Task};
use crate::waves::resource::Resource;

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
    if !plan::is_awaited(app, &plan.steps, position) {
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

/// How many objects a note names.
const NAMED: usize = 5;

pub fn report_reversals(app: &App, graph: &Graph, plan: &Plan, findings: &mut Vec<Finding>) {
    if app.settings.order.existing_waves == ExistingWaves::Replace {
        replaced_waves(app, plan, findings);
    }
    nameless_objects(app, plan, findings);
    moved_hooks(app, graph, plan, findings);
}

fn in_sync_phase(app: &App) -> impl Iterator<Item = (ItemId, &Resource)> {
    app.catalog
        .iter()
        .filter(|(_, resource)| resource.phases.contains(Phase::Sync))
}

/// `existing-waves: replace` takes the numbers of ordinary objects, and leaves those of hooks.
fn replaced_waves(app: &App, plan: &Plan, findings: &mut Vec<Finding>) {
    let mut hooks: Vec<ItemId> = in_sync_phase(app)
        .filter(|(_, resource)| resource.is_hook && resource.declared.phase.is_none())
        .map(|(id, _)| id)
        .collect();
    hooks.sort_by_key(|&id| app[id].wave);
    // For each position: of the hooks up to it, the one that now runs last; and of those from it
    // on, the one that now runs first.
    let latest = running_best(hooks.iter(), |id, best| plan.waves[id] >= plan.waves[best]);
    let mut earliest = running_best(hooks.iter().rev(), |id, best| {
        plan.waves[id] <= plan.waves[best]
    });
    earliest.reverse();

    let mut passed: BTreeMap<(ItemId, &str), Vec<ItemId>> = BTreeMap::new();
    for (id, resource) in in_sync_phase(app) {
        if resource.is_hook || !plan.moves(app, id) {
            continue;
        }
        let before = hooks.partition_point(|&hook| app[hook].wave < resource.wave);
        if let Some(&hook) = latest[..before].last()
            && plan.waves[id] <= plan.waves[hook]
        {
            passed.entry((hook, "follows")).or_default().push(id);
        }
        let after = hooks.partition_point(|&hook| app[hook].wave <= resource.wave);
        if let Some(&hook) = earliest.get(after)
            && plan.waves[id] >= plan.waves[hook]
        {
            passed.entry((hook, "precedes")).or_default().push(id);
        }
    }
    for ((hook, verb), ids) in passed {
        let (first, hook) = (&app[ids[0]], &app[hook]);
        let message = format!(
            "{} no longer {verb} the hook {}, which keeps its wave under `existing-waves: replace`",
            first.label, hook.label
        );
        let (later, earlier) = if verb == "follows" {
            (first, hook)
        } else {
            (hook, first)
        };
        let mut finding = Finding::warning(Code::OrderReversed, message)
            .at(first.wave_span())
            .at(hook.wave_span())
            .help(format!(
                "give {} `argocd-dag/depends-on: {}`",
                later.label, earlier.label
            ));
        finding = with_the_rest(finding, app, &ids);
        for id in ids {
            finding = finding.about(app[id].key(), hook.label.clone());
        }
        findings.push(finding);
    }
}

/// For each id, the best of those so far.
fn running_best<'a>(
    ids: impl Iterator<Item = &'a ItemId>,
    beats: impl Fn(ItemId, ItemId) -> bool,
) -> Vec<ItemId> {
    let mut bests: Vec<ItemId> = Vec::new();
    for &id in ids {
        match bests.last() {
            Some(&best) if !beats(id, best) => bests.push(best),
            _ => bests.push(id),
        }
    }
    bests
}

/// A nameless object with `Replace=true` goes last, whatever its wave.
fn nameless_objects(app: &App, plan: &Plan, findings: &mut Vec<Finding>) {
    let others = in_sync_phase(app).filter(|(_, resource)| resource.last().is_none());
    let Some((_, latest)) = others.max_by_key(|(_, resource)| resource.wave) else {
        return;
    };
    for (id, resource) in in_sync_phase(app) {
        let is_only_implied = resource.implied.last.is_some() && resource.declared.last.is_none();
        if !is_only_implied || resource.wave >= latest.wave || !plan.moves(app, id) {
            continue;
        }
        let message = format!(
            "{} has no name and `Replace=true`, so it goes last, and no longer precedes {}",
            resource.label, latest.label
        );
        let finding = Finding::warning(Code::OrderReversed, message)
            .at(resource.wave_span())
            .note("Argo CD can't find such an object after creating it, so no wave can wait for it")
            .help("remove `Replace=true`: it then gets a generated name, and keeps its wave");
        findings.push(finding.about(resource.key(), latest.label.clone()));
    }
}

/// Reports hooks that `phase` has moved past workloads. A PreSync hook ran before every workload,
/// and a PostSync hook after. In the Sync phase only a wave keeps that order.
fn moved_hooks(app: &App, graph: &Graph, plan: &Plan, findings: &mut Vec<Finding>) {
    let moved: Vec<ItemId> = in_sync_phase(app)
        .filter(|(_, hook)| hook.is_hook && !Timing::of(&hook.object).phases.contains(Phase::Sync))
        .map(|(id, _)| id)
        .collect();
    if moved.is_empty() {
        return;
    }
    // To put a hook after what it needs, or before what needs it, is the point of moving it.
    let is_needed = graph.ancestors(moved.iter().map(|id| id.node()), |_| true);
    let needs_one = graph.descendants(moved.iter().map(|id| id.node()), |_| true);
    let mut workloads: Vec<ItemId> = in_sync_phase(app)
        .filter(|(_, resource)| !resource.is_hook && resource.starts_pods())
        .map(|(id, _)| id)
        .collect();
    workloads.sort_by_key(|&id| plan.waves[id]);
    let unneeded: Vec<ItemId> = workloads
        .iter()
        .copied()
        .filter(|id| !is_needed[id.node()])
        .collect();
    workloads.retain(|id| !needs_one[id.node()]);

    for id in moved {
        let (hook, wave) = (&app[id], plan.waves[id]);
        let (passed, side) = match Timing::of(&hook.object).phases.first() {
            Some(Phase::PreSync) => (
                &unneeded[..unneeded.partition_point(|&other| plan.waves[other] <= wave)],
                "before",
            ),
            Some(Phase::PostSync) => (
                &workloads[workloads.partition_point(|&other| plan.waves[other] < wave)..],
                "after",
            ),
            _ => continue,
        };
        let Some(&first) = passed.first() else {
            continue;
        };
        let first = &app[first];
        let message = format!(
            "with `phase: Sync`, {} no longer runs {side} {}",
            hook.label, first.label
        );
        let (later, earlier) = if side == "before" {
            (first, hook)
        } else {
            (hook, first)
        };
        let finding = Finding::warning(Code::OrderReversed, message)
            .at(hook.declared.phase.as_ref().map(|phase| phase.span.clone()))
            .at(first.object.span())
            .help(format!(
                "give {} `argocd-dag/depends-on: {}`",
                later.label, earlier.label
            ))
            .help("if that order doesn't matter, give the hook `argocd-dag/allow: order-reversed`");
        findings.push(with_the_rest(finding, app, passed).about(hook.key(), first.label.clone()));
    }
}

fn with_the_rest(finding: Finding, app: &App, ids: &[ItemId]) -> Finding {
    if ids.len() == 1 {
        return finding;
    }
    let rest = words::some_of(ids[1..].iter().map(|&id| &app[id].label), NAMED);
    finding.note(format!("the same goes for {rest}"))
}
