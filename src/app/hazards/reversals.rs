//! Where this tool turns round an order that the input had.

use std::collections::BTreeMap;

use crate::app::model::App;
use crate::app::plan::Plan;
use crate::app::resource::Resource;
use crate::argocd::phase::{Phase, Timing};
use crate::finding::{Code, Finding, words};
use crate::graph::{Graph, ItemId};
use crate::settings::ExistingWaves;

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
            .note("Argo CD never finds such an object again, so no wave can wait for it")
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
