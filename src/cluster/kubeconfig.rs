//! Finds a cluster and its credentials as kubectl does.
//!
//! The library's own loader is not used. It fails on a missing file in `KUBECONFIG` and on an empty
//! item in `NO_PROXY`, and holds that list against the proxy rather than the server.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use kube::client::ClientBuilder;
use kube::config::{AuthInfo, Cluster, ExecInteractiveMode, Kubeconfig, KubeconfigError};
use tower::BoxError;
use tower::buffer::BufferLayer;
use tower::filter::AsyncFilterLayer;
use tower::util::MapErrLayer;
use ureq::http::Uri;

use super::login::{Login, Plugin};
use super::oidc::Oidc;
use crate::system::http::{self, Proxies};

/// As many as the library's own buffer holds.
const BUFFERED_REQUESTS: usize = 1024;

/// What the process's environment says about reaching a cluster.
pub struct Environment {
    /// The files of `KUBECONFIG`, or else the usual one. They need not exist.
    pub files: Vec<PathBuf>,
    pub proxies: Proxies,
    /// Whether somebody is there to answer a login plugin.
    pub is_interactive: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no kubeconfig with a current context")]
    NoContext,
    #[error("the kubeconfig has no {0} `{1}`")]
    Missing(&'static str, String),
    #[error("the `{0}` of the kubeconfig's cluster is not valid")]
    Invalid(&'static str),
    #[error("the proxy's address is no `http`, `https` or `socks5` URL")]
    Proxy,
    #[error("can't read the certificate authority: {0}")]
    Authority(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

impl From<KubeconfigError> for Error {
    /// Only the first line is kept. The rest quotes the file, with any token that is near.
    fn from(error: KubeconfigError) -> Self {
        let text = error.to_string();
        Self::Other(text.lines().next().unwrap_or_default().to_owned())
    }
}

/// The way to one cluster.
pub struct Access {
    config: kube::Config,
    login: Login,
}

impl Access {
    /// Takes the given context, or else the current one, or else the cluster of our own pod.
    pub fn find(environment: &Environment, context: Option<&str>) -> Result<Self, Error> {
        let mut merged = Kubeconfig::default();
        // The first file that has a user defines it.
        let mut files_of_users = Vec::new();
        for file in environment.files.iter().filter(|file| file.exists()) {
            let mut one = Kubeconfig::read_from(file)?;
            one.current_context.take_if(|name| name.is_empty());
            files_of_users.extend(one.auth_infos.iter().map(|it| (it.name.clone(), file)));
            merged = merged.merge(one)?;
        }
        let Some(name) = context.or(merged.current_context.as_deref()) else {
            let config = kube::Config::incluster().map_err(|_| Error::NoContext)?;
            let login = Login::default();
            return Ok(Self { config, login });
        };
        let context = merged.contexts.iter().find(|it| it.name == name);
        let context = context.and_then(|it| it.context.as_ref());
        let context = context.ok_or_else(|| Error::Missing("context", name.to_owned()))?;
        let cluster = merged.clusters.iter().find(|it| it.name == context.cluster);
        let cluster = cluster.and_then(|it| it.cluster.as_ref());
        let cluster = cluster.ok_or_else(|| Error::Missing("cluster", context.cluster.clone()))?;
        let is_own = |name: &String| context.user.as_ref() == Some(name);
        let user = merged.auth_infos.iter().find(|it| is_own(&it.name));
        let mut user: AuthInfo = user.and_then(|it| it.auth_info.clone()).unwrap_or_default();

        let mut login = Login::default();
        if let Some(exec) = &mut user.exec {
            if exec.provide_cluster_info {
                exec.cluster = Some(cluster.try_into()?);
            }
            // This also keeps what the plugin prints out of a job's log.
            if !environment.is_interactive {
                exec.interactive_mode = Some(ExecInteractiveMode::Never);
            }
            login.plugin = exec.command.clone().map(|command| Plugin {
                command,
                install_hint: exec.install_hint.clone(),
            });
        }
        if let Some(provider) = user.auth_provider.take_if(|it| it.name == "oidc")
            && let Some((name, file)) = files_of_users.into_iter().find(|(name, _)| is_own(name))
        {
            let proxies = environment.proxies.clone();
            login.set_oidc(Oidc::new(provider.config, file.clone(), name, proxies));
        }
        let mut config = config_of(cluster, &environment.proxies)?;
        config.auth_info = user;
        if let Some(namespace) = context.namespace.clone().filter(|it| !it.is_empty()) {
            config.default_namespace = namespace;
        }
        Ok(Self { config, login })
    }

    /// The namespace of the context, or of the pod.
    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }

    pub fn server(&self) -> String {
        self.config.cluster_url.to_string()
    }

    pub fn set_connect_timeout(&mut self, timeout: Duration) {
        self.config.connect_timeout = Some(timeout);
    }

    /// Runs the login plugin, if there is one. No error of the client quotes its command line.
    pub fn connect(self) -> Result<kube::Client, Error> {
        let Self { config, login } = self;
        let builder = ClientBuilder::try_from(config)
            .map_err(|error| Error::Other(login.describe(&error)))?;
        let for_errors = login.clone();
        let without_secrets = move |error: BoxError| for_errors.without_secrets(error);
        let authorize = move |request| login.clone().authorize(request);
        Ok(builder
            .with_layer(&MapErrLayer::new(without_secrets))
            // The filter clones what is below it, which only a buffer allows.
            .with_layer(&BufferLayer::new(BUFFERED_REQUESTS))
            .with_layer(&AsyncFilterLayer::new(authorize))
            .build())
    }
}

fn config_of(cluster: &Cluster, proxies: &Proxies) -> Result<kube::Config, Error> {
    let server = cluster.server.as_deref().and_then(|it| it.parse().ok());
    let mut config = kube::Config::new(server.ok_or(Error::Invalid("server"))?);
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.disable_compression = cluster.disable_compression.unwrap_or(false);
    config.tls_server_name = given(&cluster.tls_server_name).map(str::to_owned);

    // `NO_PROXY` makes no exception from a `proxy-url`.
    let own_proxy = given(&cluster.proxy_url).map(str::to_owned);
    if let Some(proxy) = own_proxy.or_else(|| proxies.for_server(&config.cluster_url)) {
        config.proxy_url = Some(proxy_url(&proxy)?);
    }
    let data = given(&cluster.certificate_authority_data);
    if let Some(pem) = http::read_authority(data, given(&cluster.certificate_authority))? {
        config.root_cert =
            Some(root_certificates(&pem).ok_or(Error::Invalid("certificate-authority"))?);
    }
    Ok(config)
}

/// The library's own error for another scheme would quote the proxy's password.
pub(super) fn proxy_url(proxy: &str) -> Result<Uri, Error> {
    let proxy = proxy.replacen("socks5h://", "socks5://", 1).parse().ok();
    let is_known = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https" | "socks5"));
    proxy.filter(is_known).ok_or(Error::Proxy)
}

/// The certificates in a PEM file, each in DER.
pub(super) fn root_certificates(pem: &[u8]) -> Option<Vec<Vec<u8>>> {
    let certificates = http::certificates(pem).ok()?;
    Some(certificates.iter().map(|it| it.der().to_vec()).collect())
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
