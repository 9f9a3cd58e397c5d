//! Stable names for objects that have only `generateName`, or ask for one with `rerun-on`.

use std::collections::HashMap;

use serde_json::Value as Json;

use crate::argocd::{self, HELM_WEIGHT, SYNC_WAVE, SyncOption};
use crate::declare::declarations::Rerun;
use crate::declare::key::{self, Generated};
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::k8s::manifest::Object;
use crate::settings::AppContext;
use crate::waves::catalog::Catalog;
use crate::waves::hash::{canonical, short_hash};
use crate::waves::resource::Resource;

const HASH_LENGTH: usize = 10;

#[tracing::instrument(name = "names", skip_all)]
pub fn assign(catalog: Catalog, context: &AppContext, findings: &mut Vec<Finding>) -> Catalog {
    check_hook_prefixes(&catalog, findings);
    let mut ids = Vec::new();
    for (id, resource) in catalog.iter() {
        match wants_name(resource, context) {
            Ok(true) => ids.push(id),
            Ok(false) => {}
            Err(fault) => findings.push(*fault),
        }
    }
    if ids.is_empty() {
        return catalog;
    }
    findings.extend(ids.iter().filter_map(|&id| deletes_itself(&catalog[id])));
    check_users(&catalog, &ids, findings);
    let names = generate(&catalog, &ids, context);
    catalog.revised(|resources| {
        for (id, name) in ids.into_iter().zip(names) {
            resources[id].name = name;
        }
    })
}

fn wants_name(resource: &Resource, context: &AppContext) -> Result<bool, Box<Finding>> {
    let object = &resource.object;
    let Some(rerun) = &resource.declared.rerun_on else {
        return Ok(object.name().is_none()
            && resource.is_applied()
            && !resource.is_hook
            && !argocd::has_sync_option(object, SyncOption::Replace));
    };
    let refuse = |problem: &str, help: &str| {
        let finding = Finding::error(Code::BadAnnotation, format!("{} {problem}", resource.label));
        Err(finding.at(rerun.span.clone()).help(help).into())
    };
    if matches!(Generated::of(object), Some(Generated::Name(_))) {
        return Ok(false);
    }
    if resource.is_hook {
        let help = "remove `rerun-on`, or the hook annotation";
        return refuse("is a hook, which runs on every sync", help);
    }
    if rerun.value == Rerun::Revision && context.revision.is_none() {
        let help = "Argo CD gives it; elsewhere, pass `--revision COMMIT`";
        return refuse("needs the commit for `rerun-on: revision`", help);
    }
    Ok(true)
}

fn generate(catalog: &Catalog, ids: &[ItemId], context: &AppContext) -> Vec<String> {
    let contents = Object::contents(ids.iter().map(|&id| &catalog[id].object));
    let mut twin_counts = HashMap::new();
    let mut names = Vec::new();
    for (&id, content) in ids.iter().zip(contents) {
        let resource = &catalog[id];
        let mut hashed = canonical(without_order(content));
        if resource
            .declared
            .rerun_on
            .as_ref()
            .is_some_and(|on| on.value == Rerun::Revision)
        {
            hashed += context.revision.as_deref().unwrap_or_default();
        }
        let mut hash = short_hash(&hashed, HASH_LENGTH);
        // Objects that differ only in their place in the order are still each their own.
        let twins = twin_counts
            .entry((resource.kind_id, resource.scope(), hash.clone()))
            .or_insert(0);
        *twins += 1;
        if *twins > 1 {
            hash = short_hash(&format!("{hashed}#{twins}"), HASH_LENGTH);
        }
        names.push(prefix(resource) + &hash);
    }
    names
}

/// The start of a generated name, cut short to leave room for the hash.
fn prefix(resource: &Resource) -> String {
    let mut prefix = resource.name.clone();
    if resource.object.name().is_some() {
        prefix.push('-');
    }
    // A CronJob's Jobs, and a StatefulSet's revision label, add 11 characters to its name.
    let longest = if matches!(resource.kind.as_str(), "CronJob" | "StatefulSet") {
        52
    } else {
        63
    };
    prefix.truncate(prefix.floor_char_boundary(longest - HASH_LENGTH));
    prefix
}

/// What an object is, apart from its place in the order.
fn without_order(mut content: Json) -> Json {
    if let Some(metadata) = content.get_mut("metadata").and_then(Json::as_object_mut)
        && let Some(Json::Object(mut annotations)) = metadata.remove("annotations")
    {
        annotations.retain(|name, _| {
            name != SYNC_WAVE && name != HELM_WEIGHT && !name.starts_with(key::PREFIX)
        });
        if !annotations.is_empty() {
            metadata.insert("annotations".to_owned(), annotations.into());
        }
    }
    content
}

fn deletes_itself(resource: &Resource) -> Option<Finding> {
    let entry = resource
        .object
        .root()
        .get("spec")?
        .entry("ttlSecondsAfterFinished")?;
    let message = format!(
        "{} deletes itself when it is done, so self-heal would run it again and again",
        resource.label
    );
    let help =
        "remove `ttlSecondsAfterFinished`; the Job is pruned once its successor takes its place";
    let finding = Finding::warning(Code::RerunLoop, message)
        .at(entry.span())
        .help(help);
    Some(finding.about(resource.key(), None))
}

/// A pod that names a renamed object would no longer find it. `renamed` is sorted.
fn check_users(catalog: &Catalog, renamed: &[ItemId], findings: &mut Vec<Finding>) {
    for (_, user) in catalog.iter() {
        for used in user.pod.iter().flat_map(|pod| &pod.uses) {
            if let Some(id) = catalog.find(&used.kind, user.scope(), &used.name)
                && renamed.binary_search(&id).is_ok()
            {
                findings.push(rename_breaks(&catalog[id], user));
            }
        }
    }
}

fn rename_breaks(renamed: &Resource, user: &Resource) -> Finding {
    let message = format!(
        "{} can't get a generated name, because the pods of {} name it",
        renamed.label, user.label
    );
    let span = match &renamed.declared.rerun_on {
        Some(rerun) => rerun.span.clone(),
        None => renamed.object.span(),
    };
    let help = "give it a plain name without `rerun-on`; Kustomize's generators rename and update \
                the users too";
    Finding::error(Code::RenameBreaks, message)
        .at(span)
        .at(user.object.span())
        .help(help)
}

/// Argo CD names a hook by its prefix, the commit, the phase and the time, so two would be one.
fn check_hook_prefixes(catalog: &Catalog, findings: &mut Vec<Finding>) {
    let mut seen = HashMap::new();
    for (_, hook) in catalog.iter() {
        if !hook.is_hook || hook.object.name().is_some() {
            continue;
        }
        let mut clash = None;
        for phase in hook.phases.iter() {
            if let Some(twin) = seen.insert((hook.kind_id, hook.scope(), &hook.name, phase), hook) {
                clash.get_or_insert((phase, twin));
            }
        }
        if let Some((phase, twin)) = clash {
            let message = format!(
                "two {} hooks are both {}, and Argo CD would give them one name",
                phase.name(),
                hook.label
            );
            let finding = Finding::error(Code::SamePrefix, message)
                .at(hook.object.span())
                .at(twin.object.span());
            findings.push(finding.help("give each its own `generateName`"));
        }
    }
}
