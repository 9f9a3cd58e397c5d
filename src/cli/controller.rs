//! `controller`: makes the Applications of a cluster wait for each other.

use std::io;
use std::net::SocketAddr;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use super::help::examples;
use super::output::Status;
use crate::cluster::{self, Client, Namespaces, Options};

pub const NAME: &str = "controller";

pub fn command() -> Command {
    let flag = |name: &'static str| Arg::new(name).long(name);
    Command::new(NAME)
        .about("Make Applications wait for the ones that they depend on")
        .arg(
            flag("namespace")
                .short('n')
                .value_name("NAMESPACE")
                .value_parser(namespace)
                .help("Where the Applications are [default: that of the kubeconfig or the pod]"),
        )
        .arg(
            flag("all-namespaces")
                .action(ArgAction::SetTrue)
                .conflicts_with("namespace")
                .help("Watch the Applications of every namespace"),
        )
        .arg(
            flag("cross-namespace")
                .action(ArgAction::SetTrue)
                .requires("all-namespaces")
                .conflicts_with("namespace")
                .help("Let an Application depend on those of other namespaces"),
        )
        .arg(
            flag("listen")
                .value_name("IP:PORT")
                .value_parser(value_parser!(SocketAddr))
                .help("Serve /metrics, /healthz and /readyz there"),
        )
        .arg(
            flag("log-format")
                .value_name("FORMAT")
                .value_parser(["text", "json"])
                .default_value("text")
                .help("How to write the log"),
        )
        .after_help(examples(&[(
            "controller --namespace argocd",
            "Run it from your kubeconfig",
        )]))
}

pub fn namespace(name: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("name one namespace, or use --all-namespaces");
    }
    Ok(name.to_owned())
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    start_logging(matches);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(control(matches))?;
    Ok(Status::Done)
}

async fn control(matches: &ArgMatches) -> io::Result<()> {
    let config = kube::Config::infer().await.map_err(|error| {
        io::Error::other(format!(
            "found no cluster; set KUBECONFIG, or run in a pod: {}",
            first_line(&error)
        ))
    })?;
    let namespaces = if matches.get_flag("all-namespaces") {
        Namespaces::All
    } else {
        Namespaces::One(
            matches
                .get_one("namespace")
                .unwrap_or(&config.default_namespace)
                .clone(),
        )
    };
    let mut listener = None;
    if let Some(address) = matches.get_one::<SocketAddr>("listen") {
        let failed = |error| io::Error::other(format!("can't listen on {address}: {error}"));
        listener = Some(TcpListener::bind(address).await.map_err(failed)?);
    }
    let client = Client::new(config)
        .map_err(|error| io::Error::other(format!("can't use the kubeconfig: {error}")))?;
    let cross_namespace = matches.get_flag("cross-namespace");
    tokio::select! {
        () = cluster::run(client, Options { namespaces, cross_namespace, listener }) => Ok(()),
        result = termination() => result,
    }
}

/// The rest of an error about a kubeconfig quotes it, with any token that is near.
pub fn first_line(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    text.lines().next().unwrap_or_default().to_owned()
}

/// The first process of a container gets only the signals that it handles.
#[cfg(unix)]
async fn termination() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        result = tokio::signal::ctrl_c() => result,
    }
}

#[cfg(not(unix))]
async fn termination() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}

/// Only the controller's own lines: it reports the errors of its libraries itself.
fn start_logging(matches: &ArgMatches) {
    let level = match matches.get_count("verbose") {
        0 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let layer = fmt::layer().with_writer(io::stderr).with_target(false);
    let layer = match matches.get_one::<String>("log-format").map(String::as_str) {
        Some("json") => layer.json().flatten_event(true).boxed(),
        _ => layer.boxed(),
    };
    let own = Targets::new().with_target("argocd_dag::cluster", level);
    tracing_subscriber::registry()
        .with(layer)
        .with(own)
        .try_init()
        .ok();
}
