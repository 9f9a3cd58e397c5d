//! Warnings about rules that the final waves break. There is one for each cause, however many objects it affects.

use std::collections::BTreeMap;

use super::claims::{self, Consumers};
use super::{Rule, late};
use crate::app::{App, Id};
use crate::argocd;
use crate::finding::{Code, Finding, words};
use crate::graph::declared::{phase_fixes, placed};
use crate::graph::{Graph, Node};
use crate::settings::Infer;

/// A rule that got no edge, or a weaker one than it asked for.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub(super) code: Code,
    pub(super) rule: &'static Rule,
    pub(super) id: Id,
    pub(super) other: Node,
}

/// `waves` are by node, and `awaited` tells for each resource whether Argo CD waits for its wave.
pub fn review(
    graph: &Graph,
    app: &App,
    waves: &[i64],
    awaited: &[bool],
    findings: &mut Vec<Finding>,
) {
    if app.settings.order.infer == Infer::None {
        return;
    }
    let mut causes: BTreeMap<(Code, Node), Vec<&Doubt>> = BTreeMap::new();
    // A declaration may have put an object behind the other after all.
    for doubt in graph
        .doubts
        .iter()
        .filter(|doubt| doubt.code != Code::WaveHazard || waves[doubt.id] < waves[doubt.other])
    {
        causes
            .entry((doubt.code, doubt.other))
            .or_default()
            .push(doubt);
    }
    // Those that affect the same objects are one cause too, such as a hook's account, role and binding.
    let mut grouped: BTreeMap<(Code, Vec<Id>), Vec<&Doubt>> = BTreeMap::new();
    for ((code, _), mut doubts) in causes {
        doubts.sort_by_key(|doubt| (doubt.id, doubt.rule.rank));
        doubts.dedup_by_key(|doubt| doubt.id);
        grouped
            .entry((code, doubts.iter().map(|doubt| doubt.id).collect()))
            .or_default()
            .push(doubts[0]);
    }
    for ((_, ids), mut doubts) in grouped {
        doubts.sort_by_key(|doubt| doubt.rule.rank);
        let latest = |doubt: &&Doubt| {
            graph
                .members(doubt.other)
                .max_by_key(|&member| waves[member])
        };
        let others: Vec<Id> = doubts.iter().filter_map(latest).collect();
        findings.extend((!others.is_empty()).then(|| broken(app, waves, doubts[0], &ids, &others)));
    }

    let consumers = Consumers::new(app);
    let claims = consumers
        .0
        .iter()
        .filter(|&(&claim, _)| !app[claim].declared.opts_out && !claims::binds_alone(app, claim));
    findings.extend(
        claims.filter_map(|(&claim, mounts)| unbound(app, waves, awaited[claim], claim, mounts)),
    );
    let held = app
        .iter()
        .filter(|&(id, one)| awaited[id] && !one.declared.opts_out && late::is_suspended(one));
    findings.extend(held.filter_map(|(id, _)| suspended(app, waves, id)));
}

fn broken(app: &App, waves: &[i64], doubt: &Doubt, ids: &[Id], others: &[Id]) -> Finding {
    let (id, other) = (doubt.id, others[0]);
    let (label, other_label, because) = (&app[id].label, &app[other].label, &doubt.rule.because);
    let opt_out = format!("if that is right, give {label} `argocd-dag/infer: \"false\"`");
    let (message, help) = match doubt.code {
        Code::PhaseHazard => (
            format!(
                "{} runs before {}, but {because}",
                placed(app, id),
                placed(app, other)
            ),
            phase_fixes(app, id, other),
        ),
        Code::WaveHazard => (
            format!(
                "{label} (wave {}) is before {other_label} (wave {}), but {because}",
                waves[id], waves[other]
            ),
            format!(
                "change the hand-written waves, or give {label} `argocd-dag/depends-on: {other_label}`; {opt_out}"
            ),
        ),
        Code::RuleWeakened => (
            format!(
                "{label} shares a wave with {other_label} instead of waiting for it, although {because}"
            ),
            format!(
                "another rule or a declaration keeps {other_label} from being earlier; {opt_out}"
            ),
        ),
        _ => (
            format!("{label} stays before {other_label}, although {because}"),
            format!(
                "{other_label} waits for {label}, which `argocd-dag explain {other_label}` shows; {opt_out}"
            ),
        ),
    };
    let span = |id| {
        if doubt.code == Code::WaveHazard {
            app[id].wave_span()
        } else {
            app[id].object.span()
        }
    };
    let mut finding = Finding::warning(doubt.code, message)
        .at(span(id))
        .at(span(other))
        .help(help);
    let some = |ids: &[Id]| words::some_of(ids[1..].iter().map(|&id| &app[id].label), 5);
    if others.len() > 1 {
        finding = finding.note(format!(
            "the same goes for {}, which it also needs",
            some(others)
        ));
    }
    if ids.len() > 1 {
        finding = finding.note(format!("this also affects {}", some(ids)));
    }
    ids.iter().fold(finding, |finding, &id| {
        finding.about(id, other_label.clone())
    })
}

fn unbound(
    app: &App,
    waves: &[i64],
    awaited: bool,
    claim: Id,
    mounts: &claims::Mounts,
) -> Option<Finding> {
    let first = mounts
        .running
        .iter()
        .copied()
        .min_by_key(|&consumer| waves[consumer]);
    let ran_before = mounts
        .others
        .iter()
        .any(|&other| app[other].phases.first() < app[claim].phases.first());
    let was_moved =
        first.is_none() && waves[claim] != app[claim].wave && !app[claim].declared.orders();
    if first.is_some_and(|first| waves[first] <= waves[claim])
        || ran_before
        || !(awaited || was_moved)
    {
        return None;
    }
    let (label, wave) = (&app[claim].label, waves[claim]);
    let (why, help) = match (first, mounts.others.first()) {
        (Some(first), _) => (
            format!("its first consumer, {}, comes only in wave {}", app[first].label, waves[first]),
            format!(
                "give it `argocd-dag/same-wave-as: {}`, and let nothing before that depend on it",
                app[first].label
            ),
        ),
        (None, other) => (
            other.map_or("no pod of this app mounts it".to_owned(), |&other| {
                format!("{} starts no pod with it in this phase", app[other].label)
            }),
            "give it `argocd-dag/same-wave-as` whatever uses it, or else `argocd-dag/last: \"true\"`".to_owned(),
        ),
    };
    let message = match awaited {
        true => format!("{label} may stay Pending in wave {wave} and hold up the sync: {why}"),
        false => format!("{label} goes in the last wave, since it may stay Pending: {why}"),
    };
    let finding = Finding::warning(Code::UnboundClaim, message)
        .at(app[claim].wave_span())
        .help(help);
    let finding =
        finding.help("if its StorageClass binds at once, give it `argocd-dag/infer: \"false\"`");
    Some(finding.about(claim, first.map(|first| app[first].label.clone())))
}

fn suspended(app: &App, waves: &[i64], id: Id) -> Option<Finding> {
    let one = &app[id];
    let message = format!(
        "{} is paused or suspended, and the sync waits for it in wave {}",
        one.label, waves[id]
    );
    let finding = Finding::warning(Code::WaveHazard, message)
        .at(app[id].wave_span())
        .about(id, None);
    let help =
        "resume it, or let it go in the last wave: no hook, later wave or dependent may follow it";
    argocd::health::is_checked(&one.group, &one.kind, &app.settings.order.health_checked)
        .then(|| finding.help(help))
}
