//! `plan`: the sync in the order in which Argo CD will run it, or with `--against` what it changes.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use clap::{Args, ValueHint};

use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::examples;
use super::output::{Output, PlanFormat, Status};
use super::process::load;
use super::watch::{Frame, WatchArgs};
use crate::diff::{self, OldSide, RevisionError};
use crate::finding::{Code, Fallible, Finding, Severity};
use crate::render::{RenderRequest, SourceMap};
use crate::report::plan::{PlanReport, json, markdown, report, text};
use crate::settings::Setting;
use crate::settings::shape::SettingValue;
use crate::view::plan::View;
use crate::waves::revision::Revision;
use crate::waves::{Loaded, Outcome};

/// Show the sync in the order in which Argo CD will run it, with reasons and an estimate
#[derive(Args)]
#[command(after_help = usage_examples())]
pub struct PlanArgs {
    /// What to print
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: PlanFormat,

    /// Show what is created, updated, moved and pruned since OLD: a path or a git revision
    #[arg(long, value_name = "OLD", value_hint = ValueHint::AnyPath, overrides_with = "against")]
    against: Option<OsString>,

    #[command(flatten)]
    watch: WatchArgs,

    #[command(flatten)]
    all_apps: AllAppsArgs,

    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        (
            "plan apps/shop --watch",
            "Keep the plan up to date as you edit",
        ),
        (
            "plan apps/shop --existing-waves replace",
            "What the dependencies alone would give",
        ),
        (
            "plan apps/shop --against main -o markdown",
            "A comment for a pull request",
        ),
        (
            "plan --all-apps --application root.yaml --against main",
            "The apps that a change touches, in order",
        ),
    ])
}

pub fn run(args: &PlanArgs) -> io::Result<Status> {
    let format = args.output;
    let against = args.against.as_ref();
    let request = args.app.request();
    if args.all_apps.is_on {
        let run = args.all_apps.run(request);
        return args
            .watch
            .show(&run.request, || Ok(all_apps::plan(&run, against, format)));
    }

    args.watch.show(&request, || match against {
        Some(old) => compare(&request, old, format),
        None => Ok(whole_plan(&request, format)),
    })
}

fn whole_plan(request: &RenderRequest, format: PlanFormat) -> Frame {
    let Loaded {
        outcome, touched, ..
    } = load(request);
    let mut output = Output::of(&outcome, Severity::Note);
    output.stdout = match View::of(&outcome) {
        Some(view) => match format {
            PlanFormat::Text => text::write(&PlanReport::of(&view)),
            PlanFormat::Json => json::write(&view, None),
            PlanFormat::Markdown => {
                markdown::write(Some(&PlanReport::of(&view)), &outcome.findings)
            }
        },
        None => write_without_plan(&outcome.findings, format),
    };
    Frame { output, touched }
}

/// A comment on a pull request must say why it has no plan. The other formats leave that to stderr.
fn write_without_plan(findings: &[Finding], format: PlanFormat) -> String {
    match format {
        PlanFormat::Markdown => markdown::write(None, findings),
        PlanFormat::Text | PlanFormat::Json => String::new(),
    }
}

fn compare(request: &RenderRequest, old_name: &OsStr, format: PlanFormat) -> io::Result<Frame> {
    let Loaded {
        outcome: new,
        source_map,
        touched,
        ..
    } = load(request);
    let mut frame = Frame {
        output: Output::of(&new, Severity::Note),
        touched,
    };
    if new.failed() {
        frame.output.stdout = write_without_plan(&new.findings, format);
        return Ok(frame);
    }

    let has_revision = new.app.settings.context.revision.is_some();
    let mut old = None;
    let mut errors = Vec::new();
    match load_old(old_name, request, has_revision) {
        Ok(Some(loaded)) => {
            frame.touched.extend(loaded.touched);
            if loaded.outcome.failed() {
                errors = old_side_errors(old_name, &loaded.outcome);
            }
            old = Some(loaded.outcome);
        }
        Ok(None) => {}
        Err(error) => errors.push(*error),
    }

    if errors.is_empty() {
        let old_name = old_name.to_string_lossy();
        let (text, findings) = write_changes(old, &new, &source_map, &old_name, format)?;
        frame.output.stdout = text;
        frame.output.add(&findings);
    } else {
        frame.output.stdout = write_without_plan(&errors, format);
        frame.output.fail(&errors);
    }
    Ok(frame)
}

fn old_side_errors(old_name: &OsStr, old: &Outcome) -> Vec<Finding> {
    let name = old_name.display();
    let message = format!("can't compare with `{name}`, which has the errors below");
    let help = "compare with a version that renders, or leave out `--against`";
    let mut errors = vec![Finding::error(Code::Unreadable, message).help(help)];
    errors.extend(
        old.findings
            .iter()
            .filter(|finding| finding.is_error())
            .cloned(),
    );
    errors
}

/// The changes, and the findings that only they show. `old` is `None` if the app was not there yet.
fn write_changes(
    old: Option<Outcome>,
    new: &Outcome,
    source_map: &SourceMap,
    old_name: &str,
    format: PlanFormat,
) -> io::Result<(String, Vec<Finding>)> {
    let old_estimate = old.as_ref().and_then(View::of).map(|view| view.estimate());
    let before = old
        .as_ref()
        .map(Revision::of_output)
        .transpose()?
        .unwrap_or_default();
    // Two outcomes and both their outputs at once would take the memory of four renders.
    drop(old);
    let after = Revision::of_output(new)?;
    let changes = diff::between(&before, &after);
    let mut findings = new.admit(diff::immutable_jobs(&new.app, &changes));
    source_map.relocate(&mut findings);

    let Some(view) = View::of(new) else {
        return Ok((write_without_plan(&new.findings, format), findings));
    };
    let report = |changes| report::changes_report(&view, changes, old_name, old_estimate);
    let text = match format {
        PlanFormat::Text => text::write(&report(&changes)),
        PlanFormat::Json => {
            let changes = changes.into_iter().map(json::Change::from).collect();
            drop((before, after));
            json::write(&view, Some(changes))
        }
        PlanFormat::Markdown => {
            let all = [findings.as_slice(), &new.findings].concat();
            markdown::write(Some(&report(&changes)), &all)
        }
    };
    Ok((text, findings))
}

/// Loads the old side with the flags of the new. `None` if the app was not there yet.
///
/// A path that exists beats a revision of the same name. If the new side `has_revision`, an old
/// commit gets its own.
fn load_old(old: &OsStr, new: &RenderRequest, has_revision: bool) -> Fallible<Option<Loaded>> {
    let _span = tracing::info_span!("against", old = %old.display()).entered();
    if Path::new(old).exists() {
        let mut request = new.clone();
        request.source.paths = vec![old.into()];
        // Warnings about the old side must not fail the comparison.
        let flags = &mut request.source.overrides.flags;
        flags.insert(Setting::Strict, SettingValue::Switch(false), None);
        return Ok(Some(load(&request)));
    }
    load_revision(old, new, has_revision).map_err(|error| {
        let message = format!(
            "`{}` is no path, and can't be read as a git revision: {error}",
            old.display()
        );
        let help = "give a file, a directory, or a revision such as `origin/main`";
        Finding::error(Code::Unreadable, message).help(help).into()
    })
}

fn load_revision(
    revision: &OsStr,
    new: &RenderRequest,
    has_revision: bool,
) -> Result<Option<Loaded>, RevisionError> {
    let old = OldSide::export(revision, new)?;
    let Some(mut request) = old.request()? else {
        return Ok(None);
    };
    if has_revision {
        let commit = SettingValue::Text(old.commit.clone());
        request
            .source
            .overrides
            .flags
            .insert(Setting::Revision, commit, None);
    }
    let mut loaded = load(&request);
    // A new Application may share an old chart, and bring value files of its own.
    if lacks_files(&loaded) && (loaded.paths.is_empty() || old.lacks_application()) {
        return Ok(None);
    }
    // There is nothing to watch: a revision's files don't change, and are about to be deleted.
    loaded.touched.clear();
    Ok(Some(loaded))
}

/// Whether a render failed, and only because files are not there.
fn lacks_files(loaded: &Loaded) -> bool {
    let findings = &loaded.outcome.findings;
    let mut errors = findings.iter().filter(|finding| finding.is_error());
    loaded.outcome.failed() && errors.all(|error| error.code == Code::Unreadable)
}
