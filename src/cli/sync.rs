//! `sync`: shows a plan for many Applications, asks, and syncs them in order.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use clap::{ArgGroup, Args, ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};

use super::connection::{ConnectionArgs, app, block_on, duration};
use super::controller::termination;
use super::help::{examples, see_page};
use super::output::{Output, Status};
use super::process::Process;
use crate::app_deps::AppsFile;
use crate::argocd::application::AppKey;
use crate::finding::{Fallible, has_errors, words};
use crate::k8s::selector::Selector;
use crate::render::{self, Checkout};
use crate::repo;
use crate::report::status::Wording;
use crate::report::sync::{self as view, Names};
use crate::sync::{self, Driver, Files, Plan, Request, Stage};
use crate::view::text::{YELLOW, line, printable};

/// Sync Applications in the order of their dependencies
///
/// It shows a plan, asks, and starts each app once its dependencies are ready. Nothing needs to be
/// installed in the cluster.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("sync"))]
#[command(group(ArgGroup::new("choice").required(true).args(["apps", "selector", "all"])))]
pub struct SyncArgs {
    /// Applications, as NAME or NAMESPACE/NAME. Their dependencies that are not ready come first
    #[arg(value_name = "APP", value_parser = app)]
    apps: Vec<String>,

    /// Sync the Applications with these labels
    #[arg(short = 'l', long, value_parser = Selector::parse)]
    selector: Option<Selector>,

    /// Sync all the Applications
    #[arg(long)]
    all: bool,

    /// Sync no dependencies, and fail if one is not ready
    #[arg(long)]
    only: bool,

    /// Also sync the apps that depend on the chosen ones
    #[arg(long)]
    with_dependents: bool,

    /// Also sync the apps that the chosen ones create, as they appear
    #[arg(long)]
    children: bool,

    /// Print the plan, and start no sync
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,

    /// Don't ask for confirmation
    #[arg(short, long)]
    yes: bool,

    /// Delete the objects that are no longer in the source
    #[arg(long)]
    prune: bool,

    /// How many apps may roll out at once [default: any number]
    #[arg(long, value_name = "N")]
    at_once: Option<NonZeroUsize>,

    /// How long the whole run may take
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "1h")]
    timeout: Duration,

    /// More dependencies, in the form of the ConfigMap argocd-dag-apps
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    declarations: Option<PathBuf>,

    /// Make each app wait for the apps that provide its CRDs and Namespaces
    #[arg(long)]
    infer_apps: bool,

    /// Let an Application depend on those of other namespaces
    #[arg(long, requires = "all_namespaces")]
    cross_namespace: bool,

    /// The output format
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: SyncFormat,

    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SyncFormat {
    Text,
    Json,
}

fn usage_examples() -> String {
    examples(&[
        ("sync web", "The app, after what it depends on"),
        ("sync --all --dry-run", "Only the plan"),
        ("sync root --children", "Bring up a whole cluster"),
        ("sync -l team=shop --yes --server", "In a pipeline"),
    ])
}

impl From<sync::Error> for io::Error {
    fn from(error: sync::Error) -> Self {
        Self::other(error)
    }
}

pub fn run(args: &SyncArgs) -> io::Result<Status> {
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    if !args.yes && !args.dry_run && !can_ask {
        let message =
            "there is no terminal to ask on; add `--dry-run` for the plan, or `--yes` to sync";
        return Err(io::Error::other(message));
    }
    match read_declarations(args) {
        Ok(given) => block_on(plan_and_sync(args, Files::new(given, args.infer_apps))),
        Err(error) => Output::of_findings(&[*error]).print(),
    }
}

fn read_declarations(args: &SyncArgs) -> Fallible<Vec<AppsFile>> {
    let Some(file) = &args.declarations else {
        return Ok(Vec::new());
    };
    let input = render::read_stream(file, &Checkout::local(&Process::read().directory))?;
    repo::read_declarations(&input.name, input.bytes)
}

async fn plan_and_sync(args: &SyncArgs, files: Files) -> io::Result<Status> {
    let request = Request {
        selector: args.selector.clone(),
        only: args.only,
        with_dependents: args.with_dependents,
        with_children: args.children,
        prune: args.prune,
        at_once: args.at_once.map(NonZeroUsize::get),
        cross_namespace: args.cross_namespace,
    };
    let connection = args.connection.connect("`--server`")?;
    let selection = args.connection.selection(&args.apps);
    let reader = args
        .connection
        .read(connection.clone(), selection, true)
        .await?;
    let mut driver = Driver::new(connection, reader, files, request).await?;
    let plan = {
        let progress = Progress::new();
        let planning =
            tokio::time::timeout(args.timeout, driver.plan(|it| progress.show_refreshes(it)));
        let late = "Argo CD did not refresh the apps in time, so nothing was started";
        planning.await.map_err(|_| io::Error::other(late))??
    };

    let mut output = Output::of_findings(&plan.findings);
    if has_errors(&plan.findings) {
        return output.print();
    }
    let text = view::text::plan(&plan, &Names::new(&driver.run));
    match args.output {
        SyncFormat::Text => output.stdout = text,
        SyncFormat::Json if args.dry_run => output.stdout = view::json::plan(&plan),
        SyncFormat::Json => output.stderr.insert_str(0, &text),
    }
    // A reader that has left must not pass for a sync that has succeeded.
    output
        .print()
        .map_err(|error| io::Error::other(format!("can't print the plan: {error}")))?;
    if args.dry_run {
        return Ok(Status::Done);
    }
    if !args.yes && !is_confirmed(&mut driver, &plan, args).await? {
        return Err(io::Error::other("nothing was started"));
    }
    execute(driver, args).await
}

async fn is_confirmed(driver: &mut Driver, plan: &Plan, args: &SyncArgs) -> io::Result<bool> {
    if plan.rows.is_empty() {
        return Ok(true);
    }
    let apps = words::count(plan.to_sync().count(), "app");
    let pruning = if args.prune { ", and prune" } else { "" };
    write!(io::stderr(), "Sync {apps}{pruning}? [y/N] ")?;
    let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
    let answer = driver.meanwhile(answer).await??.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

async fn execute(mut driver: Driver, args: &SyncArgs) -> io::Result<Status> {
    const GOES_ON: &str = "the syncs that have started continue; run this again to sync the rest";
    let mut progress = Progress::new();
    progress.pass_over(&driver);
    let (stop, may_look) = tokio::select! {
        biased;
        _ = termination() => (Some(format!("interrupted; {GOES_ON}")), true),
        result = driver.execute(|it| progress.show(it)) => match result {
            Ok(()) => (None, true),
            Err(error) => (Some(format!("{error}; {GOES_ON}")), false),
        },
        () = tokio::time::sleep(args.timeout) => (Some(format!("the time is up; {GOES_ON}")), true),
    };
    drop(progress);

    let mut stderr = String::new();
    let mut diagnosis = None;
    if may_look && !driver.run.has_succeeded() {
        tokio::select! {
            _ = termination() => {}
            found = driver.diagnose() => match found {
                Ok(found) => diagnosis = found,
                Err(error) => stderr += &format!("warning: can't look for the cause: {}\n", printable(&error.to_string())),
            },
        }
    }
    stderr.extend(
        stop.as_ref()
            .map(|why| format!("error: {}\n", printable(why))),
    );
    let (run, context) = (&driver.run, args.connection.context.as_deref());
    let causes = diagnosis
        .as_ref()
        .map(|it| Wording::new(it, SystemTime::now(), context));
    let names = Names::new(run);
    let output = Output {
        stdout: match args.output {
            SyncFormat::Text => view::text::summary(run, &names, causes.as_ref()),
            SyncFormat::Json => view::json::result(run, &names, causes.as_ref()),
        },
        stderr,
        status: match run.has_succeeded() && stop.is_none() {
            true => Status::Done,
            false => Status::InputAtFault,
        },
    };
    output.print()
}

/// A line on stderr for each start and end, and on a terminal the apps that are under way below those.
struct Progress {
    bar: ProgressBar,
    /// The stage of each app when it was last looked at.
    stages: HashMap<AppKey, Stage>,
    has_outage: bool,
}

impl Progress {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self {
            bar: ProgressBar::no_length().with_style(style),
            stages: HashMap::new(),
            has_outage: false,
        }
    }

    fn show_refreshes(&self, driver: &Driver) {
        let apps = words::count(driver.run.entries.len(), "app");
        self.bar.set_message(format!("Refreshing {apps}"));
    }

    /// The plan has said which apps are ready already.
    fn pass_over(&mut self, driver: &Driver) {
        let entries = driver.run.entries.iter();
        self.stages = entries
            .map(|(key, entry)| (key.clone(), entry.stage.clone()))
            .collect();
    }

    fn show(&mut self, driver: &Driver) {
        let names = Names::new(&driver.run);
        let mut lines = String::new();
        for (key, entry) in &driver.run.entries {
            if self.stages.get(key) != Some(&entry.stage) {
                self.stages.insert(key.clone(), entry.stage.clone());
                lines.extend(view::text::event(key, entry, &names));
            }
        }
        let outage = driver.outage();
        if let Some(error) = outage.as_ref().filter(|_| !self.has_outage) {
            lines += &line(YELLOW, &format!("warning: {error}; trying again"));
        }
        self.has_outage = outage.is_some();
        if !lines.is_empty() {
            self.bar
                .suspend(|| write!(anstream::stderr(), "{lines}").ok());
        }
        if !self.bar.is_hidden() {
            let text = view::text::progress(&driver.run, driver.snapshot(), &names, Instant::now());
            self.bar
                .set_message(match anstream::AutoStream::choice(&io::stderr()) {
                    anstream::ColorChoice::Never => anstream::adapter::strip_str(&text).to_string(),
                    _ => text,
                });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
