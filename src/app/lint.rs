//! Warnings about things that Argo CD would misread or ignore in silence.

use super::keys::{self, DECLARATIONS};
use super::{Id, Resource, pod};
use crate::argocd::{self, HOOK, SYNC_WAVE, phase};
use crate::finding::{Code, Finding, words};
use crate::settings::table::FOREIGN_KEYS;
use crate::yaml::{Entry, Value};

pub fn check(id: Id, resource: &Resource, findings: &mut Vec<Finding>) {
    let annotations = resource.object.annotations();
    let found = annotations
        .into_iter()
        .filter_map(|entry| annotation(resource, entry));
    let found = found.chain(duplicate(resource)).chain(misplaced(resource));
    findings.extend(found.map(|finding| finding.about(id, None)));
}

fn annotation(resource: &Resource, entry: Entry) -> Option<Finding> {
    let (key, label) = (entry.key.text()?, &resource.label);
    let text = entry.value.text().unwrap_or_default();
    if key == SYNC_WAVE {
        return text.parse::<i64>().is_err().then(|| {
            Finding::warning(
                Code::BadWave,
                format!("Argo CD can't read the sync wave of {label}, and ignores it"),
            )
            .at(entry.span())
            .help("write a whole number in quotes, such as \"1\"")
        });
    }
    if key.starts_with(keys::PREFIX) || FOREIGN_KEYS.contains(&key) {
        return None;
    }
    // Argo CD adds no tracking annotation to a CRD, so it takes anything there.
    if entry.value.as_str().is_none() && resource.kind != "CustomResourceDefinition" {
        let message = format!(
            "`{key}` of {label} is {}, but an annotation must be a string",
            entry.value.type_name()
        );
        return Some(
            Finding::warning(Code::NotAString, message)
                .at(entry.key.span())
                .help("put the value in quotes"),
        );
    }
    if key == HOOK {
        let odd = argocd::comma_list(&resource.object, HOOK)
            .find(|&name| phase::hook_types().all(|known| known != name))?;
        let effect = if resource.is_applied() {
            "which Argo CD ignores"
        } else {
            "so Argo CD never applies it"
        };
        let finding = Finding::warning(
            Code::BadHook,
            format!("{label} has the unknown hook type `{odd}`, {effect}"),
        );
        let types = phase::hook_types().collect::<Vec<_>>().join(", ");
        return Some(
            finding
                .at(entry.span())
                .suggest(odd, phase::hook_types())
                .help(format!("the types are {types}")),
        );
    }
    // A slip in the prefix would otherwise be a silent no-op.
    let (prefix, name) = key
        .split_once('/')
        .filter(|(_, name)| DECLARATIONS.contains(name))?;
    (prefix.starts_with("argocd-dag") || words::typo_distance(prefix, "argocd-dag").is_some()).then(
        || {
            Finding::warning(Code::NoEffect, format!("`{key}` of {label} has no effect"))
                .at(entry.key.span())
                .help(format!("did you mean `{}{name}`?", keys::PREFIX))
        },
    )
}

fn duplicate(resource: &Resource) -> Option<Finding> {
    let earlier = resource.followers.first()?;
    let message = format!(
        "{} is declared {} times",
        resource.label,
        resource.followers.len() + 1
    );
    let finding = Finding::warning(Code::Duplicate, message).label(
        resource.object.span(),
        None,
        "this copy counts",
    );
    Some(
        finding
            .label(earlier.span(), None, "Argo CD drops this one")
            .help("remove or rename one of them"),
    )
}

/// An ordering annotation where no sync reads it.
fn misplaced(resource: &Resource) -> Option<Finding> {
    let root = resource.object.root();
    let set = root
        .at("spec.template")
        .filter(|_| resource.is("argoproj.io", "ApplicationSet"));
    let (template, help) = match set {
        Some(template) => (
            Some(template),
            "no sync applies generated apps; give each the `wait-for` plugin parameter",
        ),
        None => (
            pod::template(resource).filter(|_| resource.kind != "Pod"),
            "move it to the object's own annotations",
        ),
    };
    let ordering = |entry: &Entry| {
        let key = entry.key.text().unwrap_or_default();
        // Kustomize's commonAnnotations copies an object's own annotations into its template.
        (key.starts_with(keys::PREFIX) || FOREIGN_KEYS.contains(&key))
            && resource.object.annotation(key).is_none()
    };
    let within = |value: Option<Value<'_>>, path| {
        value?
            .at(path)?
            .entries()
            .into_iter()
            .find(ordering)
            .map(|entry| entry.key.span())
    };
    let places = [
        (
            within(template, "metadata.annotations")
                .or_else(|| Some(set?.get("spec")?.entry("dependsOn")?.key.span())),
            "template",
            help,
        ),
        (
            within(root.at("spec.jobTemplate"), "metadata.annotations"),
            "Job template",
            help,
        ),
        (
            within(Some(root), "metadata.labels"),
            "labels",
            "move it to `annotations`",
        ),
        (
            within(Some(root), "metadata"),
            "metadata",
            "indent it under `annotations`",
        ),
    ];
    places.into_iter().find_map(|(span, place, help)| {
        let message = format!(
            "`{}` has no effect in the {place} of {}",
            span.as_ref()?.quote(),
            resource.label
        );
        Some(
            Finding::warning(Code::NoEffect, message)
                .at(span)
                .help(help),
        )
    })
}
