//! Stable names for objects that have only `generateName`, or ask for one with `rerun-on`.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::short_hash;
use crate::app::declared::Rerun;
use crate::app::index::Index;
use crate::app::{App, Id, Resource, keys, pod};
use crate::argocd::{self, HELM_WEIGHT, SYNC_WAVE};
use crate::finding::{Code, Finding};
use crate::k8s::manifest::Object;

const HASH_LENGTH: usize = 10;

pub fn assign(app: &mut App, findings: &mut Vec<Finding>) {
    same_prefixes(app, findings);
    let ids: Vec<Id> = (0..app.resources.len())
        .filter(|&id| wants_name(app, id, findings))
        .collect();
    if ids.is_empty() {
        return;
    }
    findings.extend(ids.iter().filter_map(|&id| deletes_itself(id, &app[id])));
    named_by_pods(app, &ids, findings);

    let mut taken: HashMap<(usize, String, String), usize> = HashMap::new();
    let name = |(&id, content): (&Id, Json)| {
        let one = &app[id];
        let per_revision = one
            .declared
            .rerun_on
            .as_ref()
            .is_some_and(|rerun| rerun.value == Rerun::Revision);
        let revision = app
            .settings
            .context
            .revision
            .as_deref()
            .filter(|_| per_revision)
            .unwrap_or_default();
        let essence = format!("{}{revision}", essence(content));
        // Objects that differ only in their place in the order are still each their own.
        let twins = taken
            .entry((
                one.kind_id,
                one.scope().to_owned(),
                short_hash(&essence, HASH_LENGTH),
            ))
            .or_default();
        *twins += 1;
        let hash = short_hash(
            &if *twins == 1 {
                essence
            } else {
                format!("{essence}#{twins}")
            },
            HASH_LENGTH,
        );
        let prefix = if one.object.name().is_some() {
            format!("{}-", one.name)
        } else {
            one.name.clone()
        };
        // A CronJob's Jobs, and a StatefulSet's revision label, add 11 characters to its name.
        let room = if matches!(one.kind.as_str(), "CronJob" | "StatefulSet") {
            52
        } else {
            63
        } - HASH_LENGTH;
        format!("{}{hash}", &prefix[..prefix.floor_char_boundary(room)])
    };
    let names: Vec<String> = ids
        .iter()
        .zip(Object::contents(ids.iter().map(|&id| &app[id].object)))
        .map(name)
        .collect();
    ids.into_iter()
        .zip(names)
        .for_each(|(id, name)| app.resources[id].name = name);
    app.index = Index::new(&app.resources);
}

fn wants_name(app: &App, id: Id, findings: &mut Vec<Finding>) -> bool {
    let one = &app[id];
    let Some(rerun) = &one.declared.rerun_on else {
        return one.object.name().is_none()
            && one.is_applied()
            && !one.is_hook
            && !argocd::is_replaced(&one.object);
    };
    let fault = match rerun.value {
        _ if keys::generated(&one.object, keys::FIRST_NAME).is_some() => return false,
        _ if one.is_hook => (
            "is a hook, which runs on every sync",
            "remove `rerun-on`, or the hook annotation",
        ),
        Rerun::Revision if app.settings.context.revision.is_none() => (
            "needs the commit for `rerun-on: revision`",
            "Argo CD gives it; elsewhere, pass `--revision COMMIT`",
        ),
        _ => return true,
    };
    let finding = Finding::error(Code::BadAnnotation, format!("{} {}", one.label, fault.0));
    findings.push(finding.at(rerun.span.clone()).help(fault.1));
    false
}

/// What an object is, apart from its place in the order.
fn essence(mut content: Json) -> Json {
    if let Some(metadata) = content.get_mut("metadata").and_then(Json::as_object_mut)
        && let Some(Json::Object(mut annotations)) = metadata.remove("annotations")
    {
        annotations.retain(|key, _| {
            key != SYNC_WAVE && key != HELM_WEIGHT && !key.starts_with(keys::PREFIX)
        });
        metadata.extend(
            (!annotations.is_empty()).then(|| ("annotations".to_owned(), annotations.into())),
        );
    }
    content
}

fn deletes_itself(id: Id, one: &Resource) -> Option<Finding> {
    let entry = one
        .object
        .root()
        .get("spec")?
        .entry("ttlSecondsAfterFinished")?;
    let message = format!(
        "{} deletes itself when it is done, so self-heal would run it again and again",
        one.label
    );
    let help =
        "remove `ttlSecondsAfterFinished`; the Job is pruned once its successor takes its place";
    Some(
        Finding::warning(Code::RerunLoop, message)
            .at(entry.span())
            .help(help)
            .about(id, None),
    )
}

fn named_by_pods(app: &App, renamed: &[Id], findings: &mut Vec<Finding>) {
    for (_, user) in app.iter() {
        let used = pod::uses(user)
            .into_iter()
            .filter_map(|used| app.find(used.group, used.kind, user.scope(), used.name));
        for other in used
            .filter(|other| renamed.binary_search(other).is_ok())
            .map(|other| &app[other])
        {
            let message = format!(
                "{} can't get a generated name, because the pods of {} name it",
                other.label, user.label
            );
            let span = other
                .declared
                .rerun_on
                .as_ref()
                .map_or_else(|| other.object.span(), |rerun| rerun.span.clone());
            let help = "give it a plain name without `rerun-on`; Kustomize's generators rename and update the users too";
            findings.push(
                Finding::error(Code::RenameBreaks, message)
                    .at(span)
                    .at(user.object.span())
                    .help(help),
            );
        }
    }
}

/// Argo CD names a hook by its prefix, the commit, the phase and the time, so two of these would be one.
fn same_prefixes(app: &App, findings: &mut Vec<Finding>) {
    let mut seen: HashMap<_, &Resource> = HashMap::new();
    for one in app
        .resources
        .iter()
        .filter(|one| one.is_hook && one.object.name().is_none())
    {
        let twins: Vec<_> = one
            .phases
            .iter()
            .filter_map(|phase| {
                Some((
                    phase,
                    seen.insert((one.kind_id, one.scope(), &one.name, phase), one)?,
                ))
            })
            .collect();
        if let Some((phase, other)) = twins.first() {
            let message = format!(
                "two {} hooks are both {}, and Argo CD would give them one name",
                phase.name(),
                one.label
            );
            let finding = Finding::error(Code::SamePrefix, message)
                .at(one.object.span())
                .at(other.object.span());
            findings.push(finding.help("give each its own `generateName`"));
        }
    }
}
