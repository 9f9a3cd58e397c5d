//! The conditions that the controller writes on an Application, and the one that it reacts to.

use crate::argocd::application::Condition;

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
    Error,
    Warning,
}

impl ConditionType {
    pub const ALL: [Self; 3] = [Self::Wait, Self::Error, Self::Warning];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wait => "DependencyWait",
            Self::Error => "DependencyError",
            Self::Warning => "DependencyWarning",
        }
    }
}

/// The message of each of the controller's conditions on one app.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnConditions {
    pub wait: Option<String>,
    pub error: Option<String>,
    pub warning: Option<String>,
}

impl OwnConditions {
    pub fn get(&self, condition_type: ConditionType) -> Option<&str> {
        match condition_type {
            ConditionType::Wait => self.wait.as_deref(),
            ConditionType::Error => self.error.as_deref(),
            ConditionType::Warning => self.warning.as_deref(),
        }
    }
}
