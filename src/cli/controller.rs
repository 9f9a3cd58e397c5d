//! `controller`: makes the Applications of a cluster wait for each other.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use clap::{Args, ValueEnum};
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::help::{examples, see_page};
use super::output::Status;
use super::{log, process};
use crate::cluster::{Access, Client, Namespaces};
use crate::controller::{self, Options};

/// Make Applications wait for the ones that they depend on
///
/// It runs until it is stopped. It needs the admission policy of deploy/controller, which refuses
/// Argo CD's automated syncs so that the controller can start them in order.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("controller"))]
pub struct ControllerArgs {
    /// Where the Applications are [default: that of the kubeconfig or the pod]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// Watch the Applications of every namespace
    #[arg(long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// Let an Application depend on those of other namespaces
    #[arg(long, requires = "all_namespaces", conflicts_with = "namespace")]
    cross_namespace: bool,

    /// Serve /metrics, /healthz and /readyz at this address
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<SocketAddr>,

    /// The format of the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn usage_examples() -> String {
    examples(&[(
        "controller --namespace argocd",
        "Run it from your kubeconfig",
    )])
}

pub fn namespace(name: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("name one namespace, or use --all-namespaces");
    }
    Ok(name.to_owned())
}

pub fn run(args: &ControllerArgs, verbosity: u8) -> io::Result<Status> {
    start_logging(args.log_format, verbosity);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(control(args))?;
    Ok(Status::Done)
}

async fn control(args: &ControllerArgs) -> io::Result<()> {
    let access = Access::find(&process::cluster_environment(), None).map_err(|error| {
        io::Error::other(format!(
            "found no cluster; set KUBECONFIG, or run in a pod: {error}"
        ))
    })?;
    let namespaces = if args.all_namespaces {
        Namespaces::All
    } else {
        let namespace = args.namespace.as_deref();
        Namespaces::One(namespace.unwrap_or(access.namespace()).to_owned())
    };
    let mut listener = None;
    if let Some(address) = args.listen {
        let failed = |error| io::Error::other(format!("can't listen on {address}: {error}"));
        listener = Some(listen(address).await.map_err(failed)?);
    }
    let client = access
        .connect()
        .map(Client::new)
        .map_err(|error| io::Error::other(format!("can't use the kubeconfig: {error}")))?;
    let cross_namespace = args.cross_namespace;
    tokio::select! {
        () = controller::run(client, Options { namespaces, cross_namespace, listener }) => Ok(()),
        result = termination() => result,
    }
}

/// `[::]` means every address of both families, so on a node without IPv6 it means those of IPv4.
async fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let mut choices = vec![address];
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        choices.push((Ipv4Addr::UNSPECIFIED, address.port()).into());
    }
    TcpListener::bind(choices.as_slice()).await
}

/// The first process of a container gets only the signals that it handles.
#[cfg(unix)]
pub async fn termination() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        result = tokio::signal::ctrl_c() => result,
    }
}

#[cfg(not(unix))]
pub async fn termination() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}

/// Logs only the controller's own lines, since it reports the errors of its libraries itself.
fn start_logging(format: LogFormat, verbosity: u8) {
    let level = match verbosity {
        0 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let layer = log::layer();
    let layer = match format {
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
        LogFormat::Text => layer.fmt_fields(log::printable_fields()).boxed(),
    };
    let own = Targets::new().with_target("argocd_dag::controller", level);
    tracing_subscriber::registry()
        .with(layer)
        .with(own)
        .try_init()
        .ok();
}
