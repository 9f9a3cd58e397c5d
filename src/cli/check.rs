//! `check`: the findings alone.

use std::io;
use std::path::Path;

use clap::{ArgMatches, Command};

use super::arguments;
use super::format::Format;
use super::help::examples;
use super::load::load;
use super::output::{Output, Status};
use crate::finding::words;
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
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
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
