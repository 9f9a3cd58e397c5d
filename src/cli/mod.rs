//! The command line, with one file a command. Only this module reads the process's arguments,
//! variables, working directory and standard input.

mod all_apps;
mod arguments;
mod check;
mod cmp;
mod completions;
#[cfg(feature = "cluster")]
mod controller;
mod docs;
mod explain;
mod format;
mod graph;
mod help;
mod load;
mod migrate;
mod old;
mod output;
mod plan;
mod process;
mod reference;
mod render;
mod screen;
mod signals;
#[cfg(feature = "cluster")]
mod status;
mod watch;
mod watcher;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::help::{PROGRAM, examples};
use self::output::Status;

pub fn run() -> ExitCode {
    let result = match command().try_get_matches() {
        Ok(matches) => {
            // The controller has a log of its own.
            if matches.subcommand_name() != Some("controller") {
                start_logging(matches.get_count("verbose"));
            }
            start_threads();
            run_subcommand(&matches)
        }
        Err(error) => output::print_usage(&error),
    };
    match result {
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

fn command() -> Command {
    let verbose = Arg::new("verbose")
        .short('v')
        .long("verbose")
        .action(ArgAction::Count)
        .global(true)
        .help("Log what is being done to stderr; twice for more");
    Command::new(PROGRAM)
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(verbose)
        .subcommand(render::command())
        .subcommand(plan::command())
        .subcommand(graph::command())
        .subcommand(explain::command())
        .subcommand(check::command())
        .subcommand(migrate::command())
        .subcommands([
            #[cfg(feature = "cluster")]
            status::command(),
            #[cfg(feature = "cluster")]
            controller::command(),
            cmp::command(),
        ])
        .subcommand(docs::command())
        .subcommand(completions::command())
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

fn run_subcommand(matches: &ArgMatches) -> io::Result<Status> {
    match matches.subcommand() {
        Some((render::NAME, matches)) => render::run(matches),
        Some((plan::NAME, matches)) => plan::run(matches),
        Some((graph::NAME, matches)) => graph::run(matches),
        Some((explain::NAME, matches)) => explain::run(matches),
        Some((check::NAME, matches)) => check::run(matches),
        Some((migrate::NAME, matches)) => migrate::run(matches),
        #[cfg(feature = "cluster")]
        Some((controller::NAME, matches)) => controller::run(matches),
        #[cfg(feature = "cluster")]
        Some((status::NAME, matches)) => status::run(matches),
        Some((cmp::NAME, matches)) => cmp::run(matches),
        Some((docs::NAME, matches)) => docs::run(matches),
        Some((completions::NAME, matches)) => completions::run(matches, command()),
        _ => unreachable!("clap requires one of the subcommands"),
    }
}

fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_target(false)
        .finish()
        // A command renders one app at a time, so its log lines need no spans before them.
        .with(filter_fn(|metadata| metadata.is_event()))
        // The errors of the Kubernetes client are reported where they matter.
        .with(filter_fn(|metadata| {
            metadata.target().starts_with("argocd_dag")
        }))
        .try_init()
        .ok();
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
