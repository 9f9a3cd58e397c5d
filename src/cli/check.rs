//! `check`: the findings alone.

use std::io;
use std::path::Path;

use clap::{ArgMatches, Command};

use super::output::{self, Output};
use super::{Status, examples, request};
use crate::finding::words;
use crate::pipeline;
use crate::report::findings;

pub fn command() -> Command {
    Command::new("check")
        .about("Print only the errors, warnings and notes")
        .arg(output::argument(&["text", "json", "github"]))
        .args(request::arguments())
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
    let outcome = pipeline::run(&request::request(matches));
    let stdout = match output::format(matches) {
        "json" => findings::json(&outcome.app, &outcome.findings),
        "github" => findings::github(&outcome.findings, |name| Path::new(name).is_file()),
        _ if outcome.findings.is_empty() => {
            format!(
                "No findings in {}.\n",
                words::count(outcome.app.resources.len(), "object")
            )
        }
        _ => findings::text(&outcome.findings),
    };
    Output {
        stdout,
        stderr: String::new(),
        status: Status::of(&outcome),
    }
    .print()
}
