//! Writes what can be written and lists the rest, and compares a walk of the edited files with one
//! of the originals.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value as Json;

use super::config_map;
use super::edits::{self, Job, Places};
use super::proposal::{self, Dependency, Destination, closure, item};
use super::units::{ByHand, FileSummary, Summary, Units};
use crate::argocd::application::NotHeld;
use crate::declare::rollout::Hold;
use crate::diff::ChangedPaths;
use crate::finding::{Code, Finding, ObjectKey};
use crate::migrate::edit::{EditedCopy, FileChange};
use crate::migrate::summary::Refusal;
use crate::migrate::verify::without_order;
use crate::render::Extent;
use crate::repo::{self, AllApps, Held, RepoApp, Tree};
use crate::system::paths;

pub struct Migration {
    pub before: AllApps,
    /// `None` if there is nothing to change.
    pub after: Option<AllApps>,
    pub changes: Vec<FileChange>,
    pub summary: Summary,
}

/// Works out the migration of all apps: to the ConfigMap in `file`, or else to annotations. It writes
/// nothing.
pub fn migrate(job: Job, before: AllApps, file: Option<&Path>) -> Result<Migration, Vec<Finding>> {
    check_input(&before)?;
    let mut summary = Summary::default();
    let trial = match file {
        Some(file) => to_file(job, &before, file, &mut summary),
        None => to_annotations(job, &before, &mut summary),
    };
    let (changes, after) = trial.map_err(|Refusal(findings)| findings)?;
    summarize(after.as_ref().unwrap_or(&before), &mut summary).map_err(|Refusal(it)| it)?;
    Ok(Migration {
        before,
        after,
        changes,
        summary,
    })
}

/// One broken app doesn't stop the others, unless it is a root.
fn check_input(all: &AllApps) -> Result<(), Vec<Finding>> {
    let errors = all
        .findings
        .iter()
        .map(|it| &it.finding)
        .filter(|it| it.is_error());
    let is_fatal = |it: &&Finding| {
        it.code == Code::Cycle || all.tree.has_too_many_apps || all.tree.apps.len() <= 1
    };
    let fatal: Vec<Finding> = errors.filter(is_fatal).cloned().collect();
    if fatal.is_empty() { Ok(()) } else { Err(fatal) }
}

fn to_file(
    job: Job,
    all: &AllApps,
    path: &Path,
    summary: &mut Summary,
) -> Result<(Vec<FileChange>, Option<AllApps>), Refusal> {
    let units = Units::new(&all.tree);
    // All are written, also those that others imply, so that each can be removed by itself.
    let candidates = proposal::candidates(all, &units, Destination::ConfigMap, summary)?;
    let name = paths::name(path);
    let real = job.root.checkout.real(path);
    let (change, written) = config_map::add(all, &units, real, candidates, summary)?;
    let mut file = FileSummary {
        is_applied: repo::has_rendered_file(&all.tree),
        relaxed: 0,
        name,
    };
    let mut after = None;
    if let Some(change) = &change {
        let given_files = repo::read_declarations(&file.name, change.new.clone().into());
        let loaded = repo::load(Tree {
            given_files: given_files.map_err(|_| config_map::unreadable(&change.path))?,
            ..all.tree.clone()
        });
        same_apps(all, &loaded, &[])?;
        if !without_effect(&loaded, &written)?.is_empty() {
            return Err(config_map::unreadable(&change.path));
        }
        let terms = all.terms.iter().zip(&loaded.terms);
        file.relaxed = terms
            .filter(|(old, new)| old.is_ordered && old.hold != new.hold)
            .count();
        after = Some(loaded);
    }
    summary.file = Some(file);
    Ok((Vec::from_iter(change), after))
}

fn to_annotations(
    job: Job,
    all: &AllApps,
    summary: &mut Summary,
) -> Result<(Vec<FileChange>, Option<AllApps>), Refusal> {
    let units = Units::new(&all.tree);
    let candidates = proposal::candidates(all, &units, Destination::Annotations, summary)?;
    let mut places = edits::find_places(job, all, &units);
    // `check` would warn of a dependency that the controller can't enforce, so those are only listed.
    places.editable.retain(|&unit, _| {
        units.all[unit]
            .members
            .iter()
            .all(|&app| all.terms[app].why_not_held.is_none())
    });
    // Each further round has found more units that can't be edited, so the loop ends.
    loop {
        let (editable, others) = candidates
            .iter()
            .cloned()
            .partition(|it| places.editable.contains_key(&it.unit));
        // What is only listed may never be added, so nothing that is written rests on it.
        let written = proposal::fewest(all, &[], editable)?;
        let mut changes = match edits::annotate(all, &units, &places, &written) {
            Ok(changes) => changes,
            Err(unit) => {
                places.editable.remove(&unit);
                continue;
            }
        };
        changes.extend(edits::allow_outside_references(
            job, all, &units, &written, summary,
        )?);
        let mut after = None;
        if !changes.is_empty() {
            let loaded = load_changed(job, all, &changes)?;
            let failed = without_effect(&loaded, &written)?;
            if !failed.is_empty() {
                places.editable.retain(|unit, _| !failed.contains(unit));
                continue;
            }
            after = Some(loaded);
        }
        let by_hand = proposal::fewest(all, &written, others)?;
        list_annotations(all, &units, &places, [&written, &by_hand], summary);
        return Ok((changes, after));
    }
}

fn load_changed(job: Job, all: &AllApps, changes: &[FileChange]) -> Result<AllApps, Refusal> {
    let local = job.local_paths();
    let mut touched = all.tree.all_touched();
    touched.retain(|path| local.iter().any(|top| paths::real(path).starts_with(top)));
    let root = job.root;
    let mirror = EditedCopy::new(&root.checkout, &touched, changes, &root.operator.temp_dir)?;
    let files: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
    let after = (job.load_copy)(&mirror, &all.tree, &ChangedPaths::new(&files));
    same_apps(all, &after, changes)?;
    mirror.check_read(&after.tree.all_touched(), changes)?;
    Ok(after)
}

fn list_annotations(
    all: &AllApps,
    units: &Units,
    places: &Places,
    [written, by_hand]: [&[Dependency]; 2],
    summary: &mut Summary,
) {
    let same_unit = |one: &Dependency, other: &Dependency| one.unit == other.unit;
    summary.written = written.len();
    summary.edited = written.chunk_by(same_unit).count();
    for of_unit in by_hand.chunk_by(same_unit) {
        let unit = of_unit[0].unit;
        summary.by_hand.push(ByHand {
            title: units.all[unit].title(),
            file: places.files[unit].clone(),
            value: edits::declaration(of_unit.iter()).value(),
        });
    }
    let pairs = by_hand.iter().flat_map(|it| &*it.pairs);
    let dependents = BTreeSet::from_iter(pairs.map(|&(_, app)| app));
    for app in dependents
        .into_iter()
        .filter(|&it| all.terms[it].why_not_held.is_some())
    {
        summary.manual.push(all.name(app).to_owned());
    }
}

/// `all` has the new declarations.
fn summarize(all: &AllApps, summary: &mut Summary) -> Result<(), Refusal> {
    let declared = closure(&proposal::enforced_waits(all))?;
    for need in all
        .needs
        .iter()
        .filter(|it| proposal::is_to_declare(all, it))
    {
        summary.hard_needs += 1;
        summary.declared_needs += usize::from(declared.has(item(need.on), item(need.app)));
    }
    summary.soft_needs = all.needs.iter().filter(|it| !it.is_hard()).count();
    let on_loops = all
        .terms
        .iter_enumerated()
        .filter(|(_, it)| it.hold == Some(Hold::Updates));
    summary.on_loops = on_loops.map(|(app, _)| all.name(app).to_owned()).collect();
    for (app, terms) in all
        .terms
        .iter_enumerated()
        .filter(|_| summary.file.is_some())
    {
        let list = match terms.why_not_held.filter(|_| terms.is_ordered) {
            Some(NotHeld::Manual) => &mut summary.manual,
            Some(NotHeld::RollingSync) => &mut summary.rolling,
            Some(NotHeld::OptedOut) | None => continue,
        };
        list.push(all.name(app).to_owned());
    }
    let findings = all.findings.iter();
    summary.errors = findings.filter(|it| it.finding.is_error()).count();
    summary.may_lack_apps = !all.tree.has_all_apps;
    let apps = all.tree.apps.iter();
    summary.unread = apps
        .filter(|app| app.render.extent != Extent::Whole)
        .count();
    Ok(())
}

const HELP: &str = "declare its dependencies by hand, and run this again";

/// Checks that the edits changed nothing but the order. If so, an app has the same id in both
/// walks.
fn same_apps(before: &AllApps, after: &AllApps, changes: &[FileChange]) -> Result<(), Refusal> {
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
    let edited: BTreeSet<_> = changes.iter().map(|change| &change.path).collect();
    for (old, new) in old.iter().zip(new) {
        // An app that reads no edited file can differ only by chance, as with a chart's random
        // password.
        let is_edited = old.render.touched.iter().any(|path| edited.contains(path));
        if manifest(old) != manifest(new) || is_edited && objects(old) != objects(new) {
            let message = format!("{} would change in more than its order", old.name);
            return Err(Refusal::new(message, HELP));
        }
    }
    for need in after
        .needs
        .iter()
        .filter(|need| need.is_hard() && need.held == Held::Reversed)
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
    for object in contents.revision.iter().flat_map(|it| &it.objects) {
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
fn without_effect(after: &AllApps, written: &[Dependency]) -> Result<BTreeSet<usize>, Refusal> {
    let held = closure(&proposal::enforced_waits(after))?;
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
