//! Finds Argo CD's server and the token for it: in the flags, in the variables, or in the login that
//! the `argocd` command has saved. No error quotes a token, or the file that holds one.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use ureq::http::Uri;

use crate::cluster::exchange::CONNECT_TIMEOUT;
use crate::cluster::kubeconfig::{proxy_url, root_certificates};
use crate::system::http::{Proxies, read_authority};
use crate::yaml::{self, read_leniently};

/// What `argocd login --port-forward` saves in place of an address.
const PORT_FORWARD: &str = "port-forward";

pub struct ServerOptions {
    /// The value of `--server`, if it has one.
    pub address: Option<String>,
    /// `ARGOCD_SERVER`
    pub default_address: Option<String>,
    /// `ARGOCD_AUTH_TOKEN`
    pub token: Option<String>,
    /// Where `argocd login` saves. It need not exist.
    pub config_file: Option<PathBuf>,
    /// A PEM file with the certificates to trust.
    pub certificate_file: Option<PathBuf>,
    pub skips_verification: bool,
    pub proxies: Proxies,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`--server` has no address; give one, set ARGOCD_SERVER, or run `argocd login`")]
    NoAddress,
    #[error("the server's address is not valid; write HOST, HOST:PORT or a URL, with no password")]
    BadAddress,
    #[error(
        "`{0}` looks like an app, but `--server` took it for an address; put the apps before \
         `--server`, or write `https://{0}`"
    )]
    MayBeApp(String),
    #[error(
        "the login that `argocd` has saved goes through Kubernetes, with `--core` or \
         `--port-forward`; leave out `--server`, or give it an address"
    )]
    Core,
    #[error("the token contains invalid characters; set ARGOCD_AUTH_TOKEN to the token alone")]
    BadToken,
    #[error("can't read {0:?}: {1}")]
    File(PathBuf, String),
    #[error("{0}")]
    Other(String),
}

/// The file that `argocd login` writes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Saved {
    current_context: String,
    contexts: Vec<Context>,
    servers: Vec<Server>,
    users: Vec<User>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Context {
    name: String,
    server: String,
    user: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Server {
    server: String,
    insecure: bool,
    plain_text: bool,
    core: bool,
    grpc_web_root_path: String,
    certificate_authority_data: String,
    client_certificate_data: String,
    client_certificate_key_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct User {
    name: String,
    auth_token: String,
}

pub(super) struct Login {
    pub config: kube::Config,
    /// Empty if there is none. A server may let anyone read.
    pub token: String,
}

impl Login {
    pub fn find(options: &ServerOptions) -> Result<Self, Error> {
        let saved = options.config_file.as_deref().map(Saved::read);
        let saved = saved.transpose()?.unwrap_or_default();
        let given = options
            .address
            .as_ref()
            .or(options.default_address.as_ref());
        // A saved token goes only to the server that it was saved for.
        let context = saved.context(given.map(String::as_str));
        let address = given.or(context.map(|it| &it.server));
        let address = address.ok_or(Error::NoAddress)?;
        if context.is_none()
            && Some(address) != options.default_address.as_ref()
            && may_be_app(address)
        {
            return Err(Error::MayBeApp(address.clone()));
        }
        let mut servers = saved.servers.iter();
        let server = servers.find(|it| context.is_some_and(|context| context.server == it.server));
        let server = server.cloned().unwrap_or_default();
        if server.core || address == PORT_FORWARD {
            return Err(Error::Core);
        }
        let mut users = saved.users.iter();
        let user = users.find(|it| context.is_some_and(|context| context.user == it.name));
        // A token that was saved for TLS is not sent without it.
        let user = user.filter(|_| server.plain_text || !address.starts_with("http://"));
        let token = options.token.as_ref().or(user.map(|it| &it.auth_token));
        let token = token.map_or("", |token| token.trim());
        if !token.chars().all(|c| c.is_ascii_graphic()) {
            return Err(Error::BadToken);
        }
        Ok(Self {
            config: server.config(address, options)?,
            token: token.to_owned(),
        })
    }
}

/// `--server` may have no value, so it takes the name of an app that follows it. The token must not
/// go to a host of that name.
fn may_be_app(address: &str) -> bool {
    !address.contains(['.', ':']) && address != "localhost"
}

impl Saved {
    fn read(file: &Path) -> Result<Self, Error> {
        let failed = |why: String| Error::File(file.to_owned(), why);
        let bytes = match std::fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            other => other.map_err(|error| failed(error.to_string()))?,
        };
        let documents = yaml::read_whole(String::new(), bytes)
            .map_err(|_| failed("it is not valid YAML; run `argocd login` again".to_owned()))?;
        let saved = documents.first().map(|it| read_leniently(it.root()));
        Ok(saved.unwrap_or_default())
    }

    /// The current context, or with an address one that is for that server.
    fn context(&self, address: Option<&str>) -> Option<&Context> {
        let is_current = |context: &&Context| context.name == self.current_context;
        let Some(address) = address else {
            return self.contexts.iter().find(is_current);
        };
        let contexts = self.contexts.iter();
        let fitting = contexts.filter(|it| authority(&it.server) == authority(address));
        fitting.max_by_key(is_current)
    }
}

/// The host and the port of an address, less the usual port.
fn authority(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    authority.strip_suffix(":443").unwrap_or(authority)
}

impl Server {
    fn config(&self, address: &str, options: &ServerOptions) -> Result<kube::Config, Error> {
        let mut config = kube::Config::new(self.url(address).ok_or(Error::BadAddress)?);
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // The library would repeat a request for a sync whose answer a proxy has lost.
        config.default_retry = false;
        config.accept_invalid_certs =
            options.skips_verification || (self.insecure && options.certificate_file.is_none());
        config.root_cert = self.trusted_certificates(options)?;
        if !self.client_certificate_data.is_empty() {
            config.auth_info.client_certificate_data = Some(self.client_certificate_data.clone());
            config.auth_info.client_key_data =
                Some(self.client_certificate_key_data.clone().into());
        }
        if let Some(proxy) = options.proxies.for_server(&config.cluster_url) {
            let url = proxy_url(&proxy).map_err(|error| Error::Other(error.to_string()))?;
            config.proxy_url = Some(url);
        }
        Ok(config)
    }

    fn url(&self, address: &str) -> Option<Uri> {
        let usual = if self.plain_text { "http" } else { "https" };
        let (scheme, rest) = address.split_once("://").unwrap_or((usual, address));
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let path = match path.trim_matches('/') {
            "" => self.grpc_web_root_path.trim_matches('/'),
            path => path,
        };
        let is_valid = ["http", "https"].contains(&scheme) && !rest.contains(['@', '?', '#']);
        format!("{scheme}://{host}/{path}")
            .parse()
            .ok()
            .filter(|_| is_valid)
    }

    /// `None` stands for those of this machine.
    fn trusted_certificates(&self, options: &ServerOptions) -> Result<Option<Vec<Vec<u8>>>, Error> {
        let (file, pem) = match (&options.certificate_file, &options.config_file) {
            (Some(file), _) => (file, std::fs::read(file).map(Some)),
            (None, Some(file)) if !self.certificate_authority_data.is_empty() => (
                file,
                read_authority(Some(&self.certificate_authority_data), None),
            ),
            _ => return Ok(None),
        };
        let failed = |why: String| Error::File(file.clone(), why);
        let pem = pem.map_err(|error| failed(error.to_string()))?;
        match pem.as_deref().and_then(root_certificates) {
            Some(certificates) if !certificates.is_empty() => Ok(Some(certificates)),
            _ => Err(failed("it has no certificate in PEM".to_owned())),
        }
    }
}
