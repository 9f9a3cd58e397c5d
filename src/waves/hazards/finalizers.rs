//! Objects that can't be finalized without another, and the waves in which an app's deletion would
//! hang on that. Argo CD deletes the highest wave first, and all of one wave at once.

use std::collections::{BTreeMap, HashMap};

use crate::argocd::application::Application;
use crate::argocd::kinds::{APP_PROJECT, APPLICATION};
use crate::finding::{Code, Finding, Severity, words};
use crate::graph::ItemId;
use crate::rules::{BuiltIn, may_have_finalizer};
use crate::waves::app::App;
use crate::waves::matching::{Matches, Providers};
use crate::waves::plan::Plan;

/// How many objects a message names.
const NAMED: usize = 4;

/// An object whose deletion ends only while another is there.
#[derive(Clone, Copy)]
pub struct FinalizerNeed<Id = ItemId> {
    pub object: Id,
    /// Its controller's workload, or an Application's project.
    pub finalizer: Id,
}

pub fn needs(app: &App, plan: &Plan, matches: &Matches) -> Vec<FinalizerNeed> {
    let mut latest_of_set = HashMap::new();
    let mut needs = Vec::new();
    for found in &matches.met {
        let object = &app[found.needer];
        let is_controlled = found.rule.is(BuiltIn::Controller)
            && may_have_finalizer(&object.group, app.handling(object));
        if object.is_hook || !(is_controlled || object.is(&APPLICATION)) {
            continue;
        }
        // Of several workloads, the one in the highest wave is the first to go.
        let find_latest = || {
            let members = matches.members(&found.providers).iter().copied();
            members.max_by_key(|&id| plan.waves[id])
        };
        let latest = match found.providers {
            Providers::One(provider) => Some(provider),
            Providers::Set(set) => *latest_of_set.entry(set).or_insert_with(find_latest),
        };
        let is_needed = |&id: &ItemId| {
            if !object.is(&APPLICATION) {
                return true;
            }
            // A project's own finalizer keeps it until its last Application is gone.
            app[id].is(&APP_PROJECT)
                && !app.handling(&app[id]).has_finalizers
                && Application::read(object.object.root()).deletes_its_objects()
        };
        needs.extend(latest.filter(is_needed).map(|finalizer| FinalizerNeed {
            object: found.needer,
            finalizer,
        }));
    }
    needs
}

/// One note for each object that goes no later than those which it has to finalize.
pub fn shared_waves(app: &App, plan: &Plan, needs: &[FinalizerNeed]) -> Vec<Finding> {
    let is_deleted = |id: ItemId| !app.handling(&app[id]).is_never_deleted;
    let mut by_finalizer: BTreeMap<ItemId, Vec<ItemId>> = BTreeMap::new();
    for &FinalizerNeed { object, finalizer } in needs {
        if plan.waves[finalizer] >= plan.waves[object]
            && is_deleted(object)
            && is_deleted(finalizer)
            && !app[object].declared.allow.contains(&Code::DeletionOrder)
        {
            by_finalizer.entry(finalizer).or_default().push(object);
        }
    }
    let mut findings = Vec::new();
    for (finalizer, objects) in by_finalizer {
        let finalizer = &app[finalizer];
        let labels = words::some_of(objects.iter().map(|&id| &app[id].label), NAMED);
        let message = format!(
            "deleting the app may hang: {} may be deleted before {labels}, which it has to finalize",
            finalizer.label
        );
        let mut finding = Finding::new(Severity::Note, Code::DeletionOrder, message)
            .at(app[objects[0]].object.span())
            .at(finalizer.object.span())
            .help(format!(
                "Argo CD deletes the highest wave first, so put {} in an earlier one",
                finalizer.label
            ));
        for id in objects {
            finding = finding.about(app[id].key(), finalizer.label.clone());
        }
        findings.push(finding);
    }
    findings
}
