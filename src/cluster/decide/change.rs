//! One write to one app.

use crate::cluster::conditions::OwnConditions;
use crate::cluster::live_app::LiveApp;

/// This message names no app. Which refreshes are due depends on when a controller started, and two
/// that disagreed on a message would overwrite each other's without end.
pub const AWAITS_REFRESH: &str = "Waits for Argo CD to refresh it and its dependencies";

/// What the controller does to an app. The more urgent sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Sync,
    /// Take the refusal away and refresh, to see whether Argo CD still wants the sync.
    Recheck,
    Refresh,
    /// End a sync that would retry an old revision.
    Terminate,
    ApproveDeletion,
}

#[derive(Debug)]
pub struct Change<'a> {
    pub app: &'a LiveApp,
    pub action: Option<Action>,
    /// All the conditions of the controller that the app is to have.
    pub own_conditions: OwnConditions,
}
