//! The conditions that the controller puts on an Application, and the one that the policy causes.

use serde::{Deserialize, Serialize};

use crate::argocd::application::{AppKey, Condition, Timestamp};

/// A part of the message in `deploy/controller/policy.yaml`.
const REFUSAL: &str = "held by argocd-dag";

/// Whether a condition is Argo CD's report that the policy refused its automated sync.
pub fn is_refusal(condition: &Condition) -> bool {
    condition.kind == "SyncError" && condition.message.contains(REFUSAL)
}

/// A type of condition that the controller owns. Argo CD's UI takes the severity from the last word
/// of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionType {
    Wait,
    /// It comes with `Wait`, and its message is a [`WaitState`] in JSON.
    State,
    Error,
    Warning,
    /// The app has been healthy since the sync that the message names.
    Baseline,
    /// Its message is the app's [`Neighbours`] in JSON.
    Graph,
}

impl ConditionType {
    pub const ALL: [Self; 6] = [
        Self::Wait,
        Self::State,
        Self::Error,
        Self::Warning,
        Self::Baseline,
        Self::Graph,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wait => "DependencyWait",
            Self::State => "DependencyState",
            Self::Error => "DependencyError",
            Self::Warning => "DependencyWarning",
            Self::Baseline => "DependencyBaseline",
            Self::Graph => "DependencyGraph",
        }
    }
}

/// An app's place in the graph, for readers that resolve no reference themselves, such as the UI's
/// extension. docs/reference/holding.md has the format, which is a promise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Neighbours {
    /// What it depends on directly, each as `namespace/name`, and sorted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// How many more it depends on than that list has room for.
    #[serde(skip_serializing_if = "is_zero")]
    pub unlisted_dependencies: usize,
    /// How many apps list it. They are not named, since they may be other tenants'.
    #[serde(skip_serializing_if = "is_zero")]
    pub dependents: usize,
    /// How many more depend on it, and had no room to list it.
    #[serde(skip_serializing_if = "is_zero")]
    pub unlisted_dependents: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A wait as programs read it. docs/reference/holding.md has the format, which is a promise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitState {
    pub reason: WaitReason,
    /// The nearest Application or set that is in the way, as `namespace/name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// The newest revision of each source that Argo CD wants to sync. Empty for a deletion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<String>,
    /// Under `at-once`, one of its set's places is kept for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_turn: bool,
    /// Under `soak`, what a controller has seen before the wait, for those that started later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_clean: Option<Clean>,
}

/// A moment at which an app had no change of its own to apply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clean {
    /// Empty if it has had another spec since.
    pub revisions: Vec<String>,
    pub time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WaitReason {
    DependencyNotReady,
    /// The parent of a dependency has yet to apply that one's spec, or can't be compared.
    ParentNotReady,
    /// Under `infer-apps`, an app's objects are not known.
    ResourcesNotListed,
    /// A set may be about to make an app for this destination.
    SetNotRefreshed,
    /// A dependency has not been ready for as long as `soak` says.
    Soaking,
    /// Its set has as many apps rolling out as `at-once` allows.
    AwaitingTurn,
    BadDeclaration,
    /// Argo CD can't compare the app itself.
    NotCompared,
    Refreshing,
    DependentRemains,
    /// Something removes the approval of the deletion.
    ApprovalRemoved,
    /// A reason of a later release.
    #[serde(other)]
    Other,
}

impl WaitState {
    /// The Application that is in the way.
    pub fn awaited_app(&self) -> Option<AppKey> {
        let key = AppKey::parse(self.waits_for.as_ref()?)?;
        (self.reason != WaitReason::SetNotRefreshed).then_some(key)
    }
}
