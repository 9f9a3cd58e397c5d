//! `plan`: the sync in the order in which Argo CD will run it.

use std::io;

use clap::{ArgMatches, Command};

use super::output::{self, Output};
use super::{Status, examples, request};
use crate::finding::Severity;
use crate::pipeline;
use crate::report::View;
use crate::report::plan::{Sheet, json, markdown, text};

pub fn command() -> Command {
    Command::new("plan")
        .about("Show the sync in the order in which Argo CD will run it, with reasons and an estimate")
        .arg(output::argument(&["text", "json", "markdown"]))
        .args(request::arguments())
        .after_help(examples(&[
            ("plan apps/shop", ""),
            ("plan apps/shop --existing-waves replace", "What the dependencies alone would give"),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let outcome = pipeline::run(&request::request(matches));
    let mut output = Output::of(&outcome, Severity::Note);
    let view = View::of(&outcome);
    output.stdout = match (output::format(matches), &view) {
        ("markdown", _) => markdown::write(view.as_ref().map(Sheet::of).as_ref(), &outcome.findings),
        (_, None) => String::new(),
        ("json", Some(view)) => json::write(view),
        (_, Some(view)) => text::write(&Sheet::of(view)),
    };
    output.print()
}
