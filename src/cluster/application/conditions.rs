//! The entries of `status.conditions`: the controller's own, and the policy's refusal.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use crate::k8s::json::text;

/// In the message of `deploy/controller/policy.yaml`.
const REFUSAL: &str = "held by argocd-dag";

#[derive(Clone, Debug, Serialize)]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(
        rename = "lastTransitionTime",
        skip_serializing_if = "String::is_empty"
    )]
    pub since: String,
}

impl Condition {
    pub(super) fn read(condition: &Value) -> Self {
        Self {
            kind: text(&condition["type"]).to_owned(),
            message: text(&condition["message"]).to_owned(),
            since: text(&condition["lastTransitionTime"]).to_owned(),
        }
    }

    pub fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.since).ok()
    }

    /// Whether it is Argo CD's report that the policy refused its automated sync.
    pub fn is_refusal(&self) -> bool {
        self.kind == "SyncError" && self.message.contains(REFUSAL)
    }
}

/// A type of condition that the controller owns. Argo CD's UI goes by the last word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    Wait,
    Error,
    Warning,
}

impl Notice {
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
pub struct Notices {
    pub wait: Option<String>,
    pub error: Option<String>,
    pub warning: Option<String>,
}

impl Notices {
    pub fn get(&self, notice: Notice) -> Option<&str> {
        match notice {
            Notice::Wait => self.wait.as_deref(),
            Notice::Error => self.error.as_deref(),
            Notice::Warning => self.warning.as_deref(),
        }
    }
}
