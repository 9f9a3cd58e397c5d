//! The command line: one file a command, and the exit codes.

mod check;
mod cmp;
mod completions;
mod explain;
mod git;
mod graph;
mod old;
mod output;
mod plan;
mod render;
mod request;
mod screen;
mod subject;
mod watch;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};
use tracing::level_filters::LevelFilter;

use crate::finding::Severity;
use crate::pipeline::Outcome;
use output::Output;

const NAME: &str = "argocd-dag";

/// How a command ended. Exit 2, for a call that is at fault, is clap's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done,
    InputAtFault,
}

impl Status {
    fn of(outcome: &Outcome) -> Self {
        if outcome.failed() {
            Self::InputAtFault
        } else {
            Self::Done
        }
    }
}

type Run = fn(&ArgMatches) -> io::Result<Status>;

fn commands() -> Vec<(Command, Run)> {
    vec![
        (render::command(), render::run),
        (plan::command(), plan::run),
        (graph::command(), graph::run),
        (explain::command(), explain::run),
        (check::command(), check::run),
        (cmp::command(), cmp::run),
        (completions::command(), completions::run),
    ]
}

fn command() -> Command {
    let verbose = Arg::new("verbose")
        .short('v')
        .long("verbose")
        .action(ArgAction::Count)
        .global(true);
    Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(verbose.help("Log what is being done to stderr; twice for more"))
        .subcommands(commands().into_iter().map(|(command, _)| command))
        .after_help(examples(&[
            ("plan apps/shop", "See the sync before it runs"),
            ("graph apps/shop -o html > shop.html", "Draw it"),
            (
                "explain Deployment/api apps/shop",
                "Why is it in that wave?",
            ),
            ("render apps/shop", "What Argo CD gets"),
        ]))
}

/// The end of a command's help: arguments, each with a comment or none.
fn examples(calls: &[(&str, &str)]) -> String {
    let width = calls.iter().map(|(call, _)| call.len()).max().unwrap_or(0);
    let line = |&(call, comment): &(&str, &str)| match comment {
        "" => format!("\n  {NAME} {call}"),
        _ => format!("\n  {NAME} {call:width$}  # {comment}"),
    };
    let heading = *clap::builder::Styles::default().get_header();
    format!(
        "{heading}Examples:{heading:#}{}",
        calls.iter().map(line).collect::<String>()
    )
}

pub fn run() -> ExitCode {
    let matches = command().get_matches();
    let level = [LevelFilter::WARN, LevelFilter::INFO, LevelFilter::DEBUG]
        [usize::from(matches.get_count("verbose")).min(2)];
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_target(false)
        .try_init()
        .ok();
    start_threads();
    let chosen = commands()
        .into_iter()
        .find_map(|(command, run)| Some(run(matches.subcommand_matches(command.get_name())?)));
    match chosen.unwrap_or(Ok(Status::Done)) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::InputAtFault) => ExitCode::FAILURE,
        // The reader has all that it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "error: {error}").ok();
            ExitCode::FAILURE
        }
    }
}

/// A few threads are enough, and a repo-server runs many renders at once.
fn start_threads() {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .ok();
}

fn print_manifests(outcome: Outcome) -> io::Result<Status> {
    let status = Output::of(&outcome, Severity::Warning).print()?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    outcome.write_manifests(&mut out)?;
    out.flush()?;
    // The process ends here, which frees it all far faster.
    std::mem::forget(outcome);
    Ok(status)
}
