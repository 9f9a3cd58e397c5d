//! What each command prints of all the apps.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::against::{self, Comparison};
use super::run::{Run, WalkOptions};
use crate::cli::output::{Output, PlanFormat};
use crate::cli::watch::Frame;
use crate::finding::{Code, Fallible, Finding, Severity};
use crate::limits;
use crate::picture::{PictureFormat, Waves, draw_apps, draw_failure, too_many_boxes};
use crate::render::SourceMap;
use crate::repo::{AllApps, AppFinding, AppId, Reach};
use crate::report::apps;
use crate::report::plan::{markdown, text};
use crate::waves::Outcome;

pub fn plan(run: &Run, against: Option<&OsString>, format: PlanFormat) -> Frame {
    let (all, compared) = match against.map(|revision| against::compare(run, revision)) {
        None => (run.load(), None),
        Some(Ok(Comparison {
            new,
            changes,
            old_seconds,
        })) => (new, Some((changes, old_seconds))),
        Some(Err(error)) => return failed(*error, format),
    };
    let changes = compared.as_ref().map(|(changes, _)| changes.as_slice());
    // With `--against`, warnings are shown only for the apps that the change touches.
    let touched: Option<BTreeSet<AppId>> =
        changes.map(|all| all.iter().filter_map(|it| it.app).collect());
    let findings = shown(&all, |found| match &touched {
        Some(touched) => {
            let is_of_change = found.apps.iter().any(|app| touched.contains(app));
            found.finding.is_error() || (is_of_change && found.finding.code != Code::PartlyRendered)
        }
        None => found.reach != Reach::WithinApp && found.finding.severity <= Severity::Warning,
    });

    let report = || match (&compared, against) {
        (Some((changes, old_seconds)), Some(old)) => {
            apps::changes_report(&all, changes, &old.to_string_lossy(), *old_seconds)
        }
        _ => apps::plan_report(&all),
    };
    let mut output = Output::of_findings(&findings);
    output.stdout = match format {
        PlanFormat::Markdown if has_nothing(&all) => markdown::write(None, &findings),
        _ if has_nothing(&all) => String::new(),
        PlanFormat::Text => text::write(&report()),
        PlanFormat::Json => apps::json(&all, changes),
        PlanFormat::Markdown => markdown::write(Some(&report()), &findings),
    };
    let touched = all.tree.all_touched();
    Frame { output, touched }
}

fn failed(error: Finding, format: PlanFormat) -> Frame {
    let errors = [error];
    let mut output = Output::of_findings(&errors);
    if format == PlanFormat::Markdown {
        output.stdout = markdown::write(None, &errors);
    }
    let touched = BTreeSet::new();
    Frame { output, touched }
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
            let laid_out = Waves::of(largest, source_maps.first());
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
    if format == PictureFormat::Html
        && objects.into_inner() + all.tree.apps.len() > limits::PAGE_BOXES
    {
        waves.clear();
        let mut warning = too_many_boxes().note("it shows the apps, and opens none of them");
        warning.severity = Severity::Warning;
        findings.insert(
            0,
            warning.help("draw an app's objects with `graph` on that app"),
        );
    }
    let warnings = findings
        .iter()
        .filter(|it| it.severity <= Severity::Warning);
    let mut output = Output::of_findings(&warnings.cloned().collect::<Vec<_>>());
    output.stdout = match focus.map(|name| find_app(&all, name)).transpose() {
        _ if has_nothing(&all) => draw_failure(&findings, format),
        Ok(app) => {
            let focus = Vec::from_iter(app.map(AppId::index));
            draw_apps(&apps::graph(&all, &waves, findings), &focus, format)
        }
        Err(error) => {
            let errors = [*error];
            output.fail(&errors);
            draw_failure(&errors, format)
        }
    };
    let touched = all.tree.all_touched();
    Frame { output, touched }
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
    output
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
