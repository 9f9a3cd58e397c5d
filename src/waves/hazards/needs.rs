//! The needs that the final waves break, with one finding for each cause.
//!
//! They are judged by those waves alone, so that a render of the output finds the same ones.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::argocd::phase::Phases;
use crate::finding::{Code, Finding, Severity, words};
use crate::graph::{ByNode, Graph, ItemId, NodeId, Role};
use crate::waves::app::App;
use crate::waves::edges::messages::{phase_fixes, with_phases};
use crate::waves::infer::{Conflict, ConflictKind};
use crate::waves::matching::{Match, Matches, Providers, SetId};
use crate::waves::plan::Plan;
use crate::waves::resource::Resource;

/// How many edges may be followed in order to tell which guesses are backwards.
const EFFORT: usize = 2_000_000;

/// `known` are the conflicts that inference has already found.
pub fn broken_needs(
    app: &App,
    graph: &Graph,
    plan: &Plan,
    matches: &Matches,
    known: &[Conflict],
) -> Vec<Conflict> {
    let dropped: HashSet<(ItemId, usize)> = known
        .iter()
        .filter(|conflict| conflict.kind == ConflictKind::Dropped)
        .map(|conflict| (conflict.needer, conflict.rule.rank))
        .collect();
    let mut latest_of_set: HashMap<(SetId, Phases), Option<ItemId>> = HashMap::new();
    let mut effort = 0;
    let mut conflicts = Vec::new();
    for Match {
        needer,
        providers,
        rule,
        if_broken,
    } in matches.met.iter().chain(&matches.guessed)
    {
        let Some(severity) = rule.severity(*if_broken) else {
            continue;
        };
        let phases = app[*needer].phases;
        let find_latest = || {
            let members = matches.members(providers).iter().copied();
            members
                .filter(|&id| app[id].phases.overlaps(phases))
                .max_by_key(|&id| plan.waves[id])
        };
        let latest = match providers {
            Providers::One(_) => find_latest(),
            Providers::Set(set) => *latest_of_set
                .entry((*set, phases))
                .or_insert_with(find_latest),
        };
        let Some(provider) = latest.filter(|&latest| plan.waves[latest] > plan.waves[*needer])
        else {
            continue;
        };
        if !app[*needer].may_move() || dropped.contains(&(*needer, rule.rank)) {
            continue;
        }
        // Where the provider in turn follows the object, the guess has the need backwards.
        if rule.guess && follows(graph, provider.node(), needer.node(), &mut effort) {
            continue;
        }
        conflicts.push(Conflict {
            kind: ConflictKind::LaterWave,
            severity,
            rule: Arc::clone(rule),
            needer: *needer,
            provider: provider.node(),
        });
    }
    conflicts
}

/// Whether one node is after another. Once the effort is spent, the answer is always yes.
fn follows(graph: &Graph, later: NodeId, earlier: NodeId, effort: &mut usize) -> bool {
    let mut seen = HashSet::from([later]);
    let mut stack = vec![later];
    while let Some(node) = stack.pop() {
        // An object that merely goes last doesn't follow any object in particular.
        for link in graph
            .before(node)
            .filter(|link| graph.role(link.earlier) != Role::Barrier)
        {
            *effort += 1;
            if link.earlier == earlier || *effort > EFFORT {
                return true;
            }
            if seen.insert(link.earlier) {
                stack.push(link.earlier);
            }
        }
    }
    false
}

/// How many objects a note names.
const NAMED: usize = 5;

pub fn report_conflicts<'a>(
    graph: &Graph,
    app: &App,
    waves: &ByNode<i64>,
    conflicts: impl Iterator<Item = &'a Conflict>,
    findings: &mut Vec<Finding>,
) {
    let mut by_provider: BTreeMap<(Severity, ConflictKind, NodeId), Vec<&Conflict>> =
        BTreeMap::new();
    for conflict in conflicts {
        if app[conflict.needer]
            .declared
            .allow
            .contains(&code(conflict.kind))
        {
            continue;
        }
        let key = (conflict.severity, conflict.kind, conflict.provider);
        by_provider.entry(key).or_default().push(conflict);
    }
    // Providers that affect the same objects are one cause, such as a hook's account and role.
    let mut by_needers: BTreeMap<(Severity, ConflictKind, Vec<ItemId>), Vec<&Conflict>> =
        BTreeMap::new();
    for ((severity, kind, _), mut conflicts) in by_provider {
        conflicts.sort_by_key(|conflict| (conflict.needer, conflict.rule.rank));
        conflicts.dedup_by_key(|conflict| conflict.needer);
        let needers = conflicts.iter().map(|conflict| conflict.needer).collect();
        by_needers
            .entry((severity, kind, needers))
            .or_default()
            .push(conflicts[0]);
    }
    for ((_, _, needers), mut conflicts) in by_needers {
        conflicts.sort_by_key(|conflict| conflict.rule.rank);
        // The latest member stands for a hub.
        let latest = |conflict: &&Conflict| {
            graph
                .members(conflict.provider)
                .into_iter()
                .max_by_key(|member| waves[member.node()])
        };
        let providers: Vec<ItemId> = conflicts.iter().filter_map(latest).collect();
        if let Some(&provider) = providers.first() {
            let finding = describe(app, waves, conflicts[0], provider);
            findings.push(with_the_rest(finding, app, &needers, &providers));
        }
    }
}

fn code(kind: ConflictKind) -> Code {
    match kind {
        ConflictKind::LaterWave => Code::WaveHazard,
        ConflictKind::LaterPhase => Code::PhaseHazard,
        ConflictKind::Weakened => Code::RuleWeakened,
        ConflictKind::Dropped => Code::RuleDropped,
    }
}

fn describe(app: &App, waves: &ByNode<i64>, conflict: &Conflict, provider_id: ItemId) -> Finding {
    let (needer, provider) = (&app[conflict.needer], &app[provider_id]);
    let (label, other, because) = (&needer.label, &provider.label, &conflict.rule.because);
    let opt_out =
        format!("if the present order is intended, give {label} `argocd-dag/infer: \"false\"`");
    let finding = |message: String| Finding::new(conflict.severity, code(conflict.kind), message);
    let at_both = |message: String| {
        finding(message)
            .at(needer.object.span())
            .at(provider.object.span())
    };
    match conflict.kind {
        ConflictKind::LaterPhase => {
            let (first, second) = (with_phases(needer), with_phases(provider));
            at_both(format!("{first} runs before {second}, but {because}")).help(phase_fixes(
                app,
                conflict.needer,
                provider_id,
            ))
        }
        ConflictKind::LaterWave => {
            let (wave, other_wave) = (waves[conflict.needer.node()], waves[provider_id.node()]);
            let message = format!(
                "{label} (wave {wave}) is before {other} (wave {other_wave}), but {because}"
            );
            finding(message)
                .at(needer.wave_span())
                .at(provider.wave_span())
                .help(format!(
                    "change the hand-written waves, or give {label} \
                     `argocd-dag/depends-on: {other}`; {opt_out}"
                ))
        }
        ConflictKind::Weakened => {
            let message = format!(
                "{label} shares a wave with {other} instead of waiting for it, although {because}"
            );
            at_both(message).help(format!(
                "another rule or a declaration keeps {other} from being earlier; {opt_out}"
            ))
        }
        ConflictKind::Dropped => {
            let message = format!("{label} stays before {other}, although {because}");
            at_both(message).help(format!(
                "{other} waits for {label}, which `argocd-dag explain {other}` shows; {opt_out}"
            ))
        }
    }
}

/// Adds notes that list the other objects, since the message names only the first of each list.
fn with_the_rest(
    mut finding: Finding,
    app: &App,
    needers: &[ItemId],
    providers: &[ItemId],
) -> Finding {
    let rest = |ids: &[ItemId]| words::some_of(ids[1..].iter().map(|&id| &app[id].label), NAMED);
    if providers.len() > 1 {
        finding = finding.note(format!(
            "the same goes for {}, which it also needs",
            rest(providers)
        ));
    }
    if needers.len() > 1 {
        finding = finding.note(format!("this also affects {}", rest(needers)));
    }
    let provider: &Resource = &app[providers[0]];
    for &id in needers {
        finding = finding.about(app[id].key(), provider.label.clone());
    }
    finding
}
