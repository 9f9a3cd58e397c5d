//! `plan`: the sync in the order in which Argo CD will run it.

use std::ffi::{OsStr, OsString};
use std::io;

use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};

use super::old::Old;
use super::output::{self, Output};
use super::watch::{self, Shown};
use super::{Status, examples, request};
use crate::finding::{Code, Finding, Severity};
use crate::pipeline::{self, Outcome};
use crate::report::plan::{Sheet, against, json, markdown, text};
use crate::report::{View, changes, findings, plain};
use crate::source::Request;

pub fn command() -> Command {
    let against = Arg::new("against").long("against").value_name("OLD").value_parser(value_parser!(OsString));
    let against = against.value_hint(ValueHint::AnyPath).overrides_with("against");
    Command::new("plan")
        .about("Show the sync in the order in which Argo CD will run it, with reasons and an estimate")
        .arg(output::argument(&["text", "json", "markdown"]))
        .arg(against.help("Show what is created, updated, moved and pruned since OLD: a path or a git revision"))
        .arg(watch::argument())
        .args(request::arguments())
        .after_help(examples(&[
            ("plan apps/shop --watch", "Keep the plan up to date as you edit"),
            ("plan apps/shop --existing-waves replace", "What the dependencies alone would give"),
            ("plan apps/shop --against main -o markdown", "A comment for a pull request"),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let (request, format) = (request::request(matches), output::format(matches));
    watch::show(matches, &request, || {
        let outcome = pipeline::run(&request);
        match matches.get_one::<OsString>("against") {
            Some(old) if !outcome.failed() => compare(outcome, &request, old, format),
            Some(_) => Ok((whole(&outcome, None, format), outcome.touched)),
            None => Ok((whole(&outcome, View::of(&outcome).as_ref(), format), outcome.touched)),
        }
    })
}

fn whole(outcome: &Outcome, view: Option<&View>, format: &str) -> Output {
    let stdout = match view {
        Some(view) if format == "json" => json::write(view, None),
        _ => lay_out(view.map(Sheet::of).as_ref(), &outcome.findings, format),
    };
    Output { stdout, ..Output::of(outcome, Severity::Note) }
}

fn lay_out(sheet: Option<&Sheet>, findings: &[Finding], format: &str) -> String {
    if format == "markdown" { markdown::write(sheet, findings) } else { sheet.map(text::write).unwrap_or_default() }
}

fn compare(new: Outcome, request: &Request, name: &OsStr, format: &str) -> io::Result<Shown> {
    let (mut output, mut touched) = (Output::of(&new, Severity::Note), new.touched.clone());
    let refuse = |output: &mut Output, fault: Finding| {
        let faults = [fault];
        output.stdout = lay_out(None, &faults, format);
        output.fail(&faults);
    };
    let old = match Old::render(name, request, new.app.settings.revision.is_some()) {
        Ok(old) => old,
        Err(fault) => {
            refuse(&mut output, *fault);
            return Ok((output, touched));
        }
    };
    touched.extend(old.touched());
    let name = plain(&name.to_string_lossy());
    if let Some(failed) = old.outcome.as_ref().filter(|old| old.failed()) {
        output.stderr += &old.rename(findings::text(failed.findings.iter().filter(|one| one.is_error())), &name);
        let fault = Finding::error(Code::Unreadable, format!("can't compare with `{name}`, which does not render"));
        refuse(&mut output, fault.help("compare with a version that does, or leave out `--against`"));
    } else if let Some(view) = View::of(&new) {
        let (before, after) = (old.outcome.as_ref().map(changes::rendered).transpose()?, changes::rendered(&new)?);
        let changes = changes::between(before.as_ref(), &after);
        output.stdout = if format == "json" {
            json::write(&view, Some(&changes))
        } else {
            let sheet = against::sheet(&view, &changes, &name, old.outcome.as_ref().and_then(View::of).as_ref());
            lay_out(Some(&sheet), &new.findings, format)
        };
    }
    Ok((output, touched))
}
