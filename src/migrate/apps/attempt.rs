//! Writes what can be written, and lists the rest.

use std::collections::BTreeSet;

use super::edits::{self, Job, Places};
use super::proposal::{self, Dependency};
use super::summary::{ByHand, Summary};
use super::units::Units;
use super::verify;
use crate::apps::AllApps;
use crate::diff::NewSide;
use crate::finding::{Code, Finding};
use crate::limits;
use crate::migrate::edit::{EditedCopy, FileChange};
use crate::migrate::refusal::Refusal;
use crate::source::Extent;
use crate::system::paths;

pub struct Migration {
    pub before: AllApps,
    /// `None` if there is nothing to change.
    pub after: Option<AllApps>,
    pub changes: Vec<FileChange>,
    pub summary: Summary,
}

/// Works out the migration of all apps. It writes nothing.
pub fn migrate(job: Job, before: AllApps) -> Result<Migration, Vec<Finding>> {
    check_input(&before)?;
    let mut summary = Summary::default();
    let trial = run(job, &before, &mut summary);
    let (changes, after) = trial.map_err(|Refusal(findings)| findings)?;
    Ok(Migration {
        before,
        after,
        changes,
        summary,
    })
}

/// One broken app doesn't stop the others, unless it is a root.
fn check_input(all: &AllApps) -> Result<(), Vec<Finding>> {
    let limit = limits::MIGRATED_OBJECTS;
    if all.tree.apps.len() > limit {
        let message = format!("there are more than the {limit} apps that `migrate` takes");
        let help = "migrate one cluster's root at a time";
        return Err(vec![Finding::error(Code::Limit, message).help(help)]);
    }
    let errors = all
        .findings
        .iter()
        .map(|it| &it.finding)
        .filter(|it| it.is_error());
    let is_fatal = |it: &&Finding| it.code == Code::Cycle || all.tree.apps.len() <= 1;
    let fatal: Vec<Finding> = errors.filter(is_fatal).cloned().collect();
    if fatal.is_empty() { Ok(()) } else { Err(fatal) }
}

fn run(
    job: Job,
    all: &AllApps,
    summary: &mut Summary,
) -> Result<(Vec<FileChange>, Option<AllApps>), Refusal> {
    let units = Units::new(&all.tree);
    let candidates = proposal::candidates(all, &units, summary)?;
    let mut places = edits::find_places(job, all, &units);
    // `check` would warn of a dependency that the controller can't enforce, so those are only listed.
    places.editable.retain(|&unit, _| {
        units.all[unit]
            .members
            .iter()
            .all(|&app| all.tree.apps[app].can_be_held())
    });
    // Each further round has found more units that can't be edited, so the loop ends.
    loop {
        let (editable, others) = candidates
            .iter()
            .cloned()
            .partition(|it| places.editable.contains_key(&it.unit));
        // What is only listed may never be added, so nothing that is written rests on it.
        let written = proposal::fewest(all, &[], editable)?;
        let mut changes = match edits::annotate(&units, &places, &written) {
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
            let failed = verify::without_effect(&loaded, &written)?;
            if !failed.is_empty() {
                places.editable.retain(|unit, _| !failed.contains(unit));
                continue;
            }
            after = Some(loaded);
        }
        let by_hand = proposal::fewest(all, &written, others)?;
        summarize(all, &units, &places, [&written, &by_hand], summary);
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
    let after = (job.load_copy)(&mirror, &NewSide::new(&all.tree, &files));
    verify::same_apps(all, &after, changes)?;
    mirror.check_read(&after.tree.all_touched(), changes)?;
    Ok(after)
}

fn summarize(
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
    let dependencies = written.iter().chain(by_hand);
    let pairs: BTreeSet<_> = dependencies.flat_map(|it| &it.pairs).collect();
    let dependents: BTreeSet<_> = pairs.iter().map(|&&(_, app)| app).collect();
    for app in dependents.into_iter().map(|id| &all.tree.apps[id]) {
        if !app.can_be_held() {
            summary.manual.push(app.name.clone());
        }
    }
    let findings = all.findings.iter();
    summary.errors = findings.filter(|it| it.finding.is_error()).count();
    summary.may_lack_apps = !all.tree.has_all_apps;
    let apps = all.tree.apps.iter();
    summary.unread = apps
        .filter(|app| app.render.extent != Extent::Whole)
        .count();
}
