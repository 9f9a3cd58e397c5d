//! `migrate`: turns hand-written waves into dependencies.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::help::examples;
use super::output::{self, Output, Status};
use super::{all_apps, arguments, signals};
use crate::finding::{Code, Finding, Severity};
use crate::migrate::{self, FileChange, Job, Options};
use crate::report::migrate::{self as report, diff, summary};
use crate::settings::table::ROWS;
use crate::source::Checkout;
use crate::system::git;

pub const NAME: &str = "migrate";

pub fn command() -> Command {
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    Command::new(NAME)
        .about("Turn hand-written waves, and the rules of kapp and werf, into dependencies")
        .arg(switch("write").help("Change the files, and don't just print the diff"))
        .arg(
            switch("only-evidence")
                .help("Leave out what only the numbers back, and list each order that is given up"),
        )
        .args(all_apps::arguments())
        .args(arguments::shared())
        .mut_arg("paths", |paths| {
            paths.help("Files or directories (plain, Helm or Kustomize). Without any: `.`")
        })
        .mut_arg("application", |application| {
            application.help("Take the app from this Application, and switch that to the plugin")
        })
        .after_help(examples(&[
            ("migrate apps/shop", "See the diff and the estimate"),
            (
                "migrate --application shop.yaml --write",
                "Edit the app, and switch it to the plugin",
            ),
            (
                "migrate --all-apps --application root.yaml",
                "Propose dependencies between Applications",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let mut request = arguments::request(matches);
    if !matches.contains_id("paths") && request.source.reads_stdin() {
        request.source.paths = vec![PathBuf::from(".")];
    }
    if request.source.reads_stdin() {
        let finding = Finding::error(Code::NotMigrated, "standard input can't be edited");
        return refuse(&[finding.help("save it to a file, and give that as PATH")]);
    }
    if matches.contains_id("existing-waves") {
        let message = "`--existing-waves` would hide the order that is to be kept";
        let finding = Finding::error(Code::NotMigrated, message);
        return refuse(&[finding.help("leave it out; `--only-evidence` drops assumed orders")]);
    }
    let writes = matches.get_flag("write");
    if all_apps::is_asked(matches) {
        let mut run = all_apps::Run::of(matches);
        run.request = request;
        return migrate_all_apps(&run, writes);
    }
    signals::clean_up_on_termination();
    let job = Job {
        checkout: &request.checkout,
        source: &request.source,
        operator: &request.operator,
    };
    let only_evidence = matches.get_flag("only-evidence");
    let migration = match migrate::migrate(job, Options { only_evidence }) {
        Ok(migration) => migration,
        Err(findings) => return refuse(&findings),
    };
    let outcome = migration.after.as_ref().unwrap_or(&migration.before);
    let mut output = Output::of(outcome, Severity::Warning);
    output.stdout = summary::write(&migration, &unsaved_flags(matches), writes);
    finish(&request.checkout, &migration.changes, writes, &output)
}

/// The settings that were given as flags, but for those that Argo CD or its operator gives.
fn unsaved_flags(matches: &ArgMatches) -> Vec<&'static str> {
    let is_given_there = |name: &str| {
        ["namespace", "app-name", "revision"].contains(&name)
            || [".buildOptions", ".kubeVersion", ".apiVersions"]
                .iter()
                .any(|end| name.ends_with(end))
    };
    let rows = ROWS
        .iter()
        .filter(|row| matches.contains_id(row.name) && !is_given_there(row.name));
    rows.map(|row| row.name).collect()
}

fn migrate_all_apps(run: &all_apps::Run, writes: bool) -> io::Result<Status> {
    let migration = match all_apps::migrate(run) {
        Ok(migration) => migration,
        Err(findings) => return refuse(&findings),
    };
    let output = Output {
        stdout: report::apps::write(&migration, writes),
        stderr: String::new(),
        status: Status::Done,
    };
    finish(&run.request.checkout, &migration.changes, writes, &output)
}

/// The files are written first, so that a reader who leaves early doesn't stop that.
fn finish(
    checkout: &Checkout,
    changes: &[FileChange],
    writes: bool,
    output: &Output,
) -> io::Result<Status> {
    if writes && let Err(error) = migrate::write_files(changes) {
        return refuse(&[*error]);
    }
    if !changes.is_empty() {
        let text = diff::write(changes, diff_base(checkout, changes)) + "\n";
        if io::stdout().is_terminal() {
            write!(anstream::stdout(), "{}", diff::styled(&text))?;
        } else {
            output::open_stdout()?.write_all(text.as_bytes())?;
        }
    }
    output.print()
}

/// Where `git apply` counts paths from: the top of the work tree, or else where it is run.
fn diff_base<'a>(checkout: &'a Checkout, changes: &'a [FileChange]) -> &'a Path {
    let first = changes[0].path.as_path();
    let holds_all = |base: &&Path| changes.iter().all(|change| change.path.starts_with(base));
    let known = [git::work_tree(first), Some(checkout.directory())];
    let mut bases = known.into_iter().flatten().chain(first.ancestors().skip(1));
    bases.find(holds_all).unwrap_or(first)
}

fn refuse(findings: &[Finding]) -> io::Result<Status> {
    let mut output = Output::of_findings(&[]);
    output.fail(findings);
    output.print()
}
