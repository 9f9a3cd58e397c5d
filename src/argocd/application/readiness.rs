//! Whether an Application is ready. The controller and `status` both go by this.
//!
//! The health check in `deploy/` answers the same question for a parent's waves, in Lua.
//! `health_check_tests` holds the two against each other.

use super::model::{Application, SKIP_RECONCILE};

/// Why an app is not ready. Each message ends the sentence "Waits for db, which …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unready<'a> {
    #[error("is being deleted")]
    Deleting,
    #[error("has `{SKIP_RECONCILE}`")]
    Skipped,
    #[error("is syncing")]
    Syncing,
    #[error("Argo CD has not yet compared with its spec")]
    NotCompared,
    #[error("failed its last sync; mend it or sync it again")]
    Failed,
    #[error("has an unknown sync status; see its conditions")]
    Unknown,
    #[error("is {0}")]
    Status(&'a str),
}

impl Application {
    /// `None` if the app is ready, which it is when all of these hold:
    ///
    /// - it is not being deleted, and no sync is asked for or running;
    /// - its status is up to date with its spec;
    /// - its last sync has left no failure behind;
    /// - it is Synced and Healthy.
    pub fn why_not_ready(&self) -> Option<Unready<'_>> {
        if self.is_being_deleted() {
            return Some(Unready::Deleting);
        }
        if self.operation.is_some() || self.status.running_operation().is_some() {
            return Some(Unready::Syncing);
        }
        if let Some(reason) = self.why_status_is_stale() {
            return Some(reason);
        }
        if self.has_failed() {
            return Some(Unready::Failed);
        }
        if self.status.sync.status != "Synced" {
            return Some(Unready::Status(&self.status.sync.status));
        }
        match self.status.health.status.as_str() {
            "Healthy" => None,
            "" | "Unknown" => Some(Unready::Status("of unknown health")),
            health => Some(Unready::Status(health)),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.why_not_ready().is_none()
    }

    /// `None` if the status describes the app as it is now.
    pub fn why_status_is_stale(&self) -> Option<Unready<'_>> {
        if self.skips_reconcile() {
            return Some(Unready::Skipped);
        }
        match self.status.sync.status.as_str() {
            "Unknown" => Some(Unready::Unknown),
            status if status.is_empty() || !self.is_compared() => Some(Unready::NotCompared),
            _ => None,
        }
    }

    /// Whether Argo CD has compared the cluster with the present spec.
    pub fn is_compared(&self) -> bool {
        let compared = self.status.sync.compared_to.as_ref();
        compared.is_some_and(|compared| compared.fingerprint() == self.spec.fingerprint())
    }

    /// Whether the last sync failed, and that failure still stands.
    ///
    /// The failure of an older revision stands only if the app is still Synced and a PostSync hook
    /// ran and failed. Then all of that revision was applied, and no commit has changed it since.
    pub fn has_failed(&self) -> bool {
        let Some(last) = self.status.operation().filter(|it| it.has_failed()) else {
            return false;
        };
        let attempted = match &last.sync_result {
            Some(result) => &result.revisions,
            None => &last.operation.sync.revisions,
        };
        if attempted.of(&self.spec) == self.status.sync.revisions.of(&self.spec) {
            return true;
        }
        self.status.sync.status == "Synced"
            && last.tasks().iter().any(|task| {
                let ran = task.is_hook() && task.sync_phase == "PostSync" && !task.was_refused();
                ran && task.has_failed()
            })
    }
}
