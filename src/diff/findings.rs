//! The findings of a change: what it breaks, and which of the others were not there before.

use std::collections::HashSet;

use super::removals::Removals;
use super::sides::Sides;
use super::{broken_needs, deletions, immutable, objects};
use crate::finding::{Code, Finding, Label, Severity};
use crate::repo::{self, AllApps, AppFinding, AppId, Part, Reach, Tree};
use crate::settings::MissingRefs;
use crate::waves::without_hash;

pub struct NewFindings {
    /// Errors first. Their apps are those of the new revision.
    pub findings: Vec<AppFinding>,
    /// How many more there are, which the old revision has too.
    pub old_count: usize,
}

impl NewFindings {
    pub fn plain(&self) -> Vec<Finding> {
        self.findings.iter().map(|it| it.finding.clone()).collect()
    }
}

pub fn of_all_apps(
    old: &AllApps,
    new: &AllApps,
    sides: &Sides,
    removals: &Removals,
) -> NewFindings {
    let old_findings = old.unmerged_findings.iter();
    let known: HashSet<Subject> = old_findings
        .flat_map(|it| subjects(&old.tree, it, Some))
        .collect();
    let is_new = |found: &AppFinding| stops_the_run(found) || has_new_subject(sides, found, &known);
    let (mut new_ones, old_ones): (Vec<_>, Vec<_>) =
        new.unmerged_findings.iter().cloned().partition(is_new);
    for found in &mut new_ones {
        settle_missing_reference(found, old, sides, removals);
    }
    NewFindings {
        findings: repo::merge(&new.tree, with_breaks(sides, removals, new_ones)),
        old_count: repo::merge(&new.tree, old_ones).len(),
    }
}

/// A run that could not be made says nothing of the change, so it must not pass because the last one
/// could not be made either.
fn stops_the_run(found: &AppFinding) -> bool {
    let is_about_the_run = match found.finding.code {
        Code::Limit => found.reach == Reach::Everywhere,
        Code::BadSetting | Code::NoManifests => {
            found.apps.is_empty() && found.reach == Reach::Everywhere
        }
        _ => false,
    };
    found.finding.is_error() && is_about_the_run
}

/// Where some apps can't be found, a dependency that matches none is only a warning. That doubt doesn't
/// hold for an app that the change removes.
fn settle_missing_reference(
    found: &mut AppFinding,
    old: &AllApps,
    sides: &Sides,
    removals: &Removals,
) {
    let finding = &mut found.finding;
    if finding.code != Code::MissingReference
        || finding.severity != Severity::Warning
        || found.reach != Reach::Broken
        || sides.new.settings.missing_refs == MissingRefs::Warn
    {
        return;
    }
    let before = found.apps.iter().filter_map(|&app| sides.old_ids[app]);
    let mut needs = before.flat_map(|app| old.needs_of(app));
    if let Some(need) = needs.find(|need| need.is_declared() && removals.is_removed(need.on)) {
        finding.severity = Severity::Error;
        finding.notes = vec![format!("this change removes {}", old.name(need.on))];
    }
}

/// `old` and `new` are the findings of each side, whose trees have the app first.
pub fn of_one_app(old: &[Finding], new: Vec<Finding>, sides: &Sides) -> NewFindings {
    let wrap = |finding: Finding| AppFinding {
        objects: titles(&finding),
        ..AppFinding::new(finding, Vec::new())
    };
    let old = old.iter().cloned().map(wrap);
    let known: HashSet<Subject> = old.flat_map(|it| subjects(sides.old, &it, Some)).collect();
    let is_new = |found: &AppFinding| has_new_subject(sides, found, &known);
    let (new_ones, old_ones): (Vec<_>, Vec<_>) = new.into_iter().map(wrap).partition(is_new);
    let mut findings = with_breaks(
        sides,
        &Removals::new(sides),
        repo::admit(sides.new, new_ones),
    );
    point_at_objects(sides.new, &mut findings);
    findings.sort_by_key(|found| found.finding.severity);
    NewFindings {
        findings,
        old_count: old_ones.len(),
    }
}

/// Puts the findings that only a comparison can make before the others.
fn with_breaks(sides: &Sides, removals: &Removals, mut others: Vec<AppFinding>) -> Vec<AppFinding> {
    let mut findings = deletions::of_others(sides, removals);
    findings.extend(broken_needs::find(sides, removals));
    findings.extend(deletions::that_hang(sides, removals));
    for (old, new) in sides.rendered_twice() {
        findings.extend(refused_updates(sides, old, new));
    }
    for found in &mut findings {
        found.reach = Reach::Broken;
    }
    let mut findings = repo::admit(sides.new, findings);

    // These two would only repeat a broken need.
    let broken = findings
        .iter()
        .filter(|it| it.finding.code == Code::BrokenNeed);
    let users: HashSet<String> = broken.flat_map(|it| it.objects.clone()).collect();
    others.retain(|found| {
        !matches!(found.finding.code, Code::UnservedVersion | Code::UnmetNeed)
            || !found.objects.iter().all(|it| users.contains(it))
    });
    findings.append(&mut others);
    findings
}

fn refused_updates(sides: &Sides, old: AppId, new: AppId) -> Vec<AppFinding> {
    let (before, after) = (&sides.old.apps[old], &sides.new.apps[new]);
    let (Some(old_revision), Some(new_revision)) =
        (&before.contents().revision, &after.contents().revision)
    else {
        return Vec::new();
    };
    if before.cluster != after.cluster {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for mut finding in immutable::refused_updates(&objects::between(old_revision, new_revision)) {
        for label in &mut finding.labels {
            label.span = after.render.locate(&label.span);
        }
        findings.push(AppFinding {
            objects: titles(&finding),
            ..AppFinding::of_one_app(finding, new, Reach::Broken)
        });
    }
    findings
}

fn titles(finding: &Finding) -> Vec<String> {
    let mut titles = Vec::from_iter(finding.objects.iter().map(|it| it.key.to_string()));
    titles.dedup();
    titles
}

/// Gives each finding a label at the first of its `parts`, or else at the Application of that. The
/// tree has the same apps as the one that they were found in.
pub fn point_at_objects(tree: &Tree, findings: &mut [AppFinding]) {
    for found in findings {
        let Some(&place) = found.parts.first() else {
            continue;
        };
        let app = &tree.apps[place.app];
        let of_object = tree
            .object(place)
            .and_then(|it| app.render.span_of(&it.key()));
        let of_app = || match app.parent_id() {
            Some(parent) => Some(tree.apps[parent].render.locate(&app.span()?)),
            None => app.span(),
        };
        if let Some(span) = of_object.or_else(of_app) {
            let (focus, text) = (None, String::new());
            found.finding.labels.push(Label { span, focus, text });
        }
    }
}

/// One thing that a finding is about. A finding is new if any of its subjects is.
#[derive(PartialEq, Eq, Hash)]
struct Subject {
    code: Code,
    /// The id of the app in the old revision, if it was there. `None` for a finding without an app.
    app: Option<Option<AppId>>,
    object: String,
}

/// `found` is of the new revision, and `known` has the subjects of the old one's findings.
fn has_new_subject(sides: &Sides, found: &AppFinding, known: &HashSet<Subject>) -> bool {
    let subjects = subjects(sides.new, found, |app| sides.origins[app]);
    subjects.iter().any(|it| !known.contains(it))
}

/// They rest on no line, no wave and none of Kustomize's hashes, since those change by the way.
fn subjects(
    tree: &Tree,
    found: &AppFinding,
    old_id: impl Fn(AppId) -> Option<AppId>,
) -> Vec<Subject> {
    let finding = &found.finding;
    let unhashed = |name: &str| without_hash(name).unwrap_or(name).to_owned();
    let mut objects = Vec::new();
    for object in &finding.objects {
        let (key, other) = (&object.key, object.other.as_deref().unwrap_or_default());
        let name = unhashed(&key.name);
        objects.push(format!(
            "{} {} {name} {}",
            key.kind,
            key.scope(),
            unhashed(other)
        ));
    }
    if objects.is_empty() {
        objects.extend(found.objects.iter().map(|title| unhashed(title)));
    }
    if objects.is_empty() {
        let item = finding.labels.first().and_then(|label| label.focus.clone());
        let message = found.apps.is_empty().then(|| finding.message.clone());
        objects.push(item.or(message).unwrap_or_default());
    }
    let subject = |app: Option<AppId>, object: &String| Subject {
        code: finding.code,
        app: app.map(&old_id),
        object: object.clone(),
    };
    if !found.parts.is_empty() {
        let of_part = |&part: &Part| {
            let object = tree.object(part)?;
            Some(subject(
                Some(part.app),
                &format!("{} {}", object.title(), object.version),
            ))
        };
        return found.parts.iter().filter_map(of_part).collect();
    }
    let apps = found.apps.iter().copied().map(Some);
    let mut subjects = Vec::new();
    for app in apps.chain(found.apps.is_empty().then_some(None)) {
        subjects.extend(objects.iter().map(|object| subject(app, object)));
    }
    subjects
}
