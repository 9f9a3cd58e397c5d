//! What an object says about itself.

use serde_json::Value;

use super::fields::owned;
use crate::k8s::json::text;

#[derive(Clone, Debug)]
pub enum Health {
    Healthy,
    /// Its status has nothing that is understood here. The text is the gist of that status, or
    /// empty.
    Unknown(String),
    Unhealthy(Symptom),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    /// Kubernetes' own word where it has one, such as `ImagePullBackOff`.
    pub reason: String,
    pub message: String,
    pub stage: Stage,
    pub container: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has yet to start, and only an Event may say why.
    Pending,
    /// It runs, and is not yet ready or finished.
    Running,
    /// Waiting is unlikely to help.
    Fault,
}

impl Symptom {
    pub fn new(stage: Stage, reason: &str, message: impl Into<String>) -> Self {
        Self {
            reason: reason.to_owned(),
            message: message.into(),
            stage,
            container: None,
        }
    }

    /// From the `reason` and `message` of a condition, a container's state or an Event.
    pub(super) fn read(stage: Stage, holder: &Value, otherwise: &str) -> Self {
        let reason = match text(&holder["reason"]) {
            "" => otherwise,
            reason => reason,
        };
        Self::new(stage, reason, owned(&holder["message"]))
    }

    pub fn is_fault(&self) -> bool {
        self.stage == Stage::Fault
    }
}
