//! What a client needs to log in beyond what the library does, and the words for a failure to.
//!
//! The library's own error for a plugin has its arguments, its variables and its output, any of
//! which may be a cloud's keys.

use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError};

use kube::client::{AuthError, Body};
use tower::BoxError;
use ureq::http::header::AUTHORIZATION;
use ureq::http::{HeaderValue, Request};

use super::oidc::Oidc;

#[derive(Clone, Default)]
pub struct Login {
    pub plugin: Option<Plugin>,
    oidc: Option<Arc<Mutex<Oidc>>>,
}

/// The `exec` of a kubeconfig's user.
#[derive(Clone)]
pub struct Plugin {
    pub command: String,
    pub install_hint: Option<String>,
}

impl Login {
    pub fn set_oidc(&mut self, oidc: Oidc) {
        self.oidc = Some(Arc::new(Mutex::new(oidc)));
    }

    /// Gives a request the OIDC token, if the user has one.
    pub async fn authorize(self, mut request: Request<Body>) -> Result<Request<Body>, BoxError> {
        if let Some(oidc) = self.oidc {
            let token = move || oidc.lock().unwrap_or_else(PoisonError::into_inner).token();
            let token = tokio::task::spawn_blocking(token).await??;
            let mut header = HeaderValue::try_from(format!("Bearer {token}"))?;
            header.set_sensitive(true);
            request.headers_mut().insert(AUTHORIZATION, header);
        }
        Ok(request)
    }

    /// A plugin is run again when its token expires, so any request may fail over it.
    pub fn without_secrets(&self, error: BoxError) -> BoxError {
        match self.plugin_failure(&*error) {
            Some(message) => message.into(),
            None => error,
        }
    }

    pub fn describe(&self, error: &(dyn Error + 'static)) -> String {
        self.plugin_failure(error)
            .unwrap_or_else(|| with_causes(error))
    }

    fn plugin_failure(&self, error: &(dyn Error + 'static)) -> Option<String> {
        let mut causes = std::iter::successors(Some(error), |error| (*error).source());
        let failure = match causes.find_map(|cause| cause.downcast_ref())? {
            AuthError::AuthExecStart(error) => format!("can't be run: {error}"),
            AuthError::AuthExecRun { out, .. } => {
                format!(
                    "failed ({}); `kubectl version` shows what it says",
                    out.status
                )
            }
            AuthError::AuthExecParse(_) | AuthError::ExecPluginFailed => {
                "printed no ExecCredential".to_owned()
            }
            _ => return None,
        };
        let Some(plugin) = &self.plugin else {
            return Some(format!("the login plugin {failure}"));
        };
        let mut message = format!("the login plugin `{}` {failure}", plugin.command);
        if let Some(hint) = &plugin.install_hint {
            message += &format!(". {}", Vec::from_iter(hint.split_whitespace()).join(" "));
        }
        Some(message)
    }
}

/// An error with its causes, such as "connection refused", which the outer errors leave out.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        if !text.contains(&cause.to_string()) {
            text += &format!(": {cause}");
        }
        next = cause.source();
    }
    text
}
