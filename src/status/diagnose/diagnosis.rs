//! What `status` has found: what each app waits for, and the causes behind that.

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use crate::argocd::application::{AppKey, Condition};
use crate::finding::ObjectKey;
use crate::status::lookup::Obstacle;

#[derive(Debug, PartialEq, Eq)]
pub struct Diagnosis {
    /// The apps that were asked about, and those that they wait for.
    pub apps: BTreeMap<AppKey, AppStatus>,
    /// Faults first, and then those that hold up more apps.
    pub causes: Vec<Cause>,
    pub unseen: Vec<Unseen>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct AppStatus {
    pub is_chosen: bool,
    pub state: State,
    pub sync: String,
    pub health: String,
    pub waits: Vec<Wait>,
    /// What its sync has yet to apply or prune, in order.
    pub queued: Vec<Queued>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Settled,
    /// The app may settle by itself.
    Progressing,
    /// The app waits for other apps, or at a gate.
    Waiting,
    Stuck,
    /// Its sync has ended badly.
    Failed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Queued {
    pub id: ObjectKey,
    pub wave: i64,
    pub is_prune: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Cause {
    /// The problem as the first of `apps` has it, but with the earliest start time of any of them.
    pub problem: Problem,
    /// The apps that have the problem.
    pub apps: Vec<AppKey>,
    /// The apps that wait for those, at any distance, the nearest first.
    pub behind: Vec<AppKey>,
    /// For each of `apps` and then of `behind`, which of its waits leads toward the problem.
    pub(super) wait_indices: Vec<usize>,
    /// The waits that lead from the farthest app that was asked about to the problem.
    pub chain: Vec<ChainLink>,
    pub advice: Vec<Advice>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ChainLink {
    pub app: AppKey,
    pub wait: Wait,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Advice {
    pub text: String,
    /// A program and its arguments, or nothing.
    pub command: Vec<String>,
    /// The command is for another cluster than the one that was read.
    pub is_remote: bool,
}

/// All that one obstacle hides.
#[derive(Debug, PartialEq, Eq)]
pub struct Unseen {
    pub obstacle: Obstacle,
    pub resources: Vec<String>,
    pub namespaces: Vec<String>,
    pub apps: Vec<AppKey>,
}

impl Diagnosis {
    pub fn chosen(&self) -> impl Iterator<Item = (&AppKey, &AppStatus)> {
        self.apps.iter().filter(|(_, app)| app.is_chosen)
    }

    pub fn is_settled(&self) -> bool {
        self.chosen().all(|(_, app)| app.state == State::Settled)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub position: Position,
    /// The Job that does the waiting, if a gate does.
    pub gate: Option<ObjectKey>,
    /// The webhook that the API server fails to call, if that is how the wait comes about.
    pub webhook: Option<String>,
    pub on: Blocker,
}

/// Where the app stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    /// The controller holds its sync.
    Held,
    Syncing(Wave),
    /// Its sync failed there, and will be tried again.
    Retrying(Wave),
    Failed(Wave),
    /// No sync is under way, and it has this health.
    Unhealthy(String),
    Deleting,
    /// The problem is of the app as a whole.
    Whole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wave {
    pub phase: String,
    /// The wave's number. Argo CD forgets that of a hook that it has deleted.
    pub number: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// An app that has not settled.
    App(AppKey),
    Problem(Box<Problem>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
    /// Waiting is unlikely to help.
    pub is_fault: bool,
    pub object: Option<ObjectKey>,
    /// The pod, or other object below that one, that gave the reason.
    pub source: Option<ObjectKey>,
    pub container: Option<String>,
    /// More objects of the app that the same is true of.
    pub others: Vec<ObjectKey>,
    pub since: Option<SystemTime>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Reason {
    /// The reason that a pod, a condition or an Event gives.
    #[strum(to_string = "{0}")]
    Reported(String),
    /// The type of one of the Application's conditions.
    #[strum(to_string = "{0}")]
    Condition(String),
    ApplyFailed,
    WebhookFailed,
    VolumeInUse,
    HookFailed,
    SyncFailed,
    SyncTerminated,
    Syncing,
    Overlooked,
    SyncNotStarted,
    SyncWindow,
    PruneNotConfirmed,
    GateWaiting,
    GateFailed,
    NotFound,
    Deadlock,
    Held,
    NotCompared,
    ReconcileSkipped,
    AutoSyncOff,
    RolledBack,
    OtherRevision,
    NotPruned,
    OutOfSync,
    DependentRemains,
    DeletionNotConfirmed,
    Deleting,
}

impl Problem {
    pub fn fault(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            is_fault: true,
            object: None,
            source: None,
            container: None,
            others: Vec::new(),
            since: None,
        }
    }

    /// A problem that may pass by itself.
    pub fn delay(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            is_fault: false,
            ..Self::fault(reason, message)
        }
    }

    pub fn of_condition(condition: &Condition) -> Self {
        let reason = Reason::Condition(condition.kind.clone());
        Self::fault(reason, &condition.message).since(condition.since.time())
    }

    /// A problem that has been followed to another object stays that one's.
    pub fn about(mut self, object: &ObjectKey) -> Self {
        self.object.get_or_insert_with(|| object.clone());
        self
    }

    pub fn since(mut self, time: Option<SystemTime>) -> Self {
        self.since = time;
        self
    }

    pub fn at(self, position: Position) -> Wait {
        Blocker::from(self).at(position)
    }
}

impl From<Problem> for Blocker {
    fn from(problem: Problem) -> Self {
        Self::Problem(Box::new(problem))
    }
}

impl Blocker {
    pub fn at(self, position: Position) -> Wait {
        Wait {
            position,
            gate: None,
            webhook: None,
            on: self,
        }
    }
}

impl Wait {
    pub fn problem(&self) -> Option<&Problem> {
        match &self.on {
            Blocker::Problem(problem) => Some(problem),
            Blocker::App(_) => None,
        }
    }

    pub fn app(&self) -> Option<&AppKey> {
        match &self.on {
            Blocker::App(key) => Some(key),
            Blocker::Problem(_) => None,
        }
    }
}

impl fmt::Display for Wave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.phase.as_str(), self.number) {
            ("" | "Sync", Some(number)) => write!(f, "wave {number}"),
            ("" | "Sync", None) => f.write_str("its sync"),
            (phase, Some(number)) => write!(f, "{phase} wave {number}"),
            (phase, None) => f.write_str(phase),
        }
    }
}
