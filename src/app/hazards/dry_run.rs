//! Kinds that are unknown at the dry run, which comes before the first wave and the first hook.

use std::collections::BTreeMap;

use crate::app::matching::Matches;
use crate::app::model::App;
use crate::argocd::SyncOption;
use crate::finding::{Code, Finding, words};
use crate::graph::ItemId;

/// How many objects a note names.
pub(super) const NAMED: usize = 5;

/// One finding for each object that brings kinds.
pub fn report_unknown_kinds(app: &App, matches: &Matches, findings: &mut Vec<Finding>) {
    // An app that is ordered gets `SkipDryRunOnMissingResource` written, and needs no warning.
    if app.is_ordered() {
        return;
    }
    let mut by_source: BTreeMap<ItemId, Vec<ItemId>> = BTreeMap::new();
    for (id, resource) in app.catalog.iter() {
        if let Some(&source) = matches.kind_sources.get(&resource.kind_id)
            && resource.is_applied()
            && !app.has_sync_option(resource, SyncOption::SkipDryRun)
            && !resource.declared.allow.contains(&Code::UnknownKind)
        {
            by_source.entry(source).or_default().push(id);
        }
    }
    for (source, ids) in by_source {
        let (first, source) = (&app[ids[0]], &app[source]);
        let message = format!(
            "{} fails the dry run on a new cluster: its kind exists only once {} has been synced",
            first.label, source.label
        );
        let option = SyncOption::SkipDryRun.text();
        let mut finding = Finding::warning(Code::UnknownKind, message)
            .at(first.object.span())
            .at(source.object.span())
            .help(format!(
                "give it `argocd.argoproj.io/sync-options: {option}`"
            ))
            .help("if the Application has that option, `--application` lets this check see it");
        if ids.len() > 1 {
            let rest = words::some_of(ids[1..].iter().map(|&id| &app[id].label), NAMED);
            finding = finding.note(format!("this also affects {rest}"));
        }
        for id in ids {
            finding = finding.about(app[id].key(), source.label.clone());
        }
        findings.push(finding);
    }
}
