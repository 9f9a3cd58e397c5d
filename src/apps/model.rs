//! A need of one app for another.

use super::contents::Wave;
use super::tree::AppId;
use crate::finding::Span;

/// The name of the rule, in evidence that comes from an annotation or a setting.
pub const DECLARED: &str = "declared";
/// The name of the rule, in evidence that comes from a gate.
pub const GATE: &str = "gate";

pub struct AppNeed {
    pub app: AppId,
    pub on: AppId,
    /// How well the need is enforced, which is as well as its weakest evidence.
    pub held: Held,
    /// The reasons for the need, the least enforced first.
    pub evidence: Vec<Evidence>,
}

/// What makes an app wait for one that it needs. The strongest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Always,
    FirstSync,
    No,
    /// The provider is made to wait for the app that needs it.
    Reversed,
}

impl Held {
    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::FirstSync => "first-sync",
            Self::No => "no",
            Self::Reversed => "reversed",
        }
    }
}

#[derive(Clone)]
pub struct Evidence {
    pub rule: String,
    /// The title of the object that needs something.
    pub object: String,
    /// The title of the object that provides it, or a chart that was not read.
    pub provider: String,
    /// Ends the sentence "OBJECT needs PROVIDER, because …".
    pub because: String,
    /// Where the need is declared, if it is.
    pub span: Option<Span>,
    /// The wave of the object that has the need. `None` stands for the app's start.
    pub(super) object_wave: Option<Wave>,
    /// The wave of the provider. `None` stands for the whole app.
    pub(super) provider_wave: Option<Wave>,
}

impl Evidence {
    pub fn is_declared(&self) -> bool {
        self.rule == DECLARED || self.rule == GATE
    }

    pub fn sentence(&self) -> String {
        let (object, provider, because) = (&self.object, &self.provider, &self.because);
        format!("{object} needs {provider}, because {because}")
    }
}

impl AppNeed {
    pub fn is_declared(&self) -> bool {
        self.evidence.iter().any(Evidence::is_declared)
    }
}

/// One thing that an app needs, with the apps that provide it. Any one of them is enough.
pub struct Demand {
    pub app: AppId,
    pub choices: Vec<(AppId, Evidence)>,
}
