//! Objects that must last, but that are hooks, so that each sync deletes them.

use crate::app::hazards::dry_run::NAMED;
use std::collections::BTreeMap;

use crate::app::model::App;
use crate::app::resource::Resource;
use crate::argocd::phase::{self, Deletion};
use crate::argocd::{HELM_HOOK, HOOK};
use crate::finding::{Code, Finding, Span, words};
use crate::graph::ItemId;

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
