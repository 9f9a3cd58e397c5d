//! The flags with which `status` and `sync` find the Applications: through a kubeconfig, or through
//! Argo CD's API.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};

use super::controller::namespace;
use super::process::{argocd_environment, cluster_environment};
use crate::cluster::{Access, ArgoCdApi, Connection, Kubernetes, ServerOptions};
use crate::settings;
use crate::status::Selection;
use crate::status::live::{self, Reader};

#[derive(Args)]
pub struct ConnectionArgs {
    /// Where the Applications are [default: the context's namespace, or else argocd; with --server, any]
    #[arg(short, long, value_parser = namespace, help_heading = "Connection")]
    pub namespace: Option<String>,

    /// Read the Applications of every namespace
    #[arg(
        short = 'A',
        long,
        conflicts_with = "namespace",
        help_heading = "Connection"
    )]
    all_namespaces: bool,

    /// The kubeconfig's context to use
    #[arg(long, help_heading = "Connection")]
    pub context: Option<String>,

    /// Go through Argo CD's API, with ARGOCD_AUTH_TOKEN or the login of `argocd` [default address:
    /// ARGOCD_SERVER, or that login's]
    #[arg(
        long,
        value_name = "ADDRESS",
        conflicts_with = "context",
        help_heading = "Connection"
    )]
    server: Option<Option<String>>,

    /// Trust the certificates in this PEM file for --server
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(requires = "server", help_heading = "Connection")]
    server_crt: Option<PathBuf>,

    /// Don't verify the certificate of --server
    #[arg(
        long,
        requires = "server",
        conflicts_with = "server_crt",
        help_heading = "Connection"
    )]
    insecure: bool,
}

impl ConnectionArgs {
    /// `hint` ends the error for a missing kubeconfig, with the command's other ways.
    pub fn connect(&self, hint: &str) -> io::Result<Connection> {
        if let Some(address) = &self.server {
            let options = ServerOptions {
                address: address.clone(),
                certificate_file: self.server_crt.clone(),
                skips_verification: self.insecure,
                ..argocd_environment()
            };
            let server = ArgoCdApi::connect(&options).map_err(io::Error::other)?;
            return Ok(Connection::ArgoCd(server));
        }
        let context = self.context.as_deref();
        let access = Access::find(&cluster_environment(), context).map_err(|error| {
            let help = format!("set KUBECONFIG to a file with a current context, or use {hint}");
            io::Error::other(match context {
                Some(name) => format!("can't use the context `{name}` of the kubeconfig: {error}"),
                None => format!("found no cluster; {help}: {error}"),
            })
        })?;
        let cluster = Kubernetes::connect(access)
            .map_err(|error| io::Error::other(format!("can't use the kubeconfig: {error}")))?;
        Ok(Connection::Kubernetes(cluster))
    }

    pub fn selection(&self, apps: &[String]) -> Selection {
        Selection {
            names: apps.to_vec(),
            namespace: self.namespace.clone(),
            commit: None,
        }
    }

    /// Reads the Applications, and with `follows` keeps them up to date.
    pub async fn read(
        &self,
        connection: Connection,
        selection: Selection,
        follows: bool,
    ) -> io::Result<Reader> {
        let is_guess = self.namespace.is_none() && !self.all_namespaces;
        Ok(Reader::open(connection, selection, is_guess, follows).await?)
    }
}

impl From<live::Error> for io::Error {
    fn from(error: live::Error) -> Self {
        Self::other(error)
    }
}

/// Runs a command's requests on this thread, and doesn't wait for what is left of them.
pub fn block_on<T>(command: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build()?;
    let result = runtime.block_on(command);
    runtime.shutdown_background();
    result
}

pub fn app(text: &str) -> Result<String, &'static str> {
    match text.split_once('/') {
        Some((place, name)) if namespace(place).is_err() || name.contains('/') => {
            Err("write NAME or NAMESPACE/NAME")
        }
        _ => Ok(text.to_owned()),
    }
}

/// A bare number is of seconds, as for `argocd app wait`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = settings::seconds(text).or_else(|| settings::seconds(&format!("{text}s")));
    let seconds = seconds.ok_or("write it as `90s` or `15m`, and a month at most")?;
    Ok(Duration::from_secs(seconds))
}
