//! The needs that the final waves break, whatever put the object first.
//!
//! They are judged by those waves alone, so that a render of the output finds the same ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::app::infer::{Conflict, ConflictKind};
use crate::app::matching::{Match, Matches, Providers, SetId};
use crate::app::model::App;
use crate::app::plan::Plan;
use crate::argocd::phase::Phases;
use crate::graph::{Graph, ItemId, NodeId, Role};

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
