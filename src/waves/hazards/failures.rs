//! What goes wrong in any order: kinds that are unknown at the dry run, Jobs that can't be updated,
//! and hooks that should have lasted.

use std::collections::BTreeMap;

use crate::argocd::phase::{self, Deletion};
use crate::argocd::{HELM_HOOK, HOOK, SYNC_OPTIONS, SyncOption};
use crate::finding::{Code, Finding, Span, words};
use crate::graph::ItemId;
use crate::k8s::kind::JOB;
use crate::waves::app::App;
use crate::waves::matching::Matches;
use crate::waves::resource::Resource;

/// How many objects a note names.
const NAMED: usize = 5;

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

pub fn report_immutable_jobs(app: &App, findings: &mut Vec<Finding>) {
    for job in app.catalog.of_kind(&JOB).map(|id| &app[id]) {
        // A hook is deleted first, and a nameless Job is created anew each time.
        let is_updated = !job.is_hook && job.is_applied() && job.object.name().is_some();
        // With a selector of its own, a replacement can equal the live Job.
        let has_selector = job.object.root().at("spec.selector").is_some();
        if !is_updated
            || has_selector
            || !app.has_sync_option(job, SyncOption::Replace)
            || app.has_sync_option(job, SyncOption::Force)
        {
            continue;
        }
        let message = format!(
            "{} has `Replace=true` without `Force=true`, so every sync after the first fails",
            job.label
        );
        let entry = job.object.annotation_entry(SYNC_OPTIONS);
        let finding = Finding::warning(Code::ImmutableJob, message)
            .at(entry.map_or_else(|| job.object.span(), |entry| entry.span()))
            .note("the API server refuses to replace a Job, even with the same one")
            .help("write `Force=true,Replace=true` to run it on every sync")
            .help("or remove `Replace=true` and give it `argocd-dag/rerun-on: change`");
        findings.push(finding.about(job.key(), None));
    }
}

pub fn report_lasting_hooks(app: &App, findings: &mut Vec<Finding>) {
    let mut by_user: BTreeMap<ItemId, Vec<&Resource>> = BTreeMap::new();
    for (id, hook) in app.catalog.iter() {
        if !hook.is_hook || !hook.is_applied() || hook.declared.allow.contains(&Code::LastingHook) {
            continue;
        }
        let deletion = Deletion::of(&hook.object);
        if deletion == Deletion::Never || hook.object.name().is_none() {
            continue;
        }
        if let Some(loss) = loss(app, id, deletion) {
            findings.push(
                finding(hook, loss).help("remove its hook annotation, and order it by a wave"),
            );
        } else if let Some(user) = app.lasting.user(id) {
            by_user.entry(user).or_default().push(hook);
        }
    }
    for (user, hooks) in by_user {
        findings.push(in_use(&app[user], &hooks));
    }
}

/// What is lost when a hook of a long-lived kind is deleted.
fn loss(app: &App, id: ItemId, deletion: Deletion) -> Option<&'static str> {
    let hook = &app[id];
    // A hook that is deleted after the sync is meant as a helper for other hooks.
    if deletion == Deletion::AfterSuccess && app.lasting.user(id).is_none() {
        return None;
    }
    match hook.kind.as_str() {
        _ if hook.is_custom() => None,
        "PersistentVolumeClaim" => {
            let claim = app.claims.applied.get(&id)?;
            let mut consumers = claim
                .consumers
                .iter()
                .chain(&claim.idle_consumers)
                .peekable();
            let is_scratch =
                consumers.peek().is_some() && consumers.all(|&other| is_hook_job(&app[other]));
            (!is_scratch).then_some("with its data")
        }
        "StatefulSet" | "Deployment" | "DaemonSet" => Some("with its pods"),
        "Namespace" => Some("with all that is in it"),
        "CustomResourceDefinition" => Some("with every object of its kind"),
        _ => None,
    }
}

fn is_hook_job(resource: &Resource) -> bool {
    resource.is_hook && resource.pod.as_ref().is_some_and(|pod| !pod.serves)
}

fn in_use(user: &Resource, hooks: &[&Resource]) -> Finding {
    let mut finding = finding(
        hooks[0],
        &format!("although {} needs it all the time", user.label),
    )
    .at(user.object.span())
    .note("a pod that starts meanwhile fails, and self-heal never restores a hook")
    .help(
        "make it an ordinary object; give a hook that needs it a copy, or `argocd-dag/phase: Sync`",
    );
    if hooks.len() > 1 {
        let rest = words::some_of(hooks[1..].iter().map(|hook| &hook.label), NAMED);
        finding = finding.note(format!("the same goes for {rest}"));
    }
    for hook in &hooks[1..] {
        finding = finding.about(hook.key(), None);
    }
    finding
}

fn finding(hook: &Resource, ending: &str) -> Finding {
    let message = format!(
        "{} is a hook, so each sync deletes it, {ending}",
        hook.label
    );
    let written = phase::written_hook(&hook.object);
    let finding = Finding::warning(Code::LastingHook, message)
        .at(hook_span(hook))
        .about(hook.key(), None);
    if written.starts_with(HELM_HOOK) {
        return finding.note("Argo CD runs Helm's install and upgrade hooks on every sync");
    }
    finding
}

fn hook_span(hook: &Resource) -> Option<Span> {
    let entry = [HOOK, HELM_HOOK]
        .into_iter()
        .find_map(|key| hook.object.annotation_entry(key));
    entry.map(|entry| entry.span())
}
