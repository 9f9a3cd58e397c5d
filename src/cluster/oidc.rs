//! Renews the token of a kubeconfig's `oidc` provider, and saves it as kubectl does.
//!
//! Saving is no mere cache. Many issuers accept a refresh token only once, so without it the next
//! run, or kubectl, could not log in.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;
use ureq::Agent;

use crate::system::http::{self, Proxies};
use crate::system::replace;
use crate::yaml;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";
/// A token is renewed so many seconds before it expires.
const MARGIN: f64 = 10.0;
/// What is escaped in the client's name and secret.
const IN_HEADER: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

pub struct Oidc {
    /// The provider's `config`.
    settings: HashMap<String, String>,
    /// The kubeconfig that defines the user.
    file: PathBuf,
    user: String,
    proxies: Proxies,
}

#[derive(Debug, thiserror::Error)]
#[error("the OIDC token has expired, and can't be renewed: {0}; log in again")]
pub struct Error(Failure);

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("the kubeconfig has no `{0}`")]
    NoSetting(&'static str),
    #[error("the issuer's answer has no `{0}`")]
    NoField(&'static str),
    #[error("the issuer answers with {0}")]
    Http(#[from] http::Error),
    #[error("can't read the issuer's certificate authority: {0}")]
    Authority(#[from] io::Error),
}

impl Oidc {
    pub fn new(
        settings: HashMap<String, String>,
        file: PathBuf,
        user: String,
        proxies: Proxies,
    ) -> Self {
        Self {
            settings,
            file,
            user,
            proxies,
        }
    }

    /// A token that has not expired. It blocks while it asks the issuer.
    pub fn token(&mut self) -> Result<String, Error> {
        if self.setting(ID_TOKEN).map_or(true, has_expired) {
            self.renew().map_err(Error)?;
            if let Err(error) = self.save() {
                tracing::warn!(
                    "can't save the new OIDC token in {}: {error}",
                    self.file.display()
                );
            }
        }
        self.setting(ID_TOKEN).map(str::to_owned).map_err(Error)
    }

    fn setting(&self, name: &'static str) -> Result<&str, Failure> {
        let value = self.settings.get(name).filter(|it| !it.is_empty());
        value.map(String::as_str).ok_or(Failure::NoSetting(name))
    }

    fn client(&self, url: &str) -> Result<Agent, Failure> {
        let data = self.setting("idp-certificate-authority-data").ok();
        let file = self.setting("idp-certificate-authority").ok();
        let authority = http::read_authority(data, file)?;
        Ok(http::client(url, &self.proxies, authority.as_deref())?)
    }

    fn renew(&mut self) -> Result<(), Failure> {
        let refresh_token = self.setting(REFRESH_TOKEN)?;
        let issuer = self.setting("idp-issuer-url")?.trim_end_matches('/');
        let url = format!("{issuer}/.well-known/openid-configuration");
        let endpoint = field(&http::get(&self.client(&url)?, &url)?, "token_endpoint")?;

        // An issuer takes the client's name and secret either in a header or in the form.
        let (id, secret) = (
            self.setting("client-id")?,
            self.setting("client-secret").ok(),
        );
        let escaped = [id, secret.unwrap_or_default()].map(|it| utf8_percent_encode(it, IN_HEADER));
        let basic = BASE64_STANDARD.encode(format!("{}:{}", escaped[0], escaped[1]));
        let mut form = vec![
            ("grant_type", "refresh_token"),
            ("refresh_token", refresh_token),
        ];
        let client = self.client(&endpoint)?;
        let with_header = client
            .post(&endpoint)
            .header("authorization", format!("Basic {basic}"));
        let mut response = match with_header.send_form(form.clone()) {
            Err(http::Error::StatusCode(_)) => {
                form.push(("client_id", id));
                form.extend(secret.map(|secret| ("client_secret", secret)));
                client.post(&endpoint).send_form(form)?
            }
            other => other?,
        };
        let answer = response.body_mut().read_to_vec()?;
        self.settings
            .insert(ID_TOKEN.to_owned(), field(&answer, "id_token")?);
        if let Ok(next) = field(&answer, "refresh_token") {
            self.settings.insert(REFRESH_TOKEN.to_owned(), next);
        }
        Ok(())
    }

    /// Replaces the two tokens in the file, and leaves every other byte of it.
    fn save(&self) -> io::Result<()> {
        let file = self.file.canonicalize()?;
        let documents = yaml::read_whole(String::new(), fs::read(&file)?).unwrap_or_default();
        let mut users = documents.iter().flat_map(|it| it.root().all("users"));
        let user = users.find(|user| user.text_at("name") == Some(&self.user));
        let settings = user.and_then(|user| user.at("user.auth-provider.config"));
        let settings = settings.ok_or_else(|| io::Error::other("the user is no longer in it"))?;

        let mut text = settings.span().text().body.clone();
        let mut tokens = settings.entries();
        tokens.retain(|entry| [ID_TOKEN, REFRESH_TOKEN].contains(&&*entry.name()));
        tokens.sort_by_key(|entry| entry.value.span().range().start);
        // From the last to the first, so that the earlier places stay where they are.
        for entry in tokens.iter().rev().filter(|it| !it.value.is_null()) {
            let span = entry.value.span();
            let start = span.range().start;
            let token = yaml::quoted(&self.settings[&*entry.name()]);
            text.replace_range(start..start + span.quote().trim_end().len(), &token);
        }
        Ok(replace::stage(&file, &text)?.persist(&file)?)
    }
}

fn field(answer: &[u8], name: &'static str) -> Result<String, Failure> {
    let answer: Json = serde_json::from_slice(answer).unwrap_or_default();
    let text = answer[name].as_str().filter(|it| !it.is_empty());
    text.map(str::to_owned).ok_or(Failure::NoField(name))
}

/// A token that can't be read is left for the API server to judge.
fn has_expired(token: &str) -> bool {
    let claims = token
        .split('.')
        .nth(1)
        .unwrap_or_default()
        .trim_end_matches('=');
    let claims = BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap_or_default();
    let claims: Json = serde_json::from_slice(&claims).unwrap_or_default();
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    claims["exp"]
        .as_f64()
        .is_some_and(|end| end < now.as_secs_f64() + MARGIN)
}
