//! `plan`: the sync in the order in which Argo CD will run it, or with `--against` what it changes.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;

use clap::{Args, ValueHint};

use super::against::{self, Wanted};
use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{Output, PlanFormat, Status};
use super::process::load;
use super::watch::{Frame, WatchArgs};
use crate::render::RenderRequest;
use crate::report::findings::old_ones;
use crate::report::plan::{PlanReport, json, markdown, report, text};
use crate::view::plan::View;

/// Show a sync step by step, with the reason for each step and an estimate of its time
///
/// It needs no cluster. With --all-apps it shows the order between all the apps of a repository.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("commands"))]
pub struct PlanArgs {
    /// The output format
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: PlanFormat,

    /// Show what is created, updated, moved and pruned since OLD, and what that breaks. OLD is a path
    /// or a git revision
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
    if args.all_apps.is_on {
        let run = || args.all_apps.run(&args.app, true);
        let request = args.app.root_requests().remove(0);
        return args
            .watch
            .show(&request, || Ok(all_apps::plan(&run(), against, format)));
    }

    let request = args.app.request();
    args.watch.show(&request, || match against {
        Some(old) => Ok(changes(&request, old, format)),
        None => Ok(whole_plan(&request, format)),
    })
}

fn whole_plan(request: &RenderRequest, format: PlanFormat) -> Frame {
    let loaded = load(request);
    let findings = loaded.all_findings();
    let mut output = Output::of_findings(&findings);
    output.stdout = match View::of(&loaded.outcome) {
        Some(view) => match format {
            PlanFormat::Text => text::write(&PlanReport::of(&view)),
            PlanFormat::Json => json::write(&view, None),
            PlanFormat::Markdown => markdown::write(Some(&PlanReport::of(&view)), &findings),
        },
        None => format.without_plan(&findings),
    };
    let touched = loaded.touched;
    Frame { output, touched }
}

fn changes(request: &RenderRequest, old_name: &OsStr, format: PlanFormat) -> Frame {
    let mut touched = BTreeSet::new();
    let comparison = match against::compare(request, old_name, Wanted::Plans, &mut touched) {
        Ok(comparison) => comparison,
        Err(findings) => {
            let output = Output::without_plan(&findings, format);
            return Frame { output, touched };
        }
    };
    let findings = comparison.findings.plain();
    let mut output = Output::of_changes(&comparison.findings, comparison.is_strict);
    let old_name = old_name.to_string_lossy();
    let changes = comparison.changes();
    if let Some(view) = View::of(&comparison.new) {
        let report = || {
            let mut report =
                report::changes_report(&view, &changes, &old_name, comparison.old_estimate);
            report.add_notes(old_ones(comparison.findings.old_count, &old_name));
            report
        };
        output.stdout = match format {
            PlanFormat::Text => text::write(&report()),
            PlanFormat::Markdown => markdown::of_change(&report(), &findings),
            PlanFormat::Json => json::write(
                &view,
                Some(changes.into_iter().map(json::Change::from).collect()),
            ),
        };
    }
    Frame { output, touched }
}
