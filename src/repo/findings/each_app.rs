//! The findings about one app alone, and the merging of those that differ only in their app.

use std::collections::HashMap;
use std::sync::Arc;

use super::finding::{AppFinding, Reach, names};
use crate::finding::{Code, Finding, Severity};
use crate::repo::tree::{RepoApp, Tree};

pub fn broken(tree: &Tree) -> Vec<AppFinding> {
    // Apps that share a render share its error, which points at the first of them.
    let mut errors = HashMap::new();
    let mut findings = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let Some(error) = &app.render.error else {
            continue;
        };
        let error = errors
            .entry(Arc::as_ptr(&app.render))
            .or_insert_with(|| with_place(error.clone(), app));
        // If the only root is broken there is nothing else to show, so every command fails.
        let reach = if tree.apps.len() == 1 && app.set_name().is_none() {
            Reach::Everywhere
        } else {
            Reach::Broken
        };
        findings.push(AppFinding::of_one_app(error.clone(), id, reach));
    }
    findings
}

fn with_place(mut error: Finding, app: &RepoApp) -> Finding {
    if let Some(spec) = &app.spec {
        for label in &mut error.labels {
            label.span = spec.in_users_files(&label.span);
        }
    }
    if error.labels.is_empty() {
        error = error.at(app.span());
    }
    error
}

pub fn within(tree: &Tree) -> Vec<AppFinding> {
    let mut findings = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for own in &app.contents().findings {
            findings.push(AppFinding {
                objects: own.objects.clone(),
                ..AppFinding::of_one_app(own.finding.clone(), id, Reach::WithinApp)
            });
        }
    }
    findings
}

/// What two findings must have in common to be one: their sort, the line to edit, and a message.
type Likeness = (Code, Severity, Option<String>, String);

/// Makes one finding of those that differ only in their app, and puts the names of the apps before
/// its message. The errors come first.
pub fn merge(tree: &Tree, findings: Vec<AppFinding>) -> Vec<AppFinding> {
    let mut merged: Vec<AppFinding> = Vec::new();
    let mut positions: HashMap<Likeness, usize> = HashMap::new();
    for found in findings {
        if !found.is_of_one_app {
            merged.push(found);
            continue;
        }
        let app = found.apps[0];
        let keys = likenesses(&found.finding, &tree.apps[app]);
        // Two findings of one app that read alike are about different objects.
        let mut known = keys.iter().filter_map(|key| positions.get(key)).copied();
        if let Some(position) = known.find(|&it| merged[it].apps.last() != Some(&app)) {
            let first = &mut merged[position];
            first.apps.push(app);
            for object in found.objects {
                if !first.objects.contains(&object) {
                    first.objects.push(object);
                }
            }
            continue;
        }
        for key in keys {
            positions.entry(key).or_insert(merged.len());
        }
        merged.push(found);
    }
    for found in merged.iter_mut().filter(|found| found.is_of_one_app) {
        let message = &mut found.finding.message;
        *message = format!("{}: {message}", names(tree, &found.apps));
        found.is_of_one_app = false;
    }
    merged.sort_by_key(|found| (found.finding.severity, found.reach == Reach::WithinApp));
    merged
}

/// A chart names its objects after the app, so a message counts with and without that name.
fn likenesses(finding: &Finding, app: &RepoApp) -> [Likeness; 2] {
    let place = finding
        .labels
        .first()
        .map(|label| match label.span.template() {
            Some(template) => template.to_owned(),
            None => label.span.to_string(),
        });
    let mut general = finding.message.replace(&app.key.name, "\0");
    if let Some(namespace) = app.destination_namespace() {
        general = general.replace(namespace, "\0");
    }
    [finding.message.clone(), general]
        .map(|message| (finding.code, finding.severity, place.clone(), message))
}
