//! `plan`: the sync in the order in which Argo CD will run it.

use std::ffi::{OsStr, OsString};
use std::io;

use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};

use super::output::{self, Output};
use super::watch::{self, Shown};
use super::{Status, examples, old, request};
use crate::finding::{Code, Finding, Severity};
use crate::pipeline::{self, Outcome};
use crate::report::plan::{Sheet, against, json, markdown, text};
use crate::report::{View, changes};
use crate::source::Request;

pub fn command() -> Command {
    let against = Arg::new("against")
        .long("against")
        .value_name("OLD")
        .value_parser(value_parser!(OsString));
    let against = against
        .value_hint(ValueHint::AnyPath)
        .overrides_with("against");
    Command::new("plan")
        .about(
            "Show the sync in the order in which Argo CD will run it, with reasons and an estimate",
        )
        .arg(output::argument(&["text", "json", "markdown"]))
        .arg(against.help(
            "Show what is created, updated, moved and pruned since OLD: a path or a git revision",
        ))
        .arg(watch::argument())
        .args(request::arguments())
        .after_help(examples(&[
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
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let (request, format) = (request::request(matches), output::format(matches));
    watch::show(matches, &request, || {
        let outcome = pipeline::run(&request);
        match matches.get_one::<OsString>("against") {
            Some(old) if !outcome.failed() => compare(outcome, &request, old, format),
            Some(_) => Ok((whole(&outcome, None, format), outcome.touched)),
            None => Ok((
                whole(&outcome, View::of(&outcome).as_ref(), format),
                outcome.touched,
            )),
        }
    })
}

fn whole(outcome: &Outcome, view: Option<&View>, format: &str) -> Output {
    let stdout = match view {
        Some(view) if format == "json" => json::write(view, None),
        _ => lay_out(view.map(Sheet::of).as_ref(), &outcome.findings, format),
    };
    Output {
        stdout,
        ..Output::of(outcome, Severity::Note)
    }
}

fn lay_out(sheet: Option<&Sheet>, findings: &[Finding], format: &str) -> String {
    if format == "markdown" {
        markdown::write(sheet, findings)
    } else {
        sheet.map(text::write).unwrap_or_default()
    }
}

fn compare(new: Outcome, request: &Request, name: &OsStr, format: &str) -> io::Result<Shown> {
    let (mut output, mut touched) = (Output::of(&new, Severity::Note), new.touched.clone());
    let old = old::render(name, request, new.app.settings.context.revision.is_some());
    touched.extend(
        old.iter()
            .flatten()
            .flat_map(|old| old.touched.iter().cloned()),
    );
    let name = name.to_string_lossy();
    let faults = match old {
        Err(fault) => vec![*fault],
        Ok(Some(old)) if old.failed() => {
            let message = format!("can't compare with `{name}`, which has the errors below");
            let help = "compare with a version that renders, or leave out `--against`";
            let errors = old.findings.into_iter().filter(Finding::is_error);
            [Finding::error(Code::Unreadable, message).help(help)]
                .into_iter()
                .chain(errors)
                .collect()
        }
        Ok(old) => {
            return Ok((
                Output {
                    stdout: differences(old.as_ref(), &new, &name, format)?,
                    ..output
                },
                touched,
            ));
        }
    };
    output.stdout = lay_out(None, &faults, format);
    output.fail(&faults);
    Ok((output, touched))
}

fn differences(
    old: Option<&Outcome>,
    new: &Outcome,
    name: &str,
    format: &str,
) -> io::Result<String> {
    let (before, after) = (
        old.map(changes::rendered).transpose()?,
        changes::rendered(new)?,
    );
    let changes = changes::between(before.as_ref(), &after);
    Ok(match View::of(new) {
        Some(view) if format == "json" => json::write(&view, Some(&changes)),
        view => {
            let sheet = view
                .map(|view| against::sheet(&view, &changes, name, old.and_then(View::of).as_ref()));
            lay_out(sheet.as_ref(), &new.findings, format)
        }
    })
}
