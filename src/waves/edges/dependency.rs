//! Declared dependencies that waves don't enforce: those that `order-apps: controller` hands over,
//! and those on kinds with no health check.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use wildmatch::WildMatch;

use crate::argocd::kinds::{self, APP_PROJECT, APPLICATION, APPLICATION_SET};
use crate::declare::key::Key;
use crate::declare::reference::Reference;
use crate::declare::rollout::Hold;
use crate::finding::{Code, Finding, Severity, words};
use crate::graph::group::FEW;
use crate::graph::{EdgeId, Graph, ItemId, Order, Origin};
use crate::k8s::kind::SUBSCRIPTION;
use crate::waves::app::App;
use crate::waves::resolve::{Found, FoundKey};
use crate::waves::resource::Resource;

#[derive(Clone)]
pub struct Dependency {
    pub dependent: ItemId,
    /// A glob or a selector may also match the dependent itself.
    pub on: Found,
    pub origin: Arc<Origin>,
}

impl Dependency {
    pub fn new(dependent: ItemId, on: Found, origin: Arc<Origin>) -> Self {
        Self {
            dependent,
            on,
            origin,
        }
    }

    /// The first of some matches that is not the dependent itself.
    pub fn first_other(&self, matches: &[ItemId]) -> Option<ItemId> {
        matches.iter().copied().find(|&id| id != self.dependent)
    }
}

/// Turns the edges between Applications into "not before", and returns the dependencies that waves
/// still enforce.
///
/// The edges can't just be dropped. A held app in an earlier wave than its dependency would never
/// turn healthy, and so the dependency would never be applied.
pub fn hand_over(
    graph: &mut Graph,
    app: &App,
    dependencies: &[Dependency],
    findings: &mut Vec<Finding>,
) -> Vec<Dependency> {
    let mut only_apps = HashMap::new();
    let mut handed_over: HashSet<*const Origin> = HashSet::new();
    let mut remaining = Vec::new();
    for dependency in dependencies {
        if is_seen_by_controller(app, dependency) {
            findings.extend(unresolvable(app, dependency));
            let all_are_apps = || dependency.on.iter().all(|&id| app[id].is_app_or_set());
            if *only_apps
                .entry(dependency.on.key())
                .or_insert_with(all_are_apps)
            {
                handed_over.insert(Arc::as_ptr(&dependency.origin));
                continue;
            }
        }
        remaining.push(dependency.clone());
    }
    let mut edges: Vec<EdgeId> = Vec::new();
    for link in graph.links().filter(|link| link.order == Order::After) {
        if link
            .reason
            .origin()
            .is_some_and(|it| handed_over.contains(&ptr::from_ref(it)))
        {
            edges.push(link.id);
        }
    }
    for edge in edges {
        graph.set_order(edge, Order::NotBefore);
    }
    remaining
}

/// The controller can't see a dependency from the settings file, since that is not written into the
/// object.
fn is_seen_by_controller(app: &App, dependency: &Dependency) -> bool {
    let dependent = &app[dependency.dependent];
    dependent.is(&APPLICATION)
        && dependent.declared.hold != Some(Hold::Never)
        && Arc::ptr_eq(
            dependency.origin.span.text(),
            dependent.object.span().text(),
        )
}

/// The controller sees only Applications, and only by the names that they have in the cluster.
fn unresolvable(app: &App, dependency: &Dependency) -> Option<Finding> {
    let Dependency {
        dependent,
        on,
        origin,
    } = dependency;
    let reference = Reference::parse(&origin.text)
        .ok()
        .filter(|_| origin.key == Key::DependsOn)?;
    let first = &app[dependency.first_other(on)?];
    if reference.kind.is_some() && !first.is_app_or_set() {
        return None;
    }
    let pattern = WildMatch::new(&reference.name);
    let fits = |other: &Resource| {
        other.is_app_or_set()
            && (pattern.matches(&other.name) || other.declared.ids.contains(&reference.name))
    };
    if on.iter().any(|&id| fits(&app[id])) {
        return None;
    }
    let message = format!(
        "{} depends on `{}`, but the controller will find no Application of that name",
        app[*dependent].label, origin.text
    );
    let finding = Finding::error(Code::BadReference, message)
        .at_item(origin.span.clone(), &origin.text)
        .help(format!(
            "write its kind and its final name, as in `{}/{}`",
            first.kind, first.name
        ));
    Some(finding.about(app[*dependent].key(), origin.text.clone()))
}

/// A dependency, and one of its matches that no wave waits for.
type Pair<'a> = (&'a Dependency, &'a Resource);

/// Reports the dependencies that no wave waits for, with one finding for each kind.
pub fn report_unchecked(app: &App, dependencies: &[Dependency], findings: &mut Vec<Finding>) {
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
        return !kinds::is_listed(&resource.group, &resource.kind, listed);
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
        let mut finding = warning("an ApplicationSet is healthy before its Applications are");
        finding.help = help_after_set(dependent, other);
        return finding;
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
        "to wait until it is ready, use `argocd-dag/wait-for: {resource}/{} condition=Ready`, if \
         it has that condition",
        other.name
    ))
    .help(format!(
        "if it needs no wait, or you gave Argo CD a check, {list_it}"
    ))
}

/// How to make an object wait for the apps of a set, which no wave does.
pub fn help_after_set(later: &Resource, set: &Resource) -> Vec<String> {
    let gate = "name the Applications that it generates in `argocd-dag/wait-for`";
    if !later.is_app_or_set() {
        return vec![gate.to_owned()];
    }
    let place = match later.is(&APPLICATION) {
        true => later.label.clone(),
        false => format!("the template of {}", later.label),
    };
    let controller = format!(
        "let `argocd-dag controller` wait for them: give {place} `argocd-dag/depends-on: \
         ApplicationSet/{}`, and set `order-apps: controller`",
        set.name
    );
    vec![controller, format!("without the controller, {gate}")]
}
