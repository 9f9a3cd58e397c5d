//! `status`: why Applications have not settled, and how long they took.

mod follow;
mod printer;

use clap::Args;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use kube::config::KubeConfigOptions;
use tokio::time::Instant;

use self::printer::{Printer, StatusFormat};
use super::controller::{first_line, namespace};
use super::help::examples;
use super::output::{Output, Status};
use super::process::open_stdin;
use crate::cluster::status::Selection;
use crate::cluster::status::live::{self, Reader};
use crate::cluster::status::snapshot::{Snapshot, read_saved};
use crate::cluster::status::takes::{Takes, measure};
use crate::report::status as view;
use crate::settings;

/// Say why Applications have not settled, or how long they took
#[derive(Args)]
#[command(after_help = usage_examples())]
pub struct StatusArgs {
    /// Applications, as NAME or NAMESPACE/NAME [default: all]
    #[arg(value_name = "APP", value_parser = app)]
    apps: Vec<String>,

    /// Where the Applications are [default: the context's namespace, or else argocd]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// Read the Applications of every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// The kubeconfig's context to use
    #[arg(long)]
    context: Option<String>,

    /// Read saved objects, not a cluster; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["context", "watch"])]
    from: Vec<PathBuf>,

    /// What to print
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: StatusFormat,

    /// Print again whenever it changes
    #[arg(long, conflicts_with = "wait")]
    watch: bool,

    /// Exit 0 once the apps have settled, or 1 with the cause
    #[arg(long)]
    wait: bool,

    /// How long to wait
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    #[arg(default_value = "10m", requires = "wait")]
    timeout: Duration,

    /// Print how long the apps took, or one app's objects
    #[arg(long, conflicts_with_all = ["output", "watch", "wait"])]
    takes: bool,
}

fn usage_examples() -> String {
    examples(&[
        ("status", "What is stuck, and why?"),
        ("status shop --wait --timeout 15m", "In a pipeline"),
        ("status shop --takes", "Durations for .argocd-dag.yaml"),
        (
            "status --from apps.json --from pods.json",
            "With no cluster",
        ),
    ])
}

fn app(text: &str) -> Result<String, &'static str> {
    match text.split_once('/') {
        Some((place, name)) if namespace(place).is_err() || name.contains('/') => {
            Err("write NAME or NAMESPACE/NAME")
        }
        _ => Ok(text.to_owned()),
    }
}

/// A bare number is of seconds, as for `argocd app wait`.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = settings::seconds(text).or_else(|| settings::seconds(&format!("{text}s")));
    let seconds = seconds.ok_or("write it as `90s` or `15m`, and a month at most")?;
    Ok(Duration::from_secs(seconds))
}

pub fn run(args: &StatusArgs) -> io::Result<Status> {
    let selection = Selection {
        names: args.apps.clone(),
        namespace: args.namespace.clone(),
    };
    let printer = Printer {
        format: args.output,
        context: args.context.clone(),
        must_settle: args.wait,
    };
    if args.from.is_empty() {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        return runtime.block_on(run_on_cluster(args, selection, &printer));
    }
    let snapshot = read_files(&args.from, &selection)?;
    let output = if args.takes {
        measure(&snapshot, &selection).map(|(takes, _)| takes_output(&takes))
    } else {
        let judged = printer.judge(&snapshot, &selection);
        judged.map(|(report, _)| printer.output(&report))
    };
    output.map_err(io::Error::other)?.print()
}

fn read_files(files: &[PathBuf], selection: &Selection) -> io::Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    for file in files {
        let (name, bytes) = if file.as_os_str() == "-" {
            let mut bytes = Vec::new();
            let read = open_stdin().read_to_end(&mut bytes);
            ("standard input".to_owned(), read.map(|_| bytes))
        } else {
            (format!("{file:?}"), std::fs::read(file))
        };
        let failed = |why: String| io::Error::other(format!("can't read {name}: {why}"));
        let bytes = bytes.map_err(|error| failed(error.to_string()))?;
        read_saved(&mut snapshot, bytes, &|key| selection.names(key))
            .map_err(|error| failed(error.to_string()))?;
    }
    Ok(snapshot)
}

async fn run_on_cluster(
    args: &StatusArgs,
    mut selection: Selection,
    printer: &Printer,
) -> io::Result<Status> {
    let deadline = Instant::now() + args.timeout;
    let config = kubeconfig(printer.context.clone()).await?;
    let is_guess = selection.namespace.is_none() && !args.all_namespaces;
    if is_guess {
        selection.namespace = Some(config.default_namespace.clone());
    }
    let follows = args.watch || args.wait;
    let mut reader = Reader::open(config, selection, is_guess, follows).await?;
    if args.takes {
        return takes_output(&reader.judge(measure).await?).print();
    }
    let report = printer.judge_live(&mut reader).await?;
    if args.watch {
        follow::watch(reader, printer, report).await
    } else if args.wait {
        follow::wait(reader, printer, report, deadline).await
    } else {
        printer.output(&report).print()
    }
}

async fn kubeconfig(context: Option<String>) -> io::Result<kube::Config> {
    let Some(name) = &context else {
        return kube::Config::infer().await.map_err(|error| {
            let help = "set KUBECONFIG to a file with a current context, or use `--from`";
            io::Error::other(format!("found no cluster; {help}: {}", first_line(&error)))
        });
    };
    let failed = format!("can't use the context `{name}` of the kubeconfig");
    let options = KubeConfigOptions {
        context,
        ..KubeConfigOptions::default()
    };
    let config = kube::Config::from_kubeconfig(&options).await;
    config.map_err(|error| io::Error::other(format!("{failed}: {}", first_line(&error))))
}

fn takes_output(takes: &Takes) -> Output {
    Output {
        stdout: view::takes::block(takes),
        stderr: view::takes::left_out(takes),
        status: Status::Done,
    }
}

impl From<live::Error> for io::Error {
    fn from(error: live::Error) -> Self {
        Self::other(error)
    }
}
