//! Dependencies that a wave won't wait for, because Argo CD can't tell when they are ready.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::dependency::Dependency;
use crate::app::model::App;
use crate::app::resolve::FoundKey;
use crate::app::resource::Resource;
use crate::argocd::health;
use crate::argocd::kinds::{APP_PROJECT, APPLICATION, APPLICATION_SET};
use crate::finding::{Code, Finding, Severity, words};
use crate::graph::ItemId;
use crate::graph::group::FEW;
use crate::k8s::well_known::SUBSCRIPTION;

/// A dependency, and one of its matches that no wave waits for.
type Pair<'a> = (&'a Dependency, &'a Resource);

/// Reports the dependencies that no wave waits for, with one finding for each kind.
pub fn report(app: &App, dependencies: &[Dependency], findings: &mut Vec<Finding>) {
    let gated = gated_pairs(app);
    let mut unchecked_in: HashMap<FoundKey, Vec<ItemId>> = HashMap::new();
    let mut by_kind: BTreeMap<(&str, &str), Vec<Pair>> = BTreeMap::new();
    for dependency in dependencies {
        let unchecked = unchecked_in.entry(dependency.on.key()).or_insert_with(|| {
            let matches = dependency.on.iter().copied();
            matches
                .filter(|&id| is_unchecked(app, &app[id]))
                .take(FEW)
                .collect()
        });

        for &id in unchecked.iter() {
            let other = &app[id];
            let has_gate = gated.contains(&(dependency.dependent, id));
            if id != dependency.dependent && !has_gate {
                by_kind
                    .entry((&other.kind, &other.group))
                    .or_default()
                    .push((dependency, other));
            }
        }
    }
    findings.extend(by_kind.values().map(|pairs| finding(app, pairs)));
}

/// Each waiter, with each object of the app that its gate waits for.
fn gated_pairs(app: &App) -> HashSet<(ItemId, ItemId)> {
    let mut pairs = HashSet::new();
    for demand in app.gates.iter().filter_map(|gate| gate.demand.as_ref()) {
        for waiter in &demand.waiters {
            pairs.extend(
                demand
                    .prerequisites
                    .iter()
                    .map(|&awaited| (waiter.id, awaited)),
            );
        }
    }
    pairs
}

fn is_unchecked(app: &App, resource: &Resource) -> bool {
    // What an installer installs has a gate of its own, and a project takes effect at once.
    if !resource.is_applied()
        || !resource.declared.installs_crds.is_empty()
        || resource.is(&APP_PROJECT)
    {
        return false;
    }
    // Argo CD's own checks of these say nothing of what they bring about.
    if resource.is(&APPLICATION_SET) || resource.is(&SUBSCRIPTION) {
        let listed = &app.settings.order.health_checked;
        return !health::is_listed(&resource.group, &resource.kind, listed);
    }
    resource.is_custom() && !resource.has_health_check
}

fn finding(app: &App, pairs: &[Pair]) -> Finding {
    let (first, other) = pairs[0];
    let mut finding = describe(app, &app[first.dependent], other)
        .at_item(first.origin.span.clone(), &first.origin.text);
    if pairs.len() > 1 {
        let rest = words::count(pairs.len() - 1, "other reference");
        finding = finding.note(format!("the same goes for {rest} on this kind"));
    }
    for (dependency, other) in pairs {
        finding = finding.about(app[dependency.dependent].key(), other.label.clone());
    }
    finding
}

fn describe(app: &App, dependent: &Resource, other: &Resource) -> Finding {
    let message = |problem: &str| {
        format!(
            "{} depends on {}, but {problem}",
            dependent.label, other.label
        )
    };
    let warning = |problem: &str| Finding::warning(Code::NoHealthCheck, message(problem));
    let list_it = format!("add `{}/{}` to `health-checked`", other.group, other.kind);
    if other.is(&APPLICATION) {
        let problem = "a wave waits for an Application only if Argo CD has a health check for them";
        return Finding::new(Severity::Note, Code::ApplicationHealth, message(problem)).help(
            format!(
                "install the check (see `argocd-dag docs install`), then {list_it} to silence this \
                 note"
            ),
        );
    }
    if other.is(&APPLICATION_SET) {
        return warning("an ApplicationSet is healthy before its Applications are")
            .help("name the Applications that it generates in `argocd-dag/wait-for`");
    }
    if other.is(&SUBSCRIPTION) {
        return warning("a Subscription can be healthy before its operator serves").help(
            "give it `argocd-dag/installs-crds`, or name the operator's Deployment in \
             `argocd-dag/wait-for`",
        );
    }
    let resource = app.catalog.kinds[other.kind_id].resource();
    warning(&format!(
        "Argo CD has no health check for {}, and counts it as done at once",
        other.kind
    ))
    .help(format!(
        "to wait until it is ready, use `argocd-dag/wait-for: {resource}/{} condition=Ready`, \
             with its own condition",
        other.name
    ))
    .help(format!(
        "if it needs no wait, or you gave Argo CD a check, {list_it}"
    ))
}
