//! `explain`: one object's place in the order.

use std::io;

use clap::{Arg, ArgMatches, Command};

use super::output::Output;
use super::{Status, examples, request, subject};
use crate::app::missing;
use crate::finding::Severity;
use crate::pipeline;
use crate::report::{View, explain};

pub fn command() -> Command {
    let reference = Arg::new("reference").value_name("REF").required(true);
    Command::new("explain")
        .about("Say why an object is in its wave, what it waits for, and what waits for it")
        .arg(reference.help("The object, written as in depends-on"))
        .args(request::arguments())
        .after_help(examples(&[
            ("explain Deployment/api apps/shop", ""),
            ("explain grafana platform.yaml --existing-waves replace", ""),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let outcome = pipeline::run(&request::request(matches));
    let mut output = Output::of(&outcome, Severity::Warning);
    if let Some((view, text)) = View::of(&outcome).zip(matches.get_one::<String>("reference")) {
        match subject::find(view.app, text).as_deref() {
            Ok(&[id]) => output.stdout = explain::write(&view, id),
            Ok(many) => output.fail(&[missing::ambiguous(view.app, &subject::asked(text), many)]),
            Err(faults) => output.fail(faults),
        }
    }
    output.print()
}
