//! The sync options that an ordered sync needs.

use crate::app::matching::Matches;
use crate::app::model::App;
use crate::app::plan::Plan;
use crate::argocd::kinds::is_argocd;
use crate::argocd::{self, SYNC_OPTIONS, SyncOption};
use crate::graph::{ByItem, ItemId};
use crate::k8s::manifest::Object;
use crate::settings::Infer;

/// The option that each item needs, if any.
pub fn needed(app: &App, plan: &Plan, matches: &Matches) -> ByItem<Option<SyncOption>> {
    let mut options = app.by_item(|_| None);
    if !app.is_ordered() {
        return options;
    }
    for (id, _) in app.catalog.iter() {
        if kind_may_be_unknown(app, matches, id) {
            options[id] = Some(SyncOption::SkipDryRun);
        }
    }
    let moves_anything = app.catalog.iter().any(|(id, _)| plan.moves(app, id));
    if moves_anything && app.settings.order.infer != Infer::None {
        for id in used_by_old_pods(app) {
            options[id] = Some(SyncOption::PruneLast);
        }
    }
    options
}

/// Whether its kind may be unknown until an earlier wave has run. Argo CD would fail the sync
/// before the first.
fn kind_may_be_unknown(app: &App, matches: &Matches, id: ItemId) -> bool {
    let resource = &app[id];
    if !resource.is_custom() || is_argocd(&resource.group, &resource.kind) {
        return false;
    }
    let waits = resource.has_dependencies()
        || !app.settings.gates.wait_for.is_empty()
        || matches.kind_sources.contains_key(&resource.kind_id);
    waits && app.catalog.crd(resource.kind_id).is_none()
}

/// Mounted claims, and Kustomize's hashed ConfigMaps and Secrets. A later sync would prune these
/// ahead of the pod that still uses them, and for a claim wait for ever.
fn used_by_old_pods(app: &App) -> Vec<ItemId> {
    let mut used = Vec::new();
    for (id, resource) in app.catalog.iter() {
        used.extend(app.claims.mounted_by(id));
        if resource.unhashed_name().is_some() {
            used.push(id);
        }
    }
    // Hooks are never pruned.
    used.retain(|&id| !app[id].is_hook);
    used
}

/// The object's sync options with one added. `None` if it already sets that option, to any value.
pub fn merged(object: &Object, option: SyncOption) -> Option<String> {
    fn name(option: &str) -> &str {
        option.split_once('=').map_or(option, |(name, _)| name)
    }
    let mut options: Vec<&str> = argocd::comma_list(object, SYNC_OPTIONS).collect();
    if options
        .iter()
        .any(|written| name(written) == name(option.text()))
    {
        return None;
    }
    options.push(option.text());
    Some(options.join(","))
}
