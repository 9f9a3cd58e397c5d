//! Compares a walk of the edited files with one of the originals.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::proposal::{Dependency, closure};
use super::waits::{self, item};
use crate::apps::{AllApps, Held, RepoApp};
use crate::finding::{Finding, ObjectKey};
use crate::migrate::edit::FileChange;
use crate::migrate::refusal::Refusal;
use crate::migrate::verify::without_order;
use crate::system::paths;

const HELP: &str = "declare its dependencies by hand, and run this again";

/// Checks that the edits changed nothing but the order. If so, an app has the same id in both
/// walks.
pub fn same_apps(before: &AllApps, after: &AllApps, changes: &[FileChange]) -> Result<(), Refusal> {
    let errors = |all: &AllApps| -> Vec<Finding> {
        let findings = all.findings.iter().map(|it| &it.finding);
        findings.filter(|it| it.is_error()).cloned().collect()
    };
    let (old_errors, mut new_errors) = (errors(before), errors(after));
    if new_errors.len() > old_errors.len() {
        new_errors.retain(|new| old_errors.iter().all(|old| old.message != new.message));
        let message = "the apps would have the errors below";
        let refusal = Refusal::new(message, "their lines are those of the edited files");
        return Err(refusal.because_of(&new_errors));
    }
    let (old, new) = (&before.tree.apps, &after.tree.apps);
    if old.len() != new.len() {
        let message = format!("the {} apps would become {}", old.len(), new.len());
        return Err(Refusal::new(message, "declare their dependencies by hand"));
    }
    for (old, new) in old.iter().zip(new) {
        let touched = old.render.touched.iter().map(|it| paths::real(it));
        let touched: BTreeSet<_> = touched.collect();
        // An app that reads no edited file can differ only by chance, as with a chart's random
        // password.
        let is_edited = changes.iter().any(|change| touched.contains(&change.path));
        if manifest(old) != manifest(new) || is_edited && objects(old) != objects(new) {
            let message = format!("{} would change in more than its order", old.name);
            return Err(Refusal::new(message, HELP));
        }
    }
    for need in after
        .needs
        .iter()
        .filter(|need| need.held == Held::Reversed)
    {
        let mut old_needs = before.needs_of(need.app).iter();
        if !old_needs.any(|old| old.on == need.on && old.held == Held::Reversed) {
            let (app, on) = (after.name(need.app), after.name(need.on));
            let message = format!("{on} would come to wait for {app}, which needs it");
            return Err(Refusal::new(message, HELP));
        }
    }
    Ok(())
}

fn manifest(app: &RepoApp) -> Option<Json> {
    Some(without_order(app.spec.as_ref()?.to_json()))
}

/// Applications and sets as values without their order, and all else by its digest.
fn objects(app: &RepoApp) -> BTreeMap<ObjectKey, Json> {
    let contents = app.contents();
    let mut objects = BTreeMap::new();
    for object in &contents.revision.objects {
        objects.insert(
            object.key.clone(),
            serde_json::json!([object.digest(), object.wave]),
        );
    }
    for child in &contents.children {
        let mut content = without_order(child.object.root().to_json());
        if let Some(template) = content.pointer_mut("/spec/template") {
            *template = without_order(template.take());
        }
        objects.insert(contents.objects[child.id].key(), content);
    }
    objects
}

/// The units whose new dependencies the controller would not see, as under a patch.
pub fn without_effect(after: &AllApps, written: &[Dependency]) -> Result<BTreeSet<usize>, Refusal> {
    let held = closure(&waits::enforced(after))?;
    let holds = |it: &&Dependency| {
        it.pairs
            .iter()
            .all(|&(on, app)| held.has(item(on), item(app)))
    };
    Ok(written
        .iter()
        .filter(|it| !holds(it))
        .map(|it| it.unit)
        .collect())
}
