//! Asks a web server, within a limit of time and size, through the proxy that a Go program such as
//! kubectl would use.

use std::net::IpAddr;
use std::sync::Arc;
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ipnet::IpNet;
use ureq::http::Uri;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};

use crate::limits;

pub use ureq::Error;

/// The values of `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
#[derive(Clone, Default)]
pub struct Proxies {
    https: Option<String>,
    http: Option<String>,
    exceptions: String,
}

impl Proxies {
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let in_either_case = |name: &str| {
            let values = [variable(name), variable(&name.to_lowercase())];
            values.into_iter().flatten().find(|value| !value.is_empty())
        };
        Self {
            https: in_either_case("HTTPS_PROXY"),
            http: in_either_case("HTTP_PROXY"),
            exceptions: in_either_case("NO_PROXY").unwrap_or_default(),
        }
    }

    /// The URL of the proxy for a server, if it has one. This machine never has.
    pub fn for_server(&self, server: &Uri) -> Option<String> {
        let (proxy, usual_port) = match server.scheme_str() {
            Some("https") => (self.https.as_ref()?, 443),
            _ => (self.http.as_ref()?, 80),
        };
        let host = server.host()?.trim_matches(['[', ']']).to_lowercase();
        let port = server.port_u16().unwrap_or(usual_port);
        let is_loopback = host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let exceptions = self.exceptions.to_lowercase();
        let mut exceptions = exceptions.split(',').map(str::trim);
        if host == "localhost" || is_loopback || exceptions.any(|it| covers(it, &host, port)) {
            return None;
        }
        if proxy.contains("://") {
            return Some(proxy.clone());
        }
        Some(format!("http://{proxy}"))
    }
}

/// Whether an item of `NO_PROXY` means a server. It is `*`, a network, or an address or a domain
/// with an optional port. A domain with a leading `.` or `*.` means only what is below it.
fn covers(item: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if item == "*" {
        return true;
    }
    if let Ok(network) = item.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let mut name = item;
    if item.parse::<IpAddr>().is_err()
        && let Some((before, item_port)) = item.rsplit_once(':')
    {
        if item_port.parse() != Ok(port) {
            return false;
        }
        name = before.trim_matches(['[', ']']);
    }
    if address.is_some() {
        return name.parse().ok() == address;
    }
    let domain = name.trim_start_matches('*').trim_start_matches('.');
    !domain.is_empty() && (host == name || host.ends_with(&format!(".{domain}")))
}

/// A client for one server. It trusts the certificates in `authority`, which is in PEM, or else
/// those of this machine.
pub fn client(url: &str, proxies: &Proxies, authority: Option<&[u8]>) -> Result<Agent, Error> {
    let mut roots = RootCerts::PlatformVerifier;
    if let Some(pem) = authority {
        roots = RootCerts::new_with_certs(&certificates(pem)?);
    }
    #[allow(
        deprecated,
        reason = "the Kubernetes client uses ring too, and one provider is enough"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    let proxy = url.parse().ok().and_then(|url| proxies.for_server(&url));
    // As in Go, a SOCKS proxy looks up the server's name itself.
    let proxy = proxy.map(|url| url.replacen("socks5://", "socks5h://", 1));
    let config = Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy.as_deref().map(Proxy::new).transpose()?)
        .timeout_connect(Some(limits::QUERY_TIME))
        .timeout_recv_response(Some(limits::QUERY_TIME))
        .timeout_global(Some(limits::DOWNLOAD_TIME))
        .build();
    Ok(config.into())
}

/// The PEM of a certificate authority that a kubeconfig gives in Base64, or else as a file.
pub fn read_authority(data: Option<&str>, file: Option<&str>) -> io::Result<Option<Vec<u8>>> {
    let Some(data) = data else {
        return file.map(fs::read).transpose();
    };
    let data = data.replace(['\r', '\n'], "");
    BASE64_STANDARD
        .decode(data)
        .map(Some)
        .map_err(io::Error::other)
}

pub fn certificates(pem: &[u8]) -> Result<Vec<Certificate<'static>>, Error> {
    let mut certificates = Vec::new();
    for item in parse_pem(pem) {
        if let PemItem::Certificate(certificate) = item? {
            certificates.push(certificate);
        }
    }
    Ok(certificates)
}

pub fn get(client: &Agent, url: &str) -> Result<Vec<u8>, Error> {
    let body = client.get(url).call()?.into_body();
    let limit = limits::INPUT_BYTES as u64;
    body.into_with_config().limit(limit).read_to_vec()
}

#[cfg(test)]
mod tests {
    use super::Proxies;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        let cases = [
            ("", "https://k8s.example.com", true),
            ("", "http://k8s.example.com", false),
            ("", "https://127.0.0.2:6443", false),
            ("", "https://[::1]:6443", false),
            ("*", "https://k8s.example.com", false),
            ("a, ,Example.com,", "https://k8s.example.com", false),
            ("example.com", "https://example.com", false),
            ("example.com", "https://myexample.com", true),
            (".example.com", "https://example.com", true),
            ("*.example.com", "https://k8s.example.com", false),
            ("example.com:6443", "https://example.com", true),
            ("example.com:6443", "https://example.com:6443", false),
            ("10.0.0.0/8", "https://10.1.2.3", false),
            ("10.0.0.0/8", "https://11.1.2.3", true),
            ("fd00::1", "https://[fd00::1]:6443", false),
            ("[fd00::1]:443", "https://[fd00::1]", false),
            ("proxy", "https://k8s.example.com", true),
        ];
        for (exceptions, server, is_proxied) in cases {
            let proxies = Proxies::from_variables(|name| match name {
                "https_proxy" => Some("proxy:3128".to_owned()),
                "NO_PROXY" => Some(exceptions.to_owned()),
                _ => None,
            });
            assert_eq!(
                proxies.for_server(&server.parse().unwrap()).as_deref(),
                is_proxied.then_some("http://proxy:3128"),
                "{server} with NO_PROXY={exceptions}"
            );
        }
    }
}
