//! `check`: the findings alone.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;

use clap::{Args, ValueHint};

use super::against::{self, Wanted};
use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{CheckFormat, Checked, Output, Status};
use super::process::load;
use crate::finding::words;
use crate::render::RenderRequest;
use crate::report::findings;

/// Find what would hang or fail a sync, in one app or in a whole repository
///
/// It needs no cluster and no annotations. It exits 1 after an error, and with --strict after a
/// warning too.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("pull-requests"))]
pub struct CheckArgs {
    /// The output format
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: CheckFormat,

    /// Show only what is new since OLD, and what the change breaks. OLD is a path or a git revision
    #[arg(long, value_name = "OLD", value_hint = ValueHint::AnyPath, overrides_with = "against")]
    against: Option<OsString>,

    #[command(flatten)]
    all_apps: AllAppsArgs,

    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        (
            "check apps/shop",
            "Also finds hazards in hand-written waves",
        ),
        (
            "check apps/shop --strict -o github",
            "Annotate a pull request, and fail on a warning",
        ),
        (
            "check --all-apps",
            "Every app of a repository, and the order between them",
        ),
        (
            "check --all-apps --against origin/main",
            "Fail if a change breaks any app",
        ),
    ])
}

pub fn run(args: &CheckArgs) -> io::Result<Status> {
    let (against, format) = (args.against.as_deref(), args.output);
    let output = match against {
        _ if args.all_apps.is_on => {
            all_apps::check(&args.all_apps.run(&args.app, true), against, format)
        }
        Some(old) => check_change(&args.app.request(), old, format),
        None => check_app(&args.app.request(), format),
    };
    output.print()
}

fn check_app(request: &RenderRequest, format: CheckFormat) -> Output {
    let loaded = load(request);
    let (app, found) = (&loaded.outcome.app, loaded.all_findings());
    let checked = Checked {
        findings: found.clone(),
        subject: words::count(app.item_count(), "object"),
        old: None,
    };
    checked.into_output(format, || findings::json(app, &found))
}

fn check_change(request: &RenderRequest, old: &OsStr, format: CheckFormat) -> Output {
    let comparison = match against::compare(request, old, Wanted::Objects, &mut BTreeSet::new()) {
        Ok(comparison) => comparison,
        Err(findings) => return Checked::failed(findings, format),
    };
    let (new, old_name) = (&comparison.findings, old.to_string_lossy());
    let checked = Checked {
        findings: new.plain(),
        subject: words::count(comparison.new.app.item_count(), "object"),
        old: Some((&old_name, new.old_count)),
    };
    checked.into_output(format, || {
        findings::json_of_apps(None, &new.findings, Some(new.old_count))
    })
}
