//! Dependencies that a wave won't wait for, because Argo CD can't tell when they are ready.

use std::collections::{BTreeMap, HashMap};

use super::declared::Need;
use super::group::FEW;
use crate::app::{App, Id, Resource};
use crate::argocd::health;
use crate::argocd::kinds::KindId;
use crate::finding::{Code, Finding, Severity, words};

/// One finding for each kind.
pub fn report(app: &App, needs: &[Need], findings: &mut Vec<Finding>) {
    let mut kinds: HashMap<KindId, bool> = HashMap::new();
    let mut lists: HashMap<*const Id, Vec<Id>> = HashMap::new();
    let mut found: BTreeMap<(&str, &str), Vec<(&Need, Id)>> = BTreeMap::new();
    for need in needs {
        let unchecked = lists.entry(need.on.as_ptr()).or_insert_with(|| {
            // What an installer installs has a gate of its own.
            let ids =
                need.on.iter().copied().filter(|&id| {
                    app[id].is_applied() && app[id].declared.installs_crds.is_empty()
                });
            ids.filter(|&id| {
                *kinds
                    .entry(app[id].kind_id)
                    .or_insert_with(|| is_unchecked(app, &app[id]))
            })
            .take(FEW)
            .collect()
        });
        let is_gated = |other: Id| {
            app[need.id]
                .declared
                .wait_for
                .iter()
                .any(|wait| wait.value.name == app[other].name)
        };
        for &other in unchecked
            .iter()
            .filter(|&&other| other != need.id && !is_gated(other))
        {
            found
                .entry((&app[other].kind, &app[other].group))
                .or_default()
                .push((need, other));
        }
    }
    findings.extend(found.values().map(|pairs| finding(app, pairs)));
}

fn is_unchecked(app: &App, one: &Resource) -> bool {
    let extra = &app.settings.order.health_checked;
    match (one.group.as_str(), one.kind.as_str()) {
        // It takes effect as soon as it exists.
        ("argoproj.io", "AppProject") => false,
        // Their own checks say nothing of what they bring about.
        ("argoproj.io", "ApplicationSet") | ("operators.coreos.com", "Subscription") => {
            !health::is_listed(&one.group, &one.kind, extra)
        }
        (group, kind) => one.is_custom() && !health::is_checked(group, kind, extra),
    }
}

fn finding(app: &App, pairs: &[(&Need, Id)]) -> Finding {
    let (need, other) = (pairs[0].0, &app[pairs[0].1]);
    let start = format!("{} depends on {}, but", app[need.id].label, other.label);
    let listed = format!("add `{}/{}` to `health-checked`", other.group, other.kind);
    let warning = |end: &str| Finding::warning(Code::NoHealthCheck, format!("{start} {end}"));
    let mut finding = match (other.group.as_str(), other.kind.as_str()) {
        ("argoproj.io", "Application") => {
            let message =
                format!("{start} a wave waits for an Application only if Argo CD has a health check for them");
            let help = format!("install the check that deploy/ ships, then {listed} to silence this note");
            Finding::new(Severity::Note, Code::ApplicationHealth, message).help(help)
        }
        ("argoproj.io", "ApplicationSet") => warning("an ApplicationSet is healthy before its Applications are")
            .help("name the Applications that it generates in `argocd-dag/wait-for`"),
        ("operators.coreos.com", "Subscription") => warning("a Subscription can be healthy before its operator serves")
            .help("give it `argocd-dag/installs-crds`, or name the operator's Deployment in `argocd-dag/wait-for`"),
        (_, kind) => {
            let item = format!("{}/{} condition=Ready", app.kinds[other.kind_id].resource(), other.name);
            warning(&format!("Argo CD has no health check for {kind}, and counts it as done at once"))
                .help(format!("to wait until it is ready, use `argocd-dag/wait-for: {item}`, with its own condition"))
                .help(format!("if it needs no wait, or you gave Argo CD a check, {listed}"))
        }
    };
    if pairs.len() > 1 {
        finding = finding.note(format!(
            "the same goes for {} on this kind",
            words::count(pairs.len() - 1, "other reference")
        ));
    }
    let finding = finding.label(need.said.span.clone(), Some(&need.said.text), "");
    pairs.iter().fold(finding, |finding, &(need, other)| {
        finding.about(need.id, app[other].label.clone())
    })
}
