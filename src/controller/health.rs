//! Whether the controller can do its work, for `/readyz` and the metrics.

use std::time::Duration;

use crate::argocd::application::AppKey;
use crate::cluster::client::{Client, Error, Namespaces};

/// How often the controller asks what it may do. A watch that is open outlives a revoked token, and
/// at rest there is no write that could fail.
pub const CHECK_INTERVAL: Duration = Duration::from_secs(15);

/// What the API server says that the controller may do. `None` means that it may.
pub struct Check {
    watch_fault: Option<String>,
    write_fault: Option<String>,
    pub is_argocd_too_old: Option<bool>,
}

/// With `sample`, it also tells from that app whether Argo CD is too old.
pub async fn check(client: &Client, namespaces: &Namespaces, sample: Option<AppKey>) -> Check {
    let fault = |result: Result<(), Error>| result.err().map(|error| error.to_string());
    let watch_fault = fault(client.require_right(namespaces, "watch").await);
    let write_fault = fault(client.require_right(namespaces, "patch").await);
    let mut is_argocd_too_old = None;
    if let Some(app) = sample {
        is_argocd_too_old = client.is_argocd_too_old(&app).await.ok();
    }
    Check {
        watch_fault,
        write_fault,
        is_argocd_too_old,
    }
}

#[derive(Default)]
pub struct Health {
    /// The last error of the watch, until it is seen to work again.
    watch_error: Option<String>,
    has_watch_failed_since_check: bool,
    watch_fault: Option<String>,
    write_fault: Option<String>,
}

impl Health {
    pub fn note_event(&mut self) {
        self.watch_error = None;
    }

    pub fn note_watch_error(&mut self, error: &Error) {
        tracing::warn!("can't watch Applications: {error}");
        self.watch_error = Some(error.to_string());
        self.has_watch_failed_since_check = true;
    }

    pub fn note_check(&mut self, check: Check) {
        // A watch that has been taken up again says nothing until an app changes.
        if !std::mem::take(&mut self.has_watch_failed_since_check) && check.watch_fault.is_none() {
            self.watch_error = None;
        }
        for (verb, fault, known) in [
            ("watch", check.watch_fault, &mut self.watch_fault),
            ("write", check.write_fault, &mut self.write_fault),
        ] {
            if let Some(fault) = fault.as_ref().filter(|_| fault != *known) {
                tracing::warn!("can't {verb} Applications: {fault}");
            }
            *known = fault;
        }
    }

    pub fn why_not_watching(&self) -> Option<&str> {
        self.watch_fault.as_deref().or(self.watch_error.as_deref())
    }

    pub fn why_not_writing(&self) -> Option<&str> {
        self.write_fault.as_deref()
    }
}
