//! `check`: the findings alone.

use std::io;
use std::path::Path;

use clap::{ArgMatches, Command};

use super::format::Format;
use super::help::examples;
use super::load::load;
use super::output::{Output, Status};
use super::{all_apps, arguments};
use crate::finding::{Finding, has_errors, words};
use crate::report::findings;

pub const NAME: &str = "check";

#[derive(Clone, Copy, PartialEq, Eq)]
enum CheckFormat {
    Text,
    Json,
    Github,
}

impl Format for CheckFormat {
    const ALL: &'static [Self] = &[Self::Text, Self::Json, Self::Github];

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Github => "github",
        }
    }
}

pub fn command() -> Command {
    Command::new(NAME)
        .about("Print only the errors, warnings and notes")
        .arg(CheckFormat::argument())
        .args(all_apps::arguments())
        .args(arguments::shared())
        .after_help(examples(&[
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
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    if all_apps::is_asked(matches) {
        return check_all_apps(matches);
    }
    let outcome = load(&arguments::request(matches)).outcome;
    let stdout = match CheckFormat::chosen(matches) {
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

fn check_all_apps(matches: &ArgMatches) -> io::Result<Status> {
    let all = all_apps::Run::of(matches).load();
    let found: Vec<Finding> = all.findings.iter().map(|it| it.finding.clone()).collect();
    let stdout = match CheckFormat::chosen(matches) {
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
