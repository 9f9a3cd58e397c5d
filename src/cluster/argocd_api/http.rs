//! Requests to Argo CD's REST API, and the words for its errors.
//!
//! The client is that of the Kubernetes library, which has TLS, proxies and streams already.

use std::sync::Arc;

use futures_util::{AsyncBufReadExt, Stream, TryStreamExt};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{HeaderValue, Method, Request};

use super::login::{Error, Login};
use crate::cluster::exchange::{Failure, in_time};
use crate::cluster::login::with_causes;
use crate::k8s::json::text;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
/// How much of a proxy's page of HTML is shown.
const PAGE_LENGTH: usize = 200;
const NOT_ARGOCD: &str = "the answer is not from Argo CD's API; check the address, with its \
                          `https://` or `http://` and any root path";

/// The codes of gRPC, which Argo CD's errors have in place of those of HTTP.
const INVALID_ARGUMENT: u16 = 3;
const NOT_FOUND: u16 = 5;
const PERMISSION_DENIED: u16 = 7;
const FAILED_PRECONDITION: u16 = 9;
const UNAUTHENTICATED: u16 = 16;

#[derive(Clone)]
pub struct Http {
    client: kube::Client,
    pub address: String,
    token: Arc<str>,
}

/// The path of a request, from its segments after `/api/v1` and its parameters.
pub fn path(segments: &[&str], parameters: &[(&str, &str)]) -> String {
    let mut path = "/api/v1".to_owned();
    for segment in segments {
        path += &format!("/{}", utf8_percent_encode(segment, RESERVED));
    }
    for (position, (name, value)) in parameters.iter().enumerate() {
        let separator = if position == 0 { '?' } else { '&' };
        path += &format!("{separator}{name}={}", utf8_percent_encode(value, RESERVED));
    }
    path
}

impl Http {
    pub fn new(Login { mut config, token }: Login) -> Result<Self, Error> {
        if !token.is_empty() {
            let header = HeaderValue::try_from(format!("Bearer {token}"));
            let mut header = header.map_err(|_| Error::BadToken)?;
            header.set_sensitive(true);
            config.headers.push((AUTHORIZATION, header));
        }
        let address = config.cluster_url.to_string();
        Ok(Self {
            address: address.trim_end_matches('/').to_owned(),
            client: config
                .try_into()
                .map_err(|error: kube::Error| Error::Other(with_causes(&error)))?,
            token: token.into(),
        })
    }

    pub async fn get(&self, path: &str) -> Result<Value, Failure> {
        in_time(self.send(Method::GET, path, Vec::new())).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Value, Failure> {
        in_time(self.send(Method::POST, path, body.to_string().into())).await
    }

    /// It waits for the answer however long that takes.
    pub async fn send(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Value, Failure> {
        let request = Request::builder().method(method).uri(path);
        let request = request.header(CONTENT_TYPE, "application/json").body(body);
        let request = request.map_err(|error| Failure::Other(error.to_string()))?;
        let answer = self.client.request_text(request).await;
        let answer = answer.map_err(|error| self.failure(error))?;
        let json = serde_json::from_str(&answer).ok().filter(Value::is_object);
        json.ok_or_else(|| Failure::Other(NOT_ARGOCD.to_owned()))
    }

    /// The results in a stream of server-sent events, as Argo CD's UI reads them. The server answers
    /// only once it has a first one.
    pub async fn events(
        self,
        path: String,
    ) -> Result<impl Stream<Item = Result<Value, Failure>>, Failure> {
        let request = Request::get(path).header(ACCEPT, "text/event-stream");
        let request = request.body(Vec::new());
        let request = request.map_err(|error| Failure::Other(error.to_string()))?;
        let body = self.client.request_stream(request).await;
        let lines = body.map_err(|error| self.failure(error))?.lines();
        let lines = lines.map_err(|error| Failure::Other(with_causes(&error)));
        Ok(lines.try_filter_map(move |line| std::future::ready(self.event(&line))))
    }

    /// `None` for a line that only keeps the connection open.
    fn event(&self, line: &str) -> Result<Option<Value>, Failure> {
        let Some(data) = line.strip_prefix("data:") else {
            return Ok(None);
        };
        let mut event: Value = serde_json::from_str(data).unwrap_or_default();
        if event["result"].is_object() {
            return Ok(Some(event["result"].take()));
        }
        let message = self.without_token(text(&event["error"]["message"]));
        Err(Failure::Other(format!("the stream broke: {message}")))
    }

    fn failure(&self, error: kube::Error) -> Failure {
        let kube::Error::Api(status) = error else {
            let mut message = self.without_token(&with_causes(&error));
            if message.contains("certificate") {
                message +=
                    "; `--server-crt` names a certificate to trust, and `--insecure` trusts any";
            } else if message.contains("corrupt message") || message.contains("handshake") {
                message += "; for a server without TLS, write `http://` before the address";
            }
            return Failure::Other(message);
        };
        let message = self.without_token(&status.message);
        match status.code {
            UNAUTHENTICATED | 401 => Failure::Unauthorized(self.rejection()),
            PERMISSION_DENIED => Failure::Forbidden(message),
            FAILED_PRECONDITION if message.contains("another operation") => Failure::Outdated,
            FAILED_PRECONDITION | INVALID_ARGUMENT | NOT_FOUND => Failure::Refused(message),
            404 => Failure::Other(NOT_ARGOCD.to_owned()),
            code @ 400.. => {
                let start: String = message.chars().take(PAGE_LENGTH).collect();
                Failure::Other(format!("HTTP {code}: {start}"))
            }
            _ => Failure::Other(message),
        }
    }

    /// Argo CD's own message may quote a part of the token.
    fn rejection(&self) -> String {
        let what = match self.token.is_empty() {
            true => "Argo CD asks for a token",
            false => "Argo CD doesn't accept the token, which may have expired",
        };
        format!("{what}; set ARGOCD_AUTH_TOKEN, or run `argocd login`")
    }

    /// A proxy's page may show the request's headers.
    fn without_token(&self, text: &str) -> String {
        match self.token.is_empty() {
            true => text.to_owned(),
            false => text.replace(&*self.token, "***"),
        }
    }
}
