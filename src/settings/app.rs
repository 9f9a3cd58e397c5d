//! The settings that decide the order of one app, once its manifests are rendered.

use crate::finding::Span;
use serde::Deserialize;

#[derive(Clone, Debug, Default)]
pub struct AppSettings {
    pub context: AppContext,
    pub order: OrderSettings,
    pub gates: GateSettings,
}

/// What Argo CD knows of an app besides its source.
#[derive(Clone, Debug, Default)]
pub struct AppContext {
    pub name: Option<String>,
    /// The destination namespace.
    pub namespace: Option<String>,
    pub revision: Option<String>,
    /// What the destination cluster serves, as `group/version` and `group/version/Kind`.
    pub api_versions: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct OrderSettings {
    pub infer: Infer,
    pub existing_waves: ExistingWaves,
    pub missing_refs: MissingRefs,
    pub schedule: Schedule,
    pub strict: bool,
    pub annotate_reasons: bool,
    pub ignore_keys: Vec<ForeignKey>,
    pub health_checked: Vec<String>,
    pub objects: Vec<super::file::ObjectRule>,
}

#[derive(Clone, Debug, Default)]
pub struct GateSettings {
    pub wait_for: Vec<String>,
    /// Where the settings file gave `wait-for`, if that is the value in force.
    pub wait_for_span: Option<Span>,
    pub image: Option<String>,
    /// In seconds.
    pub timeout: Option<u64>,
    pub service_account: Option<String>,
    pub service_account_span: Option<Span>,
}

/// The other ways to write `depends-on`, which `ignore-keys` can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignKey {
    SpecDependsOn,
    ConfigKubernetes,
    ArgoCdDashed,
    ArgoCdCamelCase,
    DependencyCmp,
}

impl ForeignKey {
    pub const ALL: [Self; 5] = [
        Self::SpecDependsOn,
        Self::ConfigKubernetes,
        Self::ArgoCdDashed,
        Self::ArgoCdCamelCase,
        Self::DependencyCmp,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::SpecDependsOn => "spec.dependsOn",
            Self::ConfigKubernetes => "config.kubernetes.io/depends-on",
            Self::ArgoCdDashed => "argocd.argoproj.io/depends-on",
            Self::ArgoCdCamelCase => "argocd.argoproj.io/dependsOn",
            Self::DependencyCmp => "argocd-dependency-cmp/depends-on",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Infer {
    #[default]
    Preserve,
    Full,
    None,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum ExistingWaves {
    #[default]
    Keep,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum MissingRefs {
    #[default]
    Error,
    Warn,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    #[default]
    Earliest,
    Fastest,
}
