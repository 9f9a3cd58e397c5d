//! Keeps a build from failing over the objects that were left out of it.

use serde_json::{Value as Json, json};

use super::fields;
use super::plan::{Kustomization, Plan};
use crate::source::files::Files;
use crate::source::yaml;
use crate::yaml::find_ignoring_case;

/// Gives each patch a `target`. Without one, a patch fails if its object was left out.
pub fn target_patches(plan: &mut Plan, files: &mut Files) {
    for one in affected(plan) {
        let mut patches = Vec::new();
        let mut unreadable = Vec::new();
        for entry in fields::list(&one.content, "patchesStrategicMerge") {
            match with_targets(entry.as_str(), &json!({}), one, files) {
                Some(targeted) => patches.extend(targeted),
                None => unreadable.push(entry),
            }
        }
        for entry in fields::list(&one.content, "patches") {
            let text = fields::text(&entry, "patch").or(fields::text(&entry, "path"));
            let text = text.filter(|_| find_ignoring_case(&entry, "target").is_empty());
            match with_targets(text, &entry, one, files) {
                Some(targeted) => patches.extend(targeted),
                None => patches.push(entry),
            }
        }
        one.set_list("patchesStrategicMerge", unreadable);
        one.set_list("patches", patches);
    }
}

/// An entry for each document of a patch. `None` leaves it for Kustomize to report.
fn with_targets(
    patch: Option<&str>,
    entry: &Json,
    one: &Kustomization,
    files: &mut Files,
) -> Option<Vec<Json>> {
    let mut entries = Vec::new();
    for document in fields::documents(patch?, one.directory(), files) {
        let name = fields::text(&document, "metadata.name")?;
        // A target's fields are regular expressions.
        let mut target = json!({
            "kind": fields::text(&document, "kind")?,
            "name": name.replace('.', "\\."),
        });
        let api_version = fields::text(&document, "apiVersion").unwrap_or_default();
        if let Some((group, _version)) = api_version.split_once('/') {
            target["group"] = group.into();
        }
        if let Some(namespace) = fields::text(&document, "metadata.namespace") {
            target["namespace"] = namespace.into();
        }
        let mut targeted = entry.clone();
        fields::remove(&mut targeted, "path");
        fields::set(&mut targeted, "patch", yaml::write(&document));
        fields::set(&mut targeted, "target", target);
        entries.push(targeted);
    }
    (!entries.is_empty()).then_some(entries)
}

/// Drops the entries that Kustomize's message says lack their object. Returns whether there were
/// any.
pub fn drop_what_failed(plan: &mut Plan, message: &str) -> bool {
    let mut has_changed = false;
    for one in affected(plan) {
        let before = one.content.clone();
        if message.contains("cannot merge or replace") {
            create_instead_of_merging(one, message);
        } else if message.contains("does not match a config with the following GVK") {
            drop_entries(one, "replicas", |entry| {
                let name = fields::text(entry, "name").unwrap_or_default();
                message.contains(&format!("with name {name} "))
            });
        } else if message.contains("cannot be mapped to a field") {
            drop_entries(one, "vars", |_| true);
        } else if message.contains("nothing selected by") || message.contains("replacement source")
        {
            drop_replacements(one, message);
        } else if message.contains("no matches for Id") || message.contains("no resource matches") {
            drop_entries(one, "transformers", |_| true);
        }
        has_changed |= one.content != before;
    }
    has_changed
}

/// A component works on the objects of whatever uses it.
fn affected(plan: &mut Plan) -> impl Iterator<Item = &mut Kustomization> {
    let has_gaps = !plan.gaps.is_empty();
    plan.kustomizations.values_mut().filter(move |one| {
        one.is_partial || has_gaps && fields::text(&one.content, "kind") == Some("Component")
    })
}

/// Turns a generator that failed to merge into one that creates. Its object is known to exist, even
/// if not all of its keys are.
fn create_instead_of_merging(one: &mut Kustomization, message: &str) {
    for field in ["configMapGenerator", "secretGenerator"] {
        let mut generators = fields::list(&one.content, field);
        for generator in &mut generators {
            let name = fields::text(generator, "name").unwrap_or_default();
            if message.contains(&format!("Name:\"{name}\"")) {
                fields::remove(generator, "behavior");
            }
        }
        one.set_list(field, generators);
    }
}

/// Drops the replacements whose source the message names, or else those that may have it in a file.
fn drop_replacements(one: &mut Kustomization, message: &str) {
    let is_named = |entry: &Json| {
        let name = fields::text(entry, "source.name").unwrap_or("[noName]");
        message.contains(&format!("/{name}."))
    };
    if fields::list(&one.content, "replacements")
        .iter()
        .any(is_named)
    {
        drop_entries(one, "replacements", is_named);
    } else {
        drop_entries(one, "replacements", |entry| {
            fields::text(entry, "path").is_some()
        });
    }
}

fn drop_entries(one: &mut Kustomization, field: &str, is_dropped: impl Fn(&Json) -> bool) {
    let mut entries = fields::list(&one.content, field);
    entries.retain(|entry| !is_dropped(entry));
    one.set_list(field, entries);
}
