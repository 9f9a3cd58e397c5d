//! What each command prints of all the apps.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::against::{self, Comparison};
use super::run::{Run, WalkOptions};
use crate::cli::output::{CheckFormat, Checked, Output, PlanFormat};
use crate::cli::watch::Frame;
use crate::finding::{Code, Fallible, Finding, Severity, words};
use crate::limits;
use crate::picture::{PictureFormat, Waves, draw_apps, draw_failure, too_many_boxes};
use crate::render::SourceMap;
use crate::repo::{AllApps, AppFinding, AppId, Reach};
use crate::report::plan::{markdown, text};
use crate::report::{apps, findings};
use crate::view::text::printable;
use crate::waves::Outcome;

pub fn check(run: &Run, against: Option<&OsStr>, format: CheckFormat) -> Output {
    let Some(revision) = against else {
        let all = run.load();
        return checked(&all, &all.findings, None, format);
    };
    let comparison = match against::compare(run, revision) {
        Ok(comparison) => comparison,
        Err(errors) => return Checked::failed(errors, format),
    };
    let (old_name, new) = (revision.to_string_lossy(), &comparison.findings);
    let mut output = checked(
        &comparison.new,
        &new.findings,
        Some((&old_name, new.old_count)),
        format,
    );
    if let Some(sentence) = lack_of_old_side(&comparison, &old_name) {
        output.stderr += &(printable(&sentence) + "\n");
    }
    output
}

fn checked(
    all: &AllApps,
    found: &[AppFinding],
    old: Option<(&str, usize)>,
    format: CheckFormat,
) -> Output {
    let apps = words::count(all.tree.apps.len(), "app");
    let needs = words::count(all.needs.len(), "need");
    let checked = Checked {
        findings: found.iter().map(|it| it.finding.clone()).collect(),
        subject: format!("{apps}, with {needs} between them"),
        old,
    };
    let json = || findings::json_of_apps(Some(&all.tree), found, old.map(|(_, count)| count));
    with_roots(checked.into_output(format, json), all)
}

fn lack_of_old_side(comparison: &Comparison, old_name: &str) -> Option<String> {
    let sentence = format!(
        "`{old_name}` lacks the roots, so every app counts as new and none as broken by the change."
    );
    comparison.old_seconds.is_none().then_some(sentence)
}

/// Says which roots were taken, if the user gave none.
fn with_roots(mut output: Output, all: &AllApps) -> Output {
    let lines = apps::found_roots(&all.tree).into_iter();
    let lines: String = lines.map(|line| printable(&line) + "\n").collect();
    output.stderr.insert_str(0, &lines);
    output
}

fn frame(output: Output, all: &AllApps) -> Frame {
    Frame {
        output: with_roots(output, all),
        touched: all.tree.all_touched(),
    }
}

pub fn plan(run: &Run, against: Option<&OsString>, format: PlanFormat) -> Frame {
    if let Some(revision) = against {
        return changes(run, revision, format);
    }
    let all = run.load();
    let findings = shown(&all, |found| {
        found.reach != Reach::WithinApp && found.finding.severity <= Severity::Warning
    });
    let mut output = Output::of_findings(&findings);
    output.stdout = match format {
        _ if has_nothing(&all) => format.without_plan(&findings),
        PlanFormat::Text => text::write(&apps::plan_report(&all)),
        PlanFormat::Json => apps::json(&all, None),
        PlanFormat::Markdown => markdown::write(Some(&apps::plan_report(&all)), &findings),
    };
    frame(output, &all)
}

fn changes(run: &Run, revision: &OsStr, format: PlanFormat) -> Frame {
    let comparison = match against::compare(run, revision) {
        Ok(comparison) => comparison,
        Err(errors) => {
            let (output, touched) = (Output::without_plan(&errors, format), BTreeSet::new());
            return Frame { output, touched };
        }
    };
    let Comparison {
        new: all,
        changes,
        findings: new,
        old_seconds,
    } = &comparison;
    let old_name = revision.to_string_lossy();
    let report = || {
        let mut report = apps::changes_report(all, changes, &old_name, *old_seconds);
        report.add_notes(findings::old_ones(new.old_count, &old_name));
        report.add_notes(lack_of_old_side(&comparison, &old_name));
        report
    };
    let mut output = Output::of_changes(new, all.tree.settings.strict);
    output.stdout = match format {
        _ if has_nothing(all) => format.without_plan(&new.plain()),
        PlanFormat::Text => text::write(&report()),
        PlanFormat::Json => apps::json(all, Some(changes)),
        PlanFormat::Markdown => {
            let mut report = report();
            report.add_notes(apps::found_roots(&all.tree));
            markdown::of_change(&report, &new.plain())
        }
    };
    frame(output, all)
}

pub fn graph(run: &Run, focus: Option<&str>, format: PictureFormat) -> Frame {
    let waves = Mutex::new(HashMap::new());
    let objects = AtomicUsize::new(0);
    // Of an app with several sources, the page opens the one with the most objects.
    let lay_out = |id, outcomes: &[Outcome], source_maps: &[SourceMap]| {
        if let Some(largest) = outcomes.iter().max_by_key(|it| it.app.item_count()) {
            let count = largest.app.item_count();
            if objects.fetch_add(count, Ordering::Relaxed) + count > limits::PAGE_BOXES {
                return;
            }
            let laid_out = apps::LaidOut {
                waves: Waves::of(largest, source_maps.first()),
                source_count: outcomes.len(),
            };
            waves
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(id, laid_out);
        }
    };
    let all = crate::repo::load(run.walk(WalkOptions {
        inspect: (format == PictureFormat::Html).then_some(&lay_out),
        ..WalkOptions::default()
    }));
    let mut waves = waves.into_inner().unwrap_or_else(PoisonError::into_inner);

    let mut findings = shown(&all, |found| found.reach != Reach::WithinApp);
    // The page has all that `check` finds, and as `check` grades it.
    let with_apps = |found: &AppFinding| {
        let apps = found.apps.iter().map(|app| app.index());
        (found.finding.clone(), apps.collect())
    };
    let mut on_page: Vec<_> = all.findings.iter().map(with_apps).collect();
    if format == PictureFormat::Html
        && objects.into_inner() + all.tree.apps.len() > limits::PAGE_BOXES
    {
        waves.clear();
        let mut warning = too_many_boxes().note("it shows the apps, and opens none of them");
        warning.severity = Severity::Warning;
        let warning = warning.help("draw an app's objects with `graph` on that app");
        on_page.insert(0, (warning.clone(), Vec::new()));
        findings.insert(0, warning);
    }
    let warnings = findings
        .iter()
        .filter(|it| it.severity <= Severity::Warning);
    let mut output = Output::of_findings(&warnings.cloned().collect::<Vec<_>>());
    output.stdout = match focus.map(|name| find_app(&all, name)).transpose() {
        _ if has_nothing(&all) => draw_failure(&findings, format),
        Ok(app) => {
            let focus = Vec::from_iter(app.map(AppId::index));
            draw_apps(&apps::graph(&all, &waves, on_page), &focus, format)
        }
        Err(error) => {
            let errors = [*error];
            output.fail(&errors);
            draw_failure(&errors, format)
        }
    };
    frame(output, &all)
}

pub fn explain(run: &Run, name: &str) -> Output {
    let all = run.load();
    let app = find_app(&all, name);
    let is_about_it = |found: &AppFinding| app.as_ref().is_ok_and(|app| found.apps.contains(app));
    let mut output = Output::of_findings(&shown(&all, |found| {
        let is_warning = found.finding.severity <= Severity::Warning;
        (is_warning && is_about_it(found))
            || (found.finding.is_error() && found.reach == Reach::Everywhere)
    }));
    match app {
        _ if has_nothing(&all) => {}
        Ok(app) => output.stdout = apps::explain(&all, app),
        Err(error) => output.fail(&[*error]),
    }
    with_roots(output, &all)
}

/// Finds an app by the name that the views show, with or without `Application/`.
fn find_app(all: &AllApps, text: &str) -> Fallible<AppId> {
    let name = text.strip_prefix("Application/").unwrap_or(text);
    let apps = &all.tree.apps;
    if let Some(app) = apps.position(|app| app.name == name) {
        return Ok(app);
    }
    let ending = format!("/{name}");
    let names = || apps.iter().map(|app| app.name.as_str());
    let namesakes: Vec<&str> = names().filter(|other| other.ends_with(&ending)).collect();
    let finding = match namesakes.as_slice() {
        [] => Finding::error(Code::MissingReference, format!("there is no app `{name}`"))
            .suggest(name, names())
            .help("`plan --all-apps` lists them"),
        _ => Finding::error(
            Code::AmbiguousReference,
            format!("several apps are called `{name}`"),
        )
        .help(format!("write `{}`", namesakes.join("` or `"))),
    };
    Err(finding.into())
}

/// Whether there are no apps to show, because the root could not be read.
fn has_nothing(all: &AllApps) -> bool {
    match all.tree.apps.as_raw_slice() {
        [] => all.findings.iter().any(|found| found.finding.is_error()),
        [only] if only.set_name().is_none() => {
            only.render.error.is_some() && only.contents().objects.is_empty()
        }
        _ => false,
    }
}

/// The findings to print. A broken app is only a warning here unless `strict` is set, since the
/// rest is still worth seeing.
fn shown(all: &AllApps, is_shown: impl Fn(&AppFinding) -> bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for found in all.findings.iter().filter(|found| is_shown(found)) {
        let mut finding = found.finding.clone();
        if found.reach == Reach::Broken && !all.tree.settings.strict {
            finding.severity = Severity::Warning;
        }
        findings.push(finding);
    }
    findings.sort_by_key(|finding| finding.severity);
    findings
}
