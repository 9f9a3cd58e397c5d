//! `order-apps: controller`: the dependencies between Applications that need no wave.

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use wildmatch::WildMatch;

use super::dependency::Dependency;
use crate::app::model::App;
use crate::app::resource::Resource;
use crate::argocd::kinds::APPLICATION;
use crate::declare::key::Key;
use crate::declare::reference::Reference;
use crate::finding::{Code, Finding};
use crate::graph::{EdgeId, Graph, Order, Origin};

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
        && !dependent.declared.never_held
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
