//! Says of each need what holds it.

use std::collections::BTreeMap;

use super::reach::Ranks;
use super::timeline::{Milestone, Timeline, Wait};
use crate::apps::model::{AppNeed, Demand, Evidence, GATE, Held};
use crate::apps::tree::{AppId, Tree};

/// How many pieces of evidence a need keeps. The least enforced stay.
const MOST_EVIDENCE: usize = 20;

/// One need for each pair of apps, sorted by them.
pub fn needs(tree: &Tree, timeline: &Timeline, demands: Vec<Demand>) -> Vec<AppNeed> {
    let mut judgements = judge(tree, timeline, &demands).into_iter();
    let mut by_pair: BTreeMap<(AppId, AppId), Vec<(Held, Evidence)>> = BTreeMap::new();
    for demand in demands {
        let choices = demand.choices.into_iter().zip(judgements.by_ref());
        if let Some(((on, evidence), held)) = choices.min_by_key(|(_, held)| *held) {
            let all = by_pair.entry((demand.app, on)).or_default();
            all.push((held, evidence));
        }
    }
    let mut needs = Vec::new();
    for ((app, on), mut all) in by_pair {
        all.sort_by_cached_key(|(held, evidence)| {
            let rank = (evidence.rule != "crd", evidence.sentence());
            (std::cmp::Reverse(*held), !evidence.is_declared(), rank)
        });
        all.dedup_by_key(|(_, evidence)| evidence.sentence());
        let held = all[0].0;
        let mut evidence = Vec::new();
        for (position, (_, one)) in all.into_iter().enumerate() {
            if position < MOST_EVIDENCE || one.is_declared() {
                evidence.push(one);
            }
        }
        needs.push(AppNeed {
            app,
            on,
            held,
            evidence,
        });
    }
    needs
}

/// How well each provider of each demand is enforced.
fn judge(tree: &Tree, timeline: &Timeline, demands: &[Demand]) -> Vec<Held> {
    let mut always = Vec::new();
    let mut in_order = Vec::new();
    let mut reversed = Vec::new();
    let mut are_declared = Vec::new();
    for Demand { app, choices } in demands {
        for (on, evidence) in choices {
            always.push((timeline.settled(*on), timeline.start(*app)));
            in_order.push(provided_and_needed(tree, timeline, *app, *on, evidence));
            reversed.push(done_and_provided(timeline, *app, *on, evidence));
            are_declared.push(evidence.is_declared());
        }
    }
    let by_controller = Ranks::new(timeline, |_, wait| wait == Wait::Controller);
    let by_anything = Ranks::new(timeline, |_, wait| wait != Wait::Declaration);
    let always = by_controller.lead_to(&always);
    let in_order = by_anything.lead_to(&in_order);
    let reversed = by_anything.lead_to(&reversed);

    let mut judgements = Vec::new();
    for position in 0..always.len() {
        // Both ways round is a deadlock. It is reported at the declaration that closes it.
        let held = if reversed[position] && (are_declared[position] || !in_order[position]) {
            Held::Reversed
        } else if always[position] {
            Held::Always
        } else if in_order[position] {
            Held::FirstSync
        } else {
            Held::No
        };
        judgements.push(held);
    }
    judgements
}

fn provided_and_needed(
    tree: &Tree,
    timeline: &Timeline,
    app: AppId,
    on: AppId,
    evidence: &Evidence,
) -> (Milestone, Milestone) {
    // A parent applies an Application after the other kinds of its wave.
    let provided = if evidence.provider_wave.is_some() && tree.is_ancestor(on, app) {
        timeline.begin(on, evidence.provider_wave)
    } else {
        timeline.end(on, evidence.provider_wave)
    };
    let needed = if evidence.rule == GATE {
        timeline.end(app, evidence.object_wave)
    } else {
        timeline.begin(app, evidence.object_wave)
    };
    (provided, needed)
}

/// Two milestones: the end of the wave that has the need, and the one that would have to come
/// before it.
fn done_and_provided(
    timeline: &Timeline,
    app: AppId,
    on: AppId,
    evidence: &Evidence,
) -> (Milestone, Milestone) {
    let done = timeline.end(app, evidence.object_wave);
    // A declaration waits until its target is ready. An object only has to be applied.
    if evidence.is_declared() {
        return (done, timeline.end(on, evidence.provider_wave));
    }
    (done, timeline.begin(on, evidence.provider_wave))
}
