//! `status`: why Applications have not settled, and how long they took.

mod follow;
mod printer;

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use kube::config::KubeConfigOptions;
use tokio::time::Instant;

use self::printer::{Printer, StatusFormat};
use super::controller::{first_line, namespace};
use super::format::Format;
use super::help::examples;
use super::output::{Output, Status};
use super::process::open_stdin;
use crate::cluster::status::Selection;
use crate::cluster::status::live::{self, Reader};
use crate::cluster::status::snapshot::{Snapshot, read_saved};
use crate::cluster::status::takes::{Takes, measure};
use crate::report::status as view;
use crate::settings;

pub const NAME: &str = "status";

pub fn command() -> Command {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let switch = |name, help| flag(name, help).action(ArgAction::SetTrue);
    let apps = Arg::new("app")
        .value_name("APP")
        .action(ArgAction::Append)
        .value_parser(app)
        .help("Applications, as NAME or NAMESPACE/NAME [default: all]");
    let place = "Where the Applications are [default: the context's namespace, or else argocd]";
    Command::new(NAME)
        .about("Say why Applications have not settled, or how long they took")
        .args([
            apps,
            flag("namespace", place)
                .short('n')
                .value_name("NAMESPACE")
                .value_parser(namespace),
            switch("all-namespaces", "Read the Applications of every namespace")
                .short('A')
                .conflicts_with("namespace"),
            flag("context", "The kubeconfig's context to use").value_name("CONTEXT"),
            flag("from", "Read saved objects, not a cluster; `-` is stdin")
                .value_name("FILE")
                .action(ArgAction::Append)
                .value_parser(value_parser!(PathBuf))
                .conflicts_with_all(["context", "watch"]),
            StatusFormat::argument(),
            switch("watch", "Print again whenever it changes").conflicts_with("wait"),
            switch(
                "wait",
                "Exit 0 once the apps have settled, or 1 with the cause",
            ),
            flag("timeout", "How long to wait")
                .value_name("DURATION")
                .value_parser(duration)
                .default_value("10m")
                .requires("wait"),
            switch(
                "takes",
                "Print how long the apps took, or one app's objects",
            )
            .conflicts_with_all(["output", "watch", "wait"]),
        ])
        .after_help(examples(&[
            ("status", "What is stuck, and why?"),
            ("status shop --wait --timeout 15m", "In a pipeline"),
            ("status shop --takes", "Durations for .argocd-dag.yaml"),
            (
                "status --from apps.json --from pods.json",
                "With no cluster",
            ),
        ]))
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

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let names = matches.get_many::<String>("app").unwrap_or_default();
    let selection = Selection {
        names: names.cloned().collect(),
        namespace: matches.get_one("namespace").cloned(),
    };
    let printer = Printer {
        format: StatusFormat::chosen(matches),
        context: matches.get_one("context").cloned(),
        must_settle: matches.get_flag("wait"),
    };
    let Some(files) = matches.get_many::<PathBuf>("from") else {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        return runtime.block_on(run_on_cluster(matches, selection, &printer));
    };
    let snapshot = read_files(files, &selection)?;
    let output = if matches.get_flag("takes") {
        measure(&snapshot, &selection).map(|(takes, _)| takes_output(&takes))
    } else {
        let judged = printer.judge(&snapshot, &selection);
        judged.map(|(report, _)| printer.output(&report))
    };
    output.map_err(io::Error::other)?.print()
}

fn read_files<'a>(
    files: impl Iterator<Item = &'a PathBuf>,
    selection: &Selection,
) -> io::Result<Snapshot> {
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
    matches: &ArgMatches,
    mut selection: Selection,
    printer: &Printer,
) -> io::Result<Status> {
    let limit: &Duration = matches.get_one("timeout").expect("it has a default");
    let deadline = Instant::now() + *limit;
    let config = kubeconfig(printer.context.clone()).await?;
    let is_guess = selection.namespace.is_none() && !matches.get_flag("all-namespaces");
    if is_guess {
        selection.namespace = Some(config.default_namespace.clone());
    }
    let follows = matches.get_flag("watch") || matches.get_flag("wait");
    let mut reader = Reader::open(config, selection, is_guess, follows).await?;
    if matches.get_flag("takes") {
        return takes_output(&reader.judge(measure).await?).print();
    }
    let report = printer.judge_live(&mut reader).await?;
    if matches.get_flag("watch") {
        follow::watch(reader, printer, report).await
    } else if matches.get_flag("wait") {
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
