//! The command line, with one file a command. Only this module reads the process's arguments,
//! variables, working directory and standard input.

mod against;
mod all_apps;
mod arguments;
mod check;
#[cfg(feature = "cluster")]
mod connection;
#[cfg(feature = "cluster")]
mod controller;
mod explain;
mod extension;
mod graph;
mod help;
mod log;
mod migrate;
mod output;
mod plan;
mod process;
mod reference;
mod render;
#[cfg(feature = "cluster")]
mod status;
#[cfg(feature = "cluster")]
mod sync;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::help::{PROGRAM, examples, see_page, with_examples_first};
use self::output::Status;
use crate::view::text::printable;

#[derive(Parser)]
#[command(name = PROGRAM, version, about)]
#[command(before_help = usage_examples(), after_help = see_page("concepts"))]
struct Cli {
    /// Log to stderr; repeat it for more detail
    #[arg(short, long, action = ArgAction::Count, global = true)]
    verbose: u8,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::RenderArgs),
    Plan(plan::PlanArgs),
    Graph(graph::GraphArgs),
    Explain(explain::ExplainArgs),
    Check(check::CheckArgs),
    Migrate(migrate::MigrateArgs),
    #[cfg(feature = "cluster")]
    Status(status::StatusArgs),
    #[cfg(feature = "cluster")]
    Sync(sync::SyncArgs),
    #[cfg(feature = "cluster")]
    Controller(controller::ControllerArgs),
    Extension(extension::ExtensionArgs),
    #[command(subcommand, arg_required_else_help = false)]
    Cmp(render::CmpCommand),
    Docs(help::DocsArgs),
    Completions(help::CompletionsArgs),
}

pub fn run() -> ExitCode {
    // `Cli::try_parse` would put the program's whole usage after the error about one setting.
    let matches = with_examples_first(Cli::command()).try_get_matches();
    let result = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => run_command(&cli),
        Err(error) => output::print_usage(&error),
    };
    match result {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::InputAtFault) => ExitCode::FAILURE,
        // The reader has all that it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "error: {}", printable(&error.to_string())).ok();
            ExitCode::FAILURE
        }
    }
}

fn usage_examples() -> String {
    examples(&[
        (
            "render apps/shop",
            "Print an app's manifests with their waves",
        ),
        ("plan apps/shop", "See its sync before it runs"),
        ("check --all-apps", "Check the order in a whole repository"),
        ("status", "Find out why a sync is stuck"),
    ])
}

fn run_command(cli: &Cli) -> io::Result<Status> {
    match cli.command {
        // The controller has a log of its own.
        #[cfg(feature = "cluster")]
        Command::Controller(_) => {}
        _ => log::start(cli.verbose),
    }
    start_threads();
    match &cli.command {
        Command::Render(args) => render::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Check(args) => check::run(args),
        Command::Migrate(args) => migrate::run(args),
        #[cfg(feature = "cluster")]
        Command::Status(args) => status::run(args),
        #[cfg(feature = "cluster")]
        Command::Sync(args) => sync::run(args),
        #[cfg(feature = "cluster")]
        Command::Controller(args) => controller::run(args, cli.verbose),
        Command::Extension(args) => extension::run(args),
        Command::Cmp(command) => render::run_cmp(*command),
        Command::Docs(args) => help::print_docs(args),
        Command::Completions(args) => help::print_completions(args, Cli::command()),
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
