//! `check`: the findings alone.

use std::io;
use std::path::Path;

use clap::{Args, ValueEnum};

use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::examples;
use super::output::{Output, Status};
use super::process::load;
use crate::finding::{Finding, has_errors, words};
use crate::report::findings;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum CheckFormat {
    Text,
    Json,
    Github,
}

/// Print only the errors, warnings and notes
#[derive(Args)]
#[command(after_help = usage_examples())]
pub struct CheckArgs {
    /// What to print
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: CheckFormat,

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
            "check --all-apps --application root.yaml",
            "Every app of a repository, and the order between them",
        ),
    ])
}

pub fn run(args: &CheckArgs) -> io::Result<Status> {
    let request = args.app.request();
    if args.all_apps.is_on {
        return check_all_apps(&args.all_apps.run(request), args.output);
    }
    let outcome = load(&request).outcome;
    let stdout = match args.output {
        CheckFormat::Text if outcome.findings.is_empty() => {
            let objects = words::count(outcome.app.item_count(), "object");
            format!("No findings in {objects}.\n")
        }
        CheckFormat::Text => findings::text(&outcome.findings),
        CheckFormat::Json => findings::json(&outcome.app, &outcome.findings),
        CheckFormat::Github => {
            findings::github(&outcome.findings, |name| Path::new(name).is_file())
        }
    };
    let output = Output {
        stdout,
        stderr: String::new(),
        status: Status::of(&outcome),
    };
    output.print()
}

fn check_all_apps(run: &all_apps::Run, format: CheckFormat) -> io::Result<Status> {
    let all = run.load();
    let found: Vec<Finding> = all.findings.iter().map(|it| it.finding.clone()).collect();
    let stdout = match format {
        CheckFormat::Text if found.is_empty() => {
            let apps = words::count(all.tree.apps.len(), "app");
            let needs = words::count(all.needs.len(), "need");
            format!("No findings in {apps}, with {needs} between them.\n")
        }
        CheckFormat::Text => findings::text(&found),
        CheckFormat::Json => findings::json_of_apps(&all),
        CheckFormat::Github => findings::github(&found, |name| Path::new(name).is_file()),
    };
    let status = if has_errors(&found) {
        Status::InputAtFault
    } else {
        Status::Done
    };
    let stderr = String::new();
    Output {
        stdout,
        stderr,
        status,
    }
    .print()
}
