//! `migrate`: turns hand-written waves into dependencies.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{self, Output, Status};
use super::process;
use crate::finding::{Code, Finding, Severity};
use crate::migrate::{self, FileChange, Options};
use crate::render::Checkout;
use crate::report::migrate::{self as report, diff, summary};
use crate::settings::Setting;
use crate::settings::table::Row;
use crate::system::git;

/// Turn hand-written waves, and the rules of kapp and werf, into dependencies
///
/// It prints a diff, and changes no file without --write. With --all-apps it declares the
/// dependencies between Applications instead.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("migrating"),
    mut_arg("paths", |paths| {
        paths.help("Files or directories (plain, Helm or Kustomize). The default is `.`")
    }),
    mut_arg("application", |application| {
        application.help("Take the app from this Application, and switch that to the plugin")
    })
)]
pub struct MigrateArgs {
    /// Apply the diff to the files
    #[arg(long)]
    write: bool,

    /// Write only the dependencies that the manifests show, and list the orders that this drops
    #[arg(long)]
    only_evidence: bool,

    #[command(flatten)]
    all_apps: AllAppsArgs,

    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        ("migrate apps/shop", "See the diff and the estimate"),
        (
            "migrate --application shop.yaml --write",
            "Edit the app, and switch it to the plugin",
        ),
        (
            "migrate --all-apps apps --declarations apps/order.yaml",
            "Propose dependencies between Applications",
        ),
    ])
}

pub fn run(args: &MigrateArgs) -> io::Result<Status> {
    let mut request = match args.all_apps.is_on {
        true => args.app.root_requests().remove(0),
        false => args.app.request(),
    };
    if args.app.paths.is_empty() && request.source.reads_stdin() {
        request.source.paths = vec![PathBuf::from(".")];
    }
    if request.source.reads_stdin() {
        let finding = Finding::error(Code::NotMigrated, "standard input can't be edited");
        return refuse(&[finding.help("save it to a file, and give that as PATH")]);
    }
    let flags = &args.app.settings.given;
    if flags
        .iter()
        .any(|row| row.setting == Setting::ExistingWaves)
    {
        let message = "`--existing-waves` would hide the order that is to be kept";
        let finding = Finding::error(Code::NotMigrated, message);
        return refuse(&[finding.help("leave it out; `--only-evidence` drops assumed orders")]);
    }
    let writes = args.write;
    if args.all_apps.is_on {
        return migrate_all_apps(&args.all_apps.run(&args.app, false), writes);
    }
    process::clean_up_on_termination();

    let options = Options {
        only_evidence: args.only_evidence,
        between_children: all_apps::between_children,
    };
    let migration = match migrate::migrate(&request, options) {
        Ok(migration) => migration,
        Err(findings) => return refuse(&findings),
    };
    let outcome = migration.after.as_ref().unwrap_or(&migration.before);
    let mut output = Output::of(outcome, Severity::Warning);
    output.stdout = summary::write(&migration, &unsaved_flags(flags), writes);
    finish(&request.checkout, &migration.changes, writes, &output)
}

/// The settings that were given as flags, but for those that Argo CD or its operator gives.
fn unsaved_flags(flags: &[&Row]) -> Vec<&'static str> {
    let is_given_there = |name: &str| {
        ["namespace", "app-name", "revision"].contains(&name)
            || [".buildOptions", ".kubeVersion", ".apiVersions"]
                .iter()
                .any(|end| name.ends_with(end))
    };
    let names = flags.iter().map(|row| row.name);
    names.filter(|name| !is_given_there(name)).collect()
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

/// Writes the files and then prints the diff, so that a reader who leaves early doesn't stop the
/// writing.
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
