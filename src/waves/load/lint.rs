//! Warnings about things that Argo CD would misread or ignore in silence, and errors in an
//! ApplicationSet's template.

use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::argocd::phase::{HELM_DELETE_POLICY, HOOK_DELETE_POLICY};
use crate::argocd::{self, HOOK, SYNC_WAVE, phase};
use crate::declare::dialect;
use crate::declare::key::{Key, PREFIX};
use crate::finding::{Code, Finding, Severity, Span, words};
use crate::settings::{ForeignKey, OrderApps, OrderSettings};
use crate::waves::resource::Resource;
use crate::yaml::{Entry, Value};

pub fn check(resource: &Resource, findings: &mut Vec<Finding>) {
    let mut found = Vec::new();
    for entry in resource.object.annotations() {
        found.extend(annotation(resource, entry));
    }
    found.extend(duplicate(resource));
    found.extend(misplaced(resource));
    findings.extend(
        found
            .into_iter()
            .map(|finding| finding.about(resource.key(), None)),
    );
}

fn is_ordering_key(key: &str) -> bool {
    key.starts_with(PREFIX) || ForeignKey::named(key).is_some()
}

fn annotation(resource: &Resource, entry: Entry) -> Option<Finding> {
    let key = entry.key.text()?;
    if key == SYNC_WAVE {
        return bad_wave(resource, entry);
    }
    if is_ordering_key(key) {
        return unread_by_controller(resource, key, entry);
    }
    // Argo CD adds no tracking annotation to a CRD, so it takes anything there.
    if entry.value.as_str().is_none() && resource.kind != "CustomResourceDefinition" {
        let (label, actual) = (&resource.label, entry.value.type_name());
        let message = format!("`{key}` of {label} is {actual}, but an annotation must be a string");
        let finding = Finding::warning(Code::NotAString, message).at(entry.key.span());
        return Some(finding.help("put the value in quotes"));
    }
    if key == HOOK {
        return bad_hook(resource, entry);
    }
    if key == HOOK_DELETE_POLICY || key == HELM_DELETE_POLICY {
        return idle_delete_policy(resource, key, entry);
    }
    misspelt_prefix(resource, key, entry)
}

/// Helm's `crd-install` and Argo CD's `Skip` are no hooks to a sync, but their author meant one.
fn idle_delete_policy(resource: &Resource, key: &str, entry: Entry) -> Option<Finding> {
    if !phase::written_hook(&resource.object).is_empty() {
        return None;
    }
    let message = format!("`{key}` has no effect, since {} is no hook", resource.label);
    let finding = Finding::warning(Code::NoEffect, message).at(entry.key.span());
    Some(finding.help(format!(
        "remove it, or make the object a hook with `{HOOK}`"
    )))
}

fn own_key(key: &str) -> Option<Key> {
    Key::named(key.strip_prefix(PREFIX)?)
}

fn unread_by_controller(resource: &Resource, key: &str, entry: Entry) -> Option<Finding> {
    if resource.is(&APPLICATION) || !own_key(key)?.is_for_controller() {
        return None;
    }
    let message = format!("`{key}` of {} has no effect", resource.label);
    let finding = Finding::warning(Code::NoEffect, message).at(entry.key.span());
    Some(finding.help("put it on an Application, or in the template of an ApplicationSet"))
}

/// A key of a set's template that only a parent's waves would act on.
fn wave_key_in(template: Value) -> Option<Span> {
    let entries = template.at("metadata.annotations")?.entries();
    let is_for_waves = |key: Key| !key.is_between_apps();
    let entry = entries
        .iter()
        .find(|entry| own_key(&entry.name()).is_some_and(is_for_waves))?;
    Some(entry.key.span())
}

fn bad_wave(resource: &Resource, entry: Entry) -> Option<Finding> {
    if entry
        .value
        .text()
        .is_some_and(|text| text.parse::<i64>().is_ok())
    {
        return None;
    }
    let message = format!(
        "Argo CD can't read the sync wave of {}, and ignores it",
        resource.label
    );
    let finding = Finding::warning(Code::BadWave, message).at(entry.span());
    Some(finding.help("write a whole number in quotes, such as \"1\""))
}

fn bad_hook(resource: &Resource, entry: Entry) -> Option<Finding> {
    let types: Vec<&str> = phase::hook_types().collect();
    let unknown = argocd::comma_list(&resource.object, HOOK).find(|name| !types.contains(name))?;
    let effect = if resource.is_applied() {
        "which Argo CD ignores"
    } else {
        "so Argo CD never applies it"
    };
    let message = format!(
        "{} has the unknown hook type `{unknown}`, {effect}",
        resource.label
    );
    let finding = Finding::warning(Code::BadHook, message)
        .at(entry.span())
        .suggest(unknown, phase::hook_types())
        .help(format!("the types are {}", types.join(", ")));
    Some(finding)
}

/// A typo in the prefix would otherwise be a silent no-op.
fn misspelt_prefix(resource: &Resource, key: &str, entry: Entry) -> Option<Finding> {
    let (prefix, name) = key.split_once('/')?;
    let meant = Key::named(name)?;
    if !prefix.starts_with("argocd-dag") && words::typo_distance(prefix, "argocd-dag").is_none() {
        return None;
    }
    let message = format!("`{key}` of {} has no effect", resource.label);
    let finding = Finding::warning(Code::NoEffect, message).at(entry.key.span());
    Some(finding.help(format!("did you mean `{PREFIX}{meant}`?")))
}

fn duplicate(resource: &Resource) -> Option<Finding> {
    let earlier = resource.duplicates.first()?;
    let message = format!(
        "{} is declared {} times",
        resource.label,
        resource.duplicates.len() + 1
    );
    let finding = Finding::warning(Code::Duplicate, message)
        .label(resource.object.span(), None, "this copy counts")
        .label(earlier.span(), None, "Argo CD drops this one")
        .help("remove or rename one of them");
    Some(finding)
}

/// An ordering annotation where no sync reads it.
fn misplaced(resource: &Resource) -> Option<Finding> {
    let root = resource.object.root();
    let no_effect = |key: Span, place: &str, help: &str| {
        let message = format!(
            "`{}` has no effect in the {place} of {}",
            key.quote(),
            resource.label
        );
        Some(Finding::warning(Code::NoEffect, message).at(key).help(help))
    };
    let key_in = |value: Value, path| misplaced_key(resource, value.at(path)?);
    let move_up = "move it to the object's own annotations";

    if resource.is(&APPLICATION_SET)
        && let Some(template) = root.at("spec.template")
    {
        let depends_on = || Some(template.get("spec")?.entry("dependsOn")?.key.span());
        let key = wave_key_in(template).or_else(depends_on);
        if let Some(key) = key.or_else(|| argocd_key_in(template, |_| true)) {
            let help = "no sync applies generated apps; to order them, use `argocd-dag/depends-on` \
                        with the controller, or give each the `wait-for` plugin parameter";
            return no_effect(key, "template", help);
        }
    } else if let Some(pod) = &resource.pod {
        let template = pod.template(&resource.object);
        // Kustomize's commonAnnotations copies an object's own annotations into its template.
        let is_only_there = |key: &str| resource.object.annotation(key).is_none();
        let key = key_in(template, "metadata.annotations")
            .or_else(|| argocd_key_in(template, is_only_there));
        if let Some(key) = key {
            return no_effect(key, "template", move_up);
        }
    }
    if let Some(key) = key_in(root, "spec.jobTemplate.metadata.annotations") {
        return no_effect(key, "Job template", move_up);
    }
    if let Some(key) = key_in(root, "metadata.labels") {
        return no_effect(key, "labels", "move it to `annotations`");
    }
    no_effect(
        key_in(root, "metadata")?,
        "metadata",
        "indent it under `annotations`",
    )
}

/// A wave or a hook in a template. Wave 0 is what the object gets anyway.
fn argocd_key_in(template: Value, counts: impl Fn(&str) -> bool) -> Option<Span> {
    let annotations = template.at("metadata.annotations")?;
    let mut entries = [SYNC_WAVE, HOOK]
        .into_iter()
        .filter(|key| counts(key))
        .filter_map(|key| annotations.entry(key));
    entries
        .find(|entry| entry.value.text() != Some("0"))
        .map(|entry| entry.key.span())
}

fn misplaced_key(resource: &Resource, mapping: Value) -> Option<Span> {
    for entry in mapping.entries() {
        let key = entry.key.text().unwrap_or_default();
        // Kustomize's commonAnnotations copies an object's own annotations into its template.
        if is_ordering_key(key) && resource.object.annotation(key).is_none() {
            return Some(entry.key.span());
        }
    }
    None
}

/// Reports the malformed declarations in a set's template. What a reference means is known only in
/// the cluster.
pub fn check_set_template(
    resource: &Resource,
    settings: &OrderSettings,
    findings: &mut Vec<Finding>,
) {
    if !resource.is(&APPLICATION_SET) {
        return;
    }
    let Some(annotations) = resource
        .object
        .root()
        .at("spec.template.metadata.annotations")
    else {
        return;
    };
    let mut entries = annotations.entries();
    // Skip the keys with placeholders, which the set fills in.
    entries.retain(|entry| !entry.name().contains("{{"));
    entries.retain(|entry| entry.value.text().is_none_or(|text| !text.contains("{{")));

    let owner = format!("the template of {}", resource.label);
    let mut found = Vec::new();
    let declared = dialect::read_annotations(entries, &owner, &settings.ignore_keys, &mut found);
    for mention in &declared.depends_on {
        if let Err(error) = mention.reference() {
            let message = format!("{owner} depends on `{}`, which {error}", mention.text);
            let finding = Finding::error(Code::BadReference, message);
            found.push(
                finding
                    .at_item(mention.span.clone(), &mention.text)
                    .help(error.help()),
            );
        }
    }
    let first = declared.depends_on.first().map(|mention| &mention.span);
    let first = first.or(declared.selectors.first().map(|selector| &selector.span));
    if let Some(span) = first.or(declared.infer_apps.as_ref())
        && settings.order_apps == OrderApps::Waves
    {
        let message = format!(
            "only `argocd-dag controller` orders the apps of {}",
            resource.label
        );
        let finding = Finding::new(Severity::Note, Code::NoEffect, message).at(span.clone());
        found.push(finding.help("install it, and set `order-apps: controller`"));
    }
    findings.extend(
        found
            .into_iter()
            .map(|finding| finding.about(resource.key(), None)),
    );
}
